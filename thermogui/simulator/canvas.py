"""The plane in which a hand is drawn: a left palm as the camera sees it, fingers up, in millimetres."""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points

MM_PER_PX = 0.7
SHAPE = (560, 360)
CORNER_MM = np.array([-135.0, -160.0])
X_MM, Y_MM = np.meshgrid(
    (CORNER_MM[0] + MM_PER_PX * np.arange(SHAPE[1])).astype(np.float32),
    (CORNER_MM[1] + MM_PER_PX * np.arange(SHAPE[0])).astype(np.float32),
)
_FRACTION_BITS = 4


def blank() -> Image:
    return np.zeros(SHAPE, np.float32)


def heading(angle_deg: float) -> Points:
    """Return the unit vector `angle_deg` clockwise from straight up."""
    return np.array([np.sin(np.radians(angle_deg)), -np.cos(np.radians(angle_deg))])


def blob(centre_mm: Points | tuple[float, float], sigma_mm: float) -> Image:
    across = np.exp(-0.5 * ((X_MM[0] - float(centre_mm[0])) / sigma_mm) ** 2)
    along = np.exp(-0.5 * ((Y_MM[:, 0] - float(centre_mm[1])) / sigma_mm) ** 2)
    return np.outer(along, across)


def fill_hull(canvas: Image, discs_mm: list[tuple[Points, float]], value: float) -> None:
    """Fill the convex hull of some (centre, radius) discs: a tapered limb, or a rounded slab."""
    turn = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    ring = np.stack([np.cos(turn), np.sin(turn)], axis=1)
    rim = np.concatenate([centre + radius * ring for centre, radius in discs_mm])
    cv2.fillConvexPoly(canvas, cv2.convexHull(_fixed_point(rim)), (value,), shift=_FRACTION_BITS)


def stroke(canvas: Image, path_mm: Points, value: float) -> None:
    cv2.polylines(canvas, [_fixed_point(path_mm)], False, (value,), 1, shift=_FRACTION_BITS)


def _fixed_point(points_mm: Points) -> Points:
    fixed: Points = np.round((points_mm - CORNER_MM) / MM_PER_PX * 2**_FRACTION_BITS).astype(np.int32)
    return fixed
