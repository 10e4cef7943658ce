"""Names for the arrays that cross folders, and what of them is known."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""Rows x columns (frames first in a stack), float32. NaN is an unknown pixel."""

Mask = NDArray[Any]
"""Rows x columns, uint8 or bool, non-zero inside."""

Counts = NDArray[Any]
"""What the source delivered: uint16 from a camera, float32 from a table of temperatures."""

Points = NDArray[Any]
"""One (x, y), or n x 2, in pixels; y grows downwards."""

Places = NDArray[Any]
"""Points or directions as complex numbers, x + iy, which turn by multiplying."""

Vector = NDArray[np.floating[Any]]


def known(values: Image) -> Vector:
    """Return the values of the pixels that have one."""
    numbers: Vector = values[~np.isnan(values)]
    return numbers


def known_median(values: Image) -> float:
    """Return the median of the pixels that have a value, or NaN without any."""
    numbers = known(values)
    if not numbers.size:
        return np.nan
    middle = [(numbers.size - 1) // 2, numbers.size // 2]
    # np.median would load numpy.ma, which is slow.
    return float(np.partition(numbers, middle)[middle].mean())
