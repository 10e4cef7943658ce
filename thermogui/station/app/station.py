"""One study and one camera, with the workers that serve the window. Nothing here blocks but `close`."""

import time
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from thermogui.cameras.feed import Feed
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Trait
from thermogui.core.polarisation import BlackbodyCalibration
from thermogui.station.app.camera_check import CameraCheck
from thermogui.station.app.open_study import OpenStudy
from thermogui.station.app.recording_controller import RecordingController
from thermogui.station.app.review_loader import ReviewLoader
from thermogui.station.app.startup import Setup
from thermogui.station.app.study_editor import StudyEditor
from thermogui.station.app.visit_controller import VisitController
from thermogui.station.desk import audit
from thermogui.station.desk.claims import Claims
from thermogui.station.desk.desk import Desk, DeskState
from thermogui.station.desk.status import Attempt
from thermogui.station.devices.blackbody import BlackbodyProcedure
from thermogui.station.devices.factory import FIRST_DEMO_PERSON
from thermogui.station.devices.simulator_control import SimulatorControl
from thermogui.station.live.analyser import LiveAnalyser, LiveCamera
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.preferences import load_preferences, remember
from thermogui.station.samples.face_weights import use_folder
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Catalogue
from thermogui.study.folder import HeldError, Study, is_study
from thermogui.study.opening import adding_to
from thermogui.study.protocol import Step

if TYPE_CHECKING:
    from thermogui.station.app.experiment_runner import ExperimentRunner


