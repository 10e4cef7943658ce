"""What a burst shows, in numbers."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.frames import Burst
from thermogui.core.rejection import Rejection
from thermogui.palm.sample import sample_palm
from thermogui.palm.shape import Palm
from thermogui.station.live import analyse
from thermogui.station.polarised import as_thermal


@dataclass(frozen=True)
class Inspection:
    range_c: tuple[float, float, float] | None
    """Lowest, mean and highest of the first frame; None without a calibration."""
    palm: Palm | None
    rejection: Rejection | None


def inspect_burst(burst: Burst) -> Inspection:
    burst, range_c = as_thermal(burst), None
    if calibration := burst.source.calibration:
        first_c = calibration.celsius(burst.counts[0])
        range_c = float(first_c.min()), float(first_c.mean(dtype=np.float64)), float(first_c.max())
    sample = sample_palm(burst)
    if isinstance(sample, Rejection):
        return Inspection(range_c, analyse(burst.frame(0)).palm, sample)
    return Inspection(range_c, sample.palm, None)
