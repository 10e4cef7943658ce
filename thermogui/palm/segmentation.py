"""Telling the hand from what is behind it."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.thresholds import Histogram, gmm_threshold, otsu_threshold

_LEAST_STEP_K = 0.5
_SMALLEST_BLOB_PX = 200
_BLOBS_TRIED = 3
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Segmentation:
    mask: Mask
    is_fallback: bool = False
    """A threshold that often cuts through other things, and so needs more proof of a hand."""


def segmentations(temperature_k: Image) -> Iterator[Segmentation]:
    """Masks that may hold the hand, the likeliest first. Later ones are computed only if asked for.

    No global threshold suits every scene: the mixture's keeps cool fingers and a warm sleeve alike,
    and Otsu's loses both. Each is cut along the image's sharp edges, which parts a hand from a torso
    and opens narrow gaps between fingers.
    """
    stride = max(1, min(temperature_k.shape) // 120)
    histogram = Histogram.of(temperature_k[::stride, ::stride])
    otsu = otsu_threshold(histogram)
    if not histogram.above(otsu).weights.any():
        return
    wall_k = histogram.below(otsu).quantile(0.3)
    edges = _Edges(temperature_k, wall_k)
    strong = edges.warm_side(step_share=0.3)
    yield Segmentation(strong & (temperature_k > gmm_threshold(histogram)))
    yield Segmentation(strong & (temperature_k > otsu))
    # With a body in view there are three classes, and with cold fingers the faintest matters.
    weak = edges.warm_side(step_share=0.15)
    yield Segmentation(weak & (temperature_k > otsu_threshold(histogram.above(otsu))), is_fallback=True)
    yield Segmentation(weak & (temperature_k > otsu_threshold(histogram.below(otsu))), is_fallback=True)


def outlines(mask: Mask) -> list[Points]:
    """The outlines of the largest blobs, anticlockwise on screen, one point a pixel."""
    solid = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _CROSS)  # drops wires and speckle
    # Two levels, so that a hand inside another blob's hole counts as a blob.
    contours, hierarchy = cv2.findContours(solid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    blobs = [c for i, c in enumerate(contours) if len(c) > 40 and hierarchy[0, i, 3] < 0]
    largest = sorted(blobs, key=cv2.contourArea, reverse=True)[:_BLOBS_TRIED]
    return [contour[:, 0] for contour in largest if cv2.contourArea(contour) >= _SMALLEST_BLOB_PX]


def filled(outline: Points, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [outline], (1,))
    return mask


class _Edges:
    """The warmest and the coolest level near each pixel."""

    def __init__(self, temperature_k: Image, wall_k: float) -> None:
        reach_px = max(2, max(temperature_k.shape) // 128)
        window = np.ones((2 * reach_px + 1,) * 2, np.uint8)
        warmest, coolest = cv2.dilate(temperature_k, window), cv2.erode(temperature_k, window)
        self._step_k = warmest - coolest
        self._upper_half = temperature_k >= cv2.addWeighted(warmest, 0.5, coolest, 0.5, 0)
        self._excess_k = warmest - wall_k

    def warm_side(self, step_share: float) -> Mask:
        """Everything but the cooler half of each step that exceeds this share of the local warmth."""
        gentle = (self._step_k < _LEAST_STEP_K) | (self._step_k < step_share * self._excess_k)
        mask: Mask = gentle | self._upper_half
        return mask
