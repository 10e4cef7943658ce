"""Laying the frames of a burst on top of each other."""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.filters import blur_inside

_WORKING_PX = 96
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4)
USUAL_AGREEMENT = 0.9


def motion_between(
    image: Image,
    reference: Image,
    centre: Points,
    half_side_px: float,
    shift_px: Points,
    min_agreement: float = USUAL_AGREEMENT,
) -> Points | None:
    """Return the affine map from `reference` to `image`, of a square about `centre`.

    `shift_px` is a first guess at how far the square has moved. None where the two squares,
    once laid on each other, correlate by less than `min_agreement`.
    """
    step = max(1.0, 2 * half_side_px / _WORKING_PX)
    side = round(2 * half_side_px / step)
    left, top = centre - half_side_px
    to_reference = np.array([[step, 0, left], [0, step, top], [0, 0, 1]])
    to_image = to_reference.copy()
    to_image[:2, 2] += shift_px
    level = float(reference[round(centre[1]), round(centre[0])])  # ECC loses precision far from zero
    fixed = warp(reference, to_reference, (side, side)) - level
    moving = warp(image, to_image, (side, side)) - level
    identity = np.eye(2, 3, dtype=np.float32)
    try:
        agreement, motion = cv2.findTransformECC(fixed, moving, identity, cv2.MOTION_AFFINE, _CRITERIA)
    except cv2.error:  # OpenCV's way to say that it did not converge
        return None
    if agreement < min_agreement:
        return None
    whole: Points = to_image @ np.vstack([motion, [0, 0, 1]]) @ np.linalg.inv(to_reference)
    return whole


def upright_motion(centre: Points, right_px: Points, place: Points) -> Points:
    """Return the map for `warp` that puts `centre` on `place`, and makes `right_px` one pixel rightward."""
    x, y = right_px
    axes = np.array([[x, -y], [y, x]])
    return np.column_stack([axes, centre - axes @ place])


def warp(image: Image, to_image: Points, size: tuple[int, int]) -> Image:
    """Resample to (width, height); the affine `to_image` takes output pixels to input pixels."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def warp_inside(image: Image, mask: Mask, to_image: Points, side_px: int, sigma_px: float) -> Image:
    """Resample a square from the pixels inside the mask alone. They are blurred first, or it aliases."""
    level = cv2.mean(image, mask.view(np.uint8))[0]  # the blur loses precision far from zero
    corners = side_px * np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) @ to_image[:2, :2].T + to_image[:2, 2]
    # Only what the square covers is worth blurring.
    margin_px, last = 4 * sigma_px + 2, np.array(image.shape[::-1]) - 1
    left, top = start = (corners.min(axis=0) - margin_px).clip(0, last).astype(int)
    right, bottom = (corners.max(axis=0) + margin_px).clip(0, last).astype(int)
    box = np.s_[top : bottom + 1, left : right + 1]
    to_box = np.column_stack([to_image[:2, :2], to_image[:2, 2] - start])
    return level + warp(blur_inside(image[box] - level, mask[box], sigma_px), to_box, (side_px, side_px))
