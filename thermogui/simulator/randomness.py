"""Seeded randomness, addressed by name, so that a person is the same in every process and on every day."""

import hashlib

import cv2
import numpy as np

from thermogui.core.arrays import Image
from thermogui.imaging.filters import blur


def seeded(*address: object) -> np.random.Generator:
    digest = hashlib.sha256("\0".join(map(str, address)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))


def mottle(rng: np.random.Generator, shape: tuple[int, int], sigma_px: float) -> Image:
    """Return a smooth random field of unit deviation, with blobs about `sigma_px` in radius."""
    rows, columns = shape
    coarse = rng.standard_normal((int(rows / sigma_px) + 2, int(columns / sigma_px) + 2), np.float32)
    # A unit Gaussian blur leaves white noise 1 / (2 sqrt(pi)) of its deviation.
    coarse = blur(coarse, 1.0) * np.float32(2 * np.sqrt(np.pi))
    return cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)
