"""Stokes images to look at."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.frames import Burst, Frame, now
from thermogui.core.polarisation import Polarimetry
from thermogui.palm.locating.locate import heat_k
from thermogui.polarimetry.stokes import Stokes, smoothed
from thermogui.recognition.reduction import Reduced, reduce_frame
from thermogui.simulator.polarimeter import behind_filters

_SMOOTHING_PX = 1.5


@dataclass(frozen=True, eq=False)
class StokesDisplay:
    """Stokes images for display: smoothed, and with DoLP's noise bias taken out."""

    stokes: Stokes
    dolp: Image
    dolp_floor: float
    polarimetry: Polarimetry
    is_synthetic: bool
    has_moved: bool


def display_of(reduced: Reduced, polarimetry: Polarimetry, *, is_synthetic: bool = False) -> StokesDisplay:
    stokes = smoothed(reduced.stokes, _SMOOTHING_PX)
    noise = stokes.noise
    dolp = stokes.debiased_dolp(noise)
    floor = stokes.dolp_floor(noise)
    return StokesDisplay(stokes, dolp, floor, polarimetry, is_synthetic, reduced.has_moved)


def stokes_display(frame: Frame) -> StokesDisplay:
    """Make a frame's Stokes images. A plain frame's are synthetic, and are never stored or matched."""
    if frame.source.polarimetry:
        return display_of(reduce_frame(frame), frame.source.polarimetry)
    filtered = behind_filters(np.maximum(heat_k(frame.counts, frame.source.calibration), 100))
    assert filtered.source.polarimetry
    return display_of(reduce_frame(filtered, register=False), filtered.source.polarimetry, is_synthetic=True)


def calibration_in_words(polarimetry: Polarimetry, burst: Burst | None = None) -> str:
    """Describe the blackbody calibration, with its age now or when `burst` was taken."""
    if (blackbodies := polarimetry.blackbodies) is None:
        return "Uncalibrated: no degrees, and DoLP and AoLP include the rig's own polarisation."
    taken_at = burst.started_at if burst else None
    minutes = max(0, ((taken_at or now()) - blackbodies.made_at) // timedelta(minutes=1))
    if minutes >= 2 * 1440:
        age = f"{minutes // 1440} days"
    elif minutes >= 2 * 60:
        age = f"{minutes // 60} hours"
    else:
        age = f"{minutes} min"
    when = "before this burst" if taken_at else "ago"
    return f"Calibrated {age} {when}, on blackbodies at {blackbodies.cold_c:g} and {blackbodies.hot_c:g} °C."
