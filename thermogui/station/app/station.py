"""One study and one camera, with the workers that serve the window. Nothing here blocks but `close`."""

import time
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

from thermogui.cameras.feed import Feed
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Trait
from thermogui.core.polarisation import BlackbodyCalibration
from thermogui.station.app.experiment_runner import Laboratory
from thermogui.station.app.open_study import Holdings
from thermogui.station.app.review_loader import Reviewer
from thermogui.station.app.startup import Setup
from thermogui.station.app.study_editor import Registry
from thermogui.station.app.visit_controller import Reception
from thermogui.station.desk import audit
from thermogui.station.desk.claims import Claims
from thermogui.station.desk.desk import Desk, DeskState, Verdict
from thermogui.station.devices.blackbody import Calibrating
from thermogui.station.devices.simulator_control import Director
from thermogui.station.live.analyser import Rig, Watcher
from thermogui.station.live.tracking import View
from thermogui.station.preferences import load_preferences, remember
from thermogui.station.samples.face_weights import use_folder
from thermogui.study.catalogue import Catalogue
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import HeldError, Study, is_study
from thermogui.study.opening import adding_to
from thermogui.study.protocol import Step


class Station:
    """An open study with its camera, its desk and their workers."""

    def __init__(self, setup: Setup) -> None:
        """Takes the study's lock and starts the camera. The gallery loads in the background.

        A study that another station holds, or that cannot be written, is opened for reading, with no camera.
        """
        self.setup = setup
        self.notices = list(setup.notes)
        self.rig: Rig | None = None
        self.desk: Desk | None = None
        self._calibrating: Calibrating | None = None
        with ExitStack() as stack:
            try:
                self.study = stack.enter_context(adding_to(setup.root, setup.origin, self.notices.append))
                why_read_only = None
            except (HeldError, OSError) as error:
                if not is_study(setup.root):
                    raise
                self.study = Study(setup.root)
                why_read_only = explain(error)
            self.holdings = holdings = Holdings(
                self.study, why_read_only, setup.acquisition if setup.is_demo else None
            )
            stack.callback(holdings.close)
            self.laboratory = Laboratory(holdings)
            self.reviewer = Reviewer(holdings)
            stack.callback(self.reviewer.close)
            stack.callback(self.laboratory.close)
            if setup.camera and not why_read_only:
                feed = Feed(setup.camera.camera)
                director = Director(feed) if setup.camera.is_simulator else None
                self.rig = Rig(
                    feed, Watcher(feed), director, setup.acquisition.frames, setup.camera.replays is not None
                )
                claims = Claims(lambda: self.study.manifest.desk, lambda: self.catalogue.people)
                # Queued before the gallery, and so done before the desk first decides.
                holdings.storage.submit(claims.recall, DeskLog(self.study.root))
                self.desk = Desk(self.rig, holdings.recogniser, claims, holdings.ready, self._record)
            self.reception = Reception(holdings, self.rig)
            self.registry = Registry(holdings, self.reception, self.desk, self.laboratory)
            stack.callback(self.reception.close)
            for part in (self.desk, self.rig.watcher, self.rig.feed) if self.desk and self.rig else ():
                stack.callback(part.close)  # the feed closes first, which frees the others
            self.loading: Future[list[str]] = holdings.loaded(Trait.PALM)
            """Ends with a line for each damaged file."""
            if (self.study.manifest.protocol.traits or [load_preferences().trait])[0] is Trait.FACE:
                self.use_trait(Trait.FACE)
            self._stack = stack.pop_all()

    @property
    def view(self) -> View | None:
        return self.rig.watcher.view if self.rig else None

    @property
    def burst_percent(self) -> int:
        if self.desk and self.desk.state is DeskState.CONFIRMING:  # the person is asked for nothing
            return 0
        return round(100 * ((self.rig and self.rig.feed.burst_progress) or 0))

    @property
    def catalogue(self) -> Catalogue:
        return self.holdings.catalogue

    @property
    def trait(self) -> Trait:
        return self.holdings.trait

    def delay_s(self, view: View | None) -> float | None:
        """Return how old a view from the camera is, or None while it is live."""
        if view is None or self.rig is None or self.rig.feed.status.is_live(view.arrived_s):
            return None
        return time.monotonic() - view.arrived_s

    def label(self, code: str) -> str:
        return self.holdings.label(code)

    def use_trait(self, trait: Trait) -> Future[list[str]]:
        """It changes once that trait's gallery is loaded, and not at all where that fails."""
        loading = self.holdings.loaded(trait)

        def switch() -> list[str]:
            problems = loading.result()
            self.holdings.trait = trait
            remember(trait=trait)
            if self.rig and not self.reception.visit:
                self.rig.watcher.trait = trait
                if director := self.rig.director:
                    director.present(director.shown.person, Step(trait))
            return problems

        self.loading = self.holdings.storage.submit(switch)
        return self.loading

    def use_weights(self, folder: Path) -> Future[None]:
        return self.holdings.storage.submit(use_folder, folder)

    def measure_blackbody(
        self, temperature_c: float, *, is_first: bool
    ) -> Future[BlackbodyCalibration | None]:
        """The cold one first. With the hot one, the calibration is saved and put to use."""
        return self.holdings.storage.submit(self._measure_blackbody, temperature_c, is_first)

    def close(self) -> str:
        """Finishes the saves under way, and packs an open session.

        Returns where a burst was rescued to, if one was.
        """
        self.holdings.job.cancel()
        self.registry.job.cancel()
        self._stack.close()
        return self.reception.rescued

    def _record(self, verdict: Verdict) -> Future[None]:
        return self.holdings.changing(None, lambda: audit.record(self.study, self.catalogue, verdict))

    def _measure_blackbody(self, temperature_c: float, is_first: bool) -> BlackbodyCalibration | None:
        rig, camera = self.rig, self.setup.camera
        if not (rig and camera and camera.is_polarimeter):
            raise ThermoguiError("Only a polarimeter is calibrated on blackbodies.")
        if is_first or self._calibrating is None:
            self._calibrating = Calibrating(rig.feed, camera.calibration_file, rig.director, rig.frames)
        return self._calibrating.measure(temperature_c)
