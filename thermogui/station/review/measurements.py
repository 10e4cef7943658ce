"""The table of measurements: a row for each file, frame and region."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Image, Mask, Vector
from thermogui.core.errors import CancelledError, ThermoguiError, explain
from thermogui.core.events import EventKind
from thermogui.core.frames import Origin
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.files.disk.outputs import require_output
from thermogui.files.regions import Region
from thermogui.files.tables.table import write_table
from thermogui.imaging.measuring import Statistics
from thermogui.station.live.measurer import require_in_frame
from thermogui.station.review.curves import Curves
from thermogui.station.review.sequence import ReviewSequence

_DEGREES = ("min_c", "mean_c", "max_c", "sd_k")
_COUNTS = ("min_counts", "mean_counts", "max_counts", "sd_counts")
_PLACES = ("min_x", "min_y", "max_x", "max_y")
_ALWAYS = ("file", "frame", "time_s", "region", *_DEGREES, "pixels", *_PLACES, "marker", "event", "origin")
_PIXELS = Statistics._fields.index("pixels")


@dataclass(frozen=True, eq=False)
class Measured:
    """One file's part of the table. It holds no frames, so that thousands of files fit in memory."""

    title: str
    origin: Origin
    times_s: Vector
    is_calibrated: Mask
    figures: dict[Region, Image]
    """A row of `Statistics` for each frame."""
    events: dict[int, dict[str, str]]
    """By frame and column."""
    notes: list[str]
    """What a user should know about the file and its measurements."""

    @classmethod
    def of(cls, curves: Curves, regions: Sequence[Region]) -> "Measured":
        reviewed = curves.reviewed
        return cls(
            reviewed.title,
            reviewed.source.origin,
            curves.times_s,
            curves.is_calibrated,
            {region: curves.figures(region) for region in regions},
            _events_by_frame(reviewed),
            [f"{reviewed.title}: {note}." for note in (*reviewed.notes, *_notes_on(curves, regions))],
        )

    def statistics(self, index: int, region: Region) -> Statistics:
        return Statistics._make(self.figures[region][index].tolist())


def measured(
    reviewed: ReviewSequence, regions: Sequence[Region], job: Job, reference: int | None = None
) -> Measured:
    """Measure one of several files, unless the regions or the `reference` frame do not fit it."""
    size = reviewed.frame(0).counts.shape
    try:
        require_in_frame(regions, size)
    except ThermoguiError as error:
        raise ThermoguiError(f"{reviewed.title}: {error}") from None
    if reference is not None:
        reviewed.require_frame(reference)
    curves = Curves(reviewed)
    curves.measure(regions, job)
    return Measured.of(curves, regions)


def export_curves(
    curves: Curves, regions: Sequence[Region], out: Path, reference: int | None, job: Job
) -> None:
    require_output(out, may_replace=True, source=curves.reviewed.path)
    curves.measure(regions, job)
    write_measurements(out, [Measured.of(curves, regions)], regions, reference)


def measure_each(
    paths: Sequence[Path],
    open_file: Callable[[Path], ReviewSequence],
    regions: Sequence[Region],
    job: Job,
    reference: int | None = None,
) -> Iterator[Measured | str]:
    """Yield each file's measurements, or why it has none."""
    for path in paths:
        try:
            yield measured(open_file(path), regions, job, reference)
        except CancelledError:
            raise
        except (ThermoguiError, OSError) as error:
            yield explain(error)


def measure_files(
    paths: Sequence[Path],
    open_file: Callable[[Path], ReviewSequence],
    regions: Sequence[Region],
    out: Path,
    job: Job,
) -> list[str]:
    """Write the measurements of all files that can be measured. Return a line for each fault and note."""
    for path in paths:
        require_output(out, may_replace=True, source=path)
    results, lines = [], []
    for result in measure_each(paths, open_file, regions, job):
        if isinstance(result, Measured):
            results.append(result)
            lines += result.notes
        else:
            lines.append(f"Left out: {result}")
    if not results:
        raise ThermoguiError(f"No file could be measured. {lines[0]}")
    write_measurements(out, results, regions)
    return lines


