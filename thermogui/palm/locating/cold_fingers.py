"""Noticing a hand that is too near the room's temperature to have an outline.

A rewarming hand is warmer than the table in some places and cooler in others. What remains of it is its
fingers and the gaps between them: short bars of either sign, which lie side by side and fan out.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask
from thermogui.imaging.thresholds import quantile
from thermogui.palm.locating.quality import COLDEST_PALM_K, MIN_CONTRAST_K

_WORKING_SIDE_PX = 160
_SURROUND_PX = 19
_CONTRASTS_K = (0.06, 0.1, 0.17, 0.3, 0.5, 1.0)
_FAINTEST_HAND_K = 0.5  # a print of a hand, or the trace that one leaves, is fainter
_MIN_SHARE = 0.12
_FAN_RAD = math.radians(10), math.radians(70)


@dataclass(frozen=True)
class _Bar:
    """A stretch that differs from both its sides. Points and directions are complex numbers."""

    centre: complex
    axis: complex
    length_px: float
    width_px: float


def has_cold_fingers(temperature_k: Image) -> bool:
    """Return whether three or more cold bars lie as fingers do."""
    stride = math.ceil(max(temperature_k.shape) / _WORKING_SIDE_PX)
    small_k = cv2.blur(temperature_k, (stride + 1,) * 2)[::stride, ::stride].copy()
    surround_k = cv2.blur(small_k, (_SURROUND_PX,) * 2)
    cold_k = max(COLDEST_PALM_K, quantile(small_k[::4, ::4], 0.3) + MIN_CONTRAST_K)
    detail_k = (small_k - surround_k) * (np.maximum(small_k, surround_k) < cold_k)
    if np.ptp(detail_k) < _FAINTEST_HAND_K:
        return False
    for contrast_k in _CONTRASTS_K:
        if _has_fan(detail_k > contrast_k, detail_k < -contrast_k):
            return True
    # Fingers far colder than the table are joined by the palm's rim above; a closing parts them from it.
    window = np.ones((_SURROUND_PX,) * 2, np.uint8)
    depth_k = cv2.morphologyEx(small_k, cv2.MORPH_BLACKHAT, window)
    return _has_fan((depth_k > MIN_CONTRAST_K) & (small_k < COLDEST_PALM_K))


def _has_fan(*masks: Mask) -> bool:
    """Return whether a fan makes up much of the detail. In a cluttered scene, some bars fan out by chance."""
    bars = [bar for mask in masks for bar in _bars(mask)]
    least_px = _MIN_SHARE * sum(np.count_nonzero(mask) for mask in masks)
    return any(_fan_area_px(bar, bars) > least_px for bar in bars)


def _bars(mask: Mask) -> Iterator[_Bar]:
    solid = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    for contour in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) < 24:
            continue
        moments = cv2.moments(contour)
        area = moments["m00"] + 1e-6
        spread = (moments["mu20"] + moments["mu02"]) / area
        stretch = complex(moments["mu20"] - moments["mu02"], 2 * moments["mu11"]) / area
        # The sides of the rectangle that has these moments.
        length = math.sqrt(6 * (spread + abs(stretch)))
        width = math.sqrt(6 * max(spread - abs(stretch), 0))
        if width > 2 and 2.5 < length / width < 12 and area > 0.8 * length * width:
            centre = complex(moments["m10"], moments["m01"]) / area
            yield _Bar(centre, (stretch / abs(stretch)) ** 0.5, length, width)


def _fan_area_px(bar: _Bar, bars: list[_Bar]) -> float:
    """Return the area of a bar and its like neighbours, if they turn as they step aside, unlike slats."""
    steps = []
    for other in bars:
        offset = (other.centre - bar.centre) / bar.axis / bar.length_px
        turn = other.axis / bar.axis
        turn_rad = math.atan(turn.imag / (turn.real + 1e-9))
        is_alike = 0.5 < other.length_px / bar.length_px < 2
        if is_alike and abs(offset.real) < 0.6 and abs(offset.imag) < 1 and abs(turn_rad) < _FAN_RAD[1] / 2:
            steps.append((offset.imag, turn_rad, other.length_px * other.width_px))
    if len(steps) < 3:
        return 0.0
    asides, turns_rad, areas_px = np.array(steps).T
    is_fan = np.ptp(turns_rad) > _FAN_RAD[0] and abs(np.corrcoef(asides, turns_rad)[0, 1]) > 0.8
    return float(areas_px.sum()) if is_fan else 0.0
