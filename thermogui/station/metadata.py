"""A table of what is known of people and their sessions, to go with an import."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.radiometry import Calibration, Unit
from thermogui.files.dates import dates_in
from thermogui.files.statements import unit_named
from thermogui.files.tables import Table, is_blank, read_table
from thermogui.study.protocol import Answer, as_number

_ALIASES = {
    "subject": (
        "subject",
        "code",
        "subject_code",
        "subject_id",
        "participant",
        "participant_id",
        "person",
        "id",
    ),
    "session": ("session", "visit"),
    "name": ("name", "full_name"),
    "first_name": ("first_name", "given_name", "forename"),
    "last_name": ("last_name", "family_name", "surname"),
    "date": ("date", "taken_at", "date_time", "datetime", "visit_date"),
    "consent": ("consent",),
    "consent_until": ("consent_until", "consent_ends", "consent_expiry"),
    "operator": ("operator",),
    "room": ("room", "room_temperature", "room_temp", "ambient", "ambient_temperature"),
}
_UNIT_AT_THE_END = re.compile(
    r"[\s_]*[(\[]\s*(.*?)\s*[)\]]$|[\s_]+((?:°|deg_?)?[ckf]|celsius|kelvin|fahrenheit)$", re.IGNORECASE
)
_ROOM_C = (-30, 60)


@dataclass(frozen=True)
class Facts:
    name: str = ""
    consent: str = ""
    consent_until: date | None = None
    taken_at: datetime | None = None
    operator: str = ""
    room_temperature_c: float | None = None
    answers: dict[str, Answer] = field(default_factory=dict)


@dataclass
class Metadata:
    path: Path | None = None
    rows: dict[tuple[str, str], Facts] = field(default_factory=dict)
    """By code and session, as `_key` spells them. A row without a session holds for all."""

    def about(self, subject: str, session: str) -> Facts:
        general, own = (self.rows.get((_key(subject), _key(name)), Facts()) for name in ("", session))
        stated = {name: value for name, value in vars(own).items() if value not in (None, "")}
        return replace(replace(general, **stated), answers=general.answers | own.answers)

    def mismatches(self, subjects: set[str]) -> list[str]:
        listed = {subject for subject, _ in self.rows}
        unlisted = sorted(subject for subject in subjects if _key(subject) not in listed)
        return [f"{self.path}: has no row for {', '.join(unlisted[:8])}."] if self.path and unlisted else []


def read_metadata(path: Path) -> Metadata:
    """Columns that are not in `_ALIASES` become answers. Temperatures become degrees C, by their heading."""
    table = read_table(path, lambda heading: _plain(heading) in _ALIASES["subject"])
    headings = [_plain(heading) for heading in table.headings]
    known = {}
    for role, aliases in _ALIASES.items():
        if found := [headings.index(alias) for alias in aliases if alias in headings]:
            known[role] = found[0]
    taken, until = (dates_in(table, known.get(role)) for role in ("date", "consent_until"))
    metadata, lines = Metadata(path), dict[tuple[str, str], int]()
    for line, row in table.rows.items():
        cell = {role: row[known[role]] if role in known else "" for role in _ALIASES}
        if not cell["subject"]:
            if sum(map(bool, row)) > 1:
                raise ThermoguiError(f"{path}: line {line} has no subject.")
            continue
        if (place := (_key(cell["subject"]), _key(cell["session"]))) in lines:
            raise ThermoguiError(f"{path}: lines {lines[place]} and {line} are both about {cell['subject']}.")
        lines[place] = line
        room_c = None if is_blank(cell["room"]) else _value(table, line, known["room"])
        if isinstance(room_c, str) or (room_c is not None and not _ROOM_C[0] <= room_c <= _ROOM_C[1]):
            raise ThermoguiError(
                f"{path}: line {line}: {cell['room'][:20]!r} is no room temperature in degrees C. "
                "Put another unit in the heading, as in Room (K)."
            )
        metadata.rows[place] = Facts(
            cell["name"] or f"{cell['first_name']} {cell['last_name']}".strip(),
            cell["consent"],
            end.date() if (end := until.get(line)) else None,
            taken.get(line),
            cell["operator"],
            room_c,
            {
                heading + ("_c" if _unit(table.headings[column]) else ""): _value(table, line, column)
                for column, heading in enumerate(headings)
                if heading and row[column] and column not in known.values()
            },
        )
    return metadata


def _plain(heading: str) -> str:
    """Without a unit of temperature. Any other unit stays part of the name."""
    bare = _UNIT_AT_THE_END.sub("", heading) if _unit(heading) else heading
    return re.sub(r"\W+", "_", bare.casefold()).strip("_")


def _unit(heading: str) -> Unit | None:
    match = _UNIT_AT_THE_END.search(heading)
    words = (match[1] or match[2] or "").replace("_", " ") if match else ""
    return unit_named(words) if re.fullmatch(r"(?:°|º|deg\w*)? ?\w+", words) else None


def _value(table: Table, line: int, column: int) -> Answer:
    text = table.rows[line][column]
    unit = _unit(table.headings[column])
    if (
        number := as_number(text.removesuffix("C").rstrip(" °") if unit in (None, Unit.CELSIUS) else text)
    ) is None:
        return text
    if unit is None:
        # A postcode or a telephone number is no quantity.
        return text if re.match(r"0\d|\+", text) else number
    scale = Calibration.for_unit(unit)
    return round(
        number * scale.kelvin_per_count + scale.offset_k - Calibration.for_unit(Unit.CELSIUS).offset_k, 3
    )


def _key(text: str) -> str:
    """A spreadsheet turns 007 into 7."""
    return text.casefold().lstrip("0") or "0" if text.isdigit() else text.casefold()
