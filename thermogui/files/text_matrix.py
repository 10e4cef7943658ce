"""One frame of temperatures as text, the way thermography programs and spreadsheets save it."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import MAX_SIDE_PX, Origin
from thermogui.core.radiometry import Unit
from thermogui.files.header_text import stated_origin, stated_unit, unit_named

MAX_BYTES = 64 * 2**20
_SMALLEST_SIDE_PX = 8
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class TextMatrix:
    """One frame's values, and what the lines above them state."""

    values: Counts
    stated_unit: str | None
    """The words of a `Units` line above the matrix."""
    origin: Origin

    @property
    def unit(self) -> Unit | None:
        return unit_named(self.stated_unit)


def read_text_matrix(path: Path) -> TextMatrix:
    if path.stat().st_size > MAX_BYTES:
        raise ThermoguiError(f"{path}: a text matrix may be up to {MAX_BYTES // 2**20} MB.")
    # Only digits matter, so a header in another encoding does no harm.
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\N{MINUS SIGN}", "-")
    if "\0" in text:
        raise ThermoguiError(f"{path}: not UTF-8 text. If it is a table, save it as CSV.")
    lines = text.splitlines()
    try:
        rows = _split(lines)
        first, last = _extent(rows)
        filled = [number for number in range(first, last + 1) if rows[number]]
        _require_one_frame(filled)
        values = _numbers({number: rows[number] for number in filled})
        if "." not in lines[last] and "," in lines[last] and _looks_split_at_decimals(values):
            advice = "Export it with semicolons"
            raise ValueError(f"commas seem to be both its separator and its decimal mark. {advice}")
    except (ValueError, csv.Error) as error:
        raise ThermoguiError(f"{path}: {error}.") from error
    return TextMatrix(values, stated_unit(lines[:first]), stated_origin(lines[:first]))


def _split(lines: list[str]) -> list[list[str]]:
    """Split lines into cells, without padding or a trailing separator."""
    long_lines = sorted(lines, key=len)[-(_SMALLEST_SIDE_PX // 2) :]
    sample = long_lines[0] if long_lines else ""
    # A comma comes last because it may be the decimal mark, and yields to spaces that outnumber it.
    separator = next((mark for mark in "\t;|" if mark in sample), ",")
    if separator == "," and len(words := sample.split()) > 1 and all(map(_is_spaced_cell, words[1:])):
        return [line.split() for line in lines]
    rows = []
    for line in lines:
        row = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
    return rows


def _is_spaced_cell(word: str) -> bool:
    return not word.endswith(",") and bool(_NUMBER.fullmatch(word))


def _extent(rows: list[list[str]]) -> tuple[int, int]:
    """Return the first and last line of the matrix, between any title and any footer."""

    def is_data(row: list[str]) -> bool:
        numbers = [cell for cell in row if _NUMBER.fullmatch(cell)]
        return len(row) >= _SMALLEST_SIDE_PX and len(numbers) > len(row) / 2

    first = next((number for number, row in enumerate(rows) if is_data(row)), None)
    if first is None:
        raise ValueError(f"holds no matrix of numbers with at least {_SMALLEST_SIDE_PX} columns")
    last = next(number for number in reversed(range(len(rows))) if is_data(rows[number]))
    if last + 1 < len(rows) and rows[last + 1] and all(map(_NUMBER.fullmatch, rows[last + 1])):
        last += 1  # a file cut short early in its last row
    return first, last


def _require_one_frame(filled: list[int]) -> None:
    """Refuse an empty line between two blocks that could each be a frame. A stray one is harmless."""
    blocks = np.split(filled, 1 + np.flatnonzero(np.diff(filled) > 1))
    frames = [block for block in blocks if len(block) >= _SMALLEST_SIDE_PX]
    if len(frames) > 1:
        line = frames[0][-1] + 2
        raise ValueError(f"line {line} is empty between two matrices, and a file holds one frame")


def _numbers(rows: dict[int, list[str]]) -> Counts:
    table = list(rows.values())
    width = max(map(len, table[:2]))
    if max(len(table), width) > MAX_SIDE_PX + 1:
        raise ValueError(f"a frame may be up to {MAX_SIDE_PX} pixels a side")
    # Columns of labels, or empty ones, stand to the left of the matrix.
    columns = ([row[column] for row in table if column < len(row)] for column in range(width))
    skip = next(column for column, cells in enumerate(columns) if any(map(_NUMBER.fullmatch, cells)))
    if _counts_up([cell for cell in table[0] if _NUMBER.fullmatch(cell)]):
        rows = dict(list(rows.items())[1:])
    if _counts_up([row[skip] for row in rows.values() if skip < len(row)]):
        skip += 1
    if min(len(rows), width - skip) < _SMALLEST_SIDE_PX:
        raise ValueError(f"{len(rows)} rows of {width - skip} values are too few for a thermal image")

    values = np.empty((len(rows), width - skip), np.float32)
    for target, (number, row) in zip(values, rows.items(), strict=True):
        if len(row) != width:
            raise ValueError(f"line {number + 1} has {len(row)} values where the others have {width}")
        for column, cell in enumerate(row[skip:], skip + 1):
            if not _NUMBER.fullmatch(cell) or abs(value := float(cell.replace(",", "."))) > 1e9:
                raise ValueError(f"line {number + 1}, column {column}: {cell[:20]!r} is not a temperature")
            target[column - skip - 1] = value
    return values


def _looks_split_at_decimals(values: Counts) -> bool:
    """Detect whole degrees and decimals in turn: every other column is smooth, and neighbours are not."""
    whole, decimals = values[:, ::2], values[:, 1::2]
    if whole.shape != decimals.shape or (values % 1).any() or decimals.min() < 0 or decimals.max() > 9999:
        return False
    return bool(np.abs(whole - decimals).mean() > 4 * np.abs(np.diff(whole)).mean() + 1)


def _counts_up(cells: list[str]) -> bool:
    """Return whether these are the row or column numbers that pandas and some exports add."""
    return any(cells == [str(start + index) for index in range(len(cells))] for start in (0, 1))
