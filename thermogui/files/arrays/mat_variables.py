"""The variables of a .mat file, each of which can be read without the others. A struct's are `name.field`."""

import io
import struct
import zlib
from collections.abc import Iterator, Sequence
from math import prod
from pathlib import Path
from typing import BinaryIO

import h5py
import numpy as np

from thermogui.core.arrays import Counts
from thermogui.files import hdf5
from thermogui.files.limits import require_unpackable

_HEADER_BYTES, _TAG_BYTES = 128, 8
_COMPRESSED, _PACKED_TAG_BYTES = 15, 4096
_DEEPEST_FIELD = 4
_NOT_NUMBERS = ("char", "cell", "struct", "sparse", "logical", "object", "function", "opaque", "unknown")


class Version5Variables:
    """Versions 4 to 7, in which one variable follows another."""

    def __init__(self, path: Path) -> None:
        from scipy.io import whosmat  # slow to load

        self._path = path
        listed = whosmat(path, appendmat=False, chars_as_strings=False)
        self.numbers = {name: shape for name, shape, kind in listed if kind not in _NOT_NUMBERS}
        self.texts = {name: shape for name, shape, kind in listed if kind in ("char", "cell")}
        self._bytes = {
            name: prod(shape) * np.dtype(kind).itemsize
            for name, shape, kind in listed
            if name in self.numbers
        }
        structs = [name for name, shape, kind in listed if kind == "struct" and prod(shape) == 1]
        self._spans: dict[str, tuple[int, int]] = {}
        with path.open("rb") as file:
            self._header = file.read(_HEADER_BYTES)
            if order := {b"IM": "<", b"MI": ">"}.get(self._header[-2:]):  # version 4 has no header
                for name, *_ in listed:
                    start = file.tell()
                    tag, length = struct.unpack(f"{order}II", file.read(_TAG_BYTES))
                    self._spans[name] = start, _TAG_BYTES + length
                    if name in structs and tag == _COMPRESSED:  # only the tag inside tells its size
                        inner = zlib.decompressobj().decompress(file.read(_PACKED_TAG_BYTES), _TAG_BYTES)
                        self._bytes[name] = struct.unpack(f"{order}4xI", inner)[0]
                    elif name in structs:
                        self._bytes[name] = length
                    file.seek(start + _TAG_BYTES + length)
        self._fields: dict[str, Counts] = {}
        for name, record in zip(structs, self.load(structs), strict=True):
            self._fields.update(_fields_of(name, record))
        self.numbers |= {name: one.shape for name, one in self._fields.items() if one.dtype.kind in "uif"}
        self.texts |= {name: one.shape for name, one in self._fields.items() if one.dtype.kind in "UO"}

    def load(self, names: Sequence[str]) -> list[Counts]:
        from scipy.io import loadmat

        require_unpackable(sum(self._bytes.get(name, 0) for name in names))
        loaded = dict(self._fields)
        with self._path.open("rb") as file:
            for name in names:
                if name not in loaded:
                    loaded |= loadmat(self._alone(file, name), variable_names=[name], mat_dtype=True)
        return [loaded[name] for name in names]

    def _alone(self, file: BinaryIO, name: str) -> BinaryIO:
        """Return a file of one variable. scipy would walk through all before it, in quadratic time."""
        if name not in self._spans:
            return file
        start, length = self._spans[name]
        file.seek(start)
        return io.BytesIO(self._header + file.read(length))


def _fields_of(name: str, value: object) -> Iterator[tuple[str, Counts]]:
    if not isinstance(value, np.ndarray):
        return
    if value.dtype.names is None:
        yield name, value
    elif value.size == 1 and name.count(".") < _DEEPEST_FIELD:
        for field in value.dtype.names:
            yield from _fields_of(f"{name}.{field}", value[field].item())


def _datasets_of(file: h5py.File) -> dict[str, h5py.Dataset]:
    """Return the variables and the fields of structs, but not MATLAB's own groups, which start with #."""
    places: list[str] = []
    file.visit(places.append)
    items = {place.replace("/", "."): file[place] for place in places if not place.startswith("#")}
    return {name: item for name, item in items.items() if isinstance(item, h5py.Dataset)}


class Hdf5Variables:
    """Version 7.3, which is HDF5 with the axes reversed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.numbers: dict[str, tuple[int, ...]] = {}
        self.texts: dict[str, tuple[int, ...]] = {}
        self._places: dict[str, str] = {}
        with hdf5.reading(path, None) as file:
            for name, item in _datasets_of(file).items():
                if item.ndim > 1 and item.dtype.kind in "uif":
                    self._places[name] = item.name
                    hdf5.require_stored(item)
                    kind = np.array(item.attrs.get("MATLAB_class", "")).astype(str).item()
                    if kind == "char" or (not kind and item.dtype == np.uint16 and 1 in item.shape):
                        self.texts[name] = item.shape[::-1]
                    elif kind not in _NOT_NUMBERS:
                        self.numbers[name] = item.shape[::-1]

    def load(self, names: Sequence[str]) -> list[Counts]:
        with hdf5.reading(self._path, None) as file:
            require_unpackable(sum(file[self._places[name]].nbytes for name in names))
            return [file[self._places[name]][()].T for name in names]

    def load_part(self, name: str, start: int, stop: int) -> Counts:
        """Read some of a variable's last axis."""
        with hdf5.reading(self._path, None) as file:
            part: Counts = file[self._places[name]][start:stop].T
        return part


Variables = Version5Variables | Hdf5Variables


def variables_of(path: Path) -> Variables:
    return Hdf5Variables(path) if h5py.is_hdf5(path) else Version5Variables(path)
