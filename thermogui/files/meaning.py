"""What bare values mean: by the file's word, by the user's, or else as degrees C. In doubt it asks."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts, Vector, known_median
from thermogui.core.errors import ThermoguiError
from thermogui.core.plausibility import USUAL_SCENE_C, thinned
from thermogui.core.radiometry import ZERO_CELSIUS_K, LinearRadiometry
from thermogui.core.unit import Unit
from thermogui.files.read_options import AmbiguousError, ReadOptions, UnscaledError

ASSUMED_CELSIUS = "states no unit; read as degrees C"
UNIT_OPTIONS = "--unit C, K or F, or --scale for counts"
_POSSIBLE_SCENE_C = (-100, 1500)
_HOTTEST_GIVEN_C = 5000
_ROOM_K = (ZERO_CELSIUS_K - 20, ZERO_CELSIUS_K + 70)
_BELOW_ANY_ZERO = -460


@dataclass(frozen=True)
class StatedScale:
    """What a file says of its values: degrees of `unit` = value x `factor` + `offset`."""

    unit: Unit | None = None
    factor: float | None = None
    offset: float = 0.0
    words: str = ""
    """Where it says so, to quote."""
    doubt: str = ""
    """Why what it says cannot be followed."""
    no_data: tuple[float, ...] = ()
    """The values that stand for an unknown pixel."""


def calibration_for(
    path: Path, frame: Counts, stored_as: np.dtype[np.generic], stated: StatedScale, given: ReadOptions
) -> tuple[LinearRadiometry | None, tuple[str, ...]]:
    """Return the scale of a file's values, or None for contrast, and a note of what was assumed."""
    values = _telling_values(frame)
    doubt = stated.doubt or _doubt_about(stated, values)
    if not doubt:
        _require_agreement(path, stated, given)
    is_stated = bool(stated.unit or stated.factor) and not doubt
    if given.is_linear or (given.is_contrast and not is_stated):
        return None, ()
    are_degrees = stored_as.kind == "f" or (stored_as.itemsize > 1 and _are_whole_degrees(values, given.unit))
    if not (are_degrees or given.scale or stated.factor):
        if stored_as.itemsize > 1 and not (given.takes_counts or given.is_contrast):
            raise UnscaledError(path)
        return None, ()
    if given.unit or given.scale or is_stated:
        factor = given.scale or (None if doubt and stated.unit else stated.factor)
        scale = _scale(given.unit or stated.unit, factor, stated.offset)
        if not factor and _would_read_c(values, scale) > _HOTTEST_GIVEN_C:
            raise UnscaledError(path)
        return scale, ()
    if doubt:
        raise AmbiguousError(f"{path}: {doubt}.", UNIT_OPTIONS)
    scale = LinearRadiometry.for_unit(Unit.CELSIUS)
    if not _is_within(typical := _would_read_c(values, scale), USUAL_SCENE_C):
        doubt = f"states no unit, and values around {typical:.1f} are implausible in degrees C"
        raise AmbiguousError(f"{path}: {doubt}.", UNIT_OPTIONS)
    return scale, (ASSUMED_CELSIUS,)


def _telling_values(frame: Counts) -> Vector:
    """Return some values, without the zeros and the -9999 that programs write where they have none."""
    for pixels in (thinned(frame), frame):
        if (values := pixels[(pixels > _BELOW_ANY_ZERO) & (pixels != 0)]).size:
            break
    return values.astype(np.float64) if values.size else np.array([np.nanmax(frame)], np.float64)


def _are_whole_degrees(values: Vector, unit: Unit | None) -> bool:
    return unit is not None and _is_within(_would_read_c(values, _scale(unit, None, 0)), USUAL_SCENE_C)


def _doubt_about(stated: StatedScale, values: Vector) -> str:
    """Say why the values cannot be what the file calls them. Empty where they can."""
    if not (stated.unit or stated.factor):
        return ""
    typical_c = _would_read_c(values, _scale(stated.unit, stated.factor, stated.offset))
    are_whole = not (values % 1).any()
    reading = f"by {stated.words!r} its pixels would be around {typical_c:,.1f} C"
    if typical_c < _POSSIBLE_SCENE_C[0]:
        return f"{reading}. They may be amplitudes or differences, which are no temperatures"
    if not _is_within(typical_c, USUAL_SCENE_C):
        is_like_kelvin = _is_within(values.min(), _ROOM_K) and _is_within(values.max(), _ROOM_K)
        if typical_c > _POSSIBLE_SCENE_C[1] or (not stated.factor and (are_whole or is_like_kelvin)):
            return f"{reading}, and they look like {'kelvin' if is_like_kelvin else 'counts'}"
    # "Temperature (0.1 °C)" may state a scale, or only the precision.
    if stated.factor not in (None, 1) and not are_whole:
        unscaled_c = _would_read_c(values, _scale(stated.unit, None, 0))
        if _is_within(unscaled_c, USUAL_SCENE_C):
            return f"{reading}, and they look like whole degrees"
    return ""


def _require_agreement(path: Path, stated: StatedScale, given: ReadOptions) -> None:
    if stated.unit and given.unit not in (None, stated.unit):
        raise ThermoguiError(f"{path}: states its unit as {stated.unit}, not {given.unit}.")
    if stated.factor and given.scale and not math.isclose(stated.factor, given.scale, rel_tol=1e-6):
        raise ThermoguiError(f"{path}: states its scale as {stated.factor:g}, not {given.scale:g}.")


def _scale(unit: Unit | None, factor: float | None, offset: float) -> LinearRadiometry:
    # Only degrees C have this offset from counts of kelvin.
    unit = unit or (Unit.CELSIUS if round(offset) == round(-ZERO_CELSIUS_K) else Unit.KELVIN)
    return LinearRadiometry.for_unit(unit, factor or 1.0, offset)


def _would_read_c(values: Vector, scale: LinearRadiometry) -> float:
    """Return the median on this scale, even below absolute zero, which tells against the scale."""
    return known_median(values) * scale.kelvin_per_count + scale.offset_k - ZERO_CELSIUS_K


def _is_within(value: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= value <= limits[1]
