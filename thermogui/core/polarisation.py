"""What a polarimeter's counts mean."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from thermogui.core.arrays import Image, Mask
from thermogui.core.planck import Radiometry


class Layout(StrEnum):
    """How a frame holds its analyser angles."""

    SWEEP = "sweep"
    """A frame is angles x rows x columns, exposed one after another."""
    MOSAIC = "mosaic"
    """A frame is rows x columns of 2x2 cells; the angles run through a cell row by row."""
    STOKES = "stokes"
    """A frame is 3 x rows x columns: S0, S1 and S2, ready-made."""


@dataclass(frozen=True)
class BlackbodyCalibration:
    """The response at each angle and pixel: signal = gain x radiance through an ideal analyser + offset."""

    gain: Image = field(compare=False)
    offset: Image = field(compare=False)
    bad: Mask = field(compare=False)
    cold_c: float
    hot_c: float
    made_at: datetime
    rig: str
    """The camera, settings and angles that it holds for."""


@dataclass(frozen=True)
class Polarimetry:
    """How to read the counts. A polariser voids the factory calibration, so the source's own is None."""

    layout: Layout
    angles_deg: tuple[float, ...] = ()
    """Anticlockwise from the horizontal, as the picture is seen."""
    camera_scale: Radiometry | None = None
    """If the counts stand for temperatures. Otherwise they are linear in radiance."""
    blackbodies: BlackbodyCalibration | None = None
    zero_count: float = 0.0
    """What ready-made S1 and S2 read where they are zero."""
