"""Reading for the window, off its thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.files.photos import read_photo
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.files.regions import Region, write_regions
from thermogui.recognition.matcher import Matcher, Template
from thermogui.recognition.trait import Detection, Picture
from thermogui.station.app.open_study import OpenStudy
from thermogui.station.desk.explanation import Explanation, explain_attempt
from thermogui.station.desk.status import Attempt
from thermogui.station.live.measurer import load_regions
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.matching.template_cache import TemplateCache, sample_stored
from thermogui.station.review.comparison import Comparison, compare, compare_frames
from thermogui.station.review.sequence import ReviewSequence, open_first
from thermogui.station.samples.faces import placed_by_hand
from thermogui.station.samples.stokes import StokesDisplay, stokes_display
from thermogui.station.samples.thumbnails import stored_thumbnail
from thermogui.station.samples.traits import TRAITS, sample_burst
from thermogui.study.catalogue import Catalogue, Stored
from thermogui.study.desk_log import Entry
from thermogui.study.desk_log_table import export_log, search_log
from thermogui.study.photos import StoredPhoto
from thermogui.study.query import BurstFilter, SubjectMatch, find
from thermogui.study.recordings import StoredRecording
from thermogui.study.sessions import StoredBurst

_Result = TypeVar("_Result")


class ReviewLoader:
    """Reads on three threads, so that what the user waits for never queues behind thumbnails or exports."""

    def __init__(self, open_study: OpenStudy) -> None:
        self._open_study = open_study
        self._study = open_study.study
        self._quick = ThreadPoolExecutor(1, "review")
        self._slow = ThreadPoolExecutor(1, "slow review")
        self._curves = ThreadPoolExecutor(1, "curves")
        self._jobs: WeakSet[Job] = WeakSet()

    def open_stored(self, stored: StoredBurst | StoredRecording) -> Future[ReviewSequence]:
        if isinstance(stored, StoredRecording):
            return self._quick.submit(ReviewSequence.of_recording, stored)
        return self._quick.submit(ReviewSequence.of_stored, stored)

    def open_file(self, path: Path, read_options: ReadOptions) -> Future[list[ReviewSequence]]:
        def open_all() -> list[ReviewSequence]:
            recording = open_recording(path, read_options)
            opened = []
            for sequence in recording.sequences:
                title = f"{path.name} / {sequence.number}" if len(recording.sequences) > 1 else path.name
                opened.append(ReviewSequence.of(title, sequence, recording.file_notes, path))
            return opened

        return self._quick.submit(open_all)

    def view(
        self, reviewed: ReviewSequence, index: int, trait: Trait, *, is_located: bool
    ) -> Future[AnalysedFrame]:
        return self._quick.submit(self._view, reviewed, index, trait, is_located)

    def key_view(self, reviewed: ReviewSequence, trait: Trait) -> Future[AnalysedFrame]:
        return self._quick.submit(
            self._view, reviewed, TRAITS[trait].key_frame(reviewed.sequence.frames), trait
        )

    def first_view(self, stored: StoredBurst) -> Future[AnalysedFrame]:
        return self._quick.submit(
            lambda: self._view(ReviewSequence.of_stored(stored), 0, stored.header.trait)
        )

    def photo(self, stored: StoredPhoto) -> Future[Image]:
        return self._quick.submit(lambda: stored.load().pixels)

    def photo_inside(self, path: Path) -> Future[Image]:
        return self._quick.submit(lambda: read_photo(path).pixels)

    def find(self, catalogue: Catalogue, wanted: BurstFilter) -> Future[list[SubjectMatch]]:
        return self._quick.submit(lambda: list(find(catalogue, wanted)))

    def files_in(self, folder: Path) -> Future[list[Path]]:
        """List a folder's recordings, by name from the last, which for our own names is the newest first."""
        return self._quick.submit(lambda: sorted(folder.glob("[!.]*.h5"), reverse=True))

    def read_regions(self, path: Path) -> Future[tuple[Region, ...]]:
        return self._quick.submit(load_regions, path)

    def save_regions(self, regions: tuple[Region, ...], out: Path) -> Future[None]:
        return self._quick.submit(write_regions, out, regions)

    def stokes(self, reviewed: ReviewSequence, index: int) -> Future[StokesDisplay]:
        return self._quick.submit(lambda: stokes_display(reviewed.raw(index)))

    def steps(self, reviewed: ReviewSequence, trait: Trait) -> Future[list[Picture]]:
        return self._slow.submit(self._steps, reviewed, trait)

    def compare(self, first: StoredBurst, second: StoredBurst) -> Future[Comparison]:
        return self._quick.submit(compare, self._study, first, second)

    def compare_frames(
        self,
        first: tuple[ReviewSequence, int],
        second: tuple[ReviewSequence | Path, int],
        trait: Trait | None,
        read_options: ReadOptions,
    ) -> Future[Comparison]:
        def run() -> Comparison:
            other, index = second
            other = open_first(other, read_options) if isinstance(other, Path) else other
            return compare_frames(first, (other, index), trait, self._study.manifest.desk.fpir)

        return self._quick.submit(run)

    def thumbnail(self, stored: Stored) -> Future[Image]:
        return self._slow.submit(stored_thumbnail, self._study, stored)

    def keep(self, reviewed: ReviewSequence) -> Future[None]:
        """Save the regions and the correction of a study's burst or recording."""

        def keep() -> None:
            if reviewed.kept:
                reviewed.kept.annotate(list(reviewed.regions), reviewed.correction)
            elif stored := reviewed.stored:
                self._study.require_subject(stored.subject)
                with stored.session.changing_notes() as notes:
                    notes.measurements[stored.number] = list(reviewed.regions)
                    notes.corrections.pop(stored.number, None)
                    if reviewed.correction:
                        notes.corrections[stored.number] = reviewed.correction

        return self._open_study.changing(None, keep)

    def explain(self, attempt: Attempt) -> Future[Explanation]:
        catalogue, recogniser = self._open_study.catalogue, self._open_study.recogniser
        return self._quick.submit(explain_attempt, self._study, catalogue, recogniser, attempt)

    def log(self, words: str) -> Future[list[Entry]]:
        return self._quick.submit(lambda: list(search_log(self._study, self._open_study.catalogue, words)))

    def export_log(self, words: str, out: Path) -> Future[None]:
        def export() -> None:
            export_log(out, search_log(self._study, self._open_study.catalogue, words), may_replace=True)

        return self._slow.submit(export)

    def run(self, work: Callable[[Job], _Result], job: Job | None = None) -> Future[_Result]:
        """Run any other long read in the background. Closing cancels it."""
        return self._submit(self._slow, work, job or Job())

    def run_on_curves(self, work: Callable[[Job], _Result], job: Job) -> Future[_Result]:
        """Run work that measures the `Curves` in view, which only one thread may do."""
        return self._submit(self._curves, work, job)

    def close(self) -> None:
        pools = self._quick, self._slow, self._curves
        for pool in pools:
            pool.shutdown(wait=False, cancel_futures=True)
        for job in list(self._jobs):
            job.cancel()
        for pool in pools:
            pool.shutdown()

    def _submit(self, pool: ThreadPoolExecutor, work: Callable[[Job], _Result], job: Job) -> Future[_Result]:
        self._jobs.add(job)
        return pool.submit(work, job)

    def _steps(self, reviewed: ReviewSequence, trait: Trait) -> list[Picture]:
        stored = reviewed.stored
        sample = sample_stored(stored) if stored else sample_burst(next(reviewed.sequence.parts()), trait)
        if isinstance(sample, Rejection):
            raise ThermoguiError(f"Recognition stops at the quality check. {sample.advice}")

        def siblings(matcher: Matcher[Any]) -> list[Template]:
            person = self._open_study.catalogue.people.get(stored.subject) if stored else None
            side = TRAITS[trait].showing(self._study.surface).side_of(sample.found)
            alike = [one for one in person.enrolled(trait) if one.side is side] if person else []
            made = map(TemplateCache(self._study, [matcher]).of, alike)
            return [templates[matcher.template_kind] for templates in made if templates]

        return TRAITS[trait].intermediates(sample, siblings)

    def _view(
        self, reviewed: ReviewSequence, index: int, trait: Trait, is_located: bool = True
    ) -> AnalysedFrame:
        frame, stored, pipeline = reviewed.frame(index), reviewed.stored, TRAITS[trait]
        if not is_located:
            return AnalysedFrame(frame, trait, Detection(None, pipeline.advice.absent))
        if stored and stored.landmarks:
            return AnalysedFrame(frame, trait, placed_by_hand(stored.landmarks))
        surface = reviewed.surface or self._study.surface
        return AnalysedFrame(frame, trait, pipeline.locate(frame), surface=surface)
