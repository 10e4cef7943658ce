"""Polarised emission. A warm surface seen at a slant emits more in the plane of its normal than across it."""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask
from thermogui.core.radiometry import radiance
from thermogui.imaging.filters import blur

_WATER_INDEX = 1.218 + 0.0508j  # near 10 micrometres; skin is mostly water
_SLANTS = np.linspace(0, 1, 1025)
_RIM_SHARE = 0.25


def _emissivities(slant: Image) -> tuple[Image, Image]:
    cosine = np.sqrt(1 - slant**2)
    inside = np.sqrt(_WATER_INDEX**2 - slant**2)
    in_plane = (_WATER_INDEX**2 * cosine - inside) / (_WATER_INDEX**2 * cosine + inside)
    across = (cosine - inside) / (cosine + inside)
    return 1 - np.abs(in_plane) ** 2, 1 - np.abs(across) ** 2


_IN_PLANE, _ACROSS = (table.astype(np.float32) for table in _emissivities(_SLANTS * 0.9999))


def emissivity(normals: Image) -> Image:
    """Return the emissivity for 2 x rows x columns: the rightward and upward parts of each unit normal."""
    index = _index(normals)
    return (_IN_PLANE[index] + _ACROSS[index]) / 2


def polarised(apparent_k: Image, normals: Image, room_k: float) -> Image:
    """Return S0, S1 and S2. What is not emitted is reflected, so only the excess over the room counts."""
    s0 = radiance(apparent_k)
    index = _index(normals)
    right, up = normals
    share = ((_IN_PLANE - _ACROSS) / (_IN_PLANE + _ACROSS))[index]
    amount = (s0 - radiance(np.array(room_k, np.float32))) * share / (right**2 + up**2 + 1e-9)
    return np.stack([s0, amount * (right**2 - up**2), amount * 2 * right * up])


def inflate(shape: Mask) -> Image:
    """Return normals for a flat shape with a rounded rim: a finger becomes a cylinder, a palm a cushion."""
    depth_px = blur(cv2.distanceTransform(shape.astype(np.uint8), cv2.DIST_L2, 5), 1.2)
    if shape.all() or not shape.any():
        return np.zeros((2, *shape.shape), np.float32)
    slant = np.clip(1 - depth_px / (_RIM_SHARE * depth_px.max()), 0, 1) * (depth_px > 0.02)
    outwards = np.stack([-cv2.Sobel(depth_px, -1, 1, 0), cv2.Sobel(depth_px, -1, 0, 1)])
    normals: Image = outwards * (slant / (cv2.magnitude(*outwards) + 1e-6))
    return normals


def _index(normals: Image) -> Image:
    index: Image = (np.minimum(cv2.magnitude(*normals), 1) * (len(_SLANTS) - 1) + 0.5).astype(np.intp)
    return index
