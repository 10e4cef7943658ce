"""Patterns such as {subject}/{session}/*.csv, which say whose files a folder holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.ordering import natural
from thermogui.files.disk.litter import is_litter

_ANY = "[^/]+"
FIELDS = {
    "subject": _ANY,
    "session": _ANY,
    "side": "left|right|l|r",
    "burst": _ANY,
    "angle": r"[-+]?\d+(?:\.\d+)?",
    "stokes": "s[012]",
    "range": r"r[123]|\d+(?:\.\d+)?",
    "expression": _ANY,
    "camera": _ANY,
}
PLANE_FIELDS = ("angle", "stokes")
_WILDCARDS = {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}
_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/|\*|\?)")
_MAX_TOKENS = 16


@dataclass(frozen=True)
class Group:
    """The files of one presentation."""

    fields: dict[str, str]
    planes: dict[str, list[Path]]
    """Frames in order, by their angle or Stokes parameter. Plain frames are under the empty text."""

    @property
    def paths(self) -> list[Path]:
        return [path for paths in self.planes.values() for path in paths]


def find_groups(folder: Path, pattern: str) -> tuple[list[Group], list[Path]]:
    """Return the presentations in natural order, and then the files that do not match.

    Hidden files and what file managers leave behind are not data.
    """
    expression, greedy = _compile(pattern, is_greedy=False), _compile(pattern, is_greedy=True)
    if not folder.is_dir():
        raise ThermoguiError(f"{folder}: no such folder.")
    is_grouped = bool({"burst", *PLANE_FIELDS} & expression.groupindex.keys())
    groups: dict[object, Group] = {}
    others, readings = [], []
    for path in sorted(_visible_files(folder, frozenset()), key=natural):
        if not (match := expression.fullmatch(path.relative_to(folder).as_posix())):
            others.append(path)
            continue
        readings.append((match, greedy.fullmatch(match.string) or match))
        fields = {name: value for name, value in match.groupdict().items() if name not in PLANE_FIELDS}
        plane = "".join(match.groupdict().get(name, "") for name in PLANE_FIELDS).lower()
        group = groups.setdefault(tuple(fields.items()) if is_grouped else path, Group(fields, {}))
        group.planes.setdefault(plane, []).append(path)
    has_several_people = len({shortest["subject"] for shortest, _ in readings}) > 1
    for shortest, longest in readings:
        _require_one_reading(pattern, shortest, longest, has_several_people)
    if not groups:
        example = f". There is, for example, {others[0].relative_to(folder).as_posix()}" if others else ""
        raise ThermoguiError(f"{folder}: no file matches the pattern {pattern}{example}")
    return list(groups.values()), others


def _require_one_reading(
    pattern: str, shortest: re.Match[str], longest: re.Match[str], has_several_people: bool
) -> None:
    """Refuse a path that splits in two ways. Any other split lies between these two.

    A number before the first separator ends a field, so {subject}_*.npy takes P01 from P01_a_1.npy.
    """
    for name, text in shortest.groupdict().items():
        may_be_a_year = name == "subject" and text.isdigit() and not has_several_people
        has_separator = any(f"{{{name}}}{separator}" in pattern for separator in "_- .")
        is_clear = has_separator and text[-1].isdigit() and not may_be_a_year
        if shortest.start(name) != longest.start(name) or (text != longest[name] and not is_clear):
            raise ThermoguiError(
                f"The pattern {pattern} is ambiguous: in {shortest.string}, {{{name}}} could be "
                f"{shortest[name]!r} or {longest[name]!r}. Spell out what stands around it, as in "
                "{subject}_*_*.npy for P01_a_1.npy, with ? for a single character."
            )


def _visible_files(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) not in ancestors:  # linked folders are followed, but not in circles
        for entry in folder.iterdir():
            if not is_litter(entry.name):
                yield from _visible_files(entry, ancestors | {real}) if entry.is_dir() else [entry]


def _compile(pattern: str, is_greedy: bool) -> re.Pattern[str]:
    """Translate a pattern. Its wildcards and free fields take as much as they can, or as little."""
    lazy = "" if is_greedy else "?"
    parts, seen = [], set()
    tokens = _TOKEN.split(pattern.replace("\\", "/").removeprefix("./"))
    if len(tokens) > 2 * _MAX_TOKENS + 1:
        raise ThermoguiError(f"A pattern may have up to {_MAX_TOKENS} fields and wildcards.")
    for index, token in enumerate(tokens):
        name = token[1:-1]
        if index % 2 == 0:
            parts.append(re.escape(token))
        elif token in _WILDCARDS:
            parts.append(_WILDCARDS[token] + (lazy if "*" in token else ""))
        elif name not in FIELDS:
            known = ", ".join(f"{{{field}}}" for field in FIELDS)
            raise ThermoguiError(f"The pattern has an unknown field {token}. Use {known}.")
        else:
            matches = _ANY + lazy if FIELDS[name] == _ANY else FIELDS[name]
            parts.append(f"(?P={name})" if name in seen else f"(?P<{name}>{matches})")
            seen.add(name)
    if "subject" not in seen:
        raise ThermoguiError("The pattern needs {subject}, to say whose each file is.")
    if seen.issuperset(PLANE_FIELDS):
        raise ThermoguiError("Files are either angles or Stokes images. Use {angle} or {stokes}.")
    return re.compile("".join(parts), re.IGNORECASE)
