"""From a polarimeter's raw frames to Stokes images, and to the plain heat picture that palms need."""

from dataclasses import dataclass, replace

import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.frames import Burst, Frame, now
from thermogui.core.polarisation import Layout, Polarimetry
from thermogui.core.radiometry import LinearRadiometry, apparent_k
from thermogui.imaging.sweeps import follow_subject, undo_motion
from thermogui.palm.locate import heat_k
from thermogui.polarimetry.intensities import intensities
from thermogui.polarimetry.stokes import Stokes, smoothed, solve
from thermogui.simulator.polarimeter import behind_filters

_SMOOTHING_PX = 1.5


@dataclass(frozen=True, eq=False)
class Reduced:
    stokes: Stokes
    thermal: Frame
    """S0 as a plain frame: degrees after a blackbody calibration, and otherwise only contrast."""
    has_moved: bool


@dataclass(frozen=True, eq=False)
class StokesDisplay:
    """Smoothed, and with DoLP's noise bias taken out."""

    stokes: Stokes
    dolp: Image
    dolp_floor: float
    polarimetry: Polarimetry
    is_synthetic: bool
    has_moved: bool


def reduce_frame(frame: Frame, *, register: bool = True) -> Reduced:
    polarimetry = frame.source.polarimetry
    assert polarimetry
    measured = intensities(frame.counts, polarimetry)
    planes = measured.planes
    usable = measured.usable
    has_moved = False
    if register and polarimetry.layout is Layout.SWEEP:
        # On the raw counts, as the polarimeter did when it let this sweep through.
        motion = follow_subject(frame.counts, len(planes) // 2)
        has_moved = motion is None
        if motion:
            planes, usable = undo_motion(planes, usable, motion)
    stokes = solve(planes, measured.angles_deg, usable)
    values, calibration = (
        (apparent_k(stokes.s0), LinearRadiometry(1.0)) if polarimetry.blackbodies else (stokes.s0, None)
    )
    source = replace(frame.source, calibration=calibration, polarimetry=None)
    return Reduced(stokes, replace(frame, counts=values, source=source, exposures_s=()), has_moved)


def plain_frame(frame: Frame) -> Frame:
    return reduce_frame(frame).thermal if frame.source.polarimetry else frame


def as_thermal(burst: Burst) -> Burst:
    if burst.source.polarimetry is None:
        return burst
    return Burst.of(
        [reduce_frame(burst.frame(index)).thermal for index in range(len(burst))], burst.started_at
    )


def display_of(reduced: Reduced, polarimetry: Polarimetry, *, is_synthetic: bool = False) -> StokesDisplay:
    stokes = smoothed(reduced.stokes, _SMOOTHING_PX)
    noise = stokes.noise
    dolp = stokes.debiased_dolp(noise)
    floor = stokes.dolp_floor(noise)
    return StokesDisplay(stokes, dolp, floor, polarimetry, is_synthetic, reduced.has_moved)


def stokes_display(frame: Frame) -> StokesDisplay:
    """A plain frame gets synthetic images. They exist only here, so nothing can store or match them."""
    if frame.source.polarimetry:
        return display_of(reduce_frame(frame), frame.source.polarimetry)
    filtered = behind_filters(np.maximum(heat_k(frame.counts, frame.source.calibration), 100))
    assert filtered.source.polarimetry
    return display_of(reduce_frame(filtered, register=False), filtered.source.polarimetry, is_synthetic=True)


def calibration_in_words(polarimetry: Polarimetry, burst: Burst | None = None) -> str:
    """With its age now, or when `burst` was taken."""
    if (blackbodies := polarimetry.blackbodies) is None:
        return "Uncalibrated: no degrees, and DoLP and AoLP include the rig's own polarisation."
    minutes = max(
        0, int((((burst and burst.started_at) or now()) - blackbodies.made_at).total_seconds() // 60)
    )
    hours, days = minutes // 60, minutes // 1440
    age = f"{days} days" if days >= 2 else f"{hours} hours" if hours >= 2 else f"{minutes} min"
    when = "before this burst" if burst and burst.started_at else "ago"
    return f"Calibrated {age} {when}, on blackbodies at {blackbodies.cold_c:g} and {blackbodies.hot_c:g} °C."
