"""Any file of thermal frames, behind one function."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Frame, Origin, Source
from thermogui.core.radiometry import Calibration, Unit
from thermogui.files import session_file
from thermogui.files.session_file import Circumstances
from thermogui.files.text_matrix import read_text_matrix

_PLAUSIBLE_SCENE_C = (-50, 60)


@dataclass(frozen=True)
class Reading:
    """What the user says of files that do not say it themselves."""

    unit: Unit | None = None
    scale: float | None = None
    """Degrees for each stored count; of kelvin unless `unit` says otherwise."""

    def __post_init__(self) -> None:
        if self.scale is not None and not (math.isfinite(self.scale) and self.scale > 0):
            raise ThermoguiError(f"The scale must be a positive number, not {self.scale}.")


@dataclass(frozen=True)
class Take:
    """One presentation in a file. Its frames are read on demand."""

    number: int
    load: Callable[[], Burst]
    circumstances: Circumstances | None = None


@dataclass(frozen=True)
class Recording:
    path: Path
    origin: Origin
    takes: tuple[Take, ...]
    notes: tuple[str, ...] = ()
    """What was assumed in reading it, for the user to know."""

    def take(self, number: int | None = None) -> Take:
        """The first, unless told another."""
        for take in self.takes:
            if number in (None, take.number):
                return take
        numbers = ", ".join(str(take.number) for take in self.takes)
        raise ThermoguiError(f"{self.path}: has no burst {number}, only {numbers}.")


def open_recording(path: Path, reading: Reading) -> Recording:
    if path.is_dir():
        raise ThermoguiError(f"{path}: is a folder, not a file.")
    if not path.is_file():
        raise ThermoguiError(f"{path}: no such file.")
    if not is_readable(path):
        raise ThermoguiError(f"{path}: not a kind of file that thermogui reads ({', '.join(_OPENERS)}).")
    return _OPENERS[path.suffix.lower()](path, reading)


def is_readable(path: Path) -> bool:
    return path.suffix.lower() in _OPENERS


def _open_session(path: Path, _: Reading) -> Recording:
    headers = session_file.read_headers(path)
    origins = {header.origin for header in headers.values()}
    if len(origins) != 1:
        raise ThermoguiError(
            f"{path}: " + ("mixes real and simulated bursts." if origins else "holds no burst.")
        )
    takes = (
        Take(number, partial(session_file.read_burst, path, number), headers[number]) for number in headers
    )
    return Recording(path, origins.pop(), tuple(takes))


def _open_text(path: Path, reading: Reading) -> Recording:
    matrix = read_text_matrix(path)
    if matrix.unit and reading.unit not in (None, matrix.unit):
        raise ThermoguiError(f"{path}: states its unit as {matrix.unit}, not {reading.unit}.")
    unit = matrix.unit or reading.unit or (Unit.KELVIN if reading.scale else None)
    if unit is None and matrix.stated_unit:
        raise ThermoguiError(
            f"{path}: its unit is {matrix.stated_unit[:40]!r}. Give --scale, in kelvin a count."
        )
    if unit is None:
        typical = float(np.median(matrix.values))
        if not _PLAUSIBLE_SCENE_C[0] <= typical <= _PLAUSIBLE_SCENE_C[1]:
            raise ThermoguiError(
                f"{path}: states no unit, and values around {typical:.1f} are implausible in degrees C. "
                "Give --unit C, K or F, or --scale for counts."
            )
    calibration = Calibration.for_unit(unit or Unit.CELSIUS, reading.scale or 1.0)
    if calibration.kelvin(matrix.values).min() < 0:
        raise ThermoguiError(f"{path}: {matrix.values.min():g} is below absolute zero.")
    burst = Burst.of([Frame(matrix.values, Source("Text matrix", Origin.REAL, calibration), 0.0, 1)])
    notes = () if unit else ("states no unit; read as degrees C",)
    return Recording(path, Origin.REAL, (Take(1, lambda: burst),), notes)


_OPENERS: dict[str, Callable[[Path, Reading], Recording]] = {
    ".h5": _open_session,
    ".hdf5": _open_session,
    ".csv": _open_text,
    ".tsv": _open_text,
    ".txt": _open_text,
}
