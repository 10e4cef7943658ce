"""A column of dates, as spreadsheets in different countries write them."""

import re
from datetime import datetime

from thermogui.core.errors import ThermoguiError
from thermogui.files.tables import Table, is_blank

_DATE = re.compile(
    r"(\d{1,4})([-./]) ?(\d{1,2})\2 ?(\d{1,4})\.?(?:[ T,]+(\d{1,2}):(\d\d)(?::(\d\d))? ?([ap]m)?)?",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED_MONTH = re.compile(rf"^(\d\d?)\.?[- ]({'|'.join(_MONTHS)})[a-z]*\.?[- ](\d{{4}})", re.IGNORECASE)


def dates_in(table: Table, column: int | None) -> dict[int, datetime]:
    """By line, on this computer's clock unless they state a zone.

    01/02/2024 needs another date to show the order.
    """
    cells = {} if column is None else {line: row[column] for line, row in table.rows.items()}
    texts = {line: _NAMED_MONTH.sub(_in_numbers, text) for line, text in cells.items() if not is_blank(text)}
    matches = [match for text in texts.values() if (match := _DATE.fullmatch(text)) and len(match[1]) < 4]
    is_day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    is_month_first = any(int(match[3]) > 12 for match in matches)
    dates = {}
    for line, text in texts.items():
        try:
            if (match := _DATE.fullmatch(text)) is None:
                dates[line] = datetime.fromisoformat(text).astimezone()
                continue
            first, second, third, hour, minute, seconds = (int(match[n] or 0) for n in (1, 3, 4, 5, 6, 7))
            if len(match[1]) < 4 and (
                len(match[4]) < 4 or (is_day_first == is_month_first and first != second)
            ):
                raise ValueError
            ordered = (
                (first, second, third)
                if len(match[1]) == 4
                else (third, *(first, second)[:: -1 if is_day_first else 1])
            )
            hour = hour % 12 + 12 * (match[8].lower() == "pm") if match[8] else hour
            dates[line] = datetime(ordered[0], ordered[1], ordered[2], hour, minute, seconds).astimezone()
        except (ValueError, OverflowError, OSError):
            raise ThermoguiError(
                f"{table.path}: line {line}: {text[:30]!r} is no clear date. Write it as 2026-03-01."
            ) from None
    return dates


def _in_numbers(date: re.Match[str]) -> str:
    return f"{date[3]}-{_MONTHS.index(date[2].lower()) + 1}-{date[1]}"
