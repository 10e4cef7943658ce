"""A column of dates, as spreadsheets in different countries write them."""

import re
from datetime import datetime

from dateutil import parser

from thermogui.core.errors import ThermoguiError
from thermogui.files.tables.table import Table, is_blank

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?) ?([-./ ]) ?(\d\d?) ?\2 ?\d{4}\b")
_FULL_YEAR = re.compile(r"(?<![\d:])(19|2\d)\d\d(?!\d)|^(19|20)\d{6}(?!\d)")
_NAMED_OFFSET = re.compile(r"[A-Z]{3} ?[-+]\d+(:\d\d)?$")  # dateutil takes GMT+1 for an hour behind
_DEFAULTS = datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-02")
_MAX_LENGTH = 60


def dates_in(table: Table, column: int | None) -> dict[int, datetime]:
    """Read a column's dates by line, on this computer's clock unless they state a zone.

    01/02/2024 needs another date to show the order.
    """
    cells = {} if column is None else {line: row[column] for line, row in table.rows.items()}
    texts = {line: text for line, text in cells.items() if not is_blank(text)}
    matches = {line: match for line, text in texts.items() if (match := _YEAR_LAST.search(text))}
    is_day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches.values())
    is_month_first = any(int(match[3]) > 12 for match in matches.values())
    dates = {}
    for line, text in texts.items():
        match = matches.get(line)
        is_ambiguous = match and is_day_first == is_month_first and int(match[1]) != int(match[3])
        if is_ambiguous or (moment := _parse(text, is_day_first and match is not None)) is None:
            problem = f"{text[:30]!r} is not a date, or is ambiguous"
            raise ThermoguiError(f"{table.path}: line {line}: {problem}. Write it as 2026-03-01.")
        dates[line] = moment
    return dates


def _parse(text: str, is_day_first: bool) -> datetime | None:
    if len(text) > _MAX_LENGTH or not _FULL_YEAR.search(text) or _NAMED_OFFSET.search(text):
        return None
    try:
        # dateutil fills in what a date lacks, which two different defaults bring to light.
        first = parser.parse(text, default=_DEFAULTS[0], dayfirst=is_day_first, tzinfos=_offset_s)
        second = parser.parse(text, default=_DEFAULTS[1], dayfirst=is_day_first, tzinfos=_offset_s)
        return first.astimezone() if first == second else None
    except (ValueError, ArithmeticError, OSError):
        return None


def _offset_s(zone: str | None, offset_s: int | None) -> int | None:
    if zone and offset_s is None:
        raise ValueError(f"{zone} may stand for several zones")
    return offset_s
