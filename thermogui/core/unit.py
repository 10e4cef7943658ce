"""The units of temperature, apart from their arithmetic so that `--help` needs no numpy."""

from enum import StrEnum


class Unit(StrEnum):
    """A unit of temperature."""

    CELSIUS = "C"
    KELVIN = "K"
    FAHRENHEIT = "F"
