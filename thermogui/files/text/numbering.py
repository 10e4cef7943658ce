"""Rows and columns of numbers that are no pixels: coordinates, frame numbers and means."""

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Image, Vector
from thermogui.files.limits import SMALLEST_MATRIX_PX

Indices = NDArray[np.intp]

_MAX_SUMMARIES = 4
_COLUMNS_SAMPLED = 32
ROUNDING = 0.011
"""How far two values can differ just because they were written with two decimals."""


def is_numbering(lines: list[Vector]) -> bool:
    """Say whether the first of some rows or columns holds coordinates: 0, 1, 2, or others unlike pixels."""
    numbers = lines[0][np.isfinite(lines[0])]
    if len(numbers) < SMALLEST_MATRIX_PX:
        return False
    steps = np.diff(numbers[1:])  # the first may be a corner
    if (steps == 1).all() and numbers[1] in (0, 1, 2):
        return True
    return bool((steps > 0).all() or (steps < 0).all()) and _is_unlike(lines)


def is_frame_numbering(key: Vector, changes: Indices, beside: Image) -> bool:
    heights = np.diff(changes, append=len(key))
    is_regular = len(changes) > 1 and heights[0] >= SMALLEST_MATRIX_PX and len(set(heights[:-1])) == 1
    return is_regular and bool((np.diff(key) >= 0).all()) and _is_unlike([key, *beside])


def is_foreign(lines: Image) -> bool:
    """Detect numbers of another kind at an edge: whole, various, and unlike the fractions beside them."""
    own, beside = (line[np.isfinite(line)] for line in (lines[0], lines[1:]))
    is_counting = len(set(own.tolist())) > len(own) / 2 and not (own % 1).any()
    return is_counting and bool((beside % 1).any()) and (is_numbering([own]) or _is_unlike(list(lines)))


def count_summaries(values: Image) -> int:
    """Count the last rows from one that is the mean of those above, and does not continue the picture."""
    values = values[:, :: max(1, values.shape[1] // _COLUMNS_SAMPLED)]
    if len(values) <= SMALLEST_MATRIX_PX or not np.isfinite(values).all():
        return 0
    for count in range(1, _MAX_SUMMARIES + 1):
        above, row = values[:-count], values[-count]
        jump, step = np.abs(row - above[-1]), np.abs(above[-1] - above[-2])
        is_mean = np.abs(row - above.mean(axis=0, dtype=np.float64)).max() < ROUNDING
        if is_mean and np.median(jump) > 2 * ROUNDING and jump.mean() > 2 * step.mean():
            return count
    return 0


def _is_unlike(lines: list[Vector]) -> bool:
    """Say whether the first of three lines is much further from the second than that is from the third."""
    if len(lines) < 3:
        return False
    aligned = np.array([line[-min(map(len, lines)) :] for line in lines])
    known = aligned[:, np.isfinite(aligned).all(axis=0)]
    if not known.size:
        return False
    first, second = np.median(np.abs(np.diff(known, axis=0)), axis=1)
    return bool(first > 4 * second + 1)
