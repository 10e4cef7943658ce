"""A table's numbers, whichever marks it uses for decimals and for thousands."""

import math
import re
from collections.abc import Iterable

from thermogui.core.errors import ThermoguiError
from thermogui.files.tables.table import Table

_NUMBER = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}(?P<gap>[{other} '\u2019\u202f\u2009])\d{{3}}((?P=gap)\d{{3}})*)"
        rf"([{mark}]\d*)?(e[-+]?\d+)?",
        re.IGNORECASE,
    )
    for mark, other in ((".", ","), (",", "."))
}


def readings_of(text: str) -> dict[str, float]:
    """Return what a text is worth with a decimal point and with a decimal comma, where it is a number."""
    text = text.replace("\N{MINUS SIGN}", "-")
    readings = {}
    for mark, pattern in _NUMBER.items():
        if (match := pattern.fullmatch(text)) and re.match(r"\W*\d", text):
            number = float(text.replace(match["gap"] or " ", "").replace(mark, "."))
            if math.isfinite(number):
                readings[mark] = number
    return readings


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """Return the decimal marks that some number proves, as 31,5 and 1.234,5 prove the comma."""
    return {mark for text in texts if len(readings := readings_of(text)) == 1 for mark in readings}


def numbers_in(table: Table, column: int, table_marks: set[str]) -> dict[int, float]:
    """Read the cells of a column that are numbers, by line.

    10,500 needs another number to show the decimal mark: one in its column, or else `table_marks`.
    """
    column_marks = decimal_marks(row[column] for row in table.rows.values())
    numbers = {}
    for line, row in table.rows.items():
        readings = readings_of(text := row[column])
        if len(set(readings.values())) > 1:
            is_point_usual = table.has_decimal_points and "." in text
            marks = (column_marks | {"."}) if is_point_usual else (column_marks or table_marks)
            if len(marks) != 1:
                raise ThermoguiError(
                    f"{table.path}: line {line}: {text!r} under {table.headings[column]!r} is ambiguous. "
                    f"Write it as {re.sub('[.,]', '', text)}, or as {text}0 if those are decimals."
                )
            readings = {mark: readings[mark] for mark in marks}
        if readings:
            numbers[line] = next(iter(readings.values()))
    return numbers
