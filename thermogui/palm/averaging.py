"""Laying a burst's frames on the one in which the palm was located, and averaging them."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.imaging.filters import repair_bad_pixels, stripes
from thermogui.imaging.registration import USUAL_AGREEMENT, motion_between, warp
from thermogui.palm.locating.shape import Palm

_REGISTERED_RADII = 1.5
_MAX_KEPT_FRAMES = 32


@dataclass(frozen=True, eq=False)
class Average:
    """The frames that agree with a key frame, free of stripes and bad pixels."""

    key: int
    palm: Palm
    mean_k: Image
    boxes_k: list[Image]
    """The hand's box in each registered frame."""
    valleys: dict[int, Points]
    """Where the palm's valleys lie in each of those frames, by its index."""


def average_frames(
    frames_k: Image,
    key: int,
    palm: Palm,
    shifts_px: Mapping[int, Points],
    min_agreement: float = USUAL_AGREEMENT,
) -> Average:
    """Average frame `key`, which shows `palm`, with those for which a rough shift of the palm is given."""
    stripes_k = stripes(frames_k.mean(axis=0))
    reference_k = repair_bad_pixels(frames_k[key]) - stripes_k
    total_k, box, size = reference_k.astype(np.float64), box_of(palm), reference_k.shape[::-1]
    boxes_k, valleys = [reference_k[box].copy()], {key: palm.valleys}
    half_side_px = _REGISTERED_RADII * palm.size_px
    for index, shift_px in shifts_px.items():
        frame_k = repair_bad_pixels(frames_k[index])
        frame_k -= stripes_k
        motion = motion_between(frame_k, reference_k, palm.centre, half_side_px, shift_px, min_agreement)
        if motion is None:
            continue
        aligned_k = warp(frame_k, motion, size)
        cv2.accumulate(aligned_k, total_k)
        valleys[index] = palm.valleys @ motion[:2, :2].T + motion[:2, 2]
        if len(boxes_k) < _MAX_KEPT_FRAMES:
            boxes_k.append(aligned_k[box].copy())
    return Average(key, palm, (total_k / len(valleys)).astype(np.float32), boxes_k, valleys)


def box_of(palm: Palm) -> tuple[slice, slice]:
    (left, top), (right, bottom) = palm.outline.min(axis=0), palm.outline.max(axis=0)
    return np.s_[max(int(top), 0) : int(bottom) + 1, max(int(left), 0) : int(right) + 1]
