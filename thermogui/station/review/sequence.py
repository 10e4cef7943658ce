"""A burst or a file as a researcher goes through it: frame by frame, and with other parameters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_FPS, Frame, Source, Surface
from thermogui.core.jobs import Job
from thermogui.core.planck import ObjectParameters, PlanckCalibration, Response
from thermogui.core.plausibility import notes_on
from thermogui.files.disk.atomic import replacing
from thermogui.files.disk.outputs import require_output
from thermogui.files.export import export_celsius, export_paths
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.files.recording_file import open_recording_file
from thermogui.files.regions import Region, named
from thermogui.files.sequence import FrameSequence, sequence_of
from thermogui.files.stokes_file import write_stokes
from thermogui.recognition.reduction import plain_frame, reduce_frame
from thermogui.station.review.applied import applied_to
from thermogui.study.recordings import StoredRecording
from thermogui.study.records import Correction
from thermogui.study.sessions import StoredBurst

_FRAMES_PER_READ = 10
_SAME_TIME_S = 1e-6


@dataclass(frozen=True, eq=False)
class ReviewSequence:
    """A burst or a file under review, with its correction and its regions."""

    title: str
    sequence: FrameSequence
    source: Source
    """Of its first frame, as a plain one, and as recorded."""
    start_s: float
    interval_s: float | None
    stored: StoredBurst | None = None
    correction: Correction | None = None
    regions: tuple[Region, ...] = ()
    file_notes: tuple[str, ...] = ()
    path: Path | None = None
    """The file that it is read from, where that is no study's."""
    overrides: Mapping[str, float] = field(default_factory=dict)
    """Single object parameters. Unlike a correction, they leave the others as each frame has them."""
    is_polarimetric: bool = False
    kept: StoredRecording | None = None
    """Where it is a person's recording in the study."""

    @classmethod
    def of(
        cls, title: str, sequence: FrameSequence, file_notes: tuple[str, ...] = (), path: Path | None = None
    ) -> "ReviewSequence":
        first = sequence.first_burst()
        source = plain_frame(first.frame(0)).source
        interval_s = sequence.interval_s or first.interval_s
        return cls(
            title,
            sequence,
            source,
            float(first.timestamps_s[0]),
            interval_s,
            regions=sequence.regions,
            file_notes=file_notes,
            path=path,
            is_polarimetric=first.source.polarimetry is not None,
        )

    @classmethod
    def of_stored(cls, stored: StoredBurst) -> "ReviewSequence":
        notes = stored.session.notes()
        title = f"{stored.subject} / {stored.session.name} / {stored.number}"
        return replace(
            cls.of(title, sequence_of(stored.load())),
            stored=stored,
            correction=notes.corrections.get(stored.number),
            regions=named(notes.measurements.get(stored.number, ())),
        )

    @classmethod
    def of_recording(cls, kept: StoredRecording) -> "ReviewSequence":
        recording, notes = open_recording_file(kept.path), kept.notes()
        reviewed = cls.of(f"{kept.subject} / {kept.title}", recording.sequence(), recording.file_notes)
        regions = reviewed.regions if notes.regions is None else named(notes.regions)
        return replace(reviewed, kept=kept, correction=notes.correction, regions=regions)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Return what was noticed in the file, and in its first frame as that is corrected."""
        return self.file_notes + notes_on(self.frame(0))

    @property
    def objects(self) -> ObjectParameters | None:
        """Return the object parameters that are in force, or None where nothing says."""
        known = self.correction.objects if self.correction else self.recorded_with
        return known.changed(self.overrides) if known else None

    def overridden(self, overrides: Mapping[str, float]) -> "ReviewSequence":
        """Return it with other values for some object parameters."""
        ObjectParameters().changed(overrides)  # raises where one is not valid
        if overrides and self.source.calibration is None:
            raise ThermoguiError(f"{self.title}: is uncalibrated, so it has no temperatures to correct.")
        if overrides and self.objects is None:
            cause = "does not say which object parameters its temperatures include"
            raise ThermoguiError(
                f"{self.title}: {cause}. Enter those first in Review, or as `applied` in Python."
            )
        return replace(self, overrides={**self.overrides, **overrides})

    @property
    def recorded_with(self) -> ObjectParameters | None:
        """Return the object parameters that its temperatures include, or None where it does not say."""
        return applied_to(self.source)

    @property
    def surface(self) -> Surface | None:
        """Return what its hand shows, or None where it does not say."""
        known = self.stored.header if self.stored else self.sequence.conditions
        return known.surface if known and known.trait.has_sides else None

    def require_frame(self, index: int) -> None:
        if not 0 <= index < self.sequence.frames:
            raise ThermoguiError(f"{self.title}: has no frame {index + 1}, only {self.sequence.frames}.")

    @cached_property
    def _played_at_s(self) -> Vector:
        """Each frame's time since the first. Frames without times that rise are spaced evenly."""
        times_s = self.sequence.times_s
        if times_s is None or not self.interval_s or (np.diff(times_s) < 0).any():
            return np.arange(self.sequence.frames) * (self.interval_s or 1 / DEFAULT_FPS)
        return times_s - self.start_s

    @property
    def duration_s(self) -> float:
        return self.time_of(-1) + (self.interval_s or 1 / DEFAULT_FPS)

    def time_of(self, index: int) -> float:
        return float(self._played_at_s[index])

    def frame_at(self, time_s: float, *, is_shown: bool = False) -> int:
        """Return the first frame from this time since the start on, or the one that `is_shown` then."""
        if is_shown:
            index = int(np.searchsorted(self._played_at_s, time_s + _SAME_TIME_S)) - 1
        else:
            index = int(np.searchsorted(self._played_at_s, time_s - _SAME_TIME_S))
        return max(0, min(index, self.sequence.frames - 1))

    def raw(self, index: int) -> Frame:
        return self.sequence.read(index, index + 1).frame(0)

    def frame(self, index: int) -> Frame:
        return self.corrected(self.raw(index))

    def frames(self) -> Iterator[Frame]:
        for part in self.sequence.parts(_FRAMES_PER_READ):
            yield from (self.corrected(part.frame(index)) for index in range(len(part)))

    def corrected(self, raw: Frame) -> Frame:
        """Correct the recorded frame, so that no correction is ever applied on top of another."""
        frame = plain_frame(raw)
        scale = frame.source.calibration
        if not (self.correction or self.overrides) or scale is None:
            return frame
        applied = applied_to(frame.source) or (self.correction.applied if self.correction else None)
        if applied is None:
            raise ThermoguiError("Say first which object parameters these temperatures already include.")
        objects = (self.correction.objects if self.correction else applied).changed(self.overrides)
        if isinstance(scale, PlanckCalibration):
            scale = replace(scale, objects=objects)
        else:
            scale = PlanckCalibration(Response(), objects, scale, applied)
        return replace(frame, source=replace(frame.source, calibration=scale))


