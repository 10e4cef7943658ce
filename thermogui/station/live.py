"""Live analysis: the newest frame wins, and hands are followed from frame to frame."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Condition, Event, Thread

import numpy as np

from thermogui.cameras.feed import Feed, FeedStatus
from thermogui.core.errors import explain
from thermogui.core.frames import Frame
from thermogui.core.rejection import Rejection
from thermogui.palm.locate import Sighting, heat_k, locate_palm
from thermogui.palm.quality import is_moving
from thermogui.palm.shape import Palm
from thermogui.station.polarised import StokesDisplay, display_of, reduce_frame, stokes_display

_GONE_AFTER_S = 0.25
_UNWATCHED_S = 0.6  # one bad frame is forgiven, unless frames are so far apart that hands could have changed
_LONGEST_JUMP_RADII = 1.0


@dataclass(frozen=True)
class View:
    frame: Frame
    """Always a plain one: of a polarimeter, its S0."""
    sighting: Sighting
    stokes: StokesDisplay | None = None
    presentation: int | None = None
    """Counts up each time that a hand appears; None while there is none."""

    @property
    def is_ready(self) -> bool:
        return self.sighting.rejection is None


def analyse(frame: Frame) -> Sighting:
    return locate_palm(heat_k(frame.counts, frame.source.calibration))


def look(frame: Frame, *, with_stokes: bool = False) -> View:
    """A frame of any source, on its own."""
    if (polarimetry := frame.source.polarimetry) is None:
        return View(frame, analyse(frame), stokes_display(frame) if with_stokes else None)
    reduced = reduce_frame(frame)
    sighting = Sighting(None, Rejection.MOVING) if reduced.has_moved else analyse(reduced.thermal)
    return View(reduced.thermal, sighting, display_of(reduced, polarimetry) if with_stokes else None)


class Tracker:
    """Decides whether a frame shows the hand that the last one did. In doubt, it does not."""

    def __init__(self) -> None:
        self._last: tuple[Frame, Palm] | None = None
        self._presentations = 0
        self._misses = 0

    def forget(self) -> None:
        self._last = None

    def follow(self, view: View) -> View:
        frame, sighting, palm = view.frame, view.sighting, view.sighting.palm
        if self._last:
            last_frame, last_palm = self._last
            elapsed_s = abs(frame.timestamp_s - last_frame.timestamp_s)
            is_gone = palm is None and elapsed_s > (_GONE_AFTER_S if self._misses else _UNWATCHED_S)
            if is_gone or _clip(frame) != _clip(last_frame) or (palm and _is_another(last_palm, palm)):
                self._last = None
            elif palm and not sighting.rejection and is_moving([last_palm, palm], [0, elapsed_s]):
                sighting = Sighting(palm, Rejection.MOVING)
        self._misses = 0 if palm else self._misses + 1
        if palm:
            self._presentations += self._last is None
            self._last = frame, palm
        return replace(view, sighting=sighting, presentation=self._presentations if self._last else None)


class Watcher:
    def __init__(self, feed: Feed) -> None:
        self.view: View | None = None
        """None while there is no signal."""
        self.problem: str | None = None
        self.wants_stokes = False
        self._feed = feed
        self._changed = Condition()
        self._closing = Event()
        self._thread = Thread(target=self._watch, name="analysis")
        self._thread.start()

    def wait_for(self, wanted: Callable[[View], bool], timeout_s: float) -> View | None:
        """The first view from now on that is as wanted; None if the time is up or the camera is lost."""
        deadline_s = time.monotonic() + timeout_s
        with self._changed:
            while time.monotonic() < deadline_s and not self._feed.status.has_failed:
                if self._changed.wait(min(0.1, timeout_s)) and self.view and wanted(self.view):
                    return self.view
        return None

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _watch(self) -> None:
        tracker = Tracker()
        status: FeedStatus | None = None
        frame: Frame | None = None
        while not self._closing.is_set():
            status = self._feed.next_status(status, 0.1)
            if status.frame is frame:
                continue
            frame, view = status.frame, None
            try:
                if frame:
                    view = tracker.follow(
                        look(frame, with_stokes=self.wants_stokes and not status.is_preview)
                    )
                self.problem = None
            except Exception as error:  # or the last picture would stay up, as if it were live
                self.problem = f"The frame could not be analysed ({explain(error)})."
            if view is None:
                tracker.forget()
            self._feed.is_in_use = bool(view and view.presentation)
            with self._changed:
                self.view = view
                self._changed.notify_all()


def _clip(frame: Frame) -> int | None:
    return frame.clip.number if frame.clip else None


def _is_another(before: Palm, after: Palm) -> bool:
    jump_px = np.linalg.norm(after.circle.centre - before.circle.centre)
    return after.side is not before.side or bool(jump_px > _LONGEST_JUMP_RADII * before.circle.radius)
