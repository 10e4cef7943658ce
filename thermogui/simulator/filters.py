"""Wire-grid polarisers in front of the simulated sensor."""

import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.radiometry import ZERO_CELSIUS_K, apparent_k, radiance
from thermogui.polarimetry.mosaic import CELL

SWEEP_DEG = (0.0, 45.0, 90.0, 135.0)
MOSAIC_DEG = (90.0, 45.0, 135.0, 0.0)

_TRANSMISSION = 0.85
_EXTINCTION_RATIO = 300
_GAIN_SWING = 0.025  # the camera's own response varies by this much as the polariser turns
_OWN_K = ZERO_CELSIUS_K + 27  # the grid emits, and reflects the warm camera back into itself


def through_filter(stokes: Image, angle_deg: float) -> Image:
    """Return the apparent temperature behind one polariser."""
    doubled = 2 * np.radians(angle_deg)
    contrast = (_EXTINCTION_RATIO - 1) / (_EXTINCTION_RATIO + 1)
    weights = _TRANSMISSION / 2 * np.array([1, contrast * np.cos(doubled), contrast * np.sin(doubled)])
    own = (1 - _TRANSMISSION / 2) * radiance(np.array(_OWN_K, np.float32))
    gain = float(1 + _GAIN_SWING / 2 * np.cos(doubled - 0.6))
    return apparent_k(gain * (np.tensordot(weights.astype(np.float32), stokes, axes=1) + own))


def through_mosaic(stokes: Image, angles_deg: tuple[float, ...]) -> Image:
    seen_k: Image = np.empty_like(stokes[0])
    for (row, column), angle_deg in zip(CELL, angles_deg, strict=True):
        seen_k[row::2, column::2] = through_filter(stokes[:, row::2, column::2], angle_deg)
    return seen_k
