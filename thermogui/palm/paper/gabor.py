"""The paper's Gabor method: the sign of the response to the one best kernel (equations 2 to 4)."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from thermogui.core.arrays import Image
from thermogui.palm.paper.binary_codes import BinaryCodeMatcher, best_bank, can_choose
from thermogui.recognition.matcher import Model, Training

ORIENTATIONS_DEG = (90, 60, 45, 30, 0, -30, -45, -60)
WAVELENGTHS_PX = (3, 5, 7, 9, 11, 13, 15, 17, 19, 23)
# The paper's sigma of 1 pixel makes all long wavelengths the same kernel, so this one is tried as well.
_SIGMA_PER_WAVELENGTH = 0.3
_SMOOTH_FROM_PX = 27  # a quarter of the pixels give such kernels the same margin, to a few percent
_SHAPES = [
    (angle_deg, wavelength_px, sigma_px)
    for angle_deg, wavelength_px in product(ORIENTATIONS_DEG, WAVELENGTHS_PX)
    for sigma_px in (1.0, _SIGMA_PER_WAVELENGTH * wavelength_px)
]


@dataclass(frozen=True, kw_only=True)
class GaborMatcher(BinaryCodeMatcher):
    """Matches binary codes from the one Gabor kernel that suits the training hands best."""

    def fit(self, training: Training) -> Model:
        if not can_choose(training):
            return {"kernels": gabor_kernel(0, 17, _SIGMA_PER_WAVELENGTH * 17)[None]}
        banks = [gabor_kernel(*shape)[None] for shape in _SHAPES]
        return {"kernels": best_bank(banks, training, "Gabor", _SMOOTH_FROM_PX)}

    def chosen(self) -> str:
        shape = next(one for one in _SHAPES if np.array_equal(gabor_kernel(*one), self.kernels[0]))
        return "a kernel at {} degrees, with a wavelength of {} px and a sigma of {:.2g} px".format(*shape)


@cache
def gabor_kernel(angle_deg: float, wavelength_px: float, sigma_px: float) -> Image:
    reach = int(np.ceil(2.5 * sigma_px))
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    along = x * np.cos(np.radians(angle_deg)) + y * np.sin(np.radians(angle_deg))
    envelope = np.exp(-(x**2 + y**2) / (2 * sigma_px**2)) / (2 * np.pi * sigma_px**2)
    kernel = envelope * np.cos(2 * np.pi * along / wavelength_px)
    # Without its mean, or the sign would only say which half of the palm is warmer.
    balanced: Image = (kernel - envelope * kernel.sum() / envelope.sum()).astype(np.float32)
    return balanced
