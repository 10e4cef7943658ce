"""One study and one camera, with the workers that serve the window. Nothing here blocks but `close`."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from threading import Event

from thermogui.cameras.feed import Feed
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Frame
from thermogui.core.jobs import CancelledError, Job
from thermogui.core.polarisation import BlackbodyCalibration
from thermogui.files.session_file import Circumstances
from thermogui.station.calibrating import Calibrating
from thermogui.station.catalogue import Catalogue, read_catalogue
from thermogui.station.desk import Desk
from thermogui.station.enrolment import Enrolment, Intake
from thermogui.station.laboratory import Laboratory
from thermogui.station.live import View, Watcher, look
from thermogui.station.methods import DEFAULT_METHOD
from thermogui.station.polarised import StokesDisplay, stokes_display
from thermogui.station.preferences import remember
from thermogui.station.recogniser import Recogniser
from thermogui.station.setup import Setup
from thermogui.station.simulation import DEMO_PEOPLE, Director, populate
from thermogui.station.studies import adding_to
from thermogui.station.visit import GuidedVisit, Rig
from thermogui.study.sessions import StoredBurst


@dataclass(frozen=True)
class Reviewed:
    stored: StoredBurst
    burst: Burst
    views: list[View]


class Station:
    def __init__(self, setup: Setup) -> None:
        """Takes the study's lock and starts the camera. The gallery loads in the background."""
        self.setup = setup
        self.notices = list(setup.notes)
        self.catalogue = Catalogue()
        """Replaced, never changed, whenever the study does."""
        self.rig: Rig | None = None
        self.desk: Desk | None = None
        self._loaded, self._load_job = Event(), Job()
        self._visit: GuidedVisit | None = None
        self._calibrating: Calibrating | None = None
        with ExitStack() as stack:
            self.study = stack.enter_context(adding_to(setup.root, setup.origin, self.notices.append))
            self.recogniser = Recogniser(self.study)
            stack.callback(self._close_visit)
            # One thread does all the writing, so saves keep their order and need no locks.
            self._storage = stack.enter_context(ThreadPoolExecutor(1, "storage"))
            self._reading = stack.enter_context(ThreadPoolExecutor(1, "review"))
            self.laboratory = Laboratory(self.study, lambda: self._storage.submit(self._load).result())
            stack.callback(self.laboratory.close)
            if setup.camera:
                feed = Feed(setup.camera.camera)
                watcher = Watcher(feed)
                frames = setup.acquisition.frames
                self.rig = Rig(feed, watcher, Director(feed) if setup.camera.is_simulator else None, frames)
                self.desk = Desk(feed, watcher, self.recogniser, frames, self._loaded)
                for part in (self.desk, watcher, feed):  # the feed closes first, which frees the others
                    stack.callback(part.close)
            self.loading: Future[list[str]] = self._storage.submit(self._load)
            """Ends with a line for each damaged file."""
            self._stack = stack.pop_all()

    @property
    def view(self) -> View | None:
        return self.rig.watcher.view if self.rig else None

    def label(self, code: str) -> str:
        person = self.catalogue.people.get(code)
        return person.label if person else code

    def begin_visit(self, intake: Intake, circumstances: Circumstances) -> Future[GuidedVisit]:
        return self._storage.submit(self._begin_visit, intake, circumstances)

    def refresh_catalogue(self) -> Future[None]:
        return self._storage.submit(self._read_catalogue)

    def review(self, stored: StoredBurst) -> Future[Reviewed]:
        return self._reading.submit(_review, stored)

    def stokes_of(self, frame: Frame) -> Future[StokesDisplay]:
        return self._reading.submit(stokes_display, frame)

    def measure_blackbody(
        self, temperature_c: float, *, is_first: bool
    ) -> Future[BlackbodyCalibration | None]:
        """The cold one first. With the hot one, the calibration is saved and put to use."""
        return self._storage.submit(self._measure_blackbody, temperature_c, is_first)

    def close(self) -> None:
        """Finishes the saves under way, and packs an open session."""
        self._load_job.cancel()
        self._stack.close()

    def _load(self) -> list[str]:
        self._loaded.clear()
        with suppress(CancelledError):
            try:
                problems = self.recogniser.load(job=self._load_job)
            except ThermoguiError as error:  # the window must still open, so that it can be trained again
                problems = [
                    f"{error} The desk uses the default method.",
                    *self.recogniser.load(DEFAULT_METHOD, self._load_job),
                ]
            if self.setup.is_demo:
                self._enrol_demo_people()
            self._read_catalogue()
            self._loaded.set()
            return problems
        return []

    def _enrol_demo_people(self) -> None:
        missing = sorted(DEMO_PEOPLE.keys() - self.recogniser.gallery.subjects)
        for code in self._load_job.each("Demo", missing):
            person, acquisition = {code: DEMO_PEOPLE[code]}, self.setup.acquisition
            list(populate(self.study, self.recogniser, person, sessions=1, bursts=2, acquisition=acquisition))

    def _read_catalogue(self) -> None:
        self.catalogue = read_catalogue(self.study)

    def _begin_visit(self, intake: Intake, circumstances: Circumstances) -> GuidedVisit:
        if self.rig is None:
            raise ThermoguiError("There is no camera. Choose one in the Camera menu.")
        self._close_visit()
        enrolment = Enrolment(self.study, self.recogniser, intake)
        remember(operator=circumstances.operator)
        wanted = self.study.manifest.protocol.presentations
        self._visit = GuidedVisit(enrolment, circumstances, wanted, self.rig, self._storage)
        return self._visit

    def _measure_blackbody(self, temperature_c: float, is_first: bool) -> BlackbodyCalibration | None:
        rig, camera = self.rig, self.setup.camera
        if not (rig and camera and camera.is_polarimeter):
            raise ThermoguiError("Only a polarimeter is calibrated on blackbodies.")
        if is_first or self._calibrating is None:
            self._calibrating = Calibrating(rig.feed, camera.calibration_file, rig.director, rig.frames)
        return self._calibrating.measure(temperature_c)

    def _close_visit(self) -> None:
        if self._visit:
            self._visit.enrolment.close()


def _review(stored: StoredBurst) -> Reviewed:
    burst = stored.load()
    return Reviewed(stored, burst, [look(burst.frame(index)) for index in range(len(burst))])
