"""Tables with headings, as spreadsheets save and open them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from thermogui.core.errors import blaming
from thermogui.files.atomic import replacing

_MOST_BYTES = 32 * 2**20
_MOST_TITLE_LINES = 50
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


@dataclass(frozen=True)
class Table:
    path: Path
    headings: list[str]
    rows: dict[int, list[str]]
    """By line number, each as long as the headings."""


def read_table(path: Path, is_key: Callable[[str], bool]) -> Table:
    """The headings are the widest of the first lines in which some cell `is_key`."""
    with blaming(path):
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError(f"a table may be up to {_MOST_BYTES >> 20} MB")
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError("not UTF-8 text. Save it as CSV UTF-8") from None
        readings = [_rows(text, separator) for separator in ",;\t|"]
        found = [
            (sum(map(bool, row)), -line, index)
            for index, rows in enumerate(readings)
            for line, row in list(rows.items())[:_MOST_TITLE_LINES]
            if any(map(is_key, row))
        ]
        if not found:
            raise ValueError("it has no column headed subject")
        _, minus_line, index = max(found)
        headings = readings[index][-minus_line]
        rows = {line: row for line, row in readings[index].items() if line > -minus_line and row != headings}
        for line, row in rows.items():
            if len(row) > len(headings):
                raise ValueError(f"line {line} has {len(row)} cells under {len(headings)} headings")
        if twice := {heading for heading in headings if heading and headings.count(heading) > 1}:
            raise ValueError(f"two columns are headed {min(twice)}")
    return Table(
        path, headings, {line: row + [""] * (len(headings) - len(row)) for line, row in rows.items()}
    )


def is_blank(cell: str) -> bool:
    """Of a cell that should hold a number or a date."""
    return cell.casefold() in ("", "-", "na", "n/a", "#n/a", "nan")


def write_table(path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for cells in (headings, *rows):
            writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in cells)


def _inert(text: str) -> str:
    # After a semicolon too, where a spreadsheet in many countries would start a new cell.
    text = re.sub(r"([;\t\r\n] *)(?=[=+\-@])", r"\1'", text)
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def _rows(text: str, separator: str) -> dict[int, list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    rows = {}
    for row in reader:
        cells = [cell.replace("\N{NO-BREAK SPACE}", " ").strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows[reader.line_num] = cells
    return rows
