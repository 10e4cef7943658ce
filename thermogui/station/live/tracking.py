"""What one frame shows, and whether that is who the last one showed."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from thermogui.core.frames import DEFAULT_TRAIT, Frame, Side, Surface, Trait
from thermogui.core.rejection import Rejection
from thermogui.recognition.evidence import Part
from thermogui.recognition.reduction import reduce_frame
from thermogui.recognition.trait import Detection, Located, TraitPipeline
from thermogui.station.samples.stokes import StokesDisplay, display_of, stokes_display
from thermogui.station.samples.traits import TRAITS

_GONE_AFTER_S = 0.25
_UNWATCHED_S = 0.6  # one bad frame is forgiven, unless frames are so far apart that people could have changed
_MAX_JUMP = 1.0  # in a palm's radii, or a face's eye distances
_LOOK_AROUND_S = 2.0  # following a face does not notice a second one


@dataclass(frozen=True)
class Sought:
    """What to look for in each frame. The first of the traits that is well shown is taken."""

    traits: tuple[Trait, ...]
    asked_for: Trait | None = None
    """This one is taken even if it is badly shown, so that the person gets advice about it."""


@dataclass(frozen=True)
class AnalysedFrame:
    """One frame, with what the analysis found in it."""

    frame: Frame
    """Always a plain one: of a polarimeter, its S0."""
    trait: Trait
    detection: Detection[Located]
    stokes: StokesDisplay | None = None
    presentation: int | None = None
    """Counts up each time that a hand or a face appears; None while there is none."""
    arrival: int = 0
    """Counts up each time that the place is seen empty, and so not when a person turns from face to hand."""
    arrived_s: float = 0.0
    """When a live frame came from the camera, on the monotonic clock."""
    surface: Surface = Surface.PALM
    """What a hand is taken to show."""

    @property
    def pipeline(self) -> TraitPipeline[Any, Any]:
        return TRAITS[self.trait].showing(self.surface)

    @property
    def side(self) -> Side | None:
        return self.pipeline.side_of(self.found) if self.found else None

    @property
    def part(self) -> Part | None:
        return Part(self.trait, self.side) if self.found else None

    @property
    def is_ready(self) -> bool:
        return self.detection.rejection is None

    @property
    def is_empty(self) -> bool:
        return bool(self.detection.rejection and self.detection.rejection.is_absence)

    @property
    def found(self) -> Located | None:
        return self.detection.found


def analyse_frame(
    frame: Frame, trait: Trait = DEFAULT_TRAIT, *, near: Located | None = None
) -> AnalysedFrame:
    """Analyse one plain live frame, on its own."""
    return AnalysedFrame(frame, trait, TRAITS[trait].locate(frame, is_live=True, near=near))


def analyse_for_any(
    frame: Frame, sought: Sought, *, with_stokes: bool, near: Callable[[Trait], Located | None]
) -> AnalysedFrame:
    """Analyse a frame of any source for each trait in turn, until one is there."""
    frame, stokes, has_moved = _plain(frame, with_stokes=with_stokes)
    traits = sorted(sought.traits, key=lambda trait: trait is not sought.asked_for)
    if has_moved:
        return AnalysedFrame(frame, traits[0], Detection(None, TRAITS[traits[0]].advice.moving), stokes)
    views: list[AnalysedFrame] = []
    for trait in traits:
        view = replace(analyse_frame(frame, trait, near=near(trait)), stokes=stokes)
        if view.is_ready or (view.found and trait is sought.asked_for):
            return view
        views.append(view)
    return min(views, key=lambda view: (not view.found, view.is_empty))


def _plain(frame: Frame, *, with_stokes: bool) -> tuple[Frame, StokesDisplay | None, bool]:
    """Return the plain frame, its Stokes images if wanted, and whether the subject moved during a sweep."""
    if polarimetry := frame.source.polarimetry:
        reduced = reduce_frame(frame)
        return reduced.thermal, display_of(reduced, polarimetry) if with_stokes else None, reduced.has_moved
    return frame, stokes_display(frame) if with_stokes else None, False


class Tracker:
    """Counts presentations by place alone. One ends when it is seen to, and never for want of frames.

    It cannot tell two people apart in one place: the desk does that, by `Appearance`.
    """

    def __init__(self) -> None:
        self._last: AnalysedFrame | None = None
        self._presentations = self._arrivals = 0
        self._misses = 0
        self._looked_around_s = 0.0

    def last_found(self, trait: Trait) -> Located | None:
        """Return where to look first, or None now and then so that the whole frame is searched."""
        if (last := self._last) is None or last.trait is not trait:
            return None
        is_alone = last.detection.rejection is not Rejection.SEVERAL_FACES
        if is_alone and time.monotonic() - self._looked_around_s < _LOOK_AROUND_S:
            return last.found
        self._looked_around_s = time.monotonic()
        return None

    def follow(self, view: AnalysedFrame) -> AnalysedFrame:
        """Number the frame's presentation, and refuse it if it has moved since the last."""
        pipeline, found, detection = TRAITS[view.trait], view.found, view.detection
        if last := self._last:
            elapsed_s = abs(view.frame.timestamp_s - last.frame.timestamp_s)
            is_gone = found is None and elapsed_s > (_GONE_AFTER_S if self._misses else _UNWATCHED_S)
            if is_gone or _clip(view.frame) != _clip(last.frame):
                self._last = None
                self._arrivals += 1
            elif _is_another(last, view):
                self._last = None
            elif found and view.is_ready and pipeline.has_moved(last.found, found, elapsed_s):
                detection = Detection(found, pipeline.advice.moving)
        self._misses = 0 if found else self._misses + 1
        if found:
            if self._last is None:
                self._presentations += 1
            self._last = view
        presentation = self._presentations if self._last else None
        return replace(view, detection=detection, presentation=presentation, arrival=self._arrivals)


def _clip(frame: Frame) -> int | None:
    return frame.clip.number if frame.clip else None


def _is_another(before: AnalysedFrame, after: AnalysedFrame) -> bool:
    old, new = before.found, after.found
    if not (old and new):
        return False
    is_other_part = (before.trait, old.side) != (after.trait, new.side)
    return is_other_part or math.dist(new.centre, old.centre) > _MAX_JUMP * old.size_px
