"""The distance map and the circles inscribed in an outline."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points, Vector
from thermogui.palm.locating.segmentation import filled

_CIRCLES_TRIED = 3
_SMALLEST_RADIUS_PX = 5
_ROUGH_SIDE_PX = 170
_SUMMIT_SHARE, _SUMMIT_REACH = 0.96, 0.5  # of the radius


@dataclass(frozen=True)
class Circle:
    """A circle, in pixels."""

    x: float
    y: float
    radius: float

    @property
    def centre(self) -> Points:
        return np.array([self.x, self.y])

    def radii_to(self, points: Points) -> Vector:
        """Return each point's distance from the centre, in radii."""
        distances_px: Image = cv2.magnitude(points[:, 0] - self.x, points[:, 1] - self.y)
        return distances_px.ravel() / self.radius


def distance_map(outline: Points) -> tuple[Image, Points]:
    """Return each inner pixel's distance to the outline, over its bounding box, and that box's corner."""
    mask, corner = _boxed(outline)
    return _distances(mask), corner


class Inside:
    """The room inside an outline.

    An exact distance map would take longer than all else that is done with an outline. So circles are sought
    on a coarse one, and only those that matter are made exact.
    """

    def __init__(self, outline: Points) -> None:
        self._mask, self._corner = _boxed(outline)
        self._stride = stride = math.ceil(max(self._mask.shape) / _ROUGH_SIDE_PX)
        # A cell is outside if any of its pixels is, so that no narrow gap between fingers is lost.
        cells = cv2.erode(self._mask, np.ones((stride, stride), np.uint8))[::stride, ::stride]
        bordered = cv2.copyMakeBorder(cells, 0, 1, 0, 1, cv2.BORDER_CONSTANT)
        self._rough = _distances(bordered) * stride

    def rough_circles(self) -> Iterator[Circle]:
        """Yield the largest circle, then the largest elsewhere: a forearm or head can outdo a palm."""
        remaining = distance = self._rough
        for tried in range(1, _CIRCLES_TRIED + 1):
            _, radius_px, _, (x, y) = cv2.minMaxLoc(remaining)
            if radius_px < max(_SMALLEST_RADIUS_PX, 2 * self._stride):
                return
            yield _steadied(distance, x, y, self._corner, self._stride)
            if tried < _CIRCLES_TRIED:
                # What is left of the same hill is no new circle: only summits count from here on.
                radius = radius_px / self._stride
                reach = np.ones((2 * round(radius / 8) + 1,) * 2, np.uint8)
                is_summit = cv2.compare(distance, cv2.dilate(distance, reach), cv2.CMP_GE)
                remaining = cv2.copyTo(remaining, is_summit)
                cv2.circle(remaining, (x, y), round(1.2 * radius), (0,), cv2.FILLED)

    def radius_beyond(self, point: Points, reach_px: float) -> float:
        """Return the rough radius of the largest circle whose centre is out of reach of a point."""
        centre = np.rint((point - self._corner) / self._stride).astype(int).tolist()
        beyond = cv2.circle(self._rough.copy(), centre, round(reach_px / self._stride), (0,), cv2.FILLED)
        return float(beyond.max())

    def exact(self, rough: Circle) -> Circle:
        """Return the circle as the whole map would give it, from just the part around its summit."""
        if (stride := self._stride) == 1:
            return rough
        x, y = np.rint((rough.centre - self._corner) / stride).astype(int).tolist()
        reach = round(_SUMMIT_REACH * rough.radius / stride) + 1
        left, top = max(x - reach, 0), max(y - reach, 0)
        nearby = self._rough[top : y + reach + 1, left : x + reach + 1]
        is_high = nearby > _SUMMIT_SHARE * rough.radius - stride
        column, row, columns, rows = cv2.boundingRect(is_high.view(np.uint8))
        first = np.maximum(stride * np.array([left + column - 1, top + row - 1]), 0)
        last = stride * np.array([left + column + columns + 1, top + row + rows + 1])

        margin = math.ceil(nearby.max()) + 2 * stride  # as far as any of those pixels is from the outline
        start = np.maximum(first - margin, 0)
        distance = _distances(self._mask[_box(start, last + margin)])
        summit = np.zeros_like(distance)
        box = _box(first - start, last - start)
        summit[box] = distance[box]
        _, _, _, (x, y) = cv2.minMaxLoc(summit)
        return _steadied(summit, x, y, self._corner + start, 1)


def inscribed_circles(outline: Points) -> Iterator[Circle]:
    inside = Inside(outline)
    return map(inside.exact, inside.rough_circles())


def _boxed(outline: Points) -> tuple[Mask, Points]:
    left, top, width, height = cv2.boundingRect(outline)
    corner = np.array([left - 1, top - 1], np.int32)
    return filled(outline - corner, (height + 2, width + 2)), corner


def _distances(mask: Mask) -> Image:
    return cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def _box(first: Points, last: Points) -> tuple[slice, slice]:
    return slice(first[1], last[1]), slice(first[0], last[0])


def _steadied(distance_px: Image, x: int, y: int, corner: Points, stride: int) -> Circle:
    """Return the circle at the middle of the summit, which is a ridge as a palm's sides are near parallel."""
    radius = float(distance_px[y, x])
    reach = round(_SUMMIT_REACH * radius / stride)
    left, top = max(x - reach, 0), max(y - reach, 0)
    summit = np.maximum(distance_px[top : y + reach + 1, left : x + reach + 1] - _SUMMIT_SHARE * radius, 0)
    moments = cv2.moments(summit)
    centre_x = corner[0] + stride * (left + moments["m10"] / moments["m00"])
    centre_y = corner[1] + stride * (top + moments["m01"] / moments["m00"])
    return Circle(float(centre_x), float(centre_y), radius)
