"""From a frame of any source to the plain heat picture that every trait works on."""

from dataclasses import dataclass, replace

from thermogui.core.arrays import Image
from thermogui.core.frames import Burst, Frame
from thermogui.core.polarisation import Layout
from thermogui.core.radiometry import LinearRadiometry, apparent_k
from thermogui.imaging.filters import repair_bad_pixels
from thermogui.imaging.sweeps import follow_subject, undo_motion
from thermogui.polarimetry.intensities import intensities
from thermogui.polarimetry.stokes import Stokes, solve


@dataclass(frozen=True, eq=False)
class Reduced:
    """A polarimeter's raw frame, reduced to Stokes images."""

    stokes: Stokes
    thermal: Frame
    """S0 as a plain frame: degrees after a blackbody calibration, and otherwise only contrast."""
    has_moved: bool


def reduce_frame(frame: Frame, *, register: bool = True) -> Reduced:
    polarimetry = frame.source.polarimetry
    assert polarimetry
    measured = intensities(frame.counts, polarimetry)
    planes, usable = measured.planes, measured.usable
    has_moved = False
    if register and polarimetry.layout is Layout.SWEEP:
        # On the raw counts, as the polarimeter did when it let this sweep through.
        motion = follow_subject(frame.counts, len(planes) // 2)
        has_moved = motion is None
        if motion:
            planes, usable = undo_motion(planes, usable, motion)
    stokes = solve(planes, measured.angles_deg, usable)
    values = apparent_k(stokes.s0) if polarimetry.blackbodies else stokes.s0
    calibration = LinearRadiometry(1.0) if polarimetry.blackbodies else None
    source = replace(frame.source, calibration=calibration, polarimetry=None)
    return Reduced(stokes, replace(frame, counts=values, source=source, exposures_s=()), has_moved)


def plain_frame(frame: Frame) -> Frame:
    return reduce_frame(frame).thermal if frame.source.polarimetry else frame


def as_thermal(burst: Burst) -> Burst:
    if burst.source.polarimetry is None:
        return burst
    frames = [reduce_frame(burst.frame(index)).thermal for index in range(len(burst))]
    return Burst.of(frames, burst.started_at)


def heat_picture(frame: Frame) -> Image:
    """Return a plain frame in kelvin, or without a calibration its contrast."""
    calibration = frame.source.calibration
    return repair_bad_pixels(calibration.kelvin(frame.counts)) if calibration else frame.values()
