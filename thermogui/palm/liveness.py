"""Whether a palm's heat could be that of living skin. It has met no real attack."""

import cv2
import numpy as np

from thermogui.core.radiometry import LIVING_SKIN_K
from thermogui.imaging.filters import blur_inside
from thermogui.palm.locating.segmentation import filled
from thermogui.palm.sample import PalmSample

_WORKING_RADIUS_PX = 24
_GRADIENTS_K = (0.1, 4.0)
_TEXTURE_K = (0.018, 0.8)
_NOISE_IN_BAND = 0.21  # what the band-pass leaves of white noise


def is_plausibly_alive(sample: PalmSample) -> bool:
    """Return whether a palm is as warm as skin, uneven from palm to fingers, and mottled beyond noise."""
    circle = sample.palm.circle
    scale = min(1, _WORKING_RADIUS_PX / sample.palm.circle.radius)
    mask = filled(sample.palm.outline, sample.temperature_k.shape).astype(np.float32)
    heat_k = cv2.resize(sample.temperature_k, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    cover = cv2.resize(mask, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    x, y = np.meshgrid(np.arange(heat_k.shape[1]), np.arange(heat_k.shape[0]))
    reach = np.hypot(x / scale - circle.x, y / scale - circle.y) / circle.radius
    # Well inside the outline, where the lens does not mix in the wall.
    hand = (cv2.erode(cover, np.ones((5, 5), np.uint8)) > 0.99) & (reach < 3)
    palm = hand & (reach < 0.7)
    level_k = float(np.median(heat_k[palm]))
    heat_k = heat_k - level_k

    # A heater on one side gives a dummy a slope, so that does not count.
    plane = np.column_stack([x[hand], y[hand], np.ones(hand.sum())])
    smooth_k = blur_inside(heat_k, hand, 2)[hand]
    gradients_k = (smooth_k - plane @ np.linalg.lstsq(plane, smooth_k)[0]).std()

    band_k = (blur_inside(heat_k, hand, 1) - blur_inside(heat_k, hand, 2.5))[palm]
    bends_k = cv2.sepFilter2D(heat_k, -1, np.array([1.0, -2, 1]), np.array([1.0, -2, 1]))[palm]
    noise_k = np.median(np.abs(bends_k)) / (6 * 0.6745)
    texture_k = np.sqrt(max(0, band_k.var() - (_NOISE_IN_BAND * noise_k) ** 2))
    found = ((level_k, LIVING_SKIN_K), (gradients_k, _GRADIENTS_K), (texture_k, _TEXTURE_K))
    return all(low <= value <= high for value, (low, high) in found)
