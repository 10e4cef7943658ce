"""Giving a polarimeter's frames the blackbody calibration that holds for them."""

from collections.abc import Callable
from dataclasses import replace

from thermogui.cameras.camera import Camera, CameraInfo, Gap, Prompt
from thermogui.core.frames import Frame, Source
from thermogui.core.polarisation import BlackbodyCalibration
from thermogui.polarimetry.calibration import rig_of

BLACKBODIES = "blackbodies"
"""The control that takes a new calibration."""

BEHIND_A_POLARISER = {"emissivity": 1.0, "distance_m": 0.0}
"""With these the camera corrects nothing, and reports the radiance that reaches it."""

_OBJECT_PARAMETERS = {*BEHIND_A_POLARISER, "reflected_c", "air_c", "humidity_percent"}


class CalibratedPolarimeter:
    """Wraps a polarimeter, and attaches the blackbody calibration to its frames."""

    def __init__(self, polarimeter: Camera, load: Callable[[], BlackbodyCalibration | None]) -> None:
        self._polarimeter, self._load = polarimeter, load
        self._sources: tuple[Source, Source] | None = None

    def open(self, previous: CameraInfo | None) -> CameraInfo:
        self._blackbodies = self._load()
        return self._described(self._polarimeter.open(previous))

    def read(self, timeout_s: float) -> Frame | Gap | Prompt | None:
        reading = self._polarimeter.read(timeout_s)
        if not isinstance(reading, Frame):
            return reading
        if self._sources is None or self._sources[0] != reading.source:
            self._sources = reading.source, self._calibrated(reading)
        return replace(reading, source=self._sources[1])

    def adjust(self, control: str, value: object) -> CameraInfo:
        if control == BLACKBODIES and isinstance(value, BlackbodyCalibration):
            self._blackbodies, self._sources = value, None
            return self._info
        return self._described(self._polarimeter.adjust(control, value))

    def close(self) -> None:
        self._polarimeter.close()

    def _described(self, info: CameraInfo) -> CameraInfo:
        controls = tuple(control for control in info.controls if control.key not in _OBJECT_PARAMETERS)
        self._info = replace(info, controls=controls)
        return self._info

    def _calibrated(self, frame: Frame) -> Source:
        source, blackbodies = frame.source, self._blackbodies
        if source.polarimetry and blackbodies and blackbodies.rig == rig_of(source, frame.counts.shape):
            return replace(source, polarimetry=replace(source.polarimetry, blackbodies=blackbodies))
        return source
