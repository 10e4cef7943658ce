"""Which axis of a bare array counts the frames."""

from collections.abc import Callable
from math import prod
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts
from thermogui.files.limits import SMALLEST_MATRIX_PX
from thermogui.files.read_options import AmbiguousError, FrameAxis, ReadOptions

_SENSOR_RATIOS = (4 / 3, 5 / 4)
LONGEST_USUAL_RATIO, _LONGEST_LIKELY_RATIO = 2.2, 8
_SAMPLED_SIDE = 16
_MAX_VALUES_READ = 2**25


def is_sensor_shaped(rows: int, columns: int) -> bool:
    return max(rows, columns) / max(min(rows, columns), 1) in _SENSOR_RATIOS


def frame_axis_of(
    path: Path, shape: tuple[int, ...], load: Callable[[], Counts], usual: FrameAxis, given: ReadOptions
) -> FrameAxis:
    """Tell frames x rows x columns from rows x columns x frames, or ask.

    `load` gives anything that slices like the array, and `usual` is the format's own order.
    """
    if given.frame_axis:
        return given.frame_axis
    sides = {FrameAxis.FIRST: shape[1:], FrameAxis.LAST: shape[:2]}
    large = [axis for axis in sides if min(sides[axis]) >= SMALLEST_MATRIX_PX]
    if len(large) < 2:
        return large[0] if large else usual

    def within(ratio: float) -> set[FrameAxis]:
        return {axis for axis in sides if max(sides[axis]) <= ratio * min(sides[axis])}

    if (likely := within(_LONGEST_LIKELY_RATIO)) == {usual}:
        return usual
    by_shape = within(LONGEST_USUAL_RATIO) or likely
    votes = by_shape if len(by_shape) == 1 else set()
    if prod(shape) <= _MAX_VALUES_READ:
        votes |= _steadier_axis(load())
    votes = votes or {axis for axis in sides if is_sensor_shaped(*sides[axis])}
    if len(votes) == 1:
        return votes.pop()
    first, second, third = shape
    raise AmbiguousError(
        f"{path}: could be {first} frames of {third}x{second}, or {third} frames of {second}x{first}.",
        "--frame-axis first or last",
    )


def _steadier_axis(array: Counts) -> set[FrameAxis]:
    """Return the axis along which the pattern stays, since a scene varies less in time than across."""
    steps = tuple(slice(None, None, max(1, side // _SAMPLED_SIDE)) for side in array.shape)
    sample = np.ma.masked_invalid(np.asarray(array[steps], np.float64))

    def change(pictures: Counts) -> float:
        half = len(pictures) // 2
        differences = pictures[half : 2 * half] - pictures[:half]
        return float(np.ma.filled(differences.reshape(half, -1).std(axis=1).mean(), np.nan))

    with np.errstate(all="ignore"):
        first, last = change(sample), change(sample.T)
        rounding = 1e-5 * float(np.ma.filled(np.abs(sample).mean(), 0))
    changes = {FrameAxis.FIRST: (first, last), FrameAxis.LAST: (last, first)}
    return {axis for axis, (own, other) in changes.items() if 2 * own + rounding < other}
