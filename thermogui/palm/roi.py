"""Two upright, normalised views of a palm.

Registration decides everything, and each way to get it fails on its own occasions: the circle slides when
the thumb moves, and the valleys slide when fingers touch. So both are kept, and the better match counts.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.filters import blur_inside
from thermogui.imaging.registration import upright_motion, warp_inside
from thermogui.palm.locating.segmentation import filled
from thermogui.palm.locating.shape import Palm
from thermogui.palm.sample import PalmSample

SIDE_PX = 88
RADIUS_PX = 32
"""The palm's radius in a region. The rest is room for the search over shifts."""

_SPAN_RADII = 1.15
_VALLEYS_TO_CENTRE_RADII = 1.15
_RIM_PX = 4
_FALLOFFS_PX = (1.0, 2.5, 6.0)


@dataclass(frozen=True)
class Region:
    """One upright view of a palm."""

    temperature_k: Image
    skin: Mask
    """Without the rim, where the outline and not the person sets the temperature."""


def palm_regions(sample: PalmSample) -> tuple[Region, Region]:
    palm = sample.palm
    mask = filled(palm.outline, sample.temperature_k.shape)
    by_circle = _cut(sample.temperature_k, mask, palm.circle.centre, palm.right * palm.circle.radius)
    return by_circle, _cut(sample.temperature_k, mask, *_valley_frame(palm))


def _valley_frame(palm: Palm) -> tuple[Points, Points]:
    right = (palm.valleys[2] - palm.valleys[0]) / _SPAN_RADII
    down = np.array([-right[1], right[0]])
    return (palm.valleys[0] + palm.valleys[2]) / 2 + _VALLEYS_TO_CENTRE_RADII * down, right


def _cut(temperature_k: Image, mask: Mask, centre: Points, right_radius: Points) -> Region:
    to_image = upright_motion(centre, right_radius / RADIUS_PX, np.full(2, (SIDE_PX - 1) / 2))
    step_px = float(np.hypot(*right_radius / RADIUS_PX))
    heat_k = warp_inside(temperature_k, mask, to_image, SIDE_PX, 0.5 * step_px)
    size = (SIDE_PX, SIDE_PX)
    skin = cv2.warpAffine(mask, to_image, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
    rim = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _RIM_PX + 1,) * 2)
    skin = cv2.erode(skin, rim)
    return Region(_without_falloff(heat_k - np.median(heat_k), skin), skin)


def _without_falloff(temperature_k: Image, skin: Mask) -> Image:
    """Take out the cooling towards the outline, which blur and curvature give to every hand alike."""
    depth_px = cv2.distanceTransform(skin, cv2.DIST_L2, 5)
    falloffs = np.stack([np.exp(-depth_px / reach_px) for reach_px in _FALLOFFS_PX])
    *causes, effect = ((one - blur_inside(one, skin, 3))[skin > 0] for one in (*falloffs, temperature_k))
    amounts = np.linalg.lstsq(np.stack(causes, axis=1), effect, rcond=1e-3)[0]
    level_k: Image = temperature_k - np.tensordot(amounts, falloffs, axes=1)
    return level_k
