"""Counts, temperatures and radiance."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Counts, Image
from thermogui.core.unit import Unit

ZERO_CELSIUS_K = 273.15
LIVING_SKIN_K = (ZERO_CELSIUS_K + 24, ZERO_CELSIUS_K + 40)
# Planck's two radiation constants at 10 micrometres, which stands for a bolometer's whole band.
_PLANCK_RADIANCE, PLANCK_K = 1191.04, 1438.78
RADIANCE_UNITS = "W m-2 sr-1 um-1"
_COLDEST_K = 50.0
_DEAD_K, _SATURATED_COUNT = 0.1, 2**16 - 1


@dataclass(frozen=True)
class LinearRadiometry:
    """A temperature-linear scale: kelvin = counts x `kelvin_per_count` + `offset_k`.

    A pixel at or below absolute zero, or at the top of 16 bits, is unknown.
    """

    kelvin_per_count: float
    offset_k: float = 0.0

    @classmethod
    def for_unit(cls, unit: Unit, scale: float = 1.0, offset: float = 0.0) -> "LinearRadiometry":
        """Return the calibration of values for which value x `scale` + `offset` is degrees of `unit`."""
        if unit == Unit.FAHRENHEIT:
            return cls(scale * 5 / 9, ZERO_CELSIUS_K + (offset - 32) * 5 / 9)
        return cls(scale, offset + (ZERO_CELSIUS_K if unit == Unit.CELSIUS else 0.0))

    def kelvin(self, counts: Counts) -> Image:
        return self._scaled(counts, self.offset_k)

    def celsius(self, counts: Counts) -> Image:
        return self._scaled(counts, self.offset_k - ZERO_CELSIUS_K)

    def __str__(self) -> str:
        return f"{self.kelvin_per_count:g} K a count"

    def _scaled(self, counts: Counts, offset: float) -> Image:
        values = counts.astype(np.float32)
        values *= self.kelvin_per_count
        values += offset
        dead = _DEAD_K - self.offset_k + offset
        if not values.min() >= dead:  # with a NaN too
            values[values < dead] = np.nan
        if counts.dtype == np.uint16 and counts.max() == _SATURATED_COUNT:
            values[counts == _SATURATED_COUNT] = np.nan
        return values


def radiance(temperature_k: Image) -> Image:
    """Return a blackbody's radiance, in `RADIANCE_UNITS`."""
    return _PLANCK_RADIANCE / np.expm1(PLANCK_K / np.maximum(temperature_k, _COLDEST_K))


def apparent_k(emitted: Image) -> Image:
    """Return the temperature of the blackbody that has this radiance."""
    return PLANCK_K / np.log1p(_PLANCK_RADIANCE / np.maximum(emitted, 1e-6))
