"""Whether a frame, or a later probe, shows the hand or face that was there before."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.frames import Frame, Trait
from thermogui.core.polarisation import Layout
from thermogui.face.geometry import Face
from thermogui.face.thermal_matcher import ThermalMatcher
from thermogui.imaging.filters import blur
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.palm.sample import PalmSample
from thermogui.palm.shape import Palm
from thermogui.polarimetry.intensities import intensities
from thermogui.recognition.matcher import Matcher, Training
from thermogui.station.matching.recogniser import Probe
from thermogui.station.samples.traits import Sample


@dataclass(frozen=True)
class Limits:
    """What counts as the same person, for one trait. docs/desk.md has the measurements behind them."""

    size_px: int
    """A palm's radius, or the distance between the eyes, at the scale on which frames are compared."""
    likeness: float
    score_for_name: float
    """Between two probes, for a name to stay."""
    score_for_turn: float
    """For a turn without a name to go on. It is lower, since a new turn is a new search."""


LIMITS = {Trait.PALM: Limits(24, 0.66, 10.0, 7.5), Trait.FACE: Limits(32, 0.78, 0.5, 0.25)}
PROBE_MATCHERS: dict[Trait, Matcher[Any]] = {Trait.PALM: LineCodeMatcher(), Trait.FACE: ThermalMatcher()}
"""These need no training, so they compare probes whichever method the study searches with."""

# Half-widths, in a palm's radii or a face's eye distances.
_PATCH, _SEARCHED = 0.75, 1.75
_POSES = [(turn_deg, scale) for turn_deg in (0, -6, 6) for scale in (1, 0.95, 1.05)]


class Appearance:
    """The fine heat pattern of one palm or face. Seeking it in a frame takes no analysis of that frame."""

    def __init__(self, picture: Image, found: Palm | Face) -> None:
        if isinstance(found, Palm):
            self._limits, self._centre, size_px = LIMITS[Trait.PALM], found.circle.centre, found.circle.radius
        else:
            self._limits, self._centre, size_px = LIMITS[Trait.FACE], found.middle, found.size_px
        self._reach_px = _SEARCHED * size_px
        self._side_px = round(2 * _SEARCHED * self._limits.size_px)
        pattern = self._pattern_in(picture)
        middle = (self._side_px - 1) / 2
        rim = round((_SEARCHED - _PATCH) * self._limits.size_px)
        motions = (cv2.getRotationMatrix2D((middle, middle), *pose) for pose in _POSES)
        self._patches = [cv2.warpAffine(pattern, to, pattern.shape[:2])[rim:-rim, rim:-rim] for to in motions]
        self._likenesses = WeakKeyDictionary[Frame, float]()

    @classmethod
    def of_sample(cls, sample: Sample) -> "Appearance":
        if isinstance(sample, PalmSample):
            return cls(sample.temperature_k, sample.palm)
        return cls(sample.planes[0], sample.face)

    def is_in(self, frame: Frame) -> bool:
        return self.likeness(frame) >= self._limits.likeness

    def likeness(self, frame: Frame) -> float:
        """Return the best correlation, up to 1, near where the pattern was."""
        if frame not in self._likenesses:
            pattern = self._pattern_in(_picture_of(frame))
            self._likenesses[frame] = max(
                float(cv2.matchTemplate(pattern, patch, cv2.TM_CCOEFF_NORMED).max())
                for patch in self._patches
            )
        return self._likenesses[frame]

    def _pattern_in(self, picture: Image) -> Image:
        square = _square(picture, self._centre, self._reach_px, self._side_px)
        fine = blur(square, 1) - blur(square, 2)
        # Levelled, or the few strong edges that everyone has would decide.
        levelled: Image = fine / np.sqrt(blur(fine**2, 4) + 1e-12)
        return levelled


def is_same_person(first: Probe, later: Probe, *, is_named: bool) -> bool:
    """Compare two probes with each other. That searches no gallery, and so can name nobody."""
    limits = LIMITS[first.trait]
    limit = limits.score_for_name if is_named else limits.score_for_turn
    return first.side is later.side and score_between(first, later) >= limit


def score_between(first: Probe, later: Probe) -> float:
    matcher = PROBE_MATCHERS[first.trait]
    known, asked = (
        probe.templates.get(matcher.template_kind) or matcher.template(probe.sample)
        for probe in (first, later)
    )
    matcher = matcher.with_model(matcher.fit(Training([[known]])))
    return float(matcher.scores([asked], matcher.references([known]))[0, 0])


def _picture_of(frame: Frame) -> Image:
    """In any unit that rises with temperature."""
    if (polarimetry := frame.source.polarimetry) is None:
        return frame.counts.astype(np.float32)
    planes = intensities(frame.counts, polarimetry).planes
    # A sweep is registered on its middle plane.
    picture: Image = planes[len(planes) // 2] if polarimetry.layout is Layout.SWEEP else planes.mean(axis=0)
    return picture


def _square(picture: Image, centre: Points, reach_px: float, side_px: int) -> Image:
    width_px = round(2 * reach_px)
    cut = cv2.getRectSubPix(picture.astype(np.float32, copy=False), (width_px, width_px), centre.tolist())
    how = cv2.INTER_AREA if width_px > side_px else cv2.INTER_LINEAR
    square: Image = cv2.resize(cut - cut.mean(), (side_px, side_px), interpolation=how)
    return square
