"""From counts to temperatures."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from thermogui.core.arrays import Counts, Image

ZERO_CELSIUS_K = 273.15


class Unit(StrEnum):
    CELSIUS = "C"
    KELVIN = "K"
    FAHRENHEIT = "F"


@dataclass(frozen=True)
class Calibration:
    """A temperature-linear scale: kelvin = counts x `kelvin_per_count` + `offset_k`."""

    kelvin_per_count: float
    offset_k: float = 0.0

    @classmethod
    def for_unit(cls, unit: Unit, scale: float = 1.0) -> "Calibration":
        """The calibration of values that are temperatures in `unit` once multiplied by `scale`."""
        if unit is Unit.FAHRENHEIT:
            return cls(scale * 5 / 9, ZERO_CELSIUS_K - 32 * 5 / 9)
        return cls(scale, ZERO_CELSIUS_K if unit is Unit.CELSIUS else 0.0)

    def kelvin(self, counts: Counts) -> Image:
        return self._scaled(counts, self.offset_k)

    def celsius(self, counts: Counts) -> Image:
        return self._scaled(counts, self.offset_k - ZERO_CELSIUS_K)

    def _scaled(self, counts: Counts, offset: float) -> Image:
        values = counts.astype(np.float32)
        values *= self.kelvin_per_count
        values += offset
        return values
