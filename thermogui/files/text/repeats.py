"""Frames that were saved as one matrix, with nothing between them."""

import numpy as np

from thermogui.core.arrays import Image
from thermogui.files.arrays.axes import is_sensor_shaped
from thermogui.files.limits import SMALLEST_MATRIX_PX
from thermogui.files.text.numbering import ROUNDING

_LINES_SAMPLED = 32
_WIDEST_RATIO = 8


def frames_in(values: Image, place: str) -> list[Image]:
    """Part a matrix that repeats one scene downwards in a sensor's shape, and refuse any other repeat."""
    rows, columns = values.shape
    if is_sensor_shaped(rows, columns):
        return [values]
    height, width = _period(values), _period(values.T)
    if height and is_sensor_shaped(height, columns):
        return np.split(values, rows // height)
    if height or width:
        sign = f"repeats every {height} rows" if height else f"repeats every {width} columns"
    elif columns > _WIDEST_RATIO * rows >= _WIDEST_RATIO * SMALLEST_MATRIX_PX:
        sign = f"has {columns} columns in only {rows} rows"
    else:
        return [values]
    raise ValueError(
        f"the matrix from {place} {sign}, and may be several frames. Save them as a stack in .npy or "
        ".mat, or state one frame's size above it, in the lines ImageWidth=... and ImageHeight=..."
    )


def _period(values: Image) -> int | None:
    """Return the fewest rows after which a picture is much more like itself than after half as many."""
    sample = values[:, :: max(1, values.shape[1] // _LINES_SAMPLED)]

    def change(rows: int) -> float:
        steps = sample[rows:] - sample[:-rows]
        known = steps[np.isfinite(steps)]
        if not known.size:
            return np.nan
        drift = np.median(known)  # counts less, since frames may warm up as a whole
        return float(np.abs(known - drift).mean() + abs(drift) / 3)

    heights = (rows for rows in range(SMALLEST_MATRIX_PX, len(values) // 2 + 1) if len(values) % rows == 0)
    return next((rows for rows in heights if 2 * change(rows) + ROUNDING < change(rows // 2)), None)
