"""Telling the hand from what is behind it."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.thresholds import Histogram, gmm_threshold, otsu_threshold, quantile

MIN_STEP_K = 0.5
_PATTERN_MARGIN = 3
_SAME_MASK_SHARE = 0.003
_SMALLEST_BLOB_PX = 200
_BLOBS_TRIED, _BLOBS_KEPT = 3, 8
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Segmentation:
    """A mask that may hold the hand."""

    mask: Mask
    is_fallback: bool = False
    """A threshold that often cuts through other things, and so needs more proof of a hand."""


def segmentations(temperature_k: Image) -> Iterator[Segmentation]:
    """Yield masks that may hold the hand, the likeliest first. Later ones are computed only if asked for.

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
    edges = _Edges(temperature_k, wall_k, otsu)
    by_mixture = edges.cut(temperature_k > gmm_threshold(histogram), step_share=0.3)
    yield Segmentation(by_mixture)
    by_otsu = edges.cut(temperature_k > otsu, step_share=0.3)
    if np.count_nonzero(by_mixture != by_otsu) > _SAME_MASK_SHARE * np.count_nonzero(by_otsu):
        yield Segmentation(by_otsu)
    # With a body in view there are three classes, and with cold fingers the faintest matters.
    for part in (histogram.above(otsu), histogram.below(otsu)):
        yield Segmentation(edges.cut(temperature_k > otsu_threshold(part), step_share=0.15), is_fallback=True)


def outlines(mask: Mask) -> list[Points]:
    """Return the outlines of the largest blobs, anticlockwise on screen, one point a pixel."""
    solid = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _CROSS)  # drops wires and speckle
    blobs = _blobs(solid)
    if _rejoin_fingers(solid, blobs):
        blobs = _blobs(solid)
    return [blob[:, 0] for blob in blobs[:_BLOBS_TRIED] if cv2.contourArea(blob) >= _SMALLEST_BLOB_PX]


def _blobs(mask: Mask) -> list[Points]:
    # Two levels, so that a hand inside another blob's hole counts as a blob.
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    outer = [contour for i, contour in enumerate(contours) if len(contour) > 40 and hierarchy[0, i, 3] < 0]
    return sorted(outer, key=cv2.contourArea, reverse=True)[:_BLOBS_KEPT]


def _rejoin_fingers(mask: Mask, blobs: list[Points]) -> bool:
    """Extend each finger that a ring cuts off, by mirroring the room, until it meets the hand."""
    has_joined = False
    areas = [cv2.contourArea(blob) for blob in blobs]
    for blob, area in zip(blobs, areas, strict=True):
        hands = [other for other, size in zip(blobs, areas, strict=True) if 5 * area < size < 60 * area]
        if not hands:
            continue
        (x, y), sides, angle_deg = cv2.minAreaRect(blob)
        length, width = max(sides), area / max(sides)
        if length < 2.2 * width:
            continue
        along = np.radians(angle_deg + 90 if sides[1] > sides[0] else angle_deg)
        for way in np.outer([1, -1], [np.cos(along), np.sin(along)]):
            start, end = (np.array([x, y]) + way * (length / 2 + reach * width) for reach in (-0.5, 0.9))
            if any(cv2.pointPolygonTest(hand, tuple(end), False) > 0 for hand in hands):
                ends = np.rint([start, end]).astype(int).tolist()
                cv2.line(mask, ends[0], ends[1], (1,), max(2, round(0.6 * width)))
                has_joined = True
    return has_joined


def filled(outline: Points, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [outline], (1,))
    return mask


def extremes(image: Image, reach_px: int) -> tuple[Image, Image]:
    """Return the lowest and the highest level near each pixel."""
    window = np.ones((2 * reach_px + 1,) * 2, np.uint8)
    return cv2.erode(image, window), cv2.dilate(image, window)


class _Edges:
    """The pixels on the cooler half of a step."""

    def __init__(self, temperature_k: Image, wall_k: float, warm_k: float) -> None:
        coolest_k, warmest_k = extremes(temperature_k, max(2, max(temperature_k.shape) // 128))
        step_k = np.subtract(warmest_k, coolest_k, out=coolest_k)
        # Deep vessels make steps too, but all over the skin.
        skin_steps_k = step_k[::4, ::4][temperature_k[::4, ::4] > warm_k]
        pattern_k = quantile(skin_steps_k, 0.25) if skin_steps_k.size else 0.0
        steps = np.flatnonzero(step_k >= max(MIN_STEP_K, _PATTERN_MARGIN * pattern_k))
        is_cooler_half = temperature_k.take(steps) < warmest_k.take(steps) - step_k.take(steps) / 2
        self._places = steps.compress(is_cooler_half)
        self._step_k = step_k.take(self._places)
        self._excess_k = warmest_k.take(self._places) - wall_k

    def cut(self, mask: Mask, step_share: float) -> Mask:
        """Clear from a mask the cooler half of each step that exceeds this share of the local warmth."""
        mask.put(self._places.compress(self._step_k >= step_share * self._excess_k), False)
        return mask
