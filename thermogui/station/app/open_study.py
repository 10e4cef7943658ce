"""An open study as the window knows it: catalogue, galleries, and the one thread that changes them."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import TypeVar

from thermogui.core.errors import CancelledError, ThermoguiError
from thermogui.core.frames import DEFAULT_TRAIT, Trait
from thermogui.core.jobs import Job, Progress
from thermogui.core.ordering import natural
from thermogui.recognition.trait import DEFAULT_METHOD
from thermogui.station.desk.reasons import describe_methods
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.enrolment.gate import Gate
from thermogui.station.enrolment.simulated import DEMO_PEOPLE, SIMULATING, Population, populate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.matching.together import load_each
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Catalogue, read_catalogue, read_person
from thermogui.study.folder import Study

_Result = TypeVar("_Result")


class OpenStudy:
    """A study's catalogue and galleries, and the storage thread that makes every change to it."""

    def __init__(self, study: Study, why_read_only: str | None, demo: Acquisition | None) -> None:
        self.study = study
        self.why_read_only = why_read_only
        self.recogniser = Recogniser(study)
        self.catalogue = Catalogue()
        """Replaced, never changed, whenever the study does."""
        self.trait = DEFAULT_TRAIT
        self.job = Job()
        """The progress of what the storage thread is doing, or last did."""
        self.ready = Event()
        """Set while the galleries are whole."""
        # One thread does all the writing, so saves keep their order and need no locks.
        self.storage = ThreadPoolExecutor(1, "storage")
        self._demo = demo
        self._state = ""
        self._state_inputs: tuple[object, ...] = (None, None)
        self._listing = self.storage.submit(self._read_catalogue)

    def label(self, code: str) -> str:
        person = self.catalogue.people.get(code)
        return person.label if person else code

    @property
    def is_listed(self) -> bool:
        """Return whether the catalogue has been read. Until then it is empty."""
        return self._listing.done()

    @property
    def state(self) -> str:
        """Describe what the desk's methods were trained and calibrated on."""
        inputs = self.catalogue, self.recogniser.searches
        if any(old is not new for old, new in zip(self._state_inputs, inputs, strict=True)):
            self._state = describe_methods(self.recogniser, self.catalogue)
            self._state_inputs = inputs
        return self._state

    def loaded(self, trait: Trait) -> Future[list[str]]:
        """Load a trait's galleries, once. The result is a line for each damaged file."""
        return self.storage.submit(lambda: [] if trait in self.recogniser.searches else self._load(trait))

    def loaded_for_desk(self) -> Future[list[str]]:
        """Load the default trait, and every other that anyone is enrolled by."""
        return self.storage.submit(self._load_with_enrolled, {DEFAULT_TRAIT})

    def reloaded(self) -> Future[list[str]]:
        """Load everything again, after a change that may touch anyone, or a model."""
        return self.storage.submit(self.reload)

    def require_writable(self) -> None:
        if self.why_read_only:
            raise ThermoguiError(f"This window only reads the study. {self.why_read_only}")

    def changing(self, code: str | None, work: Callable[[], _Result]) -> Future[_Result]:
        """Run a change on the storage thread, and then list the person that it touched anew."""

        def change() -> _Result:
            self.require_writable()
            try:
                return work()
            finally:
                if code:
                    self.reread(code)

        return self.storage.submit(change)

    def close(self) -> None:
        self.storage.shutdown()

    # The rest is for the storage thread.

    def enrolment(self, intake: Intake) -> Enrolment:
        return Enrolment(self.study, self.recogniser, intake, Gate(self.catalogue.people.values()))

    def reread(self, code: str) -> None:
        people = {other: person for other, person in self.catalogue.people.items() if other != code}
        with suppress(ThermoguiError):  # an invalid code belongs to nobody
            if self.study.subject_folder(code).is_dir():
                people = {**self.catalogue.people, code: read_person(self.study, code)}
        if code in people and code not in self.catalogue.people:
            people = dict(sorted(people.items(), key=lambda item: natural(item[0])))
        self.catalogue = Catalogue(people)

    def reload(self) -> list[str]:
        self._read_catalogue()
        return self._load_with_enrolled(set(self.recogniser.searches))

    def _load_with_enrolled(self, required: set[Trait]) -> list[str]:
        """Load these traits, and as far as possible every other that anyone is enrolled by."""

        def load(trait: Trait) -> list[str]:
            try:
                return self._load(trait)
            except ThermoguiError as error:  # such as weights that cannot be fetched
                if trait in required:
                    raise
                return [f"The desk takes no {trait}. {error}"]

        self._listing.result()
        return load_each({*required, *self.catalogue.enrolled_traits}, load)

    def _read_catalogue(self) -> None:
        self.catalogue = read_catalogue(self.study)

    def _load(self, trait: Trait) -> list[str]:
        self._listing.result()
        if self.why_read_only:
            return self.catalogue.problems
        self.ready.clear()
        try:
            TRAITS[trait].prepare(self.job)
            try:
                problems = self.recogniser.load(trait, None, self.job, self.catalogue)
            except CancelledError:
                raise
            except ThermoguiError as error:  # the window must still open, so that it can be trained again
                problems = [f"{error} The desk uses the default method."]
                problems += self.recogniser.load(trait, DEFAULT_METHOD, self.job, self.catalogue)
            if self._demo and not self.catalogue.people.keys() - DEMO_PEOPLE.keys():
                self._enrol_demo_people(trait, self._demo)
            return problems
        except CancelledError:
            return []
        finally:
            self.job.progress = Progress()
            self.ready.set()

    def _enrol_demo_people(self, trait: Trait, acquisition: Acquisition) -> None:
        """Enrol the demo people, but only the first time, so that one who is erased stays erased."""
        if not self.recogniser.subjects(trait):
            each = Population(trait, 1, 2, acquisition, photos=1)
            for code in self.job.each(SIMULATING, list(DEMO_PEOPLE)):
                list(populate(self.study, self.recogniser, {code: DEMO_PEOPLE[code]}, each))
                self.reread(code)