def write_measurements(
    out: Path, results: Sequence[Measured], regions: Sequence[Region], reference: int | None = None
) -> None:
    """Write the table. With a `reference` frame, counted from 0, it has each mean's change since then."""
    headings, rows = table_of(results, regions, reference)
    texts = [region.name for region in regions] + [result.title for result in results]
    texts += [text for result in results for cells in result.events.values() for text in cells.values()]
    # Only Excel needs a byte order mark, and only for other letters.
    write_table(out, headings, rows, for_programs=all(text.isascii() for text in texts))


def table_of(
    results: Sequence[Measured], regions: Sequence[Region], reference: int | None
) -> tuple[list[str], Iterator[list[object]]]:
    """Return the headings, and the rows with None for what is unknown."""
    has_counts = not all(result.is_calibrated.all() for result in results)
    headings = [*_ALWAYS, *(_COUNTS if has_counts else ())]
    if reference is not None:
        headings += ["change_k", "change_counts"] if has_counts else ["change_k"]
    rows = (row for result in results for row in _rows(result, regions, reference))
    return headings, (list(map(row.get, headings)) for row in rows)


def _rows(result: Measured, regions: Sequence[Region], reference: int | None) -> Iterator[dict[str, object]]:
    baselines = [math.nan if reference is None else result.statistics(reference, one).mean for one in regions]
    for index, is_calibrated in enumerate(result.is_calibrated):
        is_comparable = reference is not None and is_calibrated == result.is_calibrated[reference]
        shared = {
            "file": result.title,
            "frame": index + 1,
            "time_s": round(float(result.times_s[index]), 6),
            "origin": str(result.origin),
            **result.events.get(index, {}),
        }
        for region, baseline in zip(regions, baselines, strict=True):
            found = result.statistics(index, region)
            row = shared | {"region": region.name, "pixels": int(found.pixels)}
            if found.pixels:
                figures = (
                    round(one, 4) for one in (found.lowest, found.mean, found.highest, found.deviation)
                )
                places = found.lowest_x, found.lowest_y, found.highest_x, found.highest_y
                row |= zip(_DEGREES if is_calibrated else _COUNTS, figures, strict=True)
                row |= zip(_PLACES, map(int, places), strict=True)
                if is_comparable and not math.isnan(baseline):
                    row["change_k" if is_calibrated else "change_counts"] = round(found.mean - baseline, 4)
            yield row


def _notes_on(curves: Curves, regions: Sequence[Region]) -> list[str]:
    frames, size = len(curves.times_s), curves.reviewed.frame(0).counts.shape
    notes = []
    missing: dict[int, list[str]] = defaultdict(list)
    for region in regions:
        if (outline := region.outline) and not outline.is_within(size):
            notes.append(f"only a part of {region.name!r} is inside its {size[1]}x{size[0]} pixels")
        if count := int(np.sum(curves.figures(region)[:, _PIXELS] == 0)):
            missing[count].append(region.name)
    notes += [
        f"has no value for {', '.join(names)} in {n:,} of {counted(frames, 'frame')}"
        for n, names in missing.items()
    ]
    if 0 < (uncalibrated := int(np.sum(~curves.is_calibrated))) < frames:
        notes.append(f"has counts and no degrees in {uncalibrated:,} of {counted(frames, 'frame')}")
    if frames > 1 and not curves.times_s.any():
        notes.append("states no times, so time_s is 0 throughout")
    return notes


def _events_by_frame(reviewed: ReviewSequence) -> dict[int, dict[str, str]]:
    events: dict[int, dict[str, str]] = {}
    for event in reviewed.sequence.events:
        cells = events.setdefault(reviewed.frame_at(event.time_s), {})
        column = "marker" if event.kind is EventKind.MARKER else "event"
        cells[column] = f"{cells[column]}; {event}" if column in cells else str(event)
    return events
