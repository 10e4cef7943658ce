"""Linear Stokes images from analyser intensities: I(a) = (S0 + S1 cos 2a + S2 sin 2a) / 2, and S3 = 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Vector
from thermogui.core.errors import ThermoguiError

_DARK_SHARE = 1e-3
_WORST_CONDITION = 50
_NOISE_LAG_PX = 8  # beyond the reach of demosaicing and smoothing, which make neighbours' noise alike


@dataclass(frozen=True, eq=False)
class Stokes:
    """Float32 images, all finite. S0 is on the scale of I(0) + I(90)."""

    s0: Image
    s1: Image
    s2: Image
    dolp: Image
    aolp: Image
    """Radians from 0 to pi."""
    valid: Mask
    """False at dark, saturated and bad pixels, where `dolp` and `aolp` are 0."""

    @property
    def noise(self) -> float:
        """The deviation of S1 and of S2, from the differences between pixels."""
        lag = min(_NOISE_LAG_PX, self.s0.shape[1] - 1)
        valid = self.valid[::4]
        both = valid[:, lag:] & valid[:, :-lag]
        if not both.any():
            return 0.0
        steps = [(plane[::4, lag:] - plane[::4, :-lag])[both] for plane in (self.s1, self.s2)]
        return float(np.median(np.abs(steps)) / (0.6745 * np.sqrt(2)))

    def dolp_floor(self, noise: float) -> float:
        """Return the mean DoLP that this noise alone gives an unpolarised scene (the mean of a Rayleigh)."""
        level = self.s0[::4, ::4][self.valid[::4, ::4]]
        return noise * float(np.sqrt(np.pi / 2) / np.median(level)) if level.size else 0.0

    def debiased_dolp(self, noise: float) -> Image:
        """Return the DoLP without the bias of noise, which adds twice its variance to S1^2 + S2^2."""
        share = np.float32(noise) / np.where(self.valid, self.s0, np.float32(np.inf))
        debiased: Image = np.sqrt(np.maximum(self.dolp**2 - 2 * share**2, 0))
        return debiased


def analyser_matrix(angles_deg: Sequence[float]) -> Vector:
    """Return the angles x 3 matrix that takes S0, S1 and S2 to intensities."""
    doubled = 2 * np.radians(angles_deg)
    matrix: Vector = np.column_stack([np.ones_like(doubled), np.cos(doubled), np.sin(doubled)]) / 2
    return matrix


def require_solvable(angles_deg: Sequence[float]) -> None:
    is_sound = len(angles_deg) >= 3 and np.isfinite(angles_deg).all()
    if not is_sound or np.linalg.cond(analyser_matrix(angles_deg)) > _WORST_CONDITION:
        listed = ", ".join(f"{angle:g}" for angle in angles_deg) or "none"
        need = "three or more angles, well apart within a half turn"
        raise ThermoguiError(f"Stokes images need {need}. Got {listed}.")


def solve(intensities: Image, angles_deg: Sequence[float], usable: Mask | None = None) -> Stokes:
    """Solve angles x rows x columns of offset-free radiance, or anything proportional, by least squares."""
    inverse = np.linalg.pinv(analyser_matrix(angles_deg)).round(12).astype(np.float32)
    planes = inverse @ np.asarray(intensities, np.float32).reshape(len(angles_deg), -1)
    s0, s1, s2 = planes.reshape(3, *intensities.shape[1:])
    return from_planes(s0, s1, s2, usable)


def from_planes(s0: Image, s1: Image, s2: Image, usable: Mask | None = None) -> Stokes:
    valid = s0 > max(_DARK_SHARE * float(s0.max()), 1e-30)
    if usable is not None:
        valid &= usable
    dolp, aolp = cv2.cartToPolar(s1, s2)
    cv2.divide(dolp, s0, dst=dolp)
    aolp *= 0.5
    if not valid.all():
        dolp[~valid] = aolp[~valid] = 0
    return Stokes(s0, s1, s2, dolp, aolp, valid)


def smoothed(stokes: Stokes, sigma_px: float) -> Stokes:
    """Average S1 and S2 over valid neighbours. Averaging DoLP instead would keep its noise bias."""
    weight = stokes.valid.astype(np.float32)
    total = np.maximum(cv2.GaussianBlur(weight, (0, 0), sigma_px), 1e-6)
    s1, s2 = (cv2.GaussianBlur(plane * weight, (0, 0), sigma_px) / total for plane in (stokes.s1, stokes.s2))
    return from_planes(stokes.s0, s1, s2, stokes.valid)
