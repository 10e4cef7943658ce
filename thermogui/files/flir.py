"""FLIR's radiometric JPEG, .fff, .seq and .csq."""

import io
import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from thermogui.core.errors import errors_naming
from thermogui.core.frames import Burst, Origin, Source, median_interval_s
from thermogui.files import fff
from thermogui.files.sequence import MAX_RECORDING_FRAMES, FrameSequence, Recording

_START_OF_IMAGE, _START_OF_SCAN, _APP1, _APP3 = b"\xff\xd8", 0xDA, 0xE1, 0xE3
_FLIR_SEGMENT = b"FLIR\0"
_MAX_SEGMENTS = 4096


def open_frames(path: Path) -> Recording:
    return _indexed(path, lambda: path.open("rb"), path.stat().st_size)


def open_jpeg(path: Path) -> Recording | None:
    """Open a radiometric JPEG, or return None for an ordinary one."""
    parts: dict[int, bytes] = {}
    expected, is_dji, has_app3 = 0, False, False
    with path.open("rb") as stream:
        if stream.read(2) != _START_OF_IMAGE:
            return None
        for _ in range(_MAX_SEGMENTS):
            lead, marker, length = struct.unpack(">BBH", stream.read(4).ljust(4, b"\0"))
            if (lead, marker) == (0xFF, 0xFF):  # padding
                stream.seek(-3, io.SEEK_CUR)
                continue
            if lead != 0xFF or marker == _START_OF_SCAN or length < 2:
                break
            segment = stream.read(length - 2)
            if marker == _APP1 and segment.startswith(_FLIR_SEGMENT) and len(segment) > 8:
                parts[segment[6]] = segment[8:]
                expected = max(expected, segment[7] + 1)
            is_dji |= marker == _APP1 and b"DJI" in segment
            has_app3 |= marker == _APP3
    if not parts:
        if is_dji and has_app3:
            advice = "Export it with DJI's software"
            raise ValueError(f"it is in DJI's own radiometric format, not FLIR's. {advice}")
        return None
    if sorted(parts) != list(range(expected)):
        raise ValueError("part of its radiometric data is missing")
    container = b"".join(parts[number] for number in range(expected))
    return _indexed(path, partial(io.BytesIO, container), len(container), is_single=True)


def _indexed(path: Path, opener: Callable[[], BinaryIO], size: int, *, is_single: bool = False) -> Recording:
    """Visit every frame's directory, and keep only where it starts and when it was taken."""
    starts = [0]
    times_s = [0.0]
    changes = []
    notes = []
    with opener() as stream:
        first = last = fff.read_record(stream, 0, size)
        while last.end < size and not is_single:
            if len(starts) == MAX_RECORDING_FRAMES:
                raise ValueError(f"a recording may hold up to {MAX_RECORDING_FRAMES:,} frames")
            try:
                record = fff.read_record(stream, last.end, size)
            except Exception as error:
                how = "is cut off" if isinstance(error, fff.CutShortError) else "is damaged further on"
                notes.append(f"{how}; its {len(starts)} whole frame(s) were read")
                break
            if (record.calibration, record.shape) != (last.calibration, last.shape):
                changes.append(len(starts))
            starts.append(last.end)
            # The stated frame rate can be false, so only these count.
            if record.taken_at and first.taken_at:
                times_s.append((record.taken_at - first.taken_at).total_seconds())
            else:
                times_s.append(0)
            last = record
    if last.end > size:
        notes.append(f"is cut off by {last.end - size} byte(s), which held no pixels")
    if first.is_lossy:
        notes.append("is compressed with loss, by some counts a pixel")

    def read(start: int, stop: int) -> Burst:
        with errors_naming(path), opener() as stream:
            records = [fff.read_record(stream, offset, size) for offset in starts[start:stop]]
            counts = np.empty((len(records), *records[0].shape), np.uint16)
            for target, record in zip(counts, records, strict=True):
                target[:] = fff.read_counts(stream, record)
        lead = records[0]
        source = Source(lead.camera, Origin.REAL, lead.calibration, {"lossy": True} if lead.is_lossy else {})
        numbers = np.arange(start + 1, stop + 1, dtype=np.int64)
        return Burst(counts, source, np.array(times_s[start:stop], np.float64), numbers, lead.taken_at)

    sequence = FrameSequence(1, len(starts), read, median_interval_s(np.array(times_s)), tuple(changes))
    return Recording(path, Origin.REAL, (sequence,), tuple(notes))
