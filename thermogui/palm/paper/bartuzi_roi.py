"""The hand paper's region of interest (its section IV-B), turned by the distance map's ridge (V-A4)."""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.filters import blur
from thermogui.imaging.registration import upright_motion, warp
from thermogui.palm.locating.circles import distance_map
from thermogui.palm.locating.shape import Palm
from thermogui.palm.sample import PalmSample

SIDE_PX = 101
_RIDGE_RADII = 0.96
_CREST_RADII = 0.15
_RIDGE_HALF_ANGLE_RAD = np.radians(35)


def disc(side_px: int) -> Mask:
    y, x = np.indices((side_px, side_px)) - (side_px - 1) / 2
    inside: Mask = np.hypot(x, y) <= side_px / 2
    return inside


def ridge_direction(palm: Palm) -> Points:
    """Fit a least-squares line from the circle's centre along the distance map's crest, to the fingers."""
    distance, corner = distance_map(palm.outline)
    bearings = np.arctan2(palm.up[1], palm.up[0]) + np.linspace(-1, 1, 141) * _RIDGE_HALF_ANGLE_RAD
    radii = np.linspace(0.1, _RIDGE_RADII, 24) * palm.circle.radius
    arcs = radii[:, None, None] * np.stack([np.cos(bearings), np.sin(bearings)], axis=1)
    x, y = (arcs + palm.circle.centre - corner).astype(np.float32).transpose(2, 0, 1)
    heights = cv2.remap(blur(distance, 0.03 * palm.circle.radius), x, y, cv2.INTER_LINEAR)
    # The middle of the crest, since its very top flips between the branches that lead to two fingers.
    tops = np.maximum(heights - heights.max(axis=1, keepdims=True) + _CREST_RADII * palm.circle.radius, 0)
    crest = (arcs * tops[..., None]).sum(axis=1) / tops.sum(axis=1, keepdims=True)
    direction: Points = np.linalg.svd(crest, full_matrices=False)[2][0]
    return direction if direction @ palm.up > 0 else -direction


def upright(image: Image, centre: Points, up: Points, half_side_px: float, side_px: int) -> Image:
    step_px = 2 * half_side_px / side_px
    to_image = upright_motion(centre, step_px * np.array([-up[1], up[0]]), np.full(2, (side_px - 1) / 2))
    return warp(blur(image, 0.5 * step_px), to_image, (side_px, side_px))


def equalised(image: Image, inside: Mask) -> Image:
    """Return each pixel's rank among those inside, as 8 bits. Normalising first would change no rank."""
    ranks = np.searchsorted(np.sort(image[inside]), image) / inside.sum()
    levels: Image = np.rint(255 * ranks).astype(np.uint8)
    return levels


def paper_region(sample: PalmSample, side_px: int = SIDE_PX) -> Image:
    circle, up = sample.palm.circle, ridge_direction(sample.palm)
    region_k = upright(sample.temperature_k, circle.centre, up, circle.radius, side_px)
    return equalised(region_k, disc(side_px))
