"""Opening HDF5 files safely, for each of our layouts."""

import os
import struct
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from imagecodecs import deflate_decode
from isal import isal_zlib
from numpy.typing import NDArray

from thermogui import __version__
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import MAX_FRAMES, MAX_SIDE_PX
from thermogui.files.disk.atomic import replacing
from thermogui.files.disk.journalled import JournalledReader
from thermogui.files.disk.sharing import patiently
from thermogui.files.limits import require_unpackable

FORMAT_VERSION = 1
_ADVICE = "Save its frames as .npy, .mat or TIFF."
_BEST_COMPRESSION = 1100  # gzip reaches 1032 to 1, on zeros
_FILTERS = {"compression": "gzip", "compression_opts": 1, "shuffle": True}
_SMALL_BYTES = 2**26
# h5py reports damage as any of these, depending on where it meets it.
_DAMAGE = OSError, KeyError, ValueError, TypeError, AttributeError, RuntimeError, OverflowError, SystemError
_HEAP_MARK = b"GCOL\x01\0\0\0"
_HEAP_ENTRY = struct.Struct("<H6xQ")  # index and size; a heap's own header is as long, and ends in its size
_SELF_CONTAINED = deque[tuple[int, ...]](maxlen=16)
"""The last files that were found to link to no other. Each read of a burst or a frame would ask again."""


class _HeapCheckingFile(JournalledReader):
    """Checks each heap of strings as it is read: one flipped bit can make HDF5 loop with the GIL held."""

    def readinto(self, buffer: Any) -> int:
        start, count = self.tell(), super().readinto(buffer) or 0
        if bytes(memoryview(buffer)[: len(_HEAP_MARK)]) == _HEAP_MARK:
            end = start + self._entry_at(start)[1]
            position = start + _HEAP_ENTRY.size
            while position + _HEAP_ENTRY.size <= end:
                index, size = self._entry_at(position)
                padded = size + (-size) % 8
                step = _HEAP_ENTRY.size + padded if index else size  # index 0 is the free space
                if not 0 < step <= end - position:
                    raise ValueError("its text is corrupt")
                position += step
            self.seek(start + count)
        return count

    def _entry_at(self, position: int) -> tuple[int, int]:
        self.seek(position)
        super().readinto(entry := bytearray(_HEAP_ENTRY.size))
        return _HEAP_ENTRY.unpack(entry)


@contextmanager
def creating(path: Path, kind: str) -> Iterator[h5py.File]:
    # Through a Python file, so that a full disk is an ordinary OSError and not a half-closed HDF5 handle.
    with replacing(path) as partial, partial.open("r+b") as stream, h5py.File(stream, "w") as file:
        mark(file, kind)
        yield file


def mark(file: h5py.File, kind: str) -> None:
    file.attrs.update(format=kind, format_version=FORMAT_VERSION, software_version=__version__)


@contextmanager
def reading(path: Path, kind: str | None) -> Iterator[h5py.File]:
    """Open a file of this kind (None for any). A fault, here or in the body, becomes one clear error."""
    with patiently(lambda: _HeapCheckingFile(path)) as stream:
        try:
            with h5py.File(stream, "r") as file:
                if kind and str(file.attrs.get("format")) != kind:
                    raise ThermoguiError(f"{path}: this HDF5 file was not written as {kind!r}. {_ADVICE}")
                if kind and (version := int(file.attrs["format_version"])) > FORMAT_VERSION:
                    raise ThermoguiError(f"{path}: format version {version} needs a newer thermogui.")
                _require_self_contained(file, os.fstat(stream.fileno()))
                yield file
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno and error.filename:
                raise
            raise ThermoguiError(f"{path}: damaged, or not a thermogui file ({explain(error)}).") from error


def write_images(group: h5py.Group, name: str, images: NDArray[Any], units: str) -> h5py.Dataset:
    """Write one image a chunk."""
    chunks = (1,) * (images.ndim - 2) + images.shape[-2:]
    dataset = group.create_dataset(name, images.shape, images.dtype, chunks=chunks, **_FILTERS)
    for index in np.ndindex(images.shape[:-2]):
        _write_chunk(dataset, index, images[index])
    dataset.attrs["units"] = units
    return dataset


def growing_images(group: h5py.Group, name: str, first: NDArray[Any], units: str) -> h5py.Dataset:
    """Make an empty dataset for any number of frames like this one."""
    chunks = (1,) * (first.ndim - 1) + first.shape[-2:]
    shape, limit = (0, *first.shape), (None, *first.shape)
    dataset = group.create_dataset(name, shape, first.dtype, chunks=chunks, maxshape=limit, **_FILTERS)
    dataset.attrs["units"] = units
    return dataset


def append_images(dataset: h5py.Dataset, index: int, frame: NDArray[Any]) -> None:
    """Add a frame at the end."""
    dataset.id.set_extent((index + 1, *frame.shape))
    for plane in np.ndindex(frame.shape[:-2]):
        _write_chunk(dataset, (index, *plane), frame[plane])


