"""The proportions of a hand. Its warm pattern changes by the hour, and its outline does not."""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points, Vector
from thermogui.core.frames import Side
from thermogui.palm.edges import at_frame
from thermogui.palm.fingers import Digit
from thermogui.palm.sample import PalmSample
from thermogui.palm.segmentation import filled

_STATIONS = np.linspace(0.15, 0.8, 14)
_ACROSS = np.linspace(-0.5, 0.5, 81)
# Little finger to thumb: five lengths, five widths. Then the palm.
LENGTHS, WIDTHS, PALM = slice(0, 5), slice(5, 10), slice(10, 15)
MEASURES = 15
# Wider for the thumb, which moves most, and for the short steps between fingers; narrowest for the radius.
_TOLERANCES = np.array([*[0.05] * 4, 0.07, *[0.04] * 5, 0.08, 0.1, 0.07, 0.05, 0.03], np.float32)
_MAX_SQUARE = 6.0  # so that one cold fingertip cannot outvote the rest
_MIN_MEASURES = 9


def measure_hand(sample: PalmSample) -> Vector:
    """Return logarithms of lengths, which are free of scale up to a constant. NaN for what is unseen."""
    palm = sample.palm
    measures = np.full(MEASURES, np.nan, np.float32)
    if not palm.fingers.whole or palm.fingers.thumb_valley is None:
        return measures
    mask = filled(palm.outline, sample.temperature_k.shape).astype(np.float32)
    radius = palm.circle.radius
    order = 1 if palm.side is Side.LEFT else -1
    digits = palm.fingers.digits[::order]
    valleys = palm.valleys[::-order]
    # A digit starts level with the valley beside it, or midway between two.
    starts = [valleys[0], valleys[:2].mean(0), valleys[1:].mean(0), valleys[2], palm.fingers.thumb_valley]
    bases = []
    for index, (digit, start) in enumerate(zip(digits, starts, strict=True)):
        base, tip, width = _measure_digit(mask, digit, start, radius)
        is_whole = not at_frame(digit.tip, mask.shape)
        bases.append(base if is_whole else np.full(2, np.nan))
        if is_whole:
            measures[index], measures[5 + index] = np.log([float(np.linalg.norm(tip - base)), width])
    spans = [bases[0] - bases[1], bases[1] - bases[2], bases[2] - bases[3], bases[3] - bases[4]]
    measures[PALM] = np.log([*np.linalg.norm(spans, axis=1), radius])
    return measures


def misfit(probe: Vector, references: Vector) -> Vector:
    """Return each reference's mean squared difference, in tolerances. NaN where too little is comparable."""
    known = ~np.isnan(probe) & ~np.isnan(references)
    differences = np.where(known, probe - references, 0)
    weights = known / _TOLERANCES**2
    # Distance from the camera moves every measure. Bent fingers and swelling each move a whole group.
    for part, share in ((slice(None), 1.0), (LENGTHS, 0.6), (WIDTHS, 0.6)):
        total = np.maximum(weights[:, part].sum(axis=1, keepdims=True), 1)
        mean = (differences * weights)[:, part].sum(axis=1, keepdims=True) / total
        differences[:, part] -= share * known[:, part] * mean
    squares = np.minimum((differences / _TOLERANCES) ** 2, _MAX_SQUARE)
    counts = known.sum(axis=1)
    misfits: Vector = squares.sum(axis=1) / np.where(counts >= _MIN_MEASURES, counts, np.nan)
    return misfits


def _measure_digit(
    mask: Image, digit: Digit, valley: Points, radius_px: float
) -> tuple[Points, Points, float]:
    """Return a digit's base, level with the valley, its tip, and its mean width between them."""
    tip = digit.tip.astype(np.float64)
    axis = (tip - digit.root) / np.linalg.norm(tip - digit.root)
    for _ in range(2):  # cross-sections give a better axis, and that gives better cross-sections
        length = max(float((tip - valley) @ axis), 1.0)
        side = np.array([-axis[1], axis[0]])
        stations = tip - np.outer(1 - _STATIONS, axis) * length
        x, y = (stations[:, None] + np.outer(_ACROSS * radius_px, side)).astype(np.float32).transpose(2, 0, 1)
        cuts = cv2.remap(mask, x, y, cv2.INTER_LINEAR)
        middle = len(_ACROSS) // 2
        # Only as far as the first gap on either side, which is where the next finger starts.
        cuts[:, middle:] = np.minimum.accumulate(cuts[:, middle:], axis=1)
        cuts[:, middle::-1] = np.minimum.accumulate(cuts[:, middle::-1], axis=1)
        widths = cuts.sum(axis=1) + 1e-3
        centres = stations + np.outer(cuts @ _ACROSS * radius_px / widths, side)
        slope, base = np.polyfit(_STATIONS, centres, 1)
        axis = slope / (np.linalg.norm(slope) + 1e-9)
        tip = base + axis * ((digit.tip - base) @ axis)
    return tip - axis * ((tip - valley) @ axis), tip, float(widths.mean() * radius_px / (len(_ACROSS) - 1))
