"""The simulated halves of a polarimeter. They go into the same classes as real cameras and stages."""

import time
from dataclasses import replace
from functools import lru_cache

import numpy as np

from thermogui.cameras.polarimeter.stage import Stage, UnconnectedStage
from thermogui.core.arrays import Counts, Image
from thermogui.core.frames import Burst, Frame, Source
from thermogui.core.polarisation import BlackbodyCalibration, Layout, Polarimetry
from thermogui.core.radiometry import ZERO_CELSIUS_K, radiance
from thermogui.imaging.thresholds import Histogram, otsu_threshold
from thermogui.polarimetry.calibration import calibrate
from thermogui.simulator import filters, fresnel, sensor
from thermogui.simulator.camera import SimulatedCamera
from thermogui.simulator.rendering import Shown, scene_of, simulated_source
from thermogui.simulator.scene import Presentation
from thermogui.simulator.targets import Blackbody

_DEGREES_A_SECOND = 430.0


class SimulatedStage(UnconnectedStage):
    """A `Stage` that turns at a steady speed, on the real clock."""

    name = "simulated rotator"
    typical_move_s = 45 / _DEGREES_A_SECOND

    def __init__(self) -> None:
        self._from_deg = self._to_deg = self._started_s = 0.0

    @property
    def angle_deg(self) -> float:
        reach_deg = _DEGREES_A_SECOND * (time.monotonic() - self._started_s)
        return min(max(self._to_deg, self._from_deg - reach_deg), self._from_deg + reach_deg)

    def go_to(self, angle_deg: float) -> None:
        self._from_deg = self.angle_deg
        self._to_deg = angle_deg
        self._started_s = time.monotonic()

    def has_arrived(self) -> bool:
        return self.angle_deg == self._to_deg


class FilteredCamera(SimulatedCamera):
    """The simulator behind a mosaic of these angles, or behind a polariser that follows this stage."""

    withdrawn_s = 1.8  # a whole sweep must see the empty room

    def __init__(self, presentation: Shown, fps: float, analyser: Stage | tuple[float, ...]) -> None:
        super().__init__(presentation, fps)
        self._analyser = analyser

    def expose(self, scene: sensor.Exposed, frame_id: int) -> Frame:
        time_s = time.monotonic()  # the stage runs on the real clock, so the exposures must too
        analyser = self._analyser if isinstance(self._analyser, tuple) else self._analyser.angle_deg
        return Frame(expose(scene, time_s, analyser), self.source, time_s, frame_id)


def expose(scene: sensor.Exposed, time_s: float, analyser: float | tuple[float, ...]) -> Counts:
    stokes = np.stack([sensor.focused(plane, scene.defocus_px) for plane in scene.stokes(time_s)])
    if isinstance(analyser, tuple):
        return scene.read_out(filters.through_mosaic(stokes, analyser))
    return scene.read_out(filters.through_filter(stokes, analyser))


def render_polarised(
    presentation: Shown, polarimetry: Polarimetry, frames: int, step_s: float = 0.2
) -> Burst:
    """Render a whole burst at once, with `step_s` from one exposure to the next."""
    scene = scene_of(presentation)
    angles_deg = polarimetry.angles_deg
    source = _source(replace(polarimetry, camera_scale=sensor.CALIBRATION))
    if polarimetry.layout is Layout.MOSAIC:
        mosaics = [expose(scene, n * step_s, angles_deg) for n in range(frames)]
        return Burst.of([Frame(counts, source, n * step_s, n + 1) for n, counts in enumerate(mosaics)])
    sweeps = []
    for number, times_s in enumerate(step_s * np.arange(frames * len(angles_deg)).reshape(frames, -1), 1):
        counts = np.stack([expose(scene, *exposure) for exposure in zip(times_s, angles_deg, strict=True)])
        sweeps.append(Frame(counts, source, times_s.mean(), number, exposures_s=tuple(times_s)))
    return Burst.of(sweeps)


def simulated_blackbodies(polarimetry: Polarimetry, frames: int = 8) -> BlackbodyCalibration:
    """Run the guided calibration with simulated blackbodies at 20 and 40 C."""
    cold = render_polarised(Presentation(Blackbody(20.0), number=20), polarimetry, frames)
    hot = render_polarised(Presentation(Blackbody(40.0), number=40), polarimetry, frames)
    return calibrate(cold, 20.0, hot, 40.0)


def behind_filters(temperature_k: Image) -> Frame:
    """Return a plain thermal frame as if taken through the filters, with normals guessed from its shape.

    The result is synthetic, and is for showing only.
    """
    histogram = Histogram.of(temperature_k[::2, ::2])
    threshold_k = otsu_threshold(histogram)
    room_k = histogram.below(threshold_k).quantile(0.5)
    stokes = fresnel.polarised(temperature_k, fresnel.inflate(temperature_k > threshold_k), room_k)
    seen_k = np.stack([filters.through_filter(stokes, angle_deg) for angle_deg in filters.SWEEP_DEG])
    seen_k += sensor.NOISE_K * np.random.default_rng().standard_normal(seen_k.shape, np.float32)
    counts = seen_k / sensor.CALIBRATION.kelvin_per_count
    return Frame(counts, _calibrated_source(temperature_k.shape), 0.0, 1)


@lru_cache(maxsize=2)
def _calibrated_source(shape: tuple[int, int]) -> Source:
    polarimetry = Polarimetry(Layout.SWEEP, filters.SWEEP_DEG, sensor.CALIBRATION)

    def blackbody(temperature_c: float) -> Burst:
        stokes = np.zeros((3, *shape), np.float32)
        stokes[0] = radiance(np.array(temperature_c + ZERO_CELSIUS_K, np.float32))
        seen_k = np.stack([filters.through_filter(stokes, angle_deg) for angle_deg in filters.SWEEP_DEG])
        return Burst.of([Frame(seen_k / sensor.CALIBRATION.kelvin_per_count, _source(polarimetry), 0.0, 1)])

    return _source(replace(polarimetry, blackbodies=calibrate(blackbody(20), 20, blackbody(40), 40)))


def _source(polarimetry: Polarimetry) -> Source:
    return replace(simulated_source(), calibration=None, polarimetry=polarimetry)