class Station:
    """An open study with its camera, its desk and their workers."""

    def __init__(self, setup: Setup) -> None:
        """Take the study's lock and start the camera. The gallery loads in the background.

        A study that another station holds, or that cannot be written, is opened for reading, with no camera.
        """
        self.setup = setup
        self.notices = list(setup.notes)
        self.live: LiveCamera | None = None
        self.camera_check: CameraCheck | None = None
        self.desk: Desk | None = None
        self._blackbodies: BlackbodyProcedure | None = None
        self._experiments: ExperimentRunner | None = None
        with ExitStack() as stack:
            try:
                self.study = stack.enter_context(adding_to(setup.root, setup.origin, self._tell_of_study))
                why_read_only = None
            except (HeldError, OSError) as error:
                if not is_study(setup.root):
                    raise
                self.study = Study(setup.root)
                why_read_only = explain(error)
            demo = setup.acquisition if setup.is_demo else None
            self.open_study = open_study = OpenStudy(self.study, why_read_only, demo)
            stack.callback(open_study.close)
            self.loader = ReviewLoader(open_study)
            stack.callback(self.loader.close)
            stack.callback(self._close_experiments)
            if setup.camera and not why_read_only:
                feed = Feed(setup.camera.camera)
                self.camera_check = CameraCheck(setup.camera.spec, feed)
                stack.callback(self.camera_check.close)
                simulator = self._simulator_for(feed) if setup.camera.is_simulator else None
                is_replay = setup.camera.replays is not None
                frames = setup.acquisition.frames
                self.live = LiveCamera(
                    feed, LiveAnalyser(feed), simulator, frames, is_replay, setup.camera.recorded_bursts
                )
                self.live.use_surface(self.study.surface)
                claims = Claims(self.study, lambda: self.catalogue.people)
                # Queued before the gallery, and so done before the desk first decides.
                open_study.storage.submit(claims.recall)
                self.desk = Desk(self.live, open_study.recogniser, claims, open_study.ready, self._record)
            self.visits = VisitController(open_study, self.live)
            self.recordings = RecordingController(open_study, self.live, self.visits) if self.live else None
            self.editor = StudyEditor(
                open_study, self.live, self.visits, self.desk, self._stop_experiments, self.recordings
            )
            stack.callback(self.visits.close)
            if self.desk and self.live:
                for part in (self.desk, self.live.analyser, self.live.feed):
                    stack.callback(part.close)  # the feed closes first, which frees the others
            if self.recordings:
                stack.callback(self.recordings.close)
            self.loading: Future[list[str]] = open_study.loaded_for_desk()
            """Its result is a line for each damaged file."""
            self.use_protocols_trait()
            self._stack = stack.pop_all()

    @property
    def experiments(self) -> "ExperimentRunner":
        from thermogui.station.app.experiment_runner import ExperimentRunner  # which no start should wait for

        self._experiments = self._experiments or ExperimentRunner(self.open_study)
        return self._experiments

    @property
    def view(self) -> AnalysedFrame | None:
        return self.live.analyser.view if self.live else None

    @property
    def burst_percent(self) -> int:
        is_confirming = self.desk and self.desk.state is DeskState.CONFIRMING  # which asks nothing of anyone
        if self.live is None or is_confirming:
            return 0
        return round(100 * (self.live.feed.burst_progress or 0))

    @property
    def catalogue(self) -> Catalogue:
        return self.open_study.catalogue

    @property
    def trait(self) -> Trait:
        return self.open_study.trait

    def delay_s(self, view: AnalysedFrame | None) -> float | None:
        """Return how old a view from the camera is, or None while it is live."""
        if view is None or self.live is None or self.live.feed.status.is_live(view.arrived_s):
            return None
        return time.monotonic() - view.arrived_s

    @property
    def takes_photos(self) -> bool:
        return any(TRAITS[trait].takes_photos for trait in (self.trait, *self.study.manifest.protocol.traits))

    def label(self, code: str) -> str:
        return self.open_study.label(code)

    def use_trait(self, trait: Trait) -> Future[list[str]]:
        """Switch to a trait once its gallery is loaded, and not at all where that fails."""
        loading = self.open_study.loaded(trait)

        def switch() -> list[str]:
            problems = loading.result()
            self.open_study.trait = trait
            remember(trait=trait)
            if self.live and not self.visits.visit:
                self.live.analyser.seek(trait)
                if simulator := self.live.simulator:
                    simulator.present(simulator.shown.person, Step(trait))
            return problems

        self.loading = self.open_study.storage.submit(switch)
        return self.loading

    def use_protocols_trait(self) -> Future[list[str]] | None:
        """Switch to the protocol's first trait, or else to the last one used. None if it is in use."""
        traits = self.study.manifest.protocol.traits
        trait = traits[0] if traits else load_preferences().trait
        return None if trait is self.trait else self.use_trait(trait)

    def show_wanted(self) -> None:
        """Have the simulated person show what the desk asks for."""
        simulator = self.live.simulator if self.live else None
        if simulator and self.desk and (wanted := self.desk.status.wanted):
            simulator.present(simulator.shown.person, Step(wanted.trait, wanted.side))

    def use_weights(self, folder: Path) -> Future[None]:
        return self.open_study.storage.submit(use_folder, folder)

    def measure_blackbody(
        self, temperature_c: float, *, is_first: bool
    ) -> Future[BlackbodyCalibration | None]:
        """Measure a blackbody, the cold one first. The hot one saves and applies the calibration."""
        return self.open_study.storage.submit(self._measure_blackbody, temperature_c, is_first)

    def close(self) -> str:
        """Finish pending saves and pack an open session. Return where a burst was rescued to, if any."""
        self.open_study.job.cancel()
        self.editor.cancel_jobs()
        self._stack.close()
        return self.visits.rescued

    def _stop_experiments(self) -> None:
        if self._experiments:
            self._experiments.stop()

    def _close_experiments(self) -> None:
        if self._experiments:
            self._experiments.close()

    def _tell_of_study(self, line: str) -> None:
        if not self.setup.is_demo:  # whose folder nobody chose, or needs to know
            self.notices.append(line)

    def _simulator_for(self, feed: Feed) -> SimulatorControl:
        """Return the simulator's controls, with one of this study's own people at the camera."""
        simulator = SimulatorControl(feed, self.study.surface, self.study.manifest.simulation)
        first = next(iter(self.study.codes()), FIRST_DEMO_PERSON)
        is_shown_already = first == FIRST_DEMO_PERSON and not self.study.manifest.simulation
        if not is_shown_already:
            simulator.present(first)

        def show_what_is_enrolled() -> None:
            if (traits := self.catalogue.enrolled_traits) and simulator.step.trait not in traits:
                simulator.present(simulator.shown.person, Step(traits[0]))

        self.open_study.storage.submit(show_what_is_enrolled)  # once the catalogue is read
        return simulator

    def _record(self, attempt: Attempt) -> Future[None]:
        return self.open_study.changing(None, lambda: audit.record(self.study, self.catalogue, attempt))

    def _measure_blackbody(self, temperature_c: float, is_first: bool) -> BlackbodyCalibration | None:
        live, camera = self.live, self.setup.camera
        if not (live and camera and camera.is_polarimeter):
            raise ThermoguiError("Only a polarimeter is calibrated on blackbodies.")
        if is_first or self._blackbodies is None:
            path = camera.calibration_file
            self._blackbodies = BlackbodyProcedure(live.feed, path, live.simulator, live.frames)
        return self._blackbodies.measure(temperature_c)
