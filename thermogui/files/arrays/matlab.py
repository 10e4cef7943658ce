"""MATLAB's .mat files: one image, one stack, or the variables Frame0, Frame1 and so on."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import cache
from math import prod
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts
from thermogui.core.frames import Origin
from thermogui.core.ordering import natural
from thermogui.files.arrays.axes import frame_axis_of
from thermogui.files.arrays.mat_variables import Hdf5Variables, Variables, variables_of
from thermogui.files.header_text import stated_scale
from thermogui.files.limits import SMALLEST_MATRIX_PX
from thermogui.files.read_options import FrameAxis, ReadOptions
from thermogui.files.stacks import Stack

_FRAME = re.compile(r"Frame\d*")
_DESCRIPTIVE = re.compile(
    r"unit|scal|offset|origin|title|descr|comment|note|info|uom|no_?data|(fill|missing)_?val", re.IGNORECASE
)
_OTHER_STRUCT = re.compile(r"(ambient|refl|atmos|room|time|dist|lens|axis|\b[xy]\b)\w*\.", re.IGNORECASE)
_LONGEST_TEXT = 400

_Frames = tuple[tuple[int, ...], Callable[[int, int], Counts]]
"""Their shape, frames first, and what reads them."""


def open_mat(path: Path, read_options: ReadOptions) -> Stack:
    variables = variables_of(path)
    images = [name for name, shape in variables.numbers.items() if _is_image(shape)]
    images = [name for name in images if "." not in name] or images  # one in a struct comes second
    names = sorted(filter(_FRAME.fullmatch, images), key=natural) or images
    if not names or (len(names) > 1 and not _FRAME.fullmatch(names[0])):
        found = f"several images ({', '.join(names[:6])})" if names else "no image"
        raise ValueError(f"it holds {found}. Save one array, or frames named Frame0, Frame1 and so on")
    stored = tuple(side for side in variables.numbers[names[0]] if side != 1)
    if len({variables.numbers[name] for name in names}) > 1 or len(stored) > (3 if len(names) == 1 else 2):
        raise ValueError("its frames differ in size, or have too many dimensions")
    if len(stored) == 3:
        shape, read = _of_one_array(path, variables, names[0], stored, read_options)
    else:
        shape, read = _of_one_array_each(variables, names, stored)

    clocks = [f"{name}_DateTime" for name in names]
    is_timed = len(clocks) == shape[0] and all(prod(variables.numbers.get(c, ())) in (6, 7) for c in clocks)
    times = [_time(clock) for clock in variables.load(clocks)] if is_timed else []
    lines = _descriptions(variables)
    is_simulated = any(line.lower() == f"origin = {Origin.SIMULATED}" for line in lines)
    return Stack(
        "Array file",
        shape,
        read,
        stated_scale([*lines, _field(names[0])]),
        Origin.SIMULATED if is_simulated else Origin.REAL,
        np.array([(time - times[0]).total_seconds() for time in times]) if times else None,
        times[0] if times else None,
    )


def _field(name: str) -> str:
    return name.rpartition(".")[2]


def _is_image(shape: tuple[int, ...]) -> bool:
    return sum(side >= SMALLEST_MATRIX_PX for side in shape) >= 2


def _of_one_array_each(variables: Variables, names: Sequence[str], sides: tuple[int, ...]) -> _Frames:
    def read(start: int, stop: int) -> Counts:
        return np.stack([page.reshape(sides) for page in variables.load(names[start:stop])])

    return (len(names), *sides), read


def _of_one_array(
    path: Path, variables: Variables, name: str, stored: tuple[int, ...], read_options: ReadOptions
) -> _Frames:
    @cache
    def whole() -> Counts:
        return variables.load([name])[0].reshape(stored)

    def read_last(start: int, stop: int) -> Counts:
        if isinstance(variables, Hdf5Variables) and variables.numbers[name][-1] == stored[-1]:
            pages = variables.load_part(name, start, stop).reshape(*stored[:2], -1)
        else:
            pages = whole()[..., start:stop]
        return np.moveaxis(pages, 2, 0)

    if frame_axis_of(path, stored, whole, FrameAxis.LAST, read_options) is FrameAxis.FIRST:
        return stored, lambda start, stop: whole()[start:stop]
    return (stored[2], *stored[:2]), read_last


def _descriptions(variables: Variables) -> list[str]:
    """Return the short texts and single numbers that may describe the image, as `name = value`."""
    texts = [name for name, shape in variables.texts.items() if prod(shape) <= _LONGEST_TEXT]
    numbers = [name for name, shape in variables.numbers.items() if prod(shape) == 1]
    wanted = list(filter(_may_describe_the_image, texts + numbers))
    lines = []
    for name, value in zip(wanted, variables.load(wanted), strict=True):
        key = re.sub(f"{_FRAME.pattern}_", "", _field(name))
        lines.append(f"{key} = {_text(value)}" if name in variables.texts else f"{key} = {value.item():.9g}")
    return lines


def _may_describe_the_image(name: str) -> bool:
    return bool(_DESCRIPTIVE.search(_field(name))) and not _OTHER_STRUCT.search(name)


def _text(letters: Counts) -> str:
    """Read letters, their codes, or a cell that holds them."""
    if letters.dtype == object:
        return " ".join(_text(np.asarray(cell)) for cell in letters.ravel())
    return "".join(map(chr if letters.dtype.kind in "ui" else str, letters.ravel().tolist()))


def _time(clock: Counts) -> datetime:
    """Read year, month, day, hour, minute, second and perhaps millisecond, on this computer's clock."""
    year, month, day, hour, minute, second, *rest = clock.ravel().tolist()
    start = datetime(int(year), int(month), int(day), int(hour), int(minute)).astimezone()
    return start + timedelta(seconds=second, milliseconds=sum(rest))
