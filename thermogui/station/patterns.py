"""Patterns such as {subject}/{session}/*.csv, which say whose files a folder holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.ordering import natural

_FIELDS = {"subject": "[^/]+?", "session": "[^/]+?", "side": "left|right|l|r"}
_WILDCARDS = {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}
_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/|\*|\?)")


@dataclass(frozen=True)
class Found:
    path: Path
    fields: dict[str, str]


def find_files(folder: Path, pattern: str) -> list[Found]:
    """In natural order. Hidden files, such as the ._ copies that macOS leaves, are not data."""
    expression = _compile(pattern)
    if not folder.is_dir():
        raise ThermoguiError(f"{folder}: no such folder.")
    found = [
        Found(path, match.groupdict())
        for path in sorted(_visible_files(folder, frozenset()), key=natural)
        if (match := expression.fullmatch(path.relative_to(folder).as_posix()))
    ]
    if not found:
        raise ThermoguiError(f"{folder}: no file matches the pattern {pattern}")
    return found


def _visible_files(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) not in ancestors:  # linked folders are followed, but not in circles
        for entry in folder.iterdir():
            if not entry.name.startswith("."):
                yield from _visible_files(entry, ancestors | {real}) if entry.is_dir() else [entry]


def _compile(pattern: str) -> re.Pattern[str]:
    parts, seen = [], set()
    for index, token in enumerate(_TOKEN.split(pattern.replace("\\", "/").removeprefix("./"))):
        name = token[1:-1]
        if index % 2 == 0:
            parts.append(re.escape(token))
        elif token in _WILDCARDS:
            parts.append(_WILDCARDS[token])
        elif name not in _FIELDS:
            known = ", ".join(f"{{{field}}}" for field in _FIELDS)
            raise ThermoguiError(f"The pattern has an unknown field {token}. Use {known}.")
        else:
            parts.append(f"(?P={name})" if name in seen else f"(?P<{name}>{_FIELDS[name]})")
            seen.add(name)
    if "subject" not in seen:
        raise ThermoguiError("The pattern needs {subject}, to say whose each file is.")
    return re.compile("".join(parts), re.IGNORECASE)
