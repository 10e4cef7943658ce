"""Changing the study or the camera while the window stays up."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Origin
from thermogui.core.jobs import Job
from thermogui.station.app.practice import PracticePlan, make_practice_study
from thermogui.station.app.startup import Setup, remember_setup, resolve_setup
from thermogui.station.app.station import Station
from thermogui.station.devices.discovery import Discovery, find_cameras
from thermogui.station.devices.factory import SIMULATOR, Acquisition, choose_camera
from thermogui.station.preferences import own_study, remember
from thermogui.study.copies.restoring import restore
from thermogui.study.opening import existing_study


class StationHost:
    """Holds the one open station. A change that fails leaves the old study and camera in place."""

    def __init__(self, setup: Setup) -> None:
        self.station = Station(setup)
        self.is_open = True
        """False during a change, and after one that left no study open. `station` must not be used then."""
        self.job = Job()
        """The progress of the last restore or simulation."""
        if not setup.is_stand_in:
            remember_setup(setup)
        self._rescues: list[str] = []
        self._worker = ThreadPoolExecutor(1, "host")

    def find_cameras(self, producer: Path | None) -> Future[Discovery]:
        return self._worker.submit(find_cameras, producer)

    def use_camera(self, spec: str, producer: Path | None = None) -> Future[None]:
        """Switch to a camera. The study stays if the camera's frames may go into it."""

        def choose(current: Setup) -> Setup:
            acquisition = replace(current.acquisition, producer=producer)
            camera = choose_camera(spec, acquisition)
            if camera.is_simulator:  # the real camera will want its producer again
                acquisition = current.acquisition
            return resolve_setup(current.root if camera.origin is current.origin else None, spec, acquisition)

        return self._worker.submit(self._switch, choose)

    def use_study(self, root: Path) -> Future[None]:
        """Switch to a study, which is a real one if new. The camera stays if its frames may go into it."""
        return self._worker.submit(self._switch, partial(_with_study, root))

    def use_demo(self) -> Future[None]:
        def choose(current: Setup) -> Setup:
            return resolve_setup(own_study(Origin.SIMULATED), SIMULATOR, current.acquisition)

        return self._worker.submit(self._switch, choose)

    def make_practice_study(self, plan: PracticePlan, job: Job) -> Future[None]:
        """Simulate a study, while the open one stays in use. Closing cancels it."""
        self._require_no_recording()  # or it would be made, and then could not be opened
        self.job = job
        return self._worker.submit(make_practice_study, plan, job)

    def restore(self, backup: Path, root: Path, job: Job) -> Future[None]:
        """Restore a backup, and open it."""
        self.job = job

        def choose(current: Setup) -> Setup:
            restored = restore(backup, root, job)
            setup = _with_study(root, current)
            return replace(setup, notes=(*setup.notes, *filter(None, (restored.left_out, restored.warning))))

        return self._worker.submit(self._switch, choose)

    def use_acquisition(self, acquisition: Acquisition) -> Future[None]:
        def choose(current: Setup) -> Setup:
            return resolve_setup(current.root, current.camera.spec if current.camera else None, acquisition)

        return self._worker.submit(self._switch, choose)

    def take_rescues(self) -> str:
        """Return what became of the bursts that closed stations could not save. Each is told once."""
        rescues, self._rescues = self._rescues, []
        return "  ".join(rescues)

    def begin_closing(self) -> Future[None]:
        """Close the station in the background. `close` must follow."""
        self.job.cancel()
        return self._worker.submit(self._close_station)

    def close(self) -> str:
        """Close the station, and return anything that the user must still be told."""
        self.job.cancel()
        self._worker.shutdown()
        self._close_station()
        return self.take_rescues()

    def _close_station(self) -> None:
        if not self.is_open:
            return
        self.is_open = False
        try:
            rescue = self.station.close()
        except ThermoguiError as error:  # the rescue failed too, and the station is closed all the same
            rescue = explain(error)
        if rescue:
            self._rescues.append(rescue)

    def _open_station(self, setup: Setup) -> None:
        self.station = Station(setup)
        self.is_open = True

    def _require_no_recording(self) -> None:
        if self.station.recordings and self.station.recordings.recorder:
            raise ThermoguiError("Stop the recording first.")

    def _switch(self, choose: Callable[[Setup], Setup]) -> None:
        before = self.station.setup
        self._require_no_recording()
        after = choose(before)
        self._close_station()
        try:
            self._open_station(after)
        except Exception as error:
            try:
                self._open_station(before)
            except (ThermoguiError, OSError) as second:
                message = f"{explain(error)} The previous study could not be reopened. {explain(second)}"
                raise ThermoguiError(message) from error
            raise
        remember(frames=after.acquisition.frames, fps=after.acquisition.fps)
        remember_setup(after)


def _with_study(root: Path, current: Setup) -> Setup:
    study = existing_study(root, None)
    fits = (study.origin if study else Origin.REAL) is current.origin
    camera_spec = current.camera.spec if fits and current.camera else None
    return resolve_setup(root, camera_spec, current.acquisition)
