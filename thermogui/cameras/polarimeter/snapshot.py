"""Polarimeters with no moving part: a microgrid, or a camera that hands over S0, S1 and S2."""

from dataclasses import replace

import numpy as np

from thermogui.cameras.camera import Camera, CameraInfo, Gap, Prompt
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Frame, Source
from thermogui.core.polarisation import Layout, Polarimetry


class SnapshotPolarimeter:
    """Marks a camera's frames as polarimetric. Ready-made images come stacked, or side by side."""

    def __init__(self, camera: Camera, polarimetry: Polarimetry, *, is_side_by_side: bool = False) -> None:
        self._camera = camera
        self._polarimetry = polarimetry
        self._axis = 1 if is_side_by_side else 0

    def open(self, previous: CameraInfo | None) -> CameraInfo:
        info = self._camera.open(previous)
        return replace(info, source=self._polarised(info.source))

    def read(self, timeout_s: float) -> Frame | Gap | Prompt | None:
        reading = self._camera.read(timeout_s)
        if not isinstance(reading, Frame):
            return reading
        counts = reading.counts
        if self._polarimetry.layout is Layout.STOKES:
            if counts.shape[self._axis] % 3:
                height, width = counts.shape
                raise ThermoguiError(f"A frame of {width}x{height} does not split into S0, S1 and S2.")
            counts = np.stack(np.split(counts, 3, self._axis))
        return replace(reading, counts=counts, source=self._polarised(reading.source))

    def adjust(self, control: str, value: object) -> CameraInfo:
        info = self._camera.adjust(control, value)
        return replace(info, source=self._polarised(info.source))

    def close(self) -> None:
        self._camera.close()

    def _polarised(self, source: Source) -> Source:
        if source.polarimetry:
            raise ThermoguiError("That recording is polarimetric already. Replay it without a rig file.")
        scale = source.calibration if self._polarimetry.layout is Layout.MOSAIC else None
        return replace(source, calibration=None, polarimetry=replace(self._polarimetry, camera_scale=scale))
