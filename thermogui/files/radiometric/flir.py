"""FLIR's radiometric JPEG, .fff, .img, .seq and .csq."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from thermogui.core.errors import errors_naming
from thermogui.core.frames import Burst, Origin, Source, median_interval_s
from thermogui.core.plausibility import is_usual_scene, median_c
from thermogui.core.words import counted
from thermogui.files.limits import MAX_RECORDING_FRAMES
from thermogui.files.radiometric import fff
from thermogui.files.radiometric.jpeg import APP1, Segments
from thermogui.files.read_options import ReadOptions
from thermogui.files.sequence import FrameSequence, Recording

_FLIR_SEGMENT = b"FLIR\0"
# Such a camera has Planck constants and no calibration, unless it is the model with an R.
_MAYBE_UNCALIBRATED = re.compile(r"\bVue\b(?!.*\bR\b)")


def open_frames(path: Path, _: ReadOptions) -> Recording:
    return _indexed(path, lambda: path.open("rb"), path.stat().st_size)


def container_in(segments: Segments) -> bytes:
    """Join the FFF container of a radiometric JPEG. An ordinary one gives nothing."""
    own = [segment for segment in segments[APP1] if segment.startswith(_FLIR_SEGMENT) and len(segment) > 8]
    parts = {segment[6]: segment[8:] for segment in own}
    expected = max((segment[7] + 1 for segment in own), default=0)
    if sorted(parts) != list(range(expected)):
        raise ValueError("part of its radiometric data is missing")
    return b"".join(parts[number] for number in range(expected))


def open_container(path: Path, container: bytes) -> Recording:
    recording = _indexed(path, partial(io.BytesIO, container), len(container), is_single=True)
    sequence = replace(recording.sequence(), has_photo=bool(fff.read_photo(container)))
    return replace(recording, sequences=(sequence,))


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
                notes.append(f"{how}; {counted(len(starts), 'whole frame')} could be read")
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
        notes.append(f"is cut off by {counted(last.end - size, 'byte')}, which held no pixels")
    if first.is_lossy:
        notes.append("is compressed with loss, by some counts a pixel")

    is_calibrated = True
    if _MAYBE_UNCALIBRATED.search(first.camera):
        with opener() as stream:
            counts = fff.read_counts(stream, first)
        is_calibrated = is_usual_scene(counts, first.calibration)
        doubt = f"is from a {first.camera}, which has no calibration unless it is an R model"
        if not is_calibrated:
            typical_c = median_c(counts, first.calibration)
            doubt += f"; it would read around {typical_c:.0f} C, so it is read as contrast"
        notes.append(doubt)

    def read(start: int, stop: int) -> Burst:
        with errors_naming(path), opener() as stream:
            records = [fff.read_record(stream, offset, size) for offset in starts[start:stop]]
            counts = np.empty((len(records), *records[0].shape), np.uint16)
            for target, record in zip(counts, records, strict=True):
                target[:] = fff.read_counts(stream, record)
        lead = records[0]
        calibration = lead.calibration if is_calibrated else None
        source = Source(lead.camera, Origin.REAL, calibration, {"lossy": True} if lead.is_lossy else {})
        numbers = np.arange(start + 1, stop + 1, dtype=np.int64)
        return Burst(counts, source, np.array(times_s[start:stop], np.float64), numbers, lead.taken_at)

    interval_s, pixels = median_interval_s(np.array(times_s)), first.shape[0] * first.shape[1]
    sequence = FrameSequence(
        1, len(starts), read, interval_s, tuple(changes), pixels=pixels, times_s=np.array(times_s, float)
    )
    return Recording(path, Origin.REAL, (sequence,), tuple(notes))
