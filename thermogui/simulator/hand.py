"""A hand with its fingers spread as for one presentation, drawn flat."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.filters import blur
from thermogui.simulator import canvas
from thermogui.simulator.anatomy import Anatomy, Digit

_PAD_SETBACK_MM = 5.0  # behind the centre of the rounded end
_GRAZING_LOSS = 0.07  # skin's emissivity falls where it curves away, and the room shows in it


@dataclass(frozen=True)
class FlatHand:
    """A hand on the canvas, before it is posed."""

    cover: Image
    """0 to 1: how much of each canvas pixel is hand."""
    temperature_k: Image
    pads_mm: Points
    """The middle of each fingertip, from the thumb."""

    @cached_property
    def hull_px(self) -> Points:
        """The corners of the convex hull of what it covers."""
        outlines, _ = cv2.findContours(
            (self.cover > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        return cv2.convexHull(np.concatenate(outlines)).astype(np.float64)


def draw_hand(anatomy: Anatomy, skin_k: Image, room_k: float, angles_deg: Points, cuff_mm: float) -> FlatHand:
    """Draw a hand with its five digits at `angles_deg`, and a sleeve from `cuff_mm` below the palm."""
    shape = _palm_and_arm(anatomy)
    rest_x, rest_y = canvas.X_MM.copy(), canvas.Y_MM.copy()
    for digit, angle_deg in zip(anatomy.digits, angles_deg, strict=True):
        own = _digit_mask(digit, angle_deg)
        # The skin of a finger turns with it.
        rows, columns = np.divmod(np.flatnonzero(own > shape), shape.shape[1])  # faster than np.nonzero
        offset = np.stack([canvas.X_MM[rows, columns], canvas.Y_MM[rows, columns]], axis=1) - digit.base_mm
        back = cv2.getRotationMatrix2D((0, 0), angle_deg - digit.angle_deg, 1)[:, :2]
        rest_x[rows, columns], rest_y[rows, columns] = (offset @ back.T + digit.base_mm).T
        shape |= own
    rounded = blur(shape.astype(np.float32), 1.0 / canvas.MM_PER_PX)
    cover = np.clip((rounded - 0.5) * 4 + 0.5, 0, 1)
    cover[-1] = 0  # or the arm would be drawn on for ever

    left_mm, top_mm = map(float, canvas.CORNER_MM)
    x_px = (rest_x - left_mm) / canvas.MM_PER_PX
    y_px = (rest_y - top_mm) / canvas.MM_PER_PX
    posed_k = cv2.remap(skin_k, x_px, y_px, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    depth_mm = cv2.distanceTransform(shape, cv2.DIST_L2, 3) * canvas.MM_PER_PX
    sleeve = np.clip((canvas.Y_MM - cuff_mm) / 3, 0, 1)
    kept = (1 - _GRAZING_LOSS * np.exp(-depth_mm / 2.5)) * (1 - 0.72 * sleeve)
    pads_mm = [
        digit.base_mm + canvas.heading(angle_deg) * (0.9 * digit.length_mm - _PAD_SETBACK_MM)
        for digit, angle_deg in zip(anatomy.digits, angles_deg, strict=True)
    ]
    return FlatHand(cover, room_k + (posed_k - room_k) * kept, np.array(pads_mm))


def _palm_and_arm(anatomy: Anatomy) -> Mask:
    shape = np.zeros(canvas.SHAPE, np.uint8)
    thumb, *fingers = anatomy.digits
    wrist = (np.array([0.0, 46.0]), anatomy.wrist_half_width_mm)
    heel = (np.array([anatomy.heel_half_width_mm - 24, 14.0]), 24.0)
    knuckles = [(finger.base_mm, finger.half_width_mm) for finger in fingers]
    canvas.fill_hull(shape, [*knuckles, heel, wrist, (np.array([-18.0, 8.0]), 22.0)], 1)
    canvas.fill_hull(shape, [(thumb.base_mm, thumb.half_width_mm + 1), (np.array([-16.0, 26.0]), 27.0)], 1)
    canvas.fill_hull(shape, [wrist, (np.array([0.0, 260.0]), 1.35 * anatomy.wrist_half_width_mm)], 1)
    return shape


def _digit_mask(digit: Digit, angle_deg: float) -> Mask:
    mask = np.zeros(canvas.SHAPE, np.uint8)
    joints = [
        (digit.base_mm + canvas.heading(angle_deg) * digit.length_mm * along, digit.half_width_mm * width)
        for along, width in ((0.0, 0.95), (0.38, 0.98), (0.9, 0.74))
    ]
    canvas.fill_hull(mask, joints, 1)
    return mask
