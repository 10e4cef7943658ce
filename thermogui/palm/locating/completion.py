"""Carrying an outline on to the hand's true edge, where a threshold has cut through cool skin."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.filters import blur
from thermogui.imaging.thresholds import quantile
from thermogui.palm.locating.edges import at_frame
from thermogui.palm.locating.segmentation import MIN_STEP_K, extremes, filled, outlines

_WORKING_SIDE_PX = 224
_WALL, _HAND = 1, 2
_REACH_PX = 2
_STEP_SHARE = 0.6  # of the change over 2.5 times the reach, of which a slope has 0.4 and a step all
_UNLIKE_WALL_K = 0.3
_CROSSING_PX = (2, 4, 7)
_MAX_GROWTH = 2.2


def completed_outlines(temperature_k: Image, outline: Points) -> Iterator[Points]:
    """Yield the outline with the cool skin that it leaves out. Each way to find it is run on demand."""
    around = _Surroundings(temperature_k, outline)
    if around.has_fingers_below_wall():
        yield from around.added(around.unlike_wall())
    yield from around.added(around.flooded())


class _Surroundings:
    """A blob and the edges around it, at a working size."""

    def __init__(self, temperature_k: Image, outline: Points) -> None:
        self._stride = stride = math.ceil(max(temperature_k.shape) / _WORKING_SIDE_PX)
        self._blob = filled(outline, temperature_k.shape)
        self._start = tuple(outline[0].tolist())
        self._heat_k = np.ascontiguousarray(temperature_k[::stride, ::stride])
        self._inside = self._blob[::stride, ::stride] > 0
        self._coolest_k, self._warmest_k = extremes(self._heat_k, _REACH_PX)
        self._step_k = step_k = self._warmest_k - self._coolest_k
        wide_coolest_k, wide_warmest_k = extremes(self._heat_k, round(2.5 * _REACH_PX))
        self._is_flat = step_k < max(MIN_STEP_K, 3 * quantile(step_k[::4, ::4], 0.25))  # above the noise
        self._is_abrupt = ~self._is_flat & (step_k > _STEP_SHARE * (wide_warmest_k - wide_coolest_k))
        x, y = (outline[~at_frame(outline, temperature_k.shape)] // stride).T
        self._is_strong = step_k >= 0.5 * quantile(step_k[y, x], 0.8)
        self._wall_k = quantile(wide_coolest_k[y, x][self._is_strong[y, x]], 0.5)

    def flooded(self) -> Mask:
        """Return the blob's side of a watershed against the foot of each edge.

        Skin cools gradually and ends abruptly, so this needs no threshold.
        """
        is_foot = self._heat_k < self._coolest_k + 0.25 * self._step_k
        wall = (self._is_abrupt | self._is_strong) & is_foot & ~self._inside
        # The watershed gives up the outermost pixels, and wants three channels of 8 bits.
        markers = np.pad(_HAND * self._inside + _WALL * wall, 1).astype(np.int32)
        padded_k = np.pad(self._heat_k, 1, "edge")
        levels = cv2.normalize(padded_k, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        cv2.watershed(cv2.merge([levels] * 3), markers)
        reached: Mask = markers[1:-1, 1:-1] == _HAND
        return reached

    def has_fingers_below_wall(self) -> bool:
        """Return whether edges lead down from the wall's level, over a length like that of a finger."""
        drops = self._is_abrupt & (np.abs(self._warmest_k - self._wall_k) < 0.4 * self._step_k)
        return bool(drops.sum() > 8 * math.sqrt(self._inside.sum()))

    def unlike_wall(self) -> Mask:
        """Return what is warmer or cooler than the wall, joined where a finger goes from one to the other."""
        is_wall = (np.abs(self._heat_k - self._wall_k) < 1) & self._is_flat
        excess_k = self._heat_k - self._wall_k
        weights = is_wall.astype(np.float32)
        excess_k -= cv2.blur(excess_k * weights, (41, 41)) / (cv2.blur(weights, (41, 41)) + 0.01)
        contrast_k = np.abs(excess_k)
        unlike_k = max(_UNLIKE_WALL_K, 2.5 * quantile(contrast_k[is_wall], 0.9)) if is_wall.any() else 1.0
        least_k, most_k = extremes(contrast_k, _REACH_PX)
        is_blur = self._is_abrupt & (2 * contrast_k < least_k + most_k)
        skin: Mask = (contrast_k > unlike_k) & ~is_blur

        # The slope runs along the finger; beside it, it runs along the gap, which is all wall.
        rise_y, rise_x = np.gradient(blur(excess_k, 4))
        way = np.stack([rise_x, rise_y]) / (np.hypot(rise_x, rise_y) + 1e-9)
        here = np.indices(excess_k.shape, np.float32)[::-1]

        def along_k(distance_px: int) -> Image:
            x, y = here + distance_px * way
            moved_k: Image = cv2.remap(excess_k, x, y, cv2.INTER_LINEAR)
            return moved_k

        slope_k = (along_k(1) - along_k(-1)) / 2
        for reach_px in _CROSSING_PX:
            ahead_k, behind_k = along_k(reach_px), along_k(-reach_px)
            is_on_slope = slope_k > 0.5 * (ahead_k - behind_k) / (2 * reach_px)
            skin |= is_on_slope & (ahead_k > unlike_k) & (behind_k < -unlike_k)
        return skin

    def added(self, skin: Mask) -> list[Points]:
        """Return the outline of the blob with the skin that touches it; none if that runs into the room."""
        skin = skin.astype(np.uint8) if self._stride == 1 else self._enlarged(skin)
        most_px = _MAX_GROWTH * cv2.countNonZero(self._blob)
        return [
            outline
            for outline in outlines(skin | self._blob)
            if cv2.contourArea(outline) < most_px and cv2.pointPolygonTest(outline, self._start, True) > -2
        ]

    def _enlarged(self, skin: Mask) -> Mask:
        """Return skin at the frame's size, less the slivers that would blunt edges and fill narrow gaps."""
        to_small, size = np.eye(2, 3) / self._stride, self._blob.shape[::-1]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        large: Mask = cv2.warpAffine(skin.astype(np.uint8), to_small, size, None, flags, cv2.BORDER_REPLICATE)
        sliver = np.ones((2 * self._stride + 1,) * 2, np.uint8)
        patches = cv2.morphologyEx(cv2.subtract(large, self._blob), cv2.MORPH_OPEN, sliver)
        return cv2.bitwise_and(cv2.dilate(patches, sliver), large)
