"""Subject codes and session names become file names, on any system that the study is ever copied to."""

import re
import unicodedata
from collections.abc import Iterable

from thermogui.core.errors import ThermoguiError

_MAX_BYTES = 100
_RESERVED_BY_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_RESERVED_SESSIONS = ("subject", "photos")


def subject_code(text: str, existing: Iterable[str] = ()) -> str:
    return _file_name(text, "subject code", existing)


def session_name(text: str, existing: Iterable[str] = ()) -> str:
    if text.casefold() in _RESERVED_SESSIONS:
        raise ThermoguiError(f"{text!r} is reserved, and cannot be a session name.")
    return _file_name(text, "session name", existing)


def _file_name(text: str, kind: str, existing: Iterable[str]) -> str:
    name = unicodedata.normalize("NFC", text)
    is_plain = all(unicodedata.category(letter)[0] in "LMN" or letter in "-_. ()" for letter in name)
    if not (is_plain and re.match(r"\w", name) and name[-1] not in ". "):
        raise ThermoguiError(
            f"{text[:40]!r} cannot be a {kind}: use letters and digits, joined by - _ . ( ) or spaces."
        )
    if len(name.encode()) > _MAX_BYTES:
        raise ThermoguiError(f"A {kind} may be up to {_MAX_BYTES} bytes long.")
    if _RESERVED_BY_WINDOWS.fullmatch(name):
        raise ThermoguiError(f"{text!r} cannot be a {kind}: Windows reserves that name.")
    for other in existing:
        if other != name and other.casefold() == name.casefold():
            raise ThermoguiError(
                f"The {kind} {name!r} differs from {other!r} only in case. Use one or the other."
            )
    return name
