"""What one frame shows, and whether that is who the last one showed."""

import time
from dataclasses import dataclass, replace

import numpy as np

from thermogui.core.arrays import Points
from thermogui.core.frames import Frame, Side, Trait
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import Face
from thermogui.face.locate import FaceDetection
from thermogui.palm.locate import PalmDetection, heat_k, locate_palm
from thermogui.palm.quality import is_moving
from thermogui.palm.shape import Palm
from thermogui.station.samples.face_weights import face_locator
from thermogui.station.samples.stokes import StokesDisplay, display_of, reduce_frame, stokes_display
from thermogui.station.samples.traits import face_picture

_GONE_AFTER_S = 0.25
_UNWATCHED_S = 0.6  # one bad frame is forgiven, unless frames are so far apart that people could have changed
_LONGEST_JUMP = 1.0  # in a palm's radii, or a face's eye distances
_LOOK_AROUND_S = 2.0  # following a face does not notice a second one


@dataclass(frozen=True)
class AnalysedFrame:
    """One frame, with what the analysis found in it."""

    frame: Frame
    """Always a plain one: of a polarimeter, its S0."""
    detection: PalmDetection | FaceDetection
    stokes: StokesDisplay | None = None
    presentation: int | None = None
    """Counts up each time that a hand or a face appears; None while there is none."""
    arrived_s: float = 0.0
    """When a live frame came from the camera, on the monotonic clock."""

    @property
    def is_ready(self) -> bool:
        return self.detection.rejection is None

    @property
    def trait(self) -> Trait:
        return Trait.PALM if isinstance(self.detection, PalmDetection) else Trait.FACE

    @property
    def palm(self) -> Palm | None:
        return self.detection.palm if isinstance(self.detection, PalmDetection) else None

    @property
    def face(self) -> Face | None:
        return self.detection.face if isinstance(self.detection, FaceDetection) else None


def find_palm(frame: Frame) -> PalmDetection:
    return locate_palm(heat_k(frame.counts, frame.source.calibration))


def analyse_frame(
    frame: Frame, trait: Trait = Trait.PALM, *, with_stokes: bool = False, near: Face | None = None
) -> AnalysedFrame:
    """A frame of any source, on its own. A face is first sought `near` where one was."""
    stokes, has_moved = None, False
    if polarimetry := frame.source.polarimetry:
        reduced = reduce_frame(frame)
        frame, has_moved = reduced.thermal, reduced.has_moved
        stokes = display_of(reduced, polarimetry) if with_stokes else None
    elif with_stokes:
        stokes = stokes_display(frame)
    if trait is Trait.PALM:
        return AnalysedFrame(
            frame, PalmDetection(None, Rejection.MOVING) if has_moved else find_palm(frame), stokes
        )
    if has_moved:
        return AnalysedFrame(frame, FaceDetection(None, Rejection.FACE_MOVING), stokes)
    locator, picture = face_locator(), face_picture(frame)
    return AnalysedFrame(
        frame, (near and locator.follow(picture, near)) or locator.locate(picture, thorough=False), stokes
    )


class Tracker:
    """Counts presentations by place alone. One ends when it is seen to, and never for want of frames.

    It cannot tell two people apart in one place: the desk does that, by `Appearance`.
    """

    def __init__(self) -> None:
        self._last: AnalysedFrame | None = None
        self._presentations = 0
        self._misses = 0
        self._looked_around_s = 0.0

    def face_to_follow(self) -> Face | None:
        is_alone = self._last and self._last.detection.rejection is not Rejection.SEVERAL_FACES
        if self._last and is_alone and time.monotonic() - self._looked_around_s < _LOOK_AROUND_S:
            return self._last.face
        self._looked_around_s = time.monotonic()
        return None

    def follow(self, view: AnalysedFrame) -> AnalysedFrame:
        seen, place = view, _place(view)
        if last := self._last:
            elapsed_s = abs(view.frame.timestamp_s - last.frame.timestamp_s)
            is_gone = place is None and elapsed_s > (_GONE_AFTER_S if self._misses else _UNWATCHED_S)
            if is_gone or _clip(view.frame) != _clip(last.frame) or _is_another(last, view):
                self._last = None
            elif (
                view.palm
                and last.palm
                and view.is_ready
                and is_moving([last.palm, view.palm], [0, elapsed_s])
            ):
                view = replace(view, detection=PalmDetection(view.palm, Rejection.MOVING))
        self._misses = 0 if place else self._misses + 1
        if place:
            self._presentations += self._last is None
            self._last = seen
        return replace(view, presentation=self._presentations if self._last else None)


def _place(view: AnalysedFrame) -> tuple[Points, float, Side | None] | None:
    if palm := view.palm:
        return palm.circle.centre, palm.circle.radius, palm.side
    return (view.face.middle, view.face.size_px, None) if view.face else None


def _clip(frame: Frame) -> int | None:
    return frame.clip.number if frame.clip else None


def _is_another(before: AnalysedFrame, after: AnalysedFrame) -> bool:
    if not ((was := _place(before)) and (now := _place(after))):
        return before.trait is not after.trait
    return was[2] is not now[2] or bool(np.linalg.norm(now[0] - was[0]) > _LONGEST_JUMP * was[1])
