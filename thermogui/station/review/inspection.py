"""What a file's presentation shows, in numbers."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.frames import Burst, Trait
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import Face
from thermogui.face.sample import FaceSample
from thermogui.palm.sample import PalmSample
from thermogui.palm.shape import Palm
from thermogui.station.live.tracking import find_palm
from thermogui.station.samples.face_weights import face_locator
from thermogui.station.samples.stokes import plain_frame
from thermogui.station.samples.traits import face_picture, sample_burst


@dataclass(frozen=True)
class Inspection:
    palm: Palm | None
    face: Face | None
    rejection: Rejection | None


def range_c(burst: Burst) -> tuple[float, float, float] | None:
    """Lowest, mean and highest of the first frame; None without a calibration."""
    frame = plain_frame(burst.frame(0))
    if (calibration := frame.source.calibration) is None:
        return None
    first_c = calibration.celsius(frame.counts)
    return float(first_c.min()), float(first_c.mean(dtype=np.float64)), float(first_c.max())


def inspect_burst(burst: Burst, trait: Trait) -> Inspection:
    """What is refused may still have been found."""
    sample = sample_burst(burst, trait)
    if isinstance(sample, PalmSample):
        return Inspection(sample.palm, None, None)
    if isinstance(sample, FaceSample):
        return Inspection(None, sample.face, None)
    if trait is Trait.PALM:
        return Inspection(find_palm(plain_frame(burst.frame(0))).palm, None, sample)
    if sample is Rejection.NO_FACE:
        return Inspection(None, None, sample)
    return Inspection(
        None, face_locator().locate(face_picture(plain_frame(burst.frame(len(burst) // 2)))).face, sample
    )
