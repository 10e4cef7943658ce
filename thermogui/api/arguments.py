"""From a script's plain arguments to the station's own types."""

import logging
from collections.abc import Iterable
from datetime import date, datetime
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import TypeVar, cast

from thermogui.core.errors import ThermoguiError
from thermogui.core.unit import Unit
from thermogui.files.read_options import FrameAxis, ReadOptions
from thermogui.station.matching import methods
from thermogui.station.matching.own import code
from thermogui.station.matching.own.matcher import UserMatcher

AnyPath = str | PathLike[str]
AnyMethod = str | UserMatcher | type[UserMatcher]
"""A name as the commands take it, or one's own class or object."""
_One = TypeVar("_One")
_Choice = TypeVar("_Choice", bound=StrEnum)


def choice_of(kind: type[_Choice], text: str, what: str | None = None) -> _Choice:
    for choice in kind:
        if choice.casefold() == str(text).casefold():
            return choice
    *others, last = kind
    raise ThermoguiError(
        f"The {what or kind.__name__.lower()} is {', '.join(others)} or {last}, not {text!r}."
    )


def list_of(given: _One | Iterable[_One] | None) -> list[_One]:
    """Take one text or path, or several, or None."""
    if given is None:
        return []
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(cast("Iterable[_One]", given if is_several else [given]))


def paths_of(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    paths: list[AnyPath] = list_of(given)
    return list(map(Path, paths))


def day_of(day: date | str | None) -> date | None:
    if isinstance(day, datetime):  # as pandas has its dates
        return day.date()
    if day is None or isinstance(day, date):
        return day
    try:
        return date.fromisoformat(str(day))
    except ValueError:
        raise ThermoguiError(f"A day is a date, or a text such as 2030-12-31, and not {day!r}.") from None


def read_options_of(
    unit: str | None, scale: float | None, contrast: bool = False, frame_axis: str | None = None
) -> ReadOptions:
    return ReadOptions(
        None if unit is None else choice_of(Unit, unit),
        scale,
        is_contrast=contrast,
        frame_axis=None if frame_axis is None else choice_of(FrameAxis, frame_axis, "frame axis"),
    )


def method_of(method: AnyMethod, label: str | None = None) -> methods.Method:
    if not isinstance(method, str | PathLike):
        return code.of_object(method, label)
    if label not in (None, method):
        raise ThermoguiError(f"Only a class or an object can be given a name, and not {method!r}.")
    return str(method)


def tell(note: str) -> None:
    """Pass on what a command would print as a note. Unless logging is set up, it goes to standard error."""
    logging.getLogger("thermogui").warning(note)


def ask(request: str) -> None:
    input(f"{request} Then press Enter.")
