"""Any file of thermal frames, behind one function."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Frame, Origin, Source
from thermogui.core.radiometry import Calibration, Unit
from thermogui.files import session_file
from thermogui.files.pictures import read_pages
from thermogui.files.session_file import Circumstances
from thermogui.files.stokes_file import holds_stokes, read_stokes
from thermogui.files.text_matrix import read_text_matrix

_PLAUSIBLE_SCENE_C = (-50, 60)


@dataclass(frozen=True)
class Reading:
    """What the user says of files that do not say it themselves."""

    unit: Unit | None = None
    scale: float | None = None
    """Degrees for each stored count; of kelvin unless `unit` says otherwise."""

    takes_counts: bool = False
    """Whether counts of unknown scale will do. Otherwise a file that may hold temperatures must say how."""
    is_linear: bool = False
    """The values are proportional to radiance, however much they look like temperatures."""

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


def require_new_hdf5(path: Path) -> None:
    """Checked before the work starts, so that none is wasted."""
    if _OPENERS.get(path.suffix.lower()) is not _open_session:
        raise ThermoguiError(f"{path}: the name must end in .h5.")
    if path.exists():
        raise ThermoguiError(f"{path}: already exists. Choose another name, or delete it first.")
    if not path.parent.is_dir():
        raise ThermoguiError(f"{path.parent}: no such folder.")


def _open_session(path: Path, _: Reading) -> Recording:
    if holds_stokes(path):
        return _single(path, read_stokes(path))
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
    if matrix.stated_unit and not (matrix.unit or reading.unit or reading.scale or reading.is_linear):
        raise ThermoguiError(
            f"{path}: its unit is {matrix.stated_unit[:40]!r}. Give --scale, in kelvin a count."
        )
    return _temperatures(
        path, "Text matrix", matrix.values[None], replace(reading, unit=matrix.unit or reading.unit)
    )


def _open_picture(path: Path, reading: Reading) -> Recording:
    pages = read_pages(path)
    if pages.dtype.kind == "f" or reading.scale:
        return _temperatures(path, "Picture file", pages, reading)
    if pages.itemsize > 1 and not reading.takes_counts:
        raise ThermoguiError(
            f"{path}: does not state its scale. Give --scale, in kelvin a count (often 0.01, 0.04 or 0.4)."
        )
    return _single(path, _burst("Picture file", pages, None))


def _temperatures(path: Path, camera: str, pages: Counts, reading: Reading) -> Recording:
    if reading.is_linear:
        return _single(path, _burst(camera, pages, None))
    unit = reading.unit or (Unit.KELVIN if reading.scale else None)
    if unit is None and not _PLAUSIBLE_SCENE_C[0] <= (typical := np.median(pages)) <= _PLAUSIBLE_SCENE_C[1]:
        raise ThermoguiError(
            f"{path}: states no unit, and values around {typical:.1f} are implausible in degrees C. "
            "Give --unit C, K or F, or --scale for counts."
        )
    calibration = Calibration.for_unit(unit or Unit.CELSIUS, reading.scale or 1.0)
    if calibration.kelvin(pages).min() < 0:
        raise ThermoguiError(f"{path}: {pages.min():g} is below absolute zero.")
    return _single(
        path, _burst(camera, pages, calibration), () if unit else ("states no unit; read as degrees C",)
    )


def _burst(camera: str, pages: Counts, calibration: Calibration | None) -> Burst:
    """Such files have no times. A zero interval says so."""
    source = Source(camera, Origin.REAL, calibration)
    return Burst.of([Frame(page, source, 0.0, number) for number, page in enumerate(pages, 1)])


def _single(path: Path, burst: Burst, notes: tuple[str, ...] = ()) -> Recording:
    return Recording(path, burst.source.origin, (Take(1, lambda: burst),), notes)


_OPENERS: dict[str, Callable[[Path, Reading], Recording]] = {
    ".h5": _open_session,
    ".hdf5": _open_session,
    ".png": _open_picture,
    ".tif": _open_picture,
    ".tiff": _open_picture,
    ".csv": _open_text,
    ".tsv": _open_text,
    ".txt": _open_text,
}
