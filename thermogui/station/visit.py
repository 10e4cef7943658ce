"""An operator leading one person through both hands."""

from concurrent.futures import Executor, Future
from dataclasses import dataclass

import cv2

from thermogui.cameras.feed import Feed
from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Side
from thermogui.core.rejection import Rejection
from thermogui.files.session_file import Circumstances
from thermogui.station.enrolment import Enrolment
from thermogui.station.live import View, Watcher, look
from thermogui.station.simulation import Director
from thermogui.study.sessions import StoredBurst

_THUMBNAIL_PX = 160


@dataclass(frozen=True)
class Shot:
    stored: StoredBurst
    thumbnail: Image


@dataclass(frozen=True)
class Rig:
    """The live half of the station."""

    feed: Feed
    watcher: Watcher
    director: Director | None
    frames: int


class GuidedVisit:
    """Its properties answer at once, and its actions return futures."""

    def __init__(
        self, enrolment: Enrolment, circumstances: Circumstances, wanted: int, rig: Rig, storage: Executor
    ) -> None:
        self.enrolment, self.wanted = enrolment, wanted
        self.shots: tuple[Shot, ...] = ()
        self._circumstances, self._rig, self._storage = circumstances, rig, storage
        self._first_side = Side.LEFT
        self._cue()

    def accepted(self, side: Side) -> int:
        return sum(shot.stored.header.accepted and shot.stored.header.side is side for shot in self.shots)

    @property
    def side(self) -> Side | None:
        """The hand to show next; None once both are complete."""
        order = sorted(Side, key=lambda side: side is not self._first_side)
        return next((side for side in order if self.accepted(side) < self.wanted), None)

    def prefer(self, side: Side) -> None:
        self._first_side = side
        self._cue()

    def rejection(self, view: View) -> Rejection | None:
        palm = view.sighting.palm
        is_wrong = palm is not None and self.side not in (None, palm.side)
        return view.sighting.rejection or (Rejection.WRONG_HAND if is_wrong else None)

    def capture(self) -> Future[Shot]:
        return self._storage.submit(self._capture)

    def retake(self, shot: Shot) -> Future[None]:
        return self._storage.submit(self._retake, shot)

    def finish(self) -> Future[None]:
        return self._storage.submit(self.enrolment.close)

    def _capture(self) -> Shot:
        side, view = self.side, self._rig.watcher.view
        if side is None:
            raise ThermoguiError("Both hands are complete.")
        # With no hand in view, a burst would only file a picture of the room, or of someone else.
        if view is None or view.sighting.rejection is Rejection.NO_HAND:
            raise ThermoguiError(Rejection.NO_HAND.advice if view else "The camera has no signal.")
        burst = self._rig.feed.take_burst(self._rig.frames)
        stored = self.enrolment.save(burst, self._circumstances.model_copy(update={"side": side}))
        shot = Shot(stored, _thumbnail(burst))
        self.shots += (shot,)
        self._cue()
        return shot

    def _retake(self, shot: Shot) -> None:
        self.enrolment.retake(shot.stored)
        self.shots = tuple(other for other in self.shots if other is not shot)
        self._cue()

    def _cue(self) -> None:
        """A simulated person follows the operator's instructions."""
        if (director := self._rig.director) and self.side:
            director.present(self.enrolment.session.subject, self.side, director.presentation.trouble)


def _thumbnail(burst: Burst) -> Image:
    middle: Image = look(burst.frame(len(burst) // 2)).frame.counts
    scale = _THUMBNAIL_PX / max(middle.shape)
    return cv2.resize(middle, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
