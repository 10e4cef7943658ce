"""The distance map and the circles inscribed in an outline."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points, Vector
from thermogui.palm.locating.segmentation import filled

_CIRCLES_TRIED = 3
_SMALLEST_RADIUS_PX = 5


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
    left, top, width, height = cv2.boundingRect(outline)
    corner = np.array([left - 1, top - 1], np.int32)
    mask = filled(outline - corner, (height + 2, width + 2))
    return cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), corner


def inscribed_circles(outline: Points) -> Iterator[Circle]:
    """Yield the largest inscribed circle, then the largest elsewhere: a forearm or head can outdo a palm."""
    distance, corner = distance_map(outline)
    remaining = distance
    for left in reversed(range(_CIRCLES_TRIED)):
        _, radius, _, (x, y) = cv2.minMaxLoc(remaining)
        if radius < _SMALLEST_RADIUS_PX:
            return
        yield _steadied(distance, x, y, corner)
        if left:
            # What is left of the same hill is no new circle: only summits count from here on.
            reach = np.ones((2 * round(radius / 8) + 1,) * 2, np.uint8)
            remaining = cv2.copyTo(remaining, cv2.compare(distance, cv2.dilate(distance, reach), cv2.CMP_GE))
            cv2.circle(remaining, (x, y), round(1.2 * radius), (0,), cv2.FILLED)


def _steadied(distance: Image, x: int, y: int, corner: Points) -> Circle:
    """Return the circle at the middle of the summit, which is a ridge as a palm's sides are near parallel."""
    radius = float(distance[y, x])
    reach = round(0.5 * radius)
    top = np.maximum(distance[y - reach : y + reach + 1, x - reach : x + reach + 1] - 0.96 * radius, 0)
    moments = cv2.moments(top)
    centre_x = corner[0] + x - reach + moments["m10"] / moments["m00"]
    centre_y = corner[1] + y - reach + moments["m01"] / moments["m00"]
    return Circle(float(centre_x), float(centre_y), radius)
