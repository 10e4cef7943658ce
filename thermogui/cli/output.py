"""Answers go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Mapping, Sequence

from thermogui.core.errors import ThermoguiError


def print_result(line: str) -> None:
    print(_printable(line), flush=True)


def print_note(line: str) -> None:
    print(_printable(line), file=sys.stderr, flush=True)


def ask(request: str) -> None:
    """Wait until the user has done something."""
    if not sys.stdin.isatty():
        raise ThermoguiError(f"This needs a terminal or the window, to ask: {request}")
    _typed_after(f"{request} Then press Enter.")


def choose(question: str, choices: Sequence[str]) -> str:
    """Ask at the terminal until one of the choices is typed."""
    while True:
        if (typed := _typed_after(f"{question} Type one of: {', '.join(choices)}.")) in choices:
            return typed


def confirm(question: str, is_confirmed: bool) -> None:
    if is_confirmed:
        return
    if not sys.stdin.isatty():
        raise ThermoguiError(f"{question} This cannot be undone. Give --yes.")
    print_note(f"{question} This cannot be undone. Type yes to go on.")
    if sys.stdin.readline().strip().lower() != "yes":
        raise ThermoguiError("Nothing was changed.")


def print_error(cause: str) -> None:
    print_note(f"thermogui: {cause}")


def emit(as_json: bool, record: Mapping[str, object], line: str) -> None:
    print_result(json.dumps(record, allow_nan=False) if as_json else line)


def _typed_after(prompt: str) -> str:
    print_note(prompt)
    if not (line := sys.stdin.readline()):
        raise ThermoguiError("The terminal was closed.")
    return line.strip().lower()


def _printable(line: str) -> str:
    """Escape control characters, so that a file name or a note cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)
