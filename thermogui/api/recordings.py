"""Frames from a file, an array or a camera."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from thermogui.api.arguments import AnyPath, ask, choice_of, read_options_of, tell
from thermogui.cameras.feed import Feed
from thermogui.core.arrays import Counts, Image, Vector
from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.frames import DEFAULT_FPS, DEFAULT_FRAMES, Burst, Origin, Setting, Surface, Trait
from thermogui.core.jobs import Job
from thermogui.core.planck import ObjectParameters
from thermogui.core.threads import one_blas_thread
from thermogui.evaluation.rows import Row
from thermogui.files import session_file
from thermogui.files.kinds import HDF5_SUFFIXES
from thermogui.files.photos import read_photo
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording, require_new_hdf5
from thermogui.files.regions import regions_from_list
from thermogui.files.sequence import sequence_of
from thermogui.files.session_file import CaptureConditions
from thermogui.files.stacks import Stack, as_recording
from thermogui.recognition.reduction import reduce_frame
from thermogui.station.devices.factory import Acquisition, choose_camera
from thermogui.station.enrolment.gate import check_quality
from thermogui.station.enrolment.headless import await_picture
from thermogui.station.live.measurer import load_regions, with_parts
from thermogui.station.review.measurements import measured, table_of
from thermogui.station.review.sequence import ReviewSequence, export_frames
from thermogui.study.records import Correction

_ARRAY = "array"


class Frame:
    """One frame of a recording: its counts, and what is derived from them."""

    def __init__(self, reviewed: ReviewSequence, burst: Burst, index: int) -> None:
        self._reviewed = reviewed
        self._frame = burst.frame(index)
        self.counts: Counts = self._frame.counts
        """As the camera or the file gave them."""
        self.time_s = self._frame.timestamp_s - reviewed.start_s
        """Since the first frame. Zero throughout where the file has no times."""

    @property
    def celsius(self) -> Image:
        """Return the temperatures, with NaN where a pixel has none."""
        frame = self._reviewed.corrected(self._frame)
        if frame.source.calibration is None:
            raise ThermoguiError("These frames are uncalibrated. They have counts, and no temperatures.")
        return frame.values()

    @property
    def stokes(self) -> Image:
        """Return S0, S1 and S2, as 3 x rows x columns."""
        if self._frame.source.polarimetry is None:
            raise ThermoguiError("These frames are not from a polarimeter.")
        stokes = reduce_frame(self._frame).stokes
        return np.stack([stokes.s0, stokes.s1, stokes.s2])


class Recording:
    """A sequence of frames. Iterating over it holds only a few in memory, however long it is."""

    def __init__(self, reviewed: ReviewSequence) -> None:
        self._reviewed = reviewed
        self._sequence = reviewed.sequence
        first = reviewed.sequence.read(0, 1)
        self.shape = (self._sequence.frames, *first.counts.shape[-2:])
        self.camera = first.source.camera
        self.origin = str(first.source.origin)
        self.started_at = first.started_at
        self.settings: Mapping[str, Setting] = first.source.settings
        self.is_calibrated = reviewed.source.calibration is not None
        self.object_parameters = dict(vars(reviewed.objects)) if reviewed.objects else None
        self.events = [vars(event) | {"kind": str(event.kind)} for event in self._sequence.events]
        """Of a recording: its markers, lost frames and shutter corrections."""
        self.surface = str(reviewed.surface) if reviewed.surface else None

    @property
    def notes(self) -> tuple[str, ...]:
        return self._reviewed.notes

    def __len__(self) -> int:
        return self._sequence.frames

    def __getitem__(self, index: int) -> Frame:
        index = range(len(self))[index]  # counts from the end if negative, and checks the bounds
        return Frame(self._reviewed, self._sequence.read(index, index + 1), 0)

    def __iter__(self) -> Iterator[Frame]:
        for part in self._sequence.parts(10):
            for index in range(len(part)):
                yield Frame(self._reviewed, part, index)

    def celsius(self) -> Image:
        """Return all temperatures at once, as frames x rows x columns."""
        return np.stack([frame.celsius for frame in self])

    def times_s(self) -> Vector:
        if (known_s := self._sequence.times_s) is not None:
            return known_s - self._reviewed.start_s
        return np.array([frame.time_s for frame in self])

    @one_blas_thread()
    def measure(
        self,
        regions: AnyPath | list[dict[str, object]] | None = None,
        *,
        follow: str | Iterable[str] = (),
        reference: int | None = None,
    ) -> list[Row]:
        """Return the rows that `measure` writes. Without `regions` or `follow`, for those stored with it."""
        groups = [follow] if isinstance(follow, str) else list(follow)
        if regions is None:
            given = () if groups else self._reviewed.regions
        elif isinstance(regions, list):
            with errors_naming(Path("regions")):
                given = regions_from_list(regions)
        else:
            given = load_regions(Path(regions))
        if not (wanted := with_parts(given, groups)):
            raise ThermoguiError("Say what to measure, with `regions` or `follow`.")
        index = None if reference is None else reference - 1
        headings, rows = table_of([measured(self._reviewed, wanted, Job(), index)], wanted, index)
        return [dict(zip(headings, row, strict=True)) for row in rows]

    def photo(self) -> Image | None:
        """Return the visible photo inside a FLIR JPEG, as rows x columns x RGB."""
        path = self._reviewed.path
        return read_photo(path).pixels if path and self._sequence.has_photo else None

    def with_parameters(self, *, applied: Mapping[str, float] | None = None, **changes: float) -> "Recording":
        """Return these frames with other object parameters, named as in `object_parameters`.

        `applied` says which its temperatures already include, where the file does not.
        """
        reviewed = self._reviewed
        if applied is not None:
            if reviewed.recorded_with:
                raise ThermoguiError(
                    f"{reviewed.title}: states its own object parameters. Leave `applied` out."
                )
            included = ObjectParameters().changed(applied)
            reviewed = replace(reviewed, correction=Correction(objects=included, applied=included))
        return Recording(reviewed.overridden(changes))

    def save(self, path: AnyPath, *, trait: str = "palm", surface: str = "palm") -> None:
        """Write a new file: .h5 as `record` does, or degrees C as `convert` does."""
        if (out := Path(path)).suffix.lower() not in HDF5_SUFFIXES:
            export_frames(self._reviewed, out, Job())
            return
        require_new_hdf5(out)
        burst = self._sequence.load()
        shown = CaptureConditions(trait=choice_of(Trait, trait), surface=choice_of(Surface, surface))
        session_file.write_burst(
            out, 1, burst, check_quality(burst, self._sequence.conditions or shown).header
        )


def open_file(
    path: AnyPath,
    *,
    unit: str | None = None,
    scale: float | None = None,
    contrast: bool = False,
    burst: int | None = None,
    frame_axis: str | None = None,
) -> Recording:
    """Open any file that the commands read. The keywords are as their options."""
    recording = open_recording(Path(path), read_options_of(unit, scale, contrast, frame_axis))
    return Recording(
        ReviewSequence.of(str(path), recording.sequence(burst), recording.file_notes, Path(path))
    )


def open_array(
    values: ArrayLike,
    *,
    unit: str | None = None,
    scale: float | None = None,
    contrast: bool = False,
    simulated: bool = False,
) -> Recording:
    """Take rows x columns, or frames x rows x columns, as a file of those numbers would be read."""
    return recording_of(values, read_options_of(unit, scale, contrast), simulated=simulated)


def recording_of(values: ArrayLike, read_options: ReadOptions, *, simulated: bool = False) -> Recording:
    with errors_naming(Path(_ARRAY)):
        frames = np.array(values, ndmin=3, subok=True)
        origin = Origin.SIMULATED if simulated else Origin.REAL
        stack = Stack(_ARRAY, frames.shape, lambda start, stop: frames[start:stop], origin=origin)
        recording = as_recording(Path(_ARRAY), stack, read_options)
        return Recording(ReviewSequence.of(_ARRAY, recording.sequence(), recording.file_notes))


def take_burst(
    camera: str, *, frames: int = DEFAULT_FRAMES, fps: float = DEFAULT_FPS, producer: AnyPath | None = None
) -> Recording:
    """Take one burst of whatever is in view. `camera` is as for the commands."""
    choice = choose_camera(camera, Acquisition(frames, fps, producer=Path(producer) if producer else None))
    with Feed(choice.camera, ask) as feed:
        for note in choice.notes:
            tell(note)
        await_picture(feed, tell)
        return Recording(ReviewSequence.of(camera, sequence_of(feed.take_burst(frames))))
