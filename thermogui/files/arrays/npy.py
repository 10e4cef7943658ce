"""numpy's .npy files, and any other array whose axes have no names."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts
from thermogui.files.arrays.axes import frame_axis_of
from thermogui.files.limits import SMALLEST_MATRIX_PX, require_unpackable, require_within_limits
from thermogui.files.pictures import grey_of
from thermogui.files.read_options import FrameAxis, ReadOptions
from thermogui.files.stacks import Stack


def open_npy(path: Path, read_options: ReadOptions) -> Stack:
    def mapped() -> Counts:
        """Map it anew for each part, so that none stays resident."""
        try:
            return np.lib.format.open_memmap(path, "r")
        except ValueError as error:  # whose words are about numpy's insides
            raise ValueError("is cut short or damaged, or holds Python objects or plain text") from error

    return stack_of(path, mapped, read_options)


def stack_of(path: Path, load: Callable[[], Counts], read_options: ReadOptions) -> Stack:
    def squeezed() -> Counts:
        values = load()
        return values.squeeze() if values.ndim > 3 else values

    array = squeezed()
    if array.dtype.kind not in "uif":
        raise ValueError("it holds no real numbers")
    is_picture = array.ndim == 2 or (array.ndim == 3 and _has_colours(array) and not read_options.frame_axis)
    axis = FrameAxis.FIRST
    if array.ndim == 3 and not is_picture:
        axis = frame_axis_of(path, array.shape, squeezed, FrameAxis.FIRST, read_options)

    @cache
    def turned() -> Counts:
        """Read it whole, since each frame is spread over all of the file."""
        values = squeezed()
        require_unpackable(values.nbytes)
        return np.ascontiguousarray(np.moveaxis(values, 2, 0))

    def frames() -> Counts:
        if axis is FrameAxis.LAST:
            return turned()
        return squeezed()[None] if is_picture else squeezed()

    def read(start: int, stop: int) -> Counts:
        return np.stack([grey_of(page, read_options) for page in frames()[start:stop]])

    shape = (array.shape[2], *array.shape[:2]) if axis is FrameAxis.LAST else frames().shape
    if len(shape) == 4 and shape[3] in (3, 4):  # the last axis holds colours
        shape = shape[:3]
    require_within_limits(shape or (0,))
    return Stack("Array file", shape, read)


def _has_colours(array: Counts) -> bool:
    """Tell red, green and blue from three or four frames, by their range: 8 bits, or 0 to 1."""
    if array.shape[2] not in (3, 4) or min(array.shape[:2]) < SMALLEST_MATRIX_PX:
        return False
    require_within_limits((1, *array.shape[:2]))
    return array.dtype == np.uint8 or (array.dtype.kind == "f" and array.min() >= 0 and array.max() <= 1)
