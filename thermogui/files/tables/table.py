"""Tables with headings, as spreadsheets save and open them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from thermogui.core.errors import errors_naming
from thermogui.core.words import counted
from thermogui.files.decoding import decode_text
from thermogui.files.disk.atomic import replacing
from thermogui.files.kinds import Kind, kind_of
from thermogui.files.limits import require_few_lines
from thermogui.files.tables.workbook import Rows, read_sheets

_MAX_BYTES = 32 * 2**20
_MAX_TITLE_LINES = 50
_SAMPLE_LENGTH = 100_000
_MAX_COLUMNS = 2000
_SUMMARY = re.compile(r"(totals?|mean|average):?", re.IGNORECASE)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


@dataclass(frozen=True)
class Table:
    """Cells as text, under their headings."""

    path: Path
    headings: list[str]
    rows: dict[int, list[str]]
    """By line number, each as long as the headings."""
    has_decimal_points: bool
    """Whether 1.234 is a fraction by the file's kind, as in a workbook or between commas."""


class _HeadingRank(NamedTuple):
    """How likely a line is to hold the headings. The greatest wins, and of equals the earliest."""

    has_key: bool
    width: int
    minus_line: int

    @property
    def line(self) -> int:
        return -self.minus_line


def read_table(path: Path, is_key: Callable[[str], bool]) -> Table:
    """Read delimited text, or a workbook's first sheet that has a key.

    The headings are the widest of the first lines in which some cell `is_key`, or else the widest of all.
    """
    with errors_naming(path):
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"a table may be up to {_MAX_BYTES >> 20} MB")
        if kind_of(path) is Kind.WORKBOOK:
            sheets = read_sheets(path)
            filled = [rows for sheet in sheets if (rows := _tidy(sheet.rows.items()))]
            rows = max(filled, key=lambda rows: _best_line(rows, is_key).has_key, default={})
            has_decimal_points = not any(sheet.has_points_in_text for sheet in sheets)
        else:
            rows, separator = _read_text(decode_text(path.read_bytes()), is_key)
            has_decimal_points = separator == ","
        if not rows:
            raise ValueError("it is empty")
        heading_line = _best_line(rows, is_key).line
        headings = rows[heading_line]
        if len(headings) > _MAX_COLUMNS:
            raise ValueError(f"a table may have up to {_MAX_COLUMNS} columns")
        rows = {line: row for line, row in rows.items() if line > heading_line and row != headings}
        while rows and _SUMMARY.fullmatch(rows[next(reversed(rows))][0]):
            rows.popitem()
        for line, row in rows.items():
            if len(row) > len(headings):
                raise ValueError(
                    f"line {line} has {len(row)} cells under {counted(len(headings), 'heading')}"
                )
        if twice := {heading for heading in headings if heading and headings.count(heading) > 1}:
            raise ValueError(f"two columns are headed {min(twice)}")
    padded = {line: row + [""] * (len(headings) - len(row)) for line, row in rows.items()}
    return Table(path, headings, padded, has_decimal_points)


def is_blank(cell: str) -> bool:
    """Return whether a cell that should hold a number or a date holds none."""
    return cell.casefold() in ("", "-", "na", "n/a", "#n/a", "nan")


def write_table(
    path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]], *, for_programs: bool = False
) -> None:
    """Write a CSV file. Text that a spreadsheet would take for a formula gets an apostrophe before it.

    `for_programs` leaves out the byte order mark, which Excel needs and others read into the first heading.
    """
    encoding = "utf-8" if for_programs else "utf-8-sig"
    escaped = lru_cache(4096)(_escaped)  # a long table repeats its labels
    with replacing(path) as partial, partial.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file)
        for cells in chain([headings], rows):
            writer.writerow([escaped(cell) if isinstance(cell, str) else cell for cell in cells])


def _escaped(text: str) -> str:
    # After a semicolon too, where a spreadsheet in many countries would start a new cell.
    text = re.sub(r"([;\t\r\n] *)(?=[=+\-@])", r"\1'", text)
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def _best_line(rows: Rows, is_key: Callable[[str], bool]) -> _HeadingRank:
    """Return the rank of the likeliest line of headings."""
    first = islice(rows.items(), _MAX_TITLE_LINES)
    ranks = ((any(map(is_key, row[:_MAX_COLUMNS])), sum(map(bool, row)), -line) for line, row in first)
    return _HeadingRank(*max(ranks, default=(False, 0, 0)))


def _read_text(text: str, is_key: Callable[[str], bool]) -> tuple[Rows, str]:
    """Return the rows and their separator."""
    require_few_lines(text)
    sample = _lines(text[:_SAMPLE_LENGTH])
    ranks = {mark: _best_line(_tidy(_records(sample, mark)), is_key) for mark in ",;\t|"}
    separator = max(ranks, key=ranks.__getitem__)
    width, heading_line = ranks[separator].width, ranks[separator].line
    lines = _lines(text)
    records = dict(_records(lines, separator))
    # In prose a space follows a comma. Between cells it does only if it does between the headings.
    is_spaced = width > 0 and f"{separator} " in lines[heading_line - 1]
    between_cells = re.compile(re.escape(separator) + ("" if is_spaced else r"(?!\s)"))
    for line, cells in records.items():
        if spanning := [cell for cell in cells if "\n" in cell]:
            holds_row = any(len(between_cells.findall(cell)) >= max(width - 1, 1) for cell in spanning)
            end = line + sum(cell.count("\n") for cell in spanning)
            if holds_row or not _is_well_quoted(lines[line - 1 : end], separator):
                raise ValueError(_unclosed(line))
    return _tidy(records.items()), separator


def _lines(text: str) -> list[str]:
    """Split a text, with a line end after the last line too, so that any open quote takes one in."""
    return io.StringIO(text + "\n", newline=None).readlines()


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the line on which it starts."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:  # a cell is over the reader's limit
        is_quoted = '"' in lines[line - 1]
        raise ValueError(_unclosed(line) if is_quoted else f"line {line} is too long") from None


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=True))
    except csv.Error:
        return False
    return True


def _unclosed(line: int) -> str:
    return f"line {line} opens a quote that is not closed in its row"


def _tidy(records: Iterable[tuple[int, list[str]]]) -> Rows:
    rows = {}
    for line, row in records:
        cells = [cell.replace("\N{NO-BREAK SPACE}", " ").replace("\0", "").strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows[line] = cells
    return rows