def open_first(path: Path, read_options: ReadOptions, burst: int | None = None) -> ReviewSequence:
    """Open a file's first sequence, or the burst of this number."""
    recording = open_recording(path, read_options)
    notes = recording.file_notes
    if burst is None and len(recording.sequences) > 1:
        notes += (f"has {len(recording.sequences)} bursts, and only the first was read",)
    return ReviewSequence.of(str(path), recording.sequence(burst), notes, path)


def export_picture(png: bytes, out: Path, source: Path | None = None) -> None:
    require_output(out, may_replace=True, source=source)
    with replacing(out) as partial:
        partial.write_bytes(png)


def export_stokes(reviewed: ReviewSequence, index: int, out: Path, job: Job) -> None:
    """Write one frame's Stokes images, as the command `stokes` does."""
    require_output(out, may_replace=True, source=reviewed.path)
    frame = reviewed.raw(index)
    write_stokes(out, reduce_frame(frame).stokes, frame.source)


def export_frames(
    reviewed: ReviewSequence, out: Path, job: Job, *, only: int | None = None, overwrite: bool = False
) -> list[Path]:
    """Export the frames in degrees C. `only` picks one, counting from 0."""
    if only is not None:
        reviewed.require_frame(only)
    count = reviewed.sequence.frames if only is None else 1
    paths = export_paths(out, count)
    if reviewed.source.calibration is None:
        raise ThermoguiError(f"{reviewed.title}: is uncalibrated, so it has no temperatures to export.")
    for path in paths:
        # The user has agreed to replace only the file that they named.
        require_output(path, may_replace=overwrite and path == out, source=reviewed.path)

    def frames() -> Iterator[Image]:
        for done, frame in enumerate(reviewed.frames() if only is None else [reviewed.frame(only)]):
            job.report("Exporting", done, count)
            if frame.source.calibration is None:
                raise ThermoguiError(
                    f"{reviewed.title}: has frames without temperatures, from frame {done + 1}."
                )
            yield frame.values()

    export_celsius(out, frames(), (count, *reviewed.frame(only or 0).counts.shape), reviewed.source.origin)
    return paths
