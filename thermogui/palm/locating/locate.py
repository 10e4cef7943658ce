"""Finding the presented palm in one frame."""

from collections.abc import Iterator

import cv2
import numpy as np

from thermogui.core.arrays import Counts, Image, Mask, Points
from thermogui.core.planck import Radiometry
from thermogui.core.rejection import Rejection
from thermogui.imaging.filters import fill_unknown
from thermogui.imaging.thresholds import quantile
from thermogui.palm.locating.completion import completed_outlines
from thermogui.palm.locating.edges import step_across
from thermogui.palm.locating.search import SOUND_SHARE, Search
from thermogui.palm.locating.segmentation import outlines, segmentations
from thermogui.palm.locating.shape import Palm
from thermogui.recognition.trait import Detection

_NOMINAL_WALL_K, _NOMINAL_SKIN_K = 295.0, 306.0
_COARSEST_GRAIN_K = 0.6  # real frames of hands have up to 0.25 once stretched
_FAINTEST_EDGE_K = 0.35


def heat_k(counts: Counts, calibration: Radiometry | None) -> Image:
    """Temperatures; without a calibration, contrast stretched to a nominal wall and skin, never shown."""
    if calibration:
        return fill_unknown(calibration.kelvin(counts))
    counts = fill_unknown(counts)
    start = 4 if min(counts.shape[-2:]) > 8 else 0  # some cameras write data into the outermost rows
    wall, skin = np.percentile(counts[..., start::4, start::4], [10, 99]).tolist()
    gain = (_NOMINAL_SKIN_K - _NOMINAL_WALL_K) / max(skin - wall, 1e-6)
    nominal_k: Image = counts.astype(np.float32) * gain + (_NOMINAL_WALL_K - gain * wall)
    return nominal_k


def locate_palm(temperature_k: Image) -> Detection[Palm]:
    """Find the presented palm, or say what the person should change."""
    seen = _searched(cv2.medianBlur(temperature_k, 3))
    # Without a calibration an empty room's noise is stretched into blobs, which pass for parts of a hand.
    if seen.rejection and _grain_k(temperature_k) > _COARSEST_GRAIN_K:
        return Detection(None, Rejection.NO_HAND)
    return seen


def _grain_k(temperature_k: Image) -> float:
    """Return the usual change from one pixel to the next."""
    rows_k = temperature_k[::16]
    return quantile(np.abs(np.diff(rows_k, append=rows_k[:, -1:])[:, ::4]), 0.5)


def _searched(temperature_k: Image) -> Detection[Palm]:
    search = Search(temperature_k)
    for rank, segmentation in enumerate(segmentations(temperature_k)):
        if segmentation.is_fallback and search.accepted:
            break
        for outline, missing_share in _outlines(temperature_k, segmentation.mask, is_first=rank == 0):
            search.read(outline, missing_share, is_fallback=segmentation.is_fallback)
            if search.is_sound:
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
        if is_first and rank == 0 and step.missing_share > SOUND_SHARE:
            for completed in completed_outlines(temperature_k, outline):
                yield completed, step_across(temperature_k, completed).missing_share
        yield outline, step.missing_share
