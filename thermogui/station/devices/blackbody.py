"""The guided two-blackbody calibration of a polarimeter."""

from pathlib import Path

from thermogui.cameras.feed import Feed
from thermogui.cameras.polarimeter.calibrated import BLACKBODIES
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst
from thermogui.core.polarisation import BlackbodyCalibration
from thermogui.files.blackbody_file import save_blackbodies
from thermogui.polarimetry.calibration import calibrate, require_span
from thermogui.simulator.targets import Blackbody
from thermogui.station.devices.factory import CameraChoice
from thermogui.station.devices.simulator_control import SimulatorControl


class BlackbodyProcedure:
    """A polarimeter's calibration: `measure` the cold blackbody, then the hot one. Both calls block."""

    def __init__(
        self, feed: Feed, path: Path | None, simulator: SimulatorControl | None, frames: int
    ) -> None:
        self._feed = feed
        self._path = path
        self._simulator = simulator
        self._frames = frames
        self.cold: tuple[Burst, float] | None = None

    def measure(self, temperature_c: float) -> BlackbodyCalibration | None:
        """Measure the blackbody in view. The second call saves, applies and returns the calibration."""
        if self.cold:
            require_span(self.cold[1], temperature_c)
        if self._simulator:  # a simulated operator does as told
            self._simulator.present(Blackbody(temperature_c)).result()
        burst = self._feed.take_burst(self._frames)
        if self.cold is None:
            self.cold = burst, temperature_c
            return None
        calibration = calibrate(*self.cold, burst, temperature_c)
        if self._path:
            save_blackbodies(self._path, calibration)
        self._feed.adjust(BLACKBODIES, calibration).result()
        return calibration


def calibration_file(choice: CameraChoice) -> Path:
    if choice.calibration_file is None:
        raise ThermoguiError(f"{choice.spec} is not a rig file with a [polarimeter] section.")
    return choice.calibration_file
