"""A table of what is known of people and their sessions, to go with an import."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.radiometry import ZERO_CELSIUS_K, LinearRadiometry
from thermogui.core.unit import Unit
from thermogui.files.tables.dates import dates_in
from thermogui.files.tables.numbers import decimal_marks, numbers_in, readings_of
from thermogui.files.tables.table import is_blank
from thermogui.files.units import unit_named
from thermogui.station.importing.columns import Columns, Role, plain_heading, read_columns, temperature_unit
from thermogui.station.importing.consent_words import is_consent, is_withdrawal
from thermogui.study.protocol import Answer

_TEMPERATURE = re.compile(r"(.*?) ?[°º]? ?([CKF]?)", re.DOTALL)
_ROOM_C = (-30, 60)


@dataclass(frozen=True)
class SubjectRow:
    """What a table says of a person at one visit."""

    name: str = ""
    consent: str = ""
    consent_until: date | None = None
    taken_at: datetime | None = None
    operator: str = ""
    room_temperature_c: float | None = None
    answers: dict[str, Answer] = field(default_factory=dict)


@dataclass
class Metadata:
    """What a table says of everyone. Without a table, it says nothing."""

    path: Path | None = None
    rows: dict[tuple[str, str], SubjectRow] = field(default_factory=dict)
    """By code and session, as `_key` spells them. A row without a session holds for all."""
    columns: Columns | None = None
    without_consent: dict[str, str] = field(default_factory=dict)
    """The reason, by code as `_key` spells it."""
    with_consent: set[str] | None = None
    """None where the table has no column of consent."""

    def refusal(self, subject: str) -> str | None:
        """Return the cell that says that a person has not consented, in words, if there is one."""
        return self.without_consent.get(_key(subject))

    def lack_of_consent(self, subject: str) -> str | None:
        """Say why nothing of a person may be stored, if so."""
        if reason := self.refusal(subject):
            return f"No consent: {reason}."
        if self.with_consent is not None and _key(subject) not in self.with_consent:
            return "No consent: the table records consent, and has no row for them."
        return None

    def about(self, subject: str, session: str) -> SubjectRow:
        general, own = (self.rows.get((_key(subject), _key(name)), SubjectRow()) for name in ("", session))
        stated = {name: value for name, value in vars(own).items() if value not in (None, "")}
        return replace(replace(general, **stated), answers=general.answers | own.answers)

    def mismatches(self, subjects: set[str]) -> list[str]:
        listed = {subject for subject, _ in self.rows}
        unlisted = sorted(subject for subject in subjects if _key(subject) not in listed)
        return [f"{self.path}: has no row for {', '.join(unlisted[:8])}."] if self.path and unlisted else []


def read_metadata(path: Path, chosen: Mapping[str, Role] | None = None) -> Metadata:
    """Read a table. `chosen` gives roles by heading, and must settle every column that is unclear."""
    columns = read_columns(path, chosen or {})
    if columns.doubt:
        raise ThermoguiError(f"{path}: {columns.doubt}")
    table = columns.table
    known = {role: found[0] for role in Role if (found := columns.having(role))}
    taken, until = (dates_in(table, known.get(role)) for role in (Role.DATE, Role.CONSENT_UNTIL))
    answers, rooms_c = _answers(columns), _room_temperatures(columns)
    consent_columns = columns.having(Role.CONSENT)
    rows = {}
    lines: dict[tuple[str, str], int] = {}
    for line, row in table.rows.items():
        cell = {role: row[known[role]] if role in known else "" for role in Role}
        if not (subject := cell[Role.SUBJECT]):
            if sum(map(bool, row)) > 1:
                raise ThermoguiError(f"{path}: line {line} has no subject.")
            continue
        if (place := (_key(subject), _key(cell[Role.SESSION]))) in lines:
            raise ThermoguiError(f"{path}: lines {lines[place]} and {line} are both about {subject}.")
        lines[place] = line
        rows[place] = SubjectRow(
            cell[Role.NAME] or f"{cell[Role.FIRST_NAME]} {cell[Role.LAST_NAME]}".strip(),
            ", ".join(row[column] for column in consent_columns if row[column]),
            until[line].date() if line in until else None,
            taken.get(line),
            cell[Role.OPERATOR],
            rooms_c.get(line),
            answers[line],
        )
    refusals = _refusals(columns, lines)
    consenting = {subject for subject, _ in rows} - refusals.keys() if consent_columns else None
    return Metadata(path, rows, columns, refusals, consenting)


def _refusals(columns: Columns, lines: dict[tuple[str, str], int]) -> dict[str, str]:
    """Say who has not consented, and where that stands. One such row counts for the whole person."""
    table = columns.table
    refusals: dict[str, str] = {}
    consent_columns, withdrawn_columns = columns.having(Role.CONSENT), columns.having(Role.WITHDRAWN)
    for (subject, _), line in lines.items():
        row, general = table.rows[line], table.rows[lines.get((subject, ""), line)]
        against = [column for column in withdrawn_columns if is_withdrawal(row[column])]
        against += [column for column in consent_columns if not is_consent(row[column] or general[column])]
        if against:
            cell = repr(row[against[0]][:40]) if row[against[0]] else "nothing"
            reason = f"line {line} of the table has {cell} under {table.headings[against[0]]!r}"
            is_withdrawn = against[0] in withdrawn_columns
            refusals.setdefault(subject, reason if is_withdrawn else f"{reason}, which is not a clear yes")
    return refusals


def _answers(columns: Columns) -> dict[int, dict[str, Answer]]:
    """Read the answers by line. Temperatures become degrees C."""
    table = columns.table
    measured = columns.having(Role.ANSWER) + columns.having(Role.ROOM_TEMPERATURE)
    marks = decimal_marks(row[column] for row in table.rows.values() for column in measured)
    answers: dict[int, dict[str, Answer]] = {line: {} for line in table.rows}
    for column in columns.having(Role.ANSWER):
        heading = table.headings[column]
        unit = temperature_unit(heading)
        key = plain_heading(heading) + ("_c" if unit else "")
        numbers = {} if unit else numbers_in(table, column, marks)
        for line, row in table.rows.items():
            text = row[column]
            if unit or text.endswith("°C"):
                number = _celsius(text, unit)
            else:  # a postcode or a telephone number is no quantity
                number = None if re.match(r"0\d|\+", text) else numbers.get(line)
            if key and text:
                answers[line][key] = text if number is None else number
    return answers


def _room_temperatures(columns: Columns) -> dict[int, float]:
    table, rooms_c = columns.table, {}
    for column in columns.having(Role.ROOM_TEMPERATURE):
        unit = temperature_unit(table.headings[column])
        for line, row in table.rows.items():
            if is_blank(row[column]):
                continue
            room_c = _celsius(row[column], unit)
            if room_c is None or not _ROOM_C[0] <= room_c <= _ROOM_C[1]:
                raise ThermoguiError(
                    f"{table.path}: line {line}: {row[column][:20]!r} is not a room temperature in "
                    "degrees C. Put another unit in the heading, as in Room (K)."
                )
            rooms_c[line] = room_c
    return rooms_c


def _celsius(text: str, unit: Unit | None) -> float | None:
    """Convert a cell by its own unit, or else by its column's."""
    match = _TEMPERATURE.fullmatch(text)
    if not match or not (readings := readings_of(match[1])):
        return None
    number = min(readings.values(), key=abs)  # 22,500 is not thousands of degrees
    scale = LinearRadiometry.for_unit(unit_named(match[2]) or unit or Unit.CELSIUS)
    return round(number * scale.kelvin_per_count + scale.offset_k - ZERO_CELSIUS_K, 3)


def _key(text: str) -> str:
    """Spell a code for comparison. A spreadsheet turns 007 into 7 or 7.0, and macOS splits accents off."""
    whole = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return whole[1] if whole else unicodedata.normalize("NFC", text).casefold()
