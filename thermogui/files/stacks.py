"""Files that hold bare arrays, and how those become frames."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts, Vector
from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.frames import Burst, Origin, Source, median_interval_s
from thermogui.files.arrays.axes import LONGEST_USUAL_RATIO
from thermogui.files.limits import require_within_limits
from thermogui.files.meaning import StatedScale, calibration_for
from thermogui.files.read_options import ReadOptions
from thermogui.files.sequence import FrameSequence, Recording

_BLANK_FRAMES_TRIED = 10
_NO_DATA = 1e30  # and beyond: programs write the ends of float32 for it


@dataclass(frozen=True, eq=False)
class Stack:
    """What a format's reader returns: bare frames, whose pixels are read as late as possible."""

    kind: str
    shape: tuple[int, ...]
    """Frames, rows and columns."""
    read: Callable[[int, int], Counts]
    """Unknown pixels are not finite, or are masked."""
    stated: StatedScale = field(default_factory=StatedScale)
    origin: Origin = Origin.REAL
    timestamps_s: Vector | None = None
    started_at: datetime | None = None
    notes: tuple[str, ...] = ()


def as_recording(path: Path, stack: Stack, read_options: ReadOptions) -> Recording:
    require_within_limits(stack.shape)
    frames, rows, columns = stack.shape

    def pages(start: int, stop: int) -> Counts:
        with errors_naming(path):
            return _as_counts(stack.read(start, stop), stack.stated.no_data)

    stored = stack.read(0, 1)
    telling = first = _as_counts(stored, stack.stated.no_data)
    # A recording may start with the shutter closed.
    for number in range(1, min(frames, _BLANK_FRAMES_TRIED)):
        if not np.nan_to_num(telling).any():
            telling = pages(number, number + 1)
    if np.isnan(telling).all():
        raise ValueError("none of its pixels has a value")
    calibration, notes = calibration_for(path, telling[0], stored.dtype, stack.stated, read_options)
    if calibration and np.isnan(calibration.kelvin(np.nanmax(telling, keepdims=True).astype(float))).all():
        raise ThermoguiError(f"{path}: all its pixels are at or below absolute zero.")
    if frames == 1 and calibration and LONGEST_USUAL_RATIO * min(rows, columns) < max(rows, columns):
        notes += (f"was read as one frame of {columns}x{rows}. If it holds several, save them as a stack",)
    source = Source(read_options.camera or stack.kind, stack.origin, calibration)
    # Most such files have no times. A zero interval says so.
    times_s = np.zeros(frames) if stack.timestamps_s is None else stack.timestamps_s

    def read(start: int, stop: int) -> Burst:
        counts = first if (start, stop) == (0, 1) else pages(start, stop)
        numbers = np.arange(start + 1, stop + 1, dtype=np.int64)
        return Burst(counts, source, times_s[start:stop].astype(np.float64), numbers, stack.started_at)

    sequence = FrameSequence(
        1, frames, read, median_interval_s(times_s), pixels=rows * columns, times_s=times_s
    )
    return Recording(path, stack.origin, (sequence,), stack.notes + notes)


def _as_counts(values: Counts, no_data: tuple[float, ...]) -> Counts:
    """Return whole numbers as they are, and anything else as float32 with NaN for what is unknown."""
    if values.dtype.kind not in "uif":
        raise ValueError("it holds no real numbers")
    if no_data:
        with np.errstate(over="ignore"):
            is_unknown = np.isin(values.astype(np.float32), np.array(no_data, np.float32))
        values = np.ma.masked_array(values, is_unknown)
    if values.dtype.kind != "f" and not np.ma.isMaskedArray(values):
        return np.ascontiguousarray(values.astype(values.dtype.newbyteorder("=")))
    with np.errstate(over="ignore", invalid="ignore"):
        floats: Counts = np.ma.filled(values.astype(np.float32, order="C"), np.nan)
    if not -_NO_DATA < floats.min() <= floats.max() < _NO_DATA:
        floats[~(np.abs(floats) < _NO_DATA)] = np.nan
    return floats
