"""The cells of a matrix: numbers, with or without a unit, and the ways to say that there is none."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.files.tables.numbers import readings_of
from thermogui.files.units import unit_alone

# A row is one array, so these two stand for the cells that hold no value. NaN is an unknown pixel.
EMPTY, TEXT = np.inf, -np.inf

_LONGEST_CELL = 60
_LARGEST_VALUE = 1e9
_NUMBER = re.compile(
    r"(?P<beyond>[<>] ?)?"
    r"(?P<number>[-+\u2212]?[.,]?\d(?:[\d.,'\u2019 \xa0\u202f\u2009]*\d)?\.?(?:[eE][-+]?\d+)?)"
    r"\s?(?P<unit>[^\d\s.,]\D*)?"
)
_UNKNOWN = re.compile(
    r"[-+]?(nan(\(ind\))?|inf(inity)?|∞|1[.,]#(qnan|ind|inf)0*)|n/?a|<na>|none|null|--"
    r"|#(n/a|nv|num!|div/0!|value!|ref!|zahl!|wert!)",
    re.IGNORECASE,
)


def number_in(cell: str) -> str | None:
    """Return a cell's number as it is spelled, without its unit."""
    match = _NUMBER.fullmatch(cell) if len(cell) <= _LONGEST_CELL else None
    return match["number"] if match and (not match["unit"] or unit_alone(match["unit"])) else None


def is_value(cell: str) -> bool:
    return number_in(cell) is not None or bool(_UNKNOWN.fullmatch(cell))


class CellReader:
    """Turns cells into numbers with one decimal mark, and collects the units that they carry.

    Without a mark the numbers are counts, and 29,655 and 29.655 are both thousands.
    """

    def __init__(self, decimal_mark: str) -> None:
        self.units: set[str] = set()
        self._mark = decimal_mark
        self._unusual = set(".,_") - {decimal_mark}
        self._known: dict[str, float] = {"": EMPTY}

    def values(self, cells: Sequence[str]) -> Vector:
        values = np.empty(len(cells), np.float32)
        # As a rule only the ends hold a label or nothing, and Python reads the rest in one go.
        inner = "\n".join(cells[1:-1])
        try:
            if any(mark in inner for mark in self._unusual):
                raise ValueError
            plain = inner.replace(",", ".").split("\n") if self._mark == "," else cells[1:-1]
            numbers = np.fromiter(map(float, plain), np.float64, len(cells) - 2)
            values[1:-1] = np.where(np.abs(numbers) <= _LARGEST_VALUE, numbers, np.nan)
        except ValueError:
            values[1:-1] = [self._value(cell) for cell in cells[1:-1]]
        values[0], values[-1] = self._value(cells[0]), self._value(cells[-1])
        return values

    def _value(self, cell: str) -> float:
        if cell not in self._known:
            self._known[cell] = self._read(unicodedata.normalize("NFKC", cell).strip())
        return self._known[cell]

    def _read(self, cell: str) -> float:
        if not is_value(cell):
            return TEXT if cell else EMPTY
        match = _NUMBER.fullmatch(cell)
        if match is None or match["beyond"] or _UNKNOWN.fullmatch(cell):
            return np.nan
        if match["unit"]:
            self.units.add(match["unit"])
        readings = readings_of(match["number"])
        value = readings.get(self._mark, max(readings.values(), key=abs, default=None))
        if value is None:
            return TEXT
        return value if abs(value) <= _LARGEST_VALUE else np.nan
