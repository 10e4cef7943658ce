"""A growing file that a kill, a power cut or a full disk leaves as it was at its last commit.

HDF5 changes its indexes in place, and a file with half of those changes does not open. So writes wait in
memory. A commit appends the new bytes, then a journal of the changes to the old ones, and syncs. Only then
does it make those changes, and cut the journal off again.
"""

import io
import os
import struct
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from thermogui.files.disk.atomic import replacing
from thermogui.files.disk.sharing import open_to_change

Write = tuple[int, bytes]
"""An offset, and the bytes that belong there."""
_MARK = b"thermogui journal"
_ENTRY = struct.Struct("<QQ")  # a write's offset and length
_TRAILER = struct.Struct(f"<QI{len(_MARK)}s")  # the journal's length and checksum
_MAX_JOURNAL_BYTES = 2**26


class JournalledWriter(io.RawIOBase):
    """A new file, which appears at its first commit. Only `commit` touches the disk, and so can fail."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._file: BinaryIO | None = None
        self._writes: list[Write] = []
        self._position = self._committed = 0
        self.size = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.size}
        self._position = origins[whence] + offset
        return self._position

    def truncate(self, size: int | None = None) -> int:
        self.size = max(self._committed, self._position if size is None else size)
        return self.size

    def write(self, data: Any) -> int:
        self._writes.append((self._position, bytes(data)))
        self._position += len(data)
        self.size = max(self.size, self._position)
        return len(data)

    def readinto(self, buffer: Any) -> int:
        stored = b""
        if self._file and self._position < self._committed:
            self._file.seek(self._position)
            stored = self._file.read(len(buffer))
        memoryview(buffer)[:] = stored.ljust(len(buffer), b"\0")
        _overlay(buffer, self._position, self._writes)
        self._position += len(buffer)
        return len(buffer)

    def commit(self) -> None:
        old = self._committed
        added = bytearray(self.size - old)
        _overlay(added, old, self._writes)
        changes = [(offset, data[: old - offset]) for offset, data in self._writes if offset < old]
        if self._file is None:
            with replacing(self._path) as partial:
                partial.write_bytes(added)
            self._file = open_to_change(self._path)
        else:
            try:
                _write_at(self._file, old, added + _journal_of(changes))
                os.fsync(self._file.fileno())
            except OSError:
                with suppress(OSError):  # which would hide the first error
                    self._file.truncate(old)
                raise
            _apply(self._file, changes, self.size)
        self._writes, self._committed = [], self.size

    def close(self) -> None:
        """Close it, without whatever was written since the last commit."""
        if self._file:
            self._file.close()
        super().close()


class JournalledReader(io.FileIO):
    """Reads a file as it would be once an interrupted commit is finished, and changes nothing."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._unapplied, _ = _read_journal(self)
        self.seek(0)

    def readinto(self, buffer: Any) -> int:
        start, count = self.tell(), super().readinto(buffer) or 0
        _overlay(buffer, start, self._unapplied)
        return count


def finish_commit(path: Path) -> None:
    """Finish a commit that was interrupted, so that any program reads the file rightly."""
    with open_to_change(path) as file:
        changes, size = _read_journal(file)
        if changes:
            _apply(file, changes, size)


def _apply(file: BinaryIO, changes: list[Write], size: int) -> None:
    for offset, data in changes:
        _write_at(file, offset, data)
    os.fsync(file.fileno())
    file.truncate(size)


def _write_at(file: BinaryIO, offset: int, data: bytes | bytearray) -> None:
    file.seek(offset)
    rest = memoryview(data)
    while rest:  # a nearly full disk takes a part
        rest = rest[file.write(rest) :]


def _overlay(buffer: Any, start: int, writes: Iterable[Write]) -> None:
    """Copy into the buffer, which stands for the file from `start`, the writes that fall inside it."""
    view = memoryview(buffer)
    for offset, data in writes:
        first, last = max(offset, start), min(offset + len(data), start + len(view))
        if first < last:
            view[first - start : last - start] = memoryview(data)[first - offset : last - offset]


def _journal_of(changes: list[Write]) -> bytes:
    entries = b"".join(_ENTRY.pack(offset, len(data)) + data for offset, data in changes)
    return entries + _TRAILER.pack(len(entries), zlib.crc32(entries), _MARK)


def _read_journal(file: BinaryIO) -> tuple[list[Write], int]:
    """Return the changes of a whole journal at the file's end, and where it starts. A torn one has none."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - _TRAILER.size))
    length, checksum, mark = _TRAILER.unpack(file.read(_TRAILER.size).ljust(_TRAILER.size))
    start = size - _TRAILER.size - length
    if mark != _MARK or start < 0 or length > _MAX_JOURNAL_BYTES:
        return [], size
    file.seek(start)
    entries = io.BytesIO(file.read(length))
    if zlib.crc32(entries.getvalue()) != checksum:
        return [], size
    changes = []
    while len(entry := entries.read(_ENTRY.size)) == _ENTRY.size:
        offset, count = _ENTRY.unpack(entry)
        changes.append((offset, entries.read(min(count, length))))
    return changes, start
