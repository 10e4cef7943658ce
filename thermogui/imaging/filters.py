"""Smoothing, and the removal of a thermal sensor's fixed faults."""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask

_BAD_PIXEL_K = 0.8
_LARGEST_STRIPE_K = 0.2
_WIDE_PX = 5
_SKIN_OVER_WALL_K = 8.0


def blur(image: Image, sigma_px: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), sigma_px)


def blur_inside(image: Image, mask: Mask, sigma_px: float) -> Image:
    """Blur with the pixels inside the mask alone, so that its outline leaves no trace."""
    weight = (mask > 0).astype(np.float32)
    return blur(image * weight, sigma_px) / np.maximum(blur(weight, sigma_px), 1e-6)


def fill_unknown(temperature_k: Image) -> Image:
    """Give unknown pixels a stand-in, for recognition, which needs a number everywhere. It is never shown.

    Specks and thin lines take after their neighbours. A wider area, such as a masked background or the sky,
    becomes a cool wall, so that no skin is made up.
    """
    if not np.isnan(temperature_k.min()):
        return temperature_k
    if temperature_k.ndim > 2:
        return np.stack([fill_unknown(plane) for plane in temperature_k])
    is_unknown = np.isnan(temperature_k)
    if is_unknown.all():
        return np.zeros_like(temperature_k)
    coolest_k, warmest_k = np.percentile(temperature_k[~is_unknown], [1, 99]).tolist()
    wall_k = min(coolest_k, warmest_k - _SKIN_OVER_WALL_K)
    nearby_k = blur_inside(np.nan_to_num(temperature_k), ~is_unknown, 1.0)
    return np.where(is_unknown, np.where(wide_areas(is_unknown), wall_k, nearby_k), temperature_k)


def wide_areas(mask: Mask) -> Mask:
    """Return the connected parts of a mask that are more than specks and thin lines."""
    pixels = mask.astype(np.uint8)
    cores = cv2.erode(pixels, np.ones((_WIDE_PX, _WIDE_PX), np.uint8), borderValue=(0,))
    parts = cv2.connectedComponents(pixels)[1]
    return np.isin(parts, np.unique(parts[cores > 0]))


def repair_bad_pixels(temperature_k: Image) -> Image:
    """Replace unknown, dead and hot pixels, and single dead rows, from their neighbours."""
    temperature_k = fill_unknown(temperature_k)
    median = cv2.medianBlur(temperature_k, 3)
    is_sound = cv2.absdiff(temperature_k, median) <= _BAD_PIXEL_K
    return cv2.copyTo(temperature_k, is_sound.view(np.uint8), median)  # several times faster than np.where


def stripes(temperature_k: Image) -> Image:
    """Return the sensor's column and row offsets.

    Every hand in front of one camera carries the same stripes, so left in they make strangers alike.
    """
    return _column_offsets(temperature_k)[None, :] + _column_offsets(temperature_k.T)[:, None]


def _column_offsets(temperature_k: Image) -> Image:
    steps = np.diff(temperature_k, axis=1)
    # The mean of the small steps: edges would drag a plain mean, and a median sticks to rounded values.
    flat = np.abs(steps) < 2 * _LARGEST_STRIPE_K
    mean_steps = (steps * flat).sum(axis=0) / np.maximum(flat.sum(axis=0), len(steps) / 2)
    profile = np.concatenate([[0], np.cumsum(mean_steps)]).astype(np.float32)[None, :]
    offsets: Image = np.clip(profile - blur(profile, 4), -_LARGEST_STRIPE_K, _LARGEST_STRIPE_K)[0]
    return offsets


def line_directions(image: Image) -> Image:
    """Return 2 x rows x columns: each line's curvature, times the cosine and sine of twice its angle."""
    xx, yy, xy = (cv2.Sobel(image, cv2.CV_32F, dx, dy) for dx, dy in ((2, 0), (0, 2), (1, 1)))
    return np.stack([xx - yy, 2 * xy])
