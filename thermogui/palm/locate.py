"""Finding the presented palm in one frame."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from thermogui.core.arrays import Counts, Image, Mask, Points, Vector
from thermogui.core.planck import Radiometry
from thermogui.core.radiometry import LinearRadiometry
from thermogui.core.rejection import Rejection
from thermogui.palm.circles import inscribed_circles
from thermogui.palm.cold_fingers import has_cold_fingers
from thermogui.palm.completion import completed_outlines
from thermogui.palm.edges import step_across
from thermogui.palm.fingers import finger_like
from thermogui.palm.head import has_fingers_on_a_head
from thermogui.palm.quality import check_palm, diagnose, is_beyond_doubt
from thermogui.palm.segmentation import outlines, segmentations
from thermogui.palm.shape import Blob, Palm, as_palm
from thermogui.recognition.trait import Detection

_NOMINAL_WALL_K, _NOMINAL_SKIN_K = 295.0, 306.0
_FAINTEST_EDGE_K = 0.35
_SOUND_SHARE = 0.03  # of an outline that may lack an edge, for noise and the corners of valleys
_PARTED_SHARE = 0.85  # of the circle that held a head, below which a palm has been parted from it
_FADED_SHARE = 0.1
_SAME_SHARE = 0.03  # outlines this alike in area and length are one
# No other threshold would change these.
_SETTLED = (Rejection.TOO_FAR, Rejection.OUT_OF_FOCUS, Rejection.TOO_COLD, Rejection.NO_PATTERN)
# Where several blobs each suggest a cause, the one that takes the most evidence wins.
_CAUSES = (
    Rejection.MERGED_WITH_FACE,
    Rejection.CUT_OFF,
    Rejection.TOO_COLD,
    Rejection.OUT_OF_FOCUS,
    Rejection.FINGERS_CLOSED,
    Rejection.TOO_FAR,
)


def heat_k(counts: Counts, calibration: Radiometry | None) -> Image:
    """Temperatures; without a calibration, contrast stretched to a nominal wall and skin, never shown."""
    if calibration:
        return calibration.kelvin(counts)
    wall, skin = np.percentile(counts[..., ::4, ::4], [10, 99]).tolist()
    gain = (_NOMINAL_SKIN_K - _NOMINAL_WALL_K) / max(skin - wall, 1e-6)
    return LinearRadiometry(gain, _NOMINAL_WALL_K - gain * wall).kelvin(counts)


def locate_palm(temperature_k: Image) -> Detection[Palm]:
    """Find the presented palm, or say what the person should change."""
    temperature_k = cv2.medianBlur(temperature_k, 3)
    search = _Search(temperature_k)
    for rank, segmentation in enumerate(segmentations(temperature_k)):
        if segmentation.is_fallback and search.accepted:
            break
        for outline, missing_share in _outlines(temperature_k, segmentation.mask, is_first=rank == 0):
            search.read(outline, missing_share, segmentation.is_fallback)
            if search.accepted and search.missing_share <= _SOUND_SHARE:
                return search.verdict()
        # The first fallback is the highest threshold, and the last that could part a hand from a head.
        if search.is_settled or (segmentation.is_fallback and search.has_seen_head):
            break
    return search.verdict()


def _outlines(temperature_k: Image, mask: Mask, *, is_first: bool) -> Iterator[tuple[Points, float]]:
    """Yield the outlines of a mask worth trying, each with the share of it that follows no edge."""
    for rank, outline in enumerate(outlines(mask)):
        step = step_across(temperature_k, outline)
        # A threshold also draws outlines across a plain wall, where there is no step.
        if step.height_k < _FAINTEST_EDGE_K:
            continue
        if is_first and rank == 0 and step.missing_share > _SOUND_SHARE:
            for completed in completed_outlines(temperature_k, outline):
                yield completed, step_across(temperature_k, completed).missing_share
        yield outline, step.missing_share


class _Search:
    """The soundest palm that a frame's outlines have shown so far, or else the reasons to refuse."""

    def __init__(self, temperature_k: Image) -> None:
        self.accepted: Palm | None = None
        self.missing_share = 1.0
        self._temperature_k = temperature_k
        self._refused: Detection[Palm] | None = None
        self._causes: set[Rejection] = set()
        self._head_radius_px = math.inf
        self._has_faded = False
        self._sizes: list[Vector] = []

    @property
    def is_settled(self) -> bool:
        refused = self._refused
        return bool(refused and refused.rejection in _SETTLED and refused.found and refused.found.fingers.whole)

    @property
    def has_seen_head(self) -> bool:
        return self._head_radius_px < math.inf or Rejection.MERGED_WITH_FACE in self._causes

    def read(self, outline: Points, missing_share: float, is_fallback: bool) -> None:
        # A later outline must be clearly sounder, or the two would take turns from frame to frame.
        if self.accepted and missing_share > self.missing_share - _SOUND_SHARE:
            return
        size = np.array([cv2.contourArea(outline), len(outline)])
        if not self.accepted and any((np.abs(size - other) < _SAME_SHARE * size).all() for other in self._sizes):
            return
        self._sizes.append(size)
        temperature_k = self._temperature_k
        for rank, circle in enumerate(inscribed_circles(outline)):
            blob = Blob(outline, circle, temperature_k.shape)
            is_likely = rank == 0 and not is_fallback
            palm = as_palm(blob) if is_likely or len(finger_like(blob.digits)) >= 5 else None
            if palm and (is_likely or is_beyond_doubt(temperature_k, palm)):
                rejection = check_palm(temperature_k, palm)
                if rejection is Rejection.MERGED_WITH_FACE:
                    self._head_radius_px = min(self._head_radius_px, circle.radius)
                elif circle.radius > _PARTED_SHARE * self._head_radius_px:
                    continue
                if rejection is None:
                    self.accepted, self.missing_share = palm, missing_share
                    return
                if rejection is not Rejection.NO_HAND:
                    self._refused = self._refused or Detection(palm, rejection)
                if rejection in _SETTLED:
                    return
            elif is_likely:
                self._causes.add(diagnose(temperature_k, blob))
                self._has_faded |= missing_share > _FADED_SHARE
            elif not is_fallback and not self.has_seen_head and has_fingers_on_a_head(blob):
                self._causes.add(Rejection.MERGED_WITH_FACE)
            if len(blob.digits) < 3:
                return  # no smaller circle in this outline will find five

    def verdict(self) -> Detection[Palm]:
        if self.accepted:
            return Detection(self.accepted, None)
        if self._refused:
            return self._refused
        cause = next((cause for cause in _CAUSES if cause in self._causes), Rejection.NO_HAND)
        may_be_cold = cause is Rejection.NO_HAND or (self._has_faded and cause is not Rejection.MERGED_WITH_FACE)
        if may_be_cold and has_cold_fingers(self._temperature_k):
            cause = Rejection.TOO_COLD
        return Detection(None, cause)
