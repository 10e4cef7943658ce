"""Following a warm subject through exposures taken one after another, in front of a still background."""

import math
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.filters import blur
from thermogui.imaging.registration import warp
from thermogui.imaging.thresholds import Histogram, otsu_threshold

_FURTHEST_SHARE = 0.025  # of the frame's width; beyond it fingers and faces also change shape
_LARGEST_TURN_RAD = 0.06
_WORKING_PX = 220
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-5)
_MIN_AGREEMENT = 0.98
_MIN_CONTRAST = 20  # in units of the pixel noise


@dataclass(frozen=True, eq=False)
class Motion:
    """Where the subject is, and how it moved between exposures."""

    subject: Mask | None
    """With room around it. None where nothing stands out, and so nothing needs to be moved."""
    to_exposure: tuple[Points | None, ...] = ()
    """From the reference's pixels to each exposure's; None for the reference itself."""


def follow_subject(exposures: Image, reference: int) -> Motion | None:
    """Return the subject's motion, or None where it moved too much to be registered."""
    views = [cv2.medianBlur(exposure.astype(np.float32), 3) for exposure in exposures]
    masks = [mask for view in views if (mask := _warm_subject(view)) is not None]
    if not masks:
        return Motion(None)
    furthest_px = _FURTHEST_SHARE * exposures.shape[2]
    room = np.ones((2 * round(furthest_px / 2) + 3,) * 2, np.uint8)
    subject = cv2.dilate(np.bitwise_or.reduce(masks), room)
    left, top, width, height = cv2.boundingRect(subject)
    step = math.ceil(max(width, height) / _WORKING_PX)
    small = [_shrunk(view[top : top + height, left : left + width], step) for view in views]
    to_frame = np.array([[step, 0, left + (step - 1) / 2], [0, step, top + (step - 1) / 2], [0, 0, 1]])
    points = cv2.findNonZero(subject[::8, ::8]).reshape(-1, 2) * 8.0

    motions: list[Points | None] = [None] * len(views)
    for index in set(range(len(views))) - {reference}:
        if (found := _similarity(small[reference], small[index])) is None:
            return None
        motion = motions[index] = (to_frame @ np.vstack([found, [0, 0, 1]]) @ np.linalg.inv(to_frame))[:2]
        moved_px = np.linalg.norm(points @ motion[:, :2].T + motion[:, 2] - points, axis=1).mean()
        if moved_px > furthest_px:
            return None
    return Motion(subject > 0, tuple(motions))


def undo_motion(exposures: Image, usable: Mask, motion: Motion) -> tuple[Image, Mask]:
    """Move the subject back in each exposure, and leave the background where it is."""
    if motion.subject is None:
        return exposures, usable
    aligned = exposures.copy()
    spoilt = ~usable
    size = usable.shape[::-1]
    for exposure, to_exposure in zip(aligned, motion.to_exposure, strict=True):
        if to_exposure is not None:
            flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            moved = cv2.warpAffine(exposure, to_exposure, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
            np.copyto(exposure, moved, where=motion.subject)
            # Bad pixels travel with the picture, and nothing is known of what came in over its border.
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            kept = cv2.warpAffine(usable.astype(np.uint8) * 255, to_exposure, size, flags=flags)
            spoilt |= (kept < 250) & motion.subject
    return aligned, ~spoilt


def _similarity(reference: Image, exposure: Image) -> Points | None:
    """Find a shift, with a turn and a change of size where those clearly help.

    Never a stretch: a polarised rim is warmer along one axis than the other, which looks just like one.
    """
    identity = np.eye(2, 3, dtype=np.float32)
    try:
        _, shift = cv2.findTransformECC(reference, exposure, identity, cv2.MOTION_TRANSLATION, _CRITERIA)
    except cv2.error:  # OpenCV's way to say that it did not converge
        return None
    best, misfit = shift, _misfit(reference, exposure, shift)
    with suppress(cv2.error):  # a round subject has no turn to find
        _, affine = cv2.findTransformECC(reference, exposure, shift.copy(), cv2.MOTION_AFFINE, _CRITERIA)
        (a, b), (c, d) = affine[:, :2]
        linear = np.array([[a + d, b - c], [c - b, a + d]]) / 2
        middle = np.array(reference.shape[::-1]) / 2
        similar = np.column_stack([linear, affine[:, 2] + (affine[:, :2] - linear) @ middle])
        # Turning a round subject by the analyser's own angle would match its polarisation, too.
        is_small_turn = abs(linear[0, 1]) < _LARGEST_TURN_RAD
        if is_small_turn and (better := _misfit(reference, exposure, similar)) < 0.8 * misfit:
            best, misfit = similar, better
    return best if misfit < 1 - _MIN_AGREEMENT else None


def _misfit(reference: Image, exposure: Image, motion: Points) -> float:
    moved = warp(exposure, motion, (reference.shape[1], reference.shape[0]))
    return 1 - cv2.computeECC(blur(reference, 1), blur(moved, 1))


def _warm_subject(view: Image) -> Mask | None:
    sample = view[::4, ::4]
    histogram = Histogram.of(sample)
    threshold = otsu_threshold(histogram)
    warm = sample > threshold
    if not 0.002 < warm.mean() < 0.998:
        return None
    # A gradient across a blackbody also splits in two, but has no step where it does.
    steps = np.abs(np.diff(sample, axis=1))
    crossing = warm[:, 1:] != warm[:, :-1]
    if not crossing.any():
        return None
    if np.median(steps[crossing]) < _MIN_CONTRAST * max(steps[~crossing].mean(), 1e-9) / 2:
        return None
    return (view > threshold).astype(np.uint8)


def _shrunk(image: Image, step: int) -> Image:
    rows, columns = (side // step for side in image.shape)
    small = cv2.resize(image[: rows * step, : columns * step], (columns, rows), interpolation=cv2.INTER_AREA)
    level: Image = small - small.mean()
    return level
