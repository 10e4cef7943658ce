"""The real palm, as other hands and other cameras would show it."""

import cv2
import numpy as np

from thermogui.imaging.filters import blur, blur_inside
from thermogui.palm.locating.locate import heat_k

CENTRE, RADIUS_PX = np.array([170.0, 216.0]), 70
SIZES = [(160, 120), (320, 240), (384, 288), (640, 480), (1024, 768)]


def with_vessels(palm_c, depth):
    """The pattern of the skin, `depth` times as strong."""
    skin = cv2.erode((palm_c > 27).astype(np.uint8), np.ones((5, 5), np.uint8))
    pattern_k = (palm_c - blur_inside(palm_c, skin, 8)) * blur(skin.astype(np.float32), 1) * skin
    return palm_c + (depth - 1) * pattern_k


def with_fingers(palm_c, growth_px):
    """Each side of each digit moved outwards, or inwards if negative."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(growth_px) + 1,) * 2)
    changed_c = cv2.dilate(palm_c, disc) if growth_px > 0 else cv2.erode(palm_c, disc)
    rows, columns = np.indices(palm_c.shape)
    share = np.clip((np.hypot(columns - CENTRE[0], rows - CENTRE[1]) - RADIUS_PX) / 15, 0, 1)
    return (palm_c + share * (changed_c - palm_c)).astype(np.float32)


def with_cool_fingers(palm_c, drop_k):
    """Cooler and cooler towards the fingertips. The skin is 7 K above the wall."""
    cover = np.clip((palm_c - 23.8) / 5, 0, 1)
    rows = np.indices(palm_c.shape)[0]
    return (palm_c - cover * drop_k * np.clip((175 - rows) / 110, 0, 1)).astype(np.float32)


def posed(palm_c, size, turn_deg):
    """Return the hand turned in a frame of this size, and the motion that took it there."""
    scale = size[1] / 320
    motion = cv2.getRotationMatrix2D((165, 150), -turn_deg, scale)
    motion[:, 2] += size[0] / 2 - 165, size[1] / 2 - 150
    return cv2.warpAffine(blur(palm_c, 0.3 / scale), motion, size, borderValue=23.8), motion


def sensed_k(image_c, noise_k, is_calibrated, rng):
    noisy_c = image_c + noise_k * rng.standard_normal(image_c.shape, np.float32)
    if is_calibrated:
        return noisy_c + np.float32(273.15)
    return heat_k(cv2.normalize(noisy_c, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U), None)
