"""Files that hold bare arrays, and what their values mean."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts, Vector
from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.frames import MAX_SIDE_PX, Burst, Origin, Source, median_interval_s
from thermogui.core.radiometry import LinearRadiometry, Unit
from thermogui.files.read_options import AmbiguousError, ReadOptions, UnscaledError
from thermogui.files.sequence import MAX_RECORDING_FRAMES, FrameSequence, Recording

_PLAUSIBLE_SCENE_C = (-50, 60)
_SMALLEST_SIDE_PX = 2


@dataclass(frozen=True, eq=False)
class Stack:
    """What a format's reader returns: bare frames, whose pixels are read as late as possible."""

    kind: str
    shape: tuple[int, ...]
    """Frames, rows and columns."""
    read: Callable[[int, int], Counts]
    unit: Unit | None = None
    origin: Origin = Origin.REAL
    timestamps_s: Vector | None = None
    started_at: datetime | None = None
    notes: tuple[str, ...] = ()


def require_within_limits(shape: tuple[int, ...]) -> None:
    frames, *sides = shape
    if len(sides) != 2 or not frames or min(sides) < _SMALLEST_SIDE_PX:
        raise ValueError("it holds no image")
    if frames > MAX_RECORDING_FRAMES or max(sides) > MAX_SIDE_PX:
        limit = f"{MAX_RECORDING_FRAMES:,} frames, of up to {MAX_SIDE_PX} pixels a side"
        raise ValueError(f"a file may hold up to {limit}")


def as_recording(path: Path, stack: Stack, read_options: ReadOptions) -> Recording:
    def pages(start: int, stop: int) -> Counts:
        with errors_naming(path):
            values = stack.read(start, stop)
            if values.dtype.kind not in "uif":
                raise ValueError("it holds no real numbers")
            native = np.float32 if values.dtype.kind == "f" else values.dtype.newbyteorder("=")
            with np.errstate(over="ignore", invalid="ignore"):
                values = values.astype(native)
            if not np.isfinite(values).all():
                raise ValueError("holds values that are not numbers")
            return np.ascontiguousarray(values)

    require_within_limits(stack.shape)
    first = pages(0, 1)
    calibration, notes = _calibration(path, first, stack.unit, read_options)
    source = Source(read_options.camera or stack.kind, stack.origin, calibration)
    frames = stack.shape[0]
    # Most such files have no times. A zero interval says so.
    times_s = np.zeros(frames) if stack.timestamps_s is None else stack.timestamps_s

    def read(start: int, stop: int) -> Burst:
        counts = first if (start, stop) == (0, 1) else pages(start, stop)
        if calibration and calibration.kelvin(np.array(counts.min())) < 0:
            raise ThermoguiError(f"{path}: {counts.min():g} is below absolute zero.")
        numbers = np.arange(start + 1, stop + 1, dtype=np.int64)
        return Burst(counts, source, times_s[start:stop].astype(np.float64), numbers, stack.started_at)

    read(0, 1)
    sequence = FrameSequence(1, frames, read, median_interval_s(times_s))
    return Recording(path, stack.origin, (sequence,), stack.notes + notes)


def _calibration(
    path: Path, first: Counts, stated: Unit | None, read_options: ReadOptions
) -> tuple[LinearRadiometry | None, tuple[str, ...]]:
    if stated and read_options.unit not in (None, stated):
        raise ThermoguiError(f"{path}: states its unit as {stated}, not {read_options.unit}.")
    if read_options.is_linear or (read_options.is_contrast and not stated):
        return None, ()
    if first.dtype.kind != "f" and not read_options.scale:
        if first.itemsize > 1 and not (read_options.takes_counts or read_options.is_contrast):
            raise UnscaledError(path)
        return None, ()
    if unit := stated or read_options.unit or (Unit.KELVIN if read_options.scale else None):
        return LinearRadiometry.for_unit(unit, read_options.scale or 1.0), ()
    if not _PLAUSIBLE_SCENE_C[0] <= (typical := np.median(first)) <= _PLAUSIBLE_SCENE_C[1]:
        raise AmbiguousError(
            f"{path}: states no unit, and values around {typical:.1f} are implausible in degrees C.",
            "--unit C, K or F, or --scale for counts",
        )
    return LinearRadiometry.for_unit(Unit.CELSIUS), ("states no unit; read as degrees C",)
