"""MATLAB and numpy files."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache, partial
from pathlib import Path

import h5py
import numpy as np

from thermogui.core.arrays import Counts
from thermogui.core.frames import Origin
from thermogui.core.ordering import natural
from thermogui.files import hdf5
from thermogui.files.header_text import unit_named
from thermogui.files.pictures import grey_of
from thermogui.files.read_options import ReadOptions
from thermogui.files.stacks import Stack, require_within_limits

_FRAME = re.compile(r"Frame\d*")
_SMALLEST_SIDE_PX = 8
_MAX_VALUES = 2**28  # in one variable of an old .mat file, which cannot be read in parts
_NOT_NUMBERS = ("char", "cell", "struct", "sparse", "logical", "object", "function", "opaque")

_Shapes = Mapping[str, tuple[int, ...]]
_Loader = Callable[[Sequence[str]], Mapping[str, Counts]]


def open_npy(path: Path, read_options: ReadOptions) -> Stack:
    def mapped() -> Counts:
        # Anew for each part, so that none stays resident.
        values: Counts = np.lib.format.open_memmap(path, "r")
        is_picture = values.ndim == 2 or (values.ndim == 3 and values.shape[2] <= 4)
        return values[None] if is_picture else values

    def read(start: int, stop: int) -> Counts:
        return np.stack([grey_of(page, read_options) for page in mapped()[start:stop]])

    shape = mapped().shape
    if len(shape) == 4 and shape[3] <= 4:  # the last axis holds colours
        shape = shape[:3]
    return Stack("Array file", shape or (0,), read)


def open_mat(path: Path, read_options: ReadOptions) -> Stack:
    """Open the variables Frame0, Frame1 and so on, or else its one image or rows x columns x frames."""
    is_hdf5 = h5py.is_hdf5(path)
    shapes, others = _new_shapes(path) if is_hdf5 else _old_shapes(path)
    load: _Loader = partial(_load_new if is_hdf5 else _load_old, path)
    images = {name: shape for name, shape in shapes.items() if min(shape[:2]) >= _SMALLEST_SIDE_PX}
    names = sorted(filter(_FRAME.fullmatch, images), key=natural) or list(images)
    if not names or (len(names) > 1 and not _FRAME.fullmatch(names[0])):
        found = f"several images ({', '.join(names[:6])})" if names else "no image"
        raise ValueError(f"it holds {found}. Save one array, or frames named Frame0, Frame1 and so on")
    rows, columns, *depth = shape = images[names[0]]
    max_depth_axes = 1 if len(names) == 1 else 0
    if len({images[name] for name in names}) > 1 or len(depth) > max_depth_axes:
        raise ValueError("its frames differ in size, or have too many dimensions")
    frames = depth[0] if depth else len(names)
    require_within_limits((frames, rows, columns))
    if not is_hdf5 and np.prod(shape) > _MAX_VALUES:
        raise ValueError(f"one variable may hold up to {_MAX_VALUES:,} values. Save it with -v7.3")

    @lru_cache(maxsize=1)
    def whole() -> Counts:
        return np.moveaxis(load(names)[names[0]], 2, 0)

    def read(start: int, stop: int) -> Counts:
        if depth and is_hdf5:
            with hdf5.reading(path, None) as file:
                pages: Counts = file[names[0]][start:stop].swapaxes(1, 2)
            return pages
        if depth:
            return whole()[start:stop]
        loaded = load(names[start:stop])
        return np.stack([loaded[name] for name in names[start:stop]])

    clocks = [f"{name}_DateTime" for name in names if np.prod(shapes.get(f"{name}_DateTime", 0)) in (6, 7)]
    metadata = load([*clocks, *others])
    words = {name.lower().rstrip("s"): _text(metadata[name]) for name in others}
    times = [_time(metadata[clock]) for clock in clocks] if len(clocks) == frames else []
    return Stack(
        "Array file",
        (frames, rows, columns),
        read,
        unit_named(words.get("unit")),
        Origin.SIMULATED if words.get("origin") == Origin.SIMULATED else Origin.REAL,
        np.array([(time - times[0]).total_seconds() for time in times]) if times else None,
        times[0] if times else None,
    )


def _old_shapes(path: Path) -> tuple[_Shapes, list[str]]:
    """Return the numeric variables, and the names of those that may state the unit or the origin."""
    from scipy.io import whosmat  # slow to load

    listed = whosmat(path, appendmat=False)
    words = [name for name, shape, kind in listed if kind == "char" and _is_label(name, shape)]
    return {name: shape for name, shape, kind in listed if kind not in _NOT_NUMBERS}, words


def _load_old(path: Path, names: Sequence[str]) -> Mapping[str, Counts]:
    from scipy.io import loadmat

    loaded: Mapping[str, Counts] = loadmat(path, appendmat=False, variable_names=list(names), mat_dtype=True)
    return loaded


def _new_shapes(path: Path) -> tuple[_Shapes, list[str]]:
    """Return the same for version 7.3, which is HDF5 with the axes reversed."""
    with hdf5.reading(path, None) as file:
        shapes = {name: item.shape[::-1] for name, item in file.items() if isinstance(item, h5py.Dataset)}
    return {n: s for n, s in shapes.items() if len(s) > 1}, [n for n, s in shapes.items() if _is_label(n, s)]


def _load_new(path: Path, names: Sequence[str]) -> Mapping[str, Counts]:
    with hdf5.reading(path, None) as file:
        return {name: file[name][()].T for name in names}


def _is_label(name: str, shape: tuple[int, ...]) -> bool:
    return name.lower() in ("unit", "units", "origin") and bool(np.prod(shape) < 100)


def _text(letters: Counts) -> str:
    return "".join(map(str if letters.dtype.kind == "U" else chr, letters.ravel().tolist()))


def _time(clock: Counts) -> datetime:
    """Read year, month, day, hour, minute, second and perhaps millisecond, on this computer's clock."""
    year, month, day, hour, minute, second, *rest = clock.ravel().tolist()
    start = datetime(int(year), int(month), int(day), int(hour), int(minute)).astimezone()
    return start + timedelta(seconds=second, milliseconds=sum(rest))
