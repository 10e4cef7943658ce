"""Finding the presented palm in one frame."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from thermogui.core.arrays import Counts, Image, Mask
from thermogui.core.planck import Radiometry
from thermogui.core.radiometry import LinearRadiometry
from thermogui.core.rejection import Rejection
from thermogui.imaging.thresholds import quantile
from thermogui.palm.circles import inscribed_circles
from thermogui.palm.edges import at_frame, step_across
from thermogui.palm.fingers import finger_like, side_by_side
from thermogui.palm.quality import (
    COLDEST_PALM_K,
    check_palm,
    diagnose,
    is_beyond_doubt,
    is_hand_on_something_larger,
)
from thermogui.palm.segmentation import outlines, segmentations
from thermogui.palm.shape import Blob, Palm, as_palm
from thermogui.recognition.trait import Detection

_NOMINAL_WALL_K, _NOMINAL_SKIN_K = 295.0, 306.0
_FAINTEST_EDGE_K = 0.35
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
    refused: Detection[Palm] | None = None
    causes = set()
    for segmentation in segmentations(temperature_k):
        for blob, is_largest in _blobs(temperature_k, segmentation.mask):
            is_likely = is_largest and not segmentation.is_fallback
            palm = as_palm(blob) if is_likely or len(finger_like(blob.digits)) >= 5 else None
            if palm and (is_likely or is_beyond_doubt(temperature_k, palm)):
                rejection = check_palm(temperature_k, palm)
                if rejection is None:
                    return Detection(palm, None)
                if rejection is not Rejection.NO_HAND:
                    refused = refused or Detection(palm, rejection)
            elif is_likely:
                causes.add(diagnose(temperature_k, blob))
            elif not segmentation.is_fallback and is_hand_on_something_larger(blob):
                causes.add(Rejection.MERGED_WITH_FACE)
    if refused:
        return refused
    if causes.isdisjoint(_CAUSES[:3]) and _has_cold_fingers(temperature_k):
        causes.add(Rejection.TOO_COLD)
    return Detection(None, next((cause for cause in _CAUSES if cause in causes), Rejection.NO_HAND))


def _blobs(temperature_k: Image, mask: Mask) -> Iterator[tuple[Blob, bool]]:
    """Every reading of a mask worth trying, and whether its circle is the largest in its outline."""
    reach_px = max(4, max(temperature_k.shape) // 100)
    for outline in outlines(mask):
        # A threshold also draws outlines across a plain wall, where there is no step.
        if step_across(temperature_k, outline, reach_px) >= _FAINTEST_EDGE_K:
            for rank, circle in enumerate(inscribed_circles(outline)):
                yield Blob(outline, circle), rank == 0


def _has_cold_fingers(temperature_k: Image) -> bool:
    """Whether something cold, and colder than most of the scene, has fingers."""
    cold_k = min(quantile(temperature_k[::8, ::8], 0.5) - _FAINTEST_EDGE_K, COLDEST_PALM_K)
    negative_k = -temperature_k
    return any(
        temperature_k[round(blob.circle.y), round(blob.circle.x)] < cold_k
        and at_frame(blob.outline, temperature_k.shape).mean() < 0.15
        and side_by_side([d for d in finger_like(blob.digits) if d.length > 0.7], blob.circle) >= 3
        for segmentation in islice(segmentations(negative_k), 1, 3)
        for blob, _ in _blobs(negative_k, segmentation.mask)
    )
