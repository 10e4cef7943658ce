"""A long recording in HDF5, written as it is taken. Its frames are laid out as a session's bursts are."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from thermogui.core.errors import errors_naming
from thermogui.core.events import MAX_TEXT_BYTES, Event, EventKind
from thermogui.core.frames import Burst, Frame, Origin, Source, median_interval_s
from thermogui.core.words import counted
from thermogui.files import hdf5, session_file
from thermogui.files.disk.journalled import JournalledWriter
from thermogui.files.limits import MAX_RECORDING_FRAMES, require_unpackable, require_within_limits
from thermogui.files.regions import Region, regions_as_json, regions_from_json, scrubbed_regions
from thermogui.files.sequence import FrameSequence, Recording
from thermogui.files.session_file import CaptureConditions

FORMAT = "thermogui recording"
_EVENT = np.dtype(
    [
        ("time_s", "f8"),
        ("kind", h5py.string_dtype("utf-8", 16)),
        ("frames", "i8"),
        ("text", h5py.string_dtype("utf-8", MAX_TEXT_BYTES)),
    ]
)
_EXPOSURES = "polarimetry/exposures_s"
_CUT_SHORT = "was not stopped in good order, and may lack its last second"


class RecordingWriter:
    """Appends frames and events. The file opens at any time, as it was at the last `commit`."""

    def __init__(
        self, path: Path, origin: Origin, started_at: datetime, conditions: CaptureConditions
    ) -> None:
        self._stream = JournalledWriter(path)
        self._file = h5py.File(self._stream, "w")
        self._source: Source | None = None
        self._columns: dict[str, h5py.Dataset] = {}
        self._rows: dict[str, list[Any]] = {}
        self._part_frames = 0
        self.frames = 0
        hdf5.mark(self._file, FORMAT)
        self._file.attrs.update(origin=str(origin), started_at=started_at.isoformat(), finished=False)
        session_file.write_facts(self._file, conditions)
        self._file.create_group("bursts")
        _create_events(self._file)

    @property
    def size_bytes(self) -> int:
        return self._stream.size

    def add(self, frame: Frame) -> None:
        """Add a frame, whose timestamp counts from the first. Other settings begin a new part."""
        counts = frame.counts
        if frame.source != self._source or (counts.shape, counts.dtype) != self._form:
            self._begin_part(frame)
        hdf5.append_images(self._counts, self._part_frames, counts)
        values = {
            "timestamps_s": frame.timestamp_s,
            "frame_ids": frame.frame_id,
            _EXPOSURES: frame.exposures_s,
        }
        for name, rows in self._rows.items():
            rows.append(values[name])
        self._part_frames += 1
        self.frames += 1

    def add_event(self, event: Event) -> None:
        _append(self._file["events"], [_row_of(event)])

    def set_regions(self, regions: Sequence[Region]) -> None:
        self._file.attrs["regions"] = regions_as_json(regions)

    def commit(self, *, is_finished: bool = False) -> None:
        """Make all that was added safe on disk. After a failure, only `close` may follow."""
        self._write_rows()
        if is_finished:
            self._file.attrs.modify("finished", True)
        self._file.flush()
        self._stream.commit()

    def close(self) -> None:
        self._file.close()
        self._stream.close()

    def _begin_part(self, frame: Frame) -> None:
        self._write_rows()
        parts = self._file["bursts"]
        part = parts.create_group(f"{len(parts) + 1:04d}")
        part.attrs.update(camera=frame.source.camera, origin=str(frame.source.origin))
        self._source, self._part_frames = frame.source, 0
        self._form = frame.counts.shape, frame.counts.dtype
        self._counts = hdf5.growing_images(part, "counts", frame.counts, "counts")
        session_file.write_source(part, frame.source)
        kinds: dict[str, Any] = {"timestamps_s": "f8", "frame_ids": "i8"}
        if frame.exposures_s:
            kinds[_EXPOSURES] = ("f8", (len(frame.exposures_s),))
        self._columns = {name: _growing(part, name, np.dtype(kind)) for name, kind in kinds.items()}
        self._columns["timestamps_s"].attrs["units"] = "s"
        self._rows = {name: [] for name in kinds}

    def _write_rows(self) -> None:
        for name, rows in self._rows.items():
            _append(self._columns[name], rows)
            rows.clear()


def is_recording(path: Path) -> bool:
    with hdf5.reading(path, None) as file:
        return str(file.attrs.get("format")) == FORMAT


def open_recording_file(path: Path) -> Recording:
    with hdf5.reading(path, FORMAT) as file:
        names = [f"bursts/{name}" for name in sorted(file["bursts"], key=int)]
        parts = [file[name] for name in names]
        sources = list(map(_checked_source, parts))
        starts = [0, *accumulate(len(part["counts"]) for part in parts)]
        require_within_limits((starts[-1], 2, 2))
        times_s = np.concatenate([part["timestamps_s"][()] for part in parts]).astype(np.float64)
        pixels = max(int(np.prod(part["counts"].shape[1:])) for part in parts)
        events, regions = _read_events(file), _read_regions(file)
        origin = Origin(file.attrs["origin"])
        conditions = CaptureConditions.model_validate(session_file.read_facts(file))
        started_at = datetime.fromisoformat(file.attrs["started_at"])
        notes = [] if file.attrs["finished"] else [_CUT_SHORT]
        if {source.origin for source in sources} != {origin} or not np.isfinite(times_s).all():
            raise ValueError("its parts do not belong together")

    def read(start: int, stop: int) -> Burst:
        index = bisect_right(starts, start) - 1
        rows = slice(start - starts[index], stop - starts[index])
        with errors_naming(path), hdf5.reading(path, FORMAT) as file:
            part = file[names[index]]
            counts, exposures = hdf5.read_frames(part["counts"], rows), part.get(_EXPOSURES)
            exposures_s = None if exposures is None else exposures[rows]
            taken_at = started_at + timedelta(seconds=times_s[start])
            ids = part["frame_ids"][rows]
            return Burst(counts, sources[index], times_s[start:stop], ids, taken_at, exposures_s)

    if lost := sum(event.frames for event in events):
        notes.append(f"lacks {counted(lost, 'frame')}, lost as it was taken")
    sequence = FrameSequence(
        number=1,
        frames=starts[-1],
        read=read,
        interval_s=median_interval_s(times_s),
        changes=tuple(starts[1:-1]),
        conditions=conditions,
        pixels=pixels,
        times_s=times_s,
        events=events,
        regions=regions,
    )
    return Recording(path, origin, (sequence,), tuple(notes))


def read_texts(path: Path) -> list[str]:
    """Return the operator, and the names of the markers and the regions."""
    with hdf5.reading(path, FORMAT) as file:
        markers = (event.text for event in _read_events(file) if event.kind is EventKind.MARKER)
        return [str(file.attrs["operator"]), *markers, *(region.name for region in _read_regions(file))]


def copy_scrubbed(path: Path, out: Path, scrub: Callable[[str], str], *, keeps_operator: bool) -> None:
    """Copy a recording with its texts scrubbed. Afresh, since HDF5 keeps the bytes of what is changed."""
    with hdf5.reading(path, FORMAT) as source, hdf5.creating(out, FORMAT) as copy:
        operator = source.attrs["operator"] if keeps_operator else ""
        regions = regions_as_json(scrubbed_regions(_read_regions(source), scrub))
        copy.attrs.update({**source.attrs, "operator": operator, "regions": regions})
        for name in source.keys() - {"events"}:
            source.copy(name, copy)
        events = [replace(event, text=scrub(event.text)) for event in _read_events(source)]
        _append(_create_events(copy), list(map(_row_of, events)))


def _checked_source(part: h5py.Group) -> Source:
    counts = part["counts"]
    require_within_limits((len(counts), *counts.shape[-2:]))
    hdf5.require_stored(counts)
    if counts.dtype.kind not in "uif":
        raise ValueError(f"{counts.name} holds no images")
    return session_file.read_source(part, str(part.attrs["camera"]), Origin(part.attrs["origin"]))


def _read_events(file: h5py.File) -> tuple[Event, ...]:
    table = file["events"]
    require_unpackable(table.nbytes)
    if len(table) > MAX_RECORDING_FRAMES:
        raise ValueError("it has too many events")
    return tuple(
        Event(EventKind(kind.decode()), time_s, text.decode(errors="ignore"), frames)
        for time_s, kind, frames, text in table[()].tolist()
    )


def _read_regions(file: h5py.File) -> tuple[Region, ...]:
    return regions_from_json(file.attrs.get("regions", "[]"))


def _row_of(event: Event) -> tuple[float, bytes, int, bytes]:
    text = event.text.encode(errors="replace")[:MAX_TEXT_BYTES].decode(errors="ignore")  # whole letters
    return event.time_s, event.kind.encode(), event.frames, text.encode()


def _create_events(file: h5py.File) -> h5py.Dataset:
    return _growing(file, "events", _EVENT, rows=16)


def _growing(group: h5py.Group, name: str, kind: np.dtype[Any], rows: int = 512) -> h5py.Dataset:
    row = kind.shape
    return group.create_dataset(name, (0, *row), kind.base, chunks=(rows, *row), maxshape=(None, *row))


def _append(dataset: h5py.Dataset, rows: list[Any]) -> None:
    if rows:
        dataset.resize(len(dataset) + len(rows), axis=0)
        dataset[-len(rows) :] = np.array(rows, dataset.dtype)
