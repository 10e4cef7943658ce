"""Reading for the window, off its thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import Face
from thermogui.face.locate import FaceSighting
from thermogui.files.read_options import Reading
from thermogui.files.recording import open_recording
from thermogui.palm.locate import Sighting
from thermogui.palm.paper.bsif import BsifMatcher
from thermogui.station.app.open_study import Holdings
from thermogui.station.desk.desk import Verdict
from thermogui.station.desk.explanation import Explanation, explain_verdict
from thermogui.station.live.tracking import View, find_palm
from thermogui.station.matching.template_cache import TemplateMaker, sample_stored
from thermogui.station.review.comparison import Comparison, compare
from thermogui.station.review.intermediates import Picture, steps_of
from thermogui.station.review.sequence import Film
from thermogui.station.samples.face_weights import face_locator
from thermogui.station.samples.stokes import StokesDisplay, stokes_display
from thermogui.station.samples.thumbnails import stored_thumbnail
from thermogui.station.samples.traits import face_picture, sample_burst
from thermogui.study.catalogue import Catalogue, Stored
from thermogui.study.desk_log import Entry
from thermogui.study.desk_log_table import export_log, search_log
from thermogui.study.photos import StoredPhoto
from thermogui.study.query import Filter, Hit, find
from thermogui.study.sessions import StoredBurst

_Result = TypeVar("_Result")


class Reviewer:
    """What the user is waiting to see never queues behind thumbnails or exports."""

    def __init__(self, holdings: Holdings) -> None:
        self._holdings = holdings
        self._study = holdings.study
        self._quick = ThreadPoolExecutor(1, "review")
        self._slow = ThreadPoolExecutor(1, "review, slow")
        self._job = Job()

    def open_stored(self, stored: StoredBurst) -> Future[Film]:
        return self._quick.submit(Film.of_stored, stored)

    def open_file(self, path: Path, reading: Reading) -> Future[list[Film]]:
        def open_all() -> list[Film]:
            recording = open_recording(path, reading)
            return [
                Film.of(
                    path.name + (f" / {take.number}" if len(recording.takes) > 1 else ""),
                    take,
                    recording.notes,
                    path,
                )
                for take in recording.takes
            ]

        return self._quick.submit(open_all)

    def view(self, film: Film, index: int, trait: Trait | None) -> Future[View]:
        """With the overlay of that trait, or with none."""
        return self._quick.submit(_view, film, index, trait)

    def first_view(self, stored: StoredBurst) -> Future[View]:
        return self._quick.submit(lambda: _view(Film.of_stored(stored), 0, stored.header.trait))

    def photo(self, stored: StoredPhoto) -> Future[Image]:
        return self._quick.submit(lambda: stored.load().pixels)

    def find(self, catalogue: Catalogue, wanted: Filter) -> Future[list[Hit]]:
        return self._quick.submit(lambda: list(find(catalogue, wanted)))

    def stokes(self, film: Film, index: int) -> Future[StokesDisplay]:
        return self._quick.submit(lambda: stokes_display(film.raw(index)))

    def steps(self, film: Film, trait: Trait) -> Future[list[Picture]]:
        return self._slow.submit(self._steps, film, trait)

    def compare(self, first: StoredBurst, second: StoredBurst) -> Future[Comparison]:
        return self._quick.submit(compare, self._study, self._holdings.catalogue, first, second)

    def thumbnail(self, stored: Stored) -> Future[Image]:
        return self._slow.submit(stored_thumbnail, self._study, stored)

    def keep(self, film: Film) -> Future[None]:
        """Save a stored burst's measurements and correction with the study."""
        stored = film.stored
        assert stored

        def keep() -> None:
            self._study.require_subject(stored.subject)
            with stored.session.changing_notes() as notes:
                notes.measurements[stored.number] = list(film.measurements)
                notes.corrections.pop(stored.number, None)
                if film.correction:
                    notes.corrections[stored.number] = film.correction

        return self._holdings.changing(None, keep)

    def explain(self, verdict: Verdict) -> Future[Explanation]:
        holdings = self._holdings
        return self._quick.submit(
            explain_verdict, self._study, holdings.catalogue, holdings.recogniser, verdict
        )

    def log(self, words: str) -> Future[list[Entry]]:
        return self._quick.submit(lambda: list(search_log(self._study, self._holdings.catalogue, words)))

    def export_log(self, words: str, out: Path) -> Future[None]:
        return self._slow.submit(
            lambda: export_log(
                out, search_log(self._study, self._holdings.catalogue, words), may_replace=True
            )
        )

    def run(self, work: Callable[[Job], _Result], job: Job | None = None) -> Future[_Result]:
        """Any other long reading. Closing cancels it."""

        def run() -> _Result:
            self._job = job or Job()
            return work(self._job)

        return self._slow.submit(run)

    def close(self) -> None:
        for pool in (self._quick, self._slow):
            pool.shutdown(wait=False, cancel_futures=True)
        self._job.cancel()
        for pool in (self._quick, self._slow):
            pool.shutdown()

    def _steps(self, film: Film, trait: Trait) -> list[Picture]:
        stored, regions = film.stored, []
        sample = sample_stored(stored) if stored else sample_burst(next(film.take.parts()), trait)
        if isinstance(sample, Rejection):
            raise ThermoguiError(f"Recognition stops at the quality check. {sample.advice}")
        if stored and stored.header.side and (person := self._holdings.catalogue.people.get(stored.subject)):
            maker = TemplateMaker(self._study, [BsifMatcher()])
            hand = stored.header.side
            made = (
                maker.of(other)
                for other in person.bursts()
                if other.is_enrolled and other.header.side is hand
            )
            regions = [
                template["region"] for templates in made if templates for template in templates.values()
            ]
        return steps_of(sample, regions)


def _view(film: Film, index: int, trait: Trait | None) -> View:
    frame = film.frame(index)
    if trait is not Trait.FACE:
        return View(frame, find_palm(frame) if trait else Sighting(None, Rejection.NO_HAND))
    if film.stored and film.stored.points:
        return View(frame, FaceSighting(Face(np.array(film.stored.points)), None))
    return View(frame, face_locator().locate(face_picture(frame)))