def _write_chunk(dataset: h5py.Dataset, index: tuple[int, ...], image: NDArray[Any]) -> None:
    """Compress an image here, several times faster than h5py would, and without the GIL."""
    # A copy, unlike `tobytes`, lets other threads run.
    shuffled = np.ascontiguousarray(image).view(np.uint8).reshape(-1, image.itemsize).T.copy()
    dataset.id.write_direct_chunk((*index, 0, 0), isal_zlib.compress(shuffled, level=1))


def read_images(dataset: h5py.Dataset) -> NDArray[Any]:
    shape = dataset.shape
    if not (2 <= len(shape) <= 4 and dataset.size and dataset.dtype.kind in "buif"):
        raise ValueError(f"{dataset.name} holds no images")
    frames, side_px = max(shape[:-2], default=1), max(shape[-2:])
    if frames > MAX_FRAMES or side_px > MAX_SIDE_PX:
        raise ValueError(f"a burst holds up to {MAX_FRAMES} frames, of up to {MAX_SIDE_PX} pixels a side")
    require_unpackable(dataset.nbytes)
    require_stored(dataset)
    return read_frames(dataset, slice(None)) if len(shape) > 2 else np.asarray(dataset[()])


def read_frames(dataset: h5py.Dataset, frames: slice) -> NDArray[Any]:
    """Read some frames. Those that we wrote are inflated here, since h5py holds the GIL and its own lock."""
    indices = range(len(dataset))[frames]
    require_unpackable(len(indices) * prod(dataset.shape[1:]) * dataset.dtype.itemsize)
    images = np.empty((len(indices), *dataset.shape[1:]), dataset.dtype)
    is_direct = _is_stored_our_way(dataset)
    for place, index in enumerate(indices):
        if not (is_direct and _inflate_frame(dataset, index, images[place])):
            images[place] = dataset[index]
    return images


def _is_stored_our_way(dataset: h5py.Dataset) -> bool:
    """Say whether each chunk is one image of plain numbers, shuffled and then deflated."""
    layout = dataset.id.get_create_plist()
    filters = [layout.get_filter(number) for number in range(layout.get_nfilters())]
    return bool(
        [code for code, *_ in filters] == [h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE]
        and filters[0][2] == (dataset.dtype.itemsize,)
        and dataset.ndim > 2
        and dataset.chunks == (1,) * (dataset.ndim - 2) + dataset.shape[-2:]
        and dataset.id.get_type() == h5py.h5t.py_create(dataset.dtype)
    )


def _inflate_frame(dataset: h5py.Dataset, index: int, frame: NDArray[Any]) -> bool:
    """Fill `frame` from its chunks. Return False where one is missing or odd, which HDF5 must then judge."""
    for plane in np.ndindex(frame.shape[:-2]):
        pixels = frame[plane].view(np.uint8).reshape(-1, frame.itemsize)
        try:
            skipped_filters, chunk = dataset.id.read_direct_chunk((index, *plane, 0, 0))
            shuffled = np.frombuffer(deflate_decode(chunk, out=pixels.size), np.uint8)
        except _DAMAGE:
            return False
        if skipped_filters or shuffled.size != pixels.size:
            return False
        for place, run in enumerate(shuffled.reshape(frame.itemsize, -1)):  # many times faster than with .T
            pixels[:, place] = run
    return True


def require_stored(dataset: h5py.Dataset) -> None:
    """Refuse a dataset that is far larger than its bytes in the file. HDF5 would make up the rest."""
    require_unpackable(prod(dataset.chunks or ()) * dataset.dtype.itemsize)
    if dataset.nbytes > max(_SMALL_BYTES, _BEST_COMPRESSION * dataset.id.get_storage_size()):
        raise ValueError(
            f"{dataset.name} claims {dataset.nbytes / 2**30:,.1f} GB, which the file does not hold"
        )


def is_ours(path: Path) -> bool:
    with reading(path, None) as file:
        return "format_version" in file.attrs


def plain(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {key: item.item() if isinstance(item, np.generic) else item for key, item in attributes.items()}


def _require_self_contained(file: h5py.File, state: os.stat_result) -> None:
    identity = state.st_dev, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns
    if _SELF_CONTAINED.count(identity):
        return
    # By h5py's low level, which is several times faster. It cannot pass an error out of its callback.
    names: list[bytes] = []
    file.id.links.visit(names.append)
    for name in names:
        if file.id.links.get_info(name).type != h5py.h5l.TYPE_HARD or _is_stored_elsewhere(file, name):
            raise ValueError(f"{name.decode(errors='replace')} links to data elsewhere")
    _SELF_CONTAINED.append(identity)


def _is_stored_elsewhere(file: h5py.File, name: bytes) -> bool:
    item = h5py.h5o.open(file.id, name)
    if not isinstance(item, h5py.h5d.DatasetID):
        return False
    storage = item.get_create_plist()
    return bool(storage.get_external_count() or storage.get_layout() == h5py.h5d.VIRTUAL)
