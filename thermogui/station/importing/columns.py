"""Which column of a metadata table holds what."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.unit import Unit
from thermogui.files.tables.table import Table, is_blank, read_table
from thermogui.files.units import unit_named


class Role(StrEnum):
    """What a column is taken for."""

    SUBJECT = "subject"
    SESSION = "session"
    NAME = "name"
    FIRST_NAME = "first-name"
    LAST_NAME = "last-name"
    DATE = "date"
    CONSENT = "consent"
    CONSENT_UNTIL = "consent-until"
    WITHDRAWN = "withdrawn"
    OPERATOR = "operator"
    ROOM_TEMPERATURE = "room-temperature"
    ANSWER = "answer"
    IGNORE = "ignore"


_REPEATABLE = (Role.CONSENT, Role.WITHDRAWN, Role.ANSWER, Role.IGNORE)
_PERSON = "(subject|subj|participant|person|volunteer|patient|proband)s?"
_NUMBER = "(id|code|no|nr|num|number|identifier)"
# These match a heading in lower case, without spaces or punctuation.
_HEADINGS = {
    Role.SUBJECT: f"{_PERSON}{_NUMBER}?|(id|code){_NUMBER}?|study(id|code)|pid|pseudonym",
    Role.SESSION: f"(session|visit)({_NUMBER}|name)?",
    Role.NAME: f"({_PERSON})?(full)?name|nameof{_PERSON}",
    Role.FIRST_NAME: f"({_PERSON})?(first|given|fore|vor)names?",
    Role.LAST_NAME: f"({_PERSON})?(last|family|sur|nach)name",
    Role.DATE: "(visit|session)?date(time)?|takenat|dateof(visit|session)",
    Role.CONSENT: "(informed|written|signed)?consent(ed|given|signed|obtained|status|form|notes?)?"
    "(on|date|yn|yesno)?|dateofconsent",
    Role.CONSENT_UNTIL: "consent(valid)?(until|till|ends?|expiry|expires|expiration)(on|date)?|endofconsent",
    Role.WITHDRAWN: "(dateof)?(consent)?(withdrawn|withdrew|withdrawal|revoked|refused|declined|opt(ed)?out)"
    "(consent)?(on|date|yn|yesno)?",
    Role.OPERATOR: "operator(name)?",
    Role.ROOM_TEMPERATURE: "(room|ambient)(temp|temperature)?",
}
# These are searched for in a heading whose words are joined by underscores.
_LOOKS_LIKE = {
    "consent": r"consent|assent|withdr|revok|refus|declin|opt(ed)?_?(in|out)|drop(ped)?_?out|agree(?!able)"
    r"|permission|gdpr|expir|until|valid_(to|through)|end_date|einwillig|einverst"
    r"|zustimm|widerruf|toestemming|consens|(^|_)(icf|signed|signature)(_|$)",
    "a name": r"^(?!(file|camera|study|site|drug)_?name$).*"
    r"(names?|naam|namn|navn|initials|(^|_)(nom|pr[eé]nom|nome|cognome|nombre|apellidos?))(_|\d|$)",
}
_UNIT_AT_THE_END = re.compile(
    r"(?:[\s_,/]+|(?=[(\[°º]))(?:in[\s_])?[(\[]?\s*(?:in )?(?P<degrees>[°º]\s?|deg(?:rees?)?[\s_.]*)?"
    r"(?P<unit>[ckf]|celsius|centigrade|kelvin|fahrenheit)\s*[)\]]?$",
    re.IGNORECASE,
)
_TEMPERATURE = re.compile(
    r"temp(eratur\w*)?(_|$)|^(room|ambient|air|outdoors?|outside|skin|body|core|oral|palm|forehead|water)$"
)
_FULL_WIDTH = {0xFF08: "(", 0xFF09: ")", 0xFF3B: "[", 0xFF3D: "]", 0x2103: "°C", 0x2109: "°F"}
_NOT_A_LEVEL = re.compile(r"diff|delta|δ|change|rise|drop|colou?r")
_INDOOR_READING = re.compile(r"(1[5-9]|[23]\d)([.,]\d)?|.*\d ?[°º] ?[CF]?")


@dataclass(frozen=True)
class Columns:
    """A table, and what each of its columns is taken for."""

    table: Table
    roles: dict[str, Role | None]
    """By heading. None where the user has to say."""
    doubt: str
    """Why the user has to say, or empty."""

    @property
    def unclear(self) -> list[str]:
        return [heading for heading, role in self.roles.items() if role is None]

    def having(self, role: Role) -> list[int]:
        """Return the positions of the columns that have a role."""
        return [n for n, heading in enumerate(self.table.headings) if self.roles.get(heading) is role]

    def describe(self) -> str:
        """Say in one line which column is taken for what."""
        taken = ", ".join(f"{heading!r} as {role}" for heading, role in self.roles.items())
        return f"{self.table.path}: took {taken}."


def read_columns(path: Path, chosen: Mapping[str, Role]) -> Columns:
    """Read a table and give each column a role: the one `chosen` for its heading, or the one it names."""
    wanted = {heading.strip().casefold(): role for heading, role in chosen.items()}
    table = read_table(path, lambda cell: Role.SUBJECT in (wanted.get(cell.casefold()), _role_named(cell)))
    headings = [heading for heading in table.headings if heading]
    if missing := wanted.keys() - {heading.casefold() for heading in headings}:
        raise ThermoguiError(f"{path}: no column is headed {min(missing)!r}. It has {_listed(headings)}.")
    settled = {heading: wanted[heading.casefold()] for heading in headings if heading.casefold() in wanted}
    roles: dict[str, Role | None] = {}
    doubts = []
    for heading in headings:
        role = _role_of(table, heading)
        if heading in settled:
            roles[heading] = settled[heading]
        elif role in settled.values() and role not in _REPEATABLE:
            roles[heading] = Role.IGNORE  # the rival of a chosen column may hold codes or names
        elif role is Role.ANSWER and (kind := _resemblance(heading)):
            roles[heading] = None
            doubts.append(f"{heading!r} looks like {kind}, and is not understood.")
        else:
            roles[heading] = role
    for role in Role:
        rivals = [heading for heading in headings if roles[heading] is role]
        if len(rivals) > 1 and role not in _REPEATABLE:
            doubts.insert(0, f"Each of {_listed(rivals)} could be the {role}.")
            roles |= dict.fromkeys(rivals)
        elif not rivals and role is Role.SUBJECT:
            candidates = [heading for heading in headings if roles[heading] in (Role.ANSWER, None)]
            doubts.insert(0, f"It has no column headed subject, only {_listed(headings)}.")
            roles |= dict.fromkeys([heading for heading in candidates if heading not in settled])
    return Columns(table, roles, " ".join(doubts))


def temperature_unit(heading: str) -> Unit | None:
    """Return the unit of a heading such as "Skin (K)" or "Probe °F". "Vitamin K" has none."""
    heading = heading.translate(_FULL_WIDTH)
    if not (match := _UNIT_AT_THE_END.search(heading)):
        return None
    quantity = _words(heading[: match.start()])
    is_temperature = match["degrees"] or len(match["unit"]) > 1 or _TEMPERATURE.search(quantity)
    return unit_named(match["unit"]) if is_temperature and not _NOT_A_LEVEL.search(quantity) else None


def plain_heading(heading: str) -> str:
    """Spell a heading as a key, without a unit of temperature. Any other unit stays part of it."""
    heading = heading.translate(_FULL_WIDTH)
    return _words(_UNIT_AT_THE_END.sub("", heading) if temperature_unit(heading) else heading)


def _words(text: str) -> str:
    return re.sub(r"\W+", "_", text.casefold()).strip("_")


def _role_named(heading: str) -> Role:
    letters = plain_heading(heading[:100]).replace("_", "")
    return next((role for role, words in _HEADINGS.items() if re.fullmatch(words, letters)), Role.ANSWER)


def _role_of(table: Table, heading: str) -> Role:
    if _words(heading) != "room":
        return _role_named(heading)
    # 14 and 2.14 may be the room's number.
    column = table.headings.index(heading)
    cells = [row[column] for row in table.rows.values() if not is_blank(row[column])]
    is_temperature = all(map(_INDOOR_READING.fullmatch, cells)) and not all(map(str.isdigit, cells))
    return Role.ROOM_TEMPERATURE if is_temperature else Role.ANSWER


def _resemblance(heading: str) -> str | None:
    words = _words(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", heading))
    return next((kind for kind, stems in _LOOKS_LIKE.items() if re.search(stems, words)), None)


def _listed(headings: list[str]) -> str:
    return ", ".join(repr(heading[:40]) for heading in headings[:20])
