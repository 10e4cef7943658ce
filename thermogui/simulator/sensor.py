"""An uncooled 640x480 microbolometer with temperature-linear output."""

from abc import ABC, abstractmethod
from functools import cache

import numpy as np

from thermogui.core.arrays import Counts, Image
from thermogui.core.frames import Frame, Source
from thermogui.core.radiometry import LinearRadiometry
from thermogui.imaging.filters import blur
from thermogui.simulator.randomness import seeded

SHAPE = (480, 640)
FOCAL_PX = 1440.0  # a 24.5 mm lens over 17 micrometre pixels
CALIBRATION = LinearRadiometry(kelvin_per_count=0.01)
NOISE_K = 0.05

_BLUR_PX = 0.9
_STRIPES_K = 0.03
_VIGNETTING_K = 0.35
_BAD_PIXELS = 24


class Sensor:
    """One camera: its stripes and bad pixels are the same for everyone who stands in front of it."""

    def __init__(self) -> None:
        rng = seeded("sensor")
        y, x = np.meshgrid(np.linspace(-0.6, 0.6, SHAPE[0]), np.linspace(-0.8, 0.8, SHAPE[1]), indexing="ij")
        fixed_k = rng.normal(0, _STRIPES_K, SHAPE[1]) - _VIGNETTING_K * (x**2 + y**2)
        self._fixed_k = fixed_k.astype(np.float32)
        self._bad = rng.integers(0, SHAPE[0] * SHAPE[1], _BAD_PIXELS)
        self._bad_k = rng.choice([-3.0, 3.0], _BAD_PIXELS) * rng.uniform(0.5, 1.5, _BAD_PIXELS)

    def read_out(self, focused_k: Image, rng: np.random.Generator) -> Counts:
        seen_k = rng.standard_normal(SHAPE, np.float32)
        seen_k *= NOISE_K
        seen_k += focused_k + self._fixed_k
        seen_k.flat[self._bad] += self._bad_k
        seen_k /= CALIBRATION.kelvin_per_count
        return np.rint(seen_k, out=seen_k).astype(np.uint16)


def focused(scene: Image, defocus_px: float) -> Image:
    return blur(scene, float(np.hypot(_BLUR_PX, defocus_px)))


_sensor = cache(Sensor)


class Exposed(ABC):
    """Whatever stands in front of the sensor, from moment to moment."""

    def __init__(self, rng: np.random.Generator, defocus_px: float = 0.0) -> None:
        self._rng, self.defocus_px = rng, defocus_px
        self.began_s = 0.0
        """When it came in front of the camera."""

    @abstractmethod
    def temperature_k(self, time_s: float) -> Image:
        """Return the scene before the lens and the sensor spoil it."""

    @abstractmethod
    def stokes(self, time_s: float) -> Image:
        """Return S0, S1 and S2 of the same scene."""

    def frame(self, time_s: float, frame_id: int, source: Source) -> Frame:
        counts = self.read_out(focused(self.temperature_k(time_s), self.defocus_px))
        return Frame(counts, source, time_s, frame_id)

    def read_out(self, focused_k: Image) -> Counts:
        return _sensor().read_out(focused_k, self._rng)
