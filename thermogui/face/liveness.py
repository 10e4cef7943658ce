"""Whether a face's heat could be that of living skin. It has met no real attack."""

import numpy as np

from thermogui.core.radiometry import LIVING_SKIN_K
from thermogui.face.features import FRAMING
from thermogui.face.sample import FaceSample
from thermogui.imaging.filters import blur

_SPREAD_K = (0.3, 12.0)


def is_plausibly_alive(sample: FaceSample) -> bool:
    """For a sample in kelvin: as warm as skin, with eyes, nose and cheeks that differ."""
    low_k, level_k, high_k = np.percentile(
        FRAMING.inner(blur(FRAMING.crop(sample.planes[0], sample.face), 1.5)), [3, 60, 97]
    )
    return bool(
        LIVING_SKIN_K[0] <= level_k <= LIVING_SKIN_K[1] and _SPREAD_K[0] <= high_k - low_k <= _SPREAD_K[1]
    )
