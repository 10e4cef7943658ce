"""A warm blob, read as if it were a hand. Lengths are in palm radii unless named otherwise."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

import numpy as np

from thermogui.core.arrays import Points, Vector
from thermogui.core.frames import Side
from thermogui.palm.locating.circles import Circle
from thermogui.palm.locating.fingers import Digit, Fingers, find_digits, find_fingers

# How far behind the middle one the webs lie, from the index finger's to the little finger's.
_WEB_SETBACKS = np.array([0.05, 0.0, 0.2])
_WEB_PLAY = 0.25


@dataclass(frozen=True, eq=False)
class Blob:
    """An outline, and one of the circles that fit inside it."""

    outline: Points
    circle: Circle
    frame_shape: tuple[int, ...]

    @cached_property
    def reach(self) -> Vector:
        """Each point of the outline's distance from the centre."""
        return self.circle.radii_to(self.outline)

    @cached_property
    def digits(self) -> list[Digit]:
        return find_digits(self.outline, self.circle, self.frame_shape)


@dataclass(frozen=True, eq=False)
class Palm(Blob):
    """A blob with fingers where a hand has them."""

    fingers: Fingers

    @property
    def centre(self) -> Points:
        return self.circle.centre

    @property
    def size_px(self) -> float:
        return self.circle.radius

    @property
    def side(self) -> Side:
        return self.fingers.side

    @property
    def valleys(self) -> Points:
        return self.fingers.valleys

    landmarks = valleys

    @cached_property
    def up(self) -> Points:
        """The unit vector from the centre towards the valleys."""
        towards = (self.valleys[0] + self.valleys[2]) / 2 - self.circle.centre
        unit: Points = towards / math.hypot(*towards)
        return unit

    @property
    def right(self) -> Points:
        return np.array([-self.up[1], self.up[0]])

    @property
    def angle_deg(self) -> float:
        """The direction of the middle finger's base, clockwise from the top of the picture."""
        base = self.valleys[:2] if self.side is Side.LEFT else self.valleys[1:]
        x, y = base.mean(axis=0) - self.circle.centre
        return float(np.degrees(np.arctan2(x, -y)))

    @property
    def span_px(self) -> float:
        """The distance between the outer valleys."""
        return math.dist(self.valleys[2], self.valleys[0])


def as_palm(blob: Blob) -> Palm | None:
    """The blob as a palm. Five fingertips do not prove one: they must sit on it as fingers do."""
    for fingers in find_fingers(blob.outline, blob.circle, blob.digits, blob.frame_shape):
        if _fingers_fit(Palm(blob.outline, blob.circle, blob.frame_shape, fingers)):
            fingers = replace(fingers, valleys=_at_the_webs(fingers, blob.circle.radius))
            palm = Palm(blob.outline, blob.circle, blob.frame_shape, fingers)
            if _both_sides_free(palm):
                return palm
    return None


def _at_the_webs(fingers: Fingers, radius: float) -> Points:
    """Return the valleys, moved back to the row of webs where fingers touch and so close a gap early."""
    setbacks = _WEB_SETBACKS if fingers.side is Side.LEFT else _WEB_SETBACKS[::-1]
    rows = fingers.valleys @ fingers.heading / radius + setbacks
    excess = np.maximum(rows - rows.min() - _WEB_PLAY, 0)
    valleys: Points = fingers.valleys - np.outer(excess * radius, fingers.heading)
    return valleys


def _fingers_fit(palm: Palm) -> bool:
    fingers, radius = palm.fingers, palm.circle.radius
    steps = np.diff(palm.valleys, axis=0) / radius
    spacing = steps @ np.array([-fingers.heading[1], fingers.heading[0]])
    # A valley lies high where two fingers touch at the base. Without five digits it may be the thumb's.
    stagger = np.abs(steps @ fingers.heading).max()
    thumbward_drop = steps.sum(axis=0) @ fingers.heading * (1 if fingers.side is Side.LEFT else -1)
    return bool(
        fingers.width < 0.7
        and fingers.length < 3
        and fingers.heading @ palm.up > np.cos(np.radians(35))
        and 0.65 * fingers.width < spacing.min() <= spacing.max() < 2.8 * fingers.width
        and spacing.max() < 2 * spacing.min()
        and stagger < (1.0 if fingers.whole else 0.65)
        and abs(thumbward_drop) < 0.65 * spacing.sum()
        and (fingers.whole or thumbward_drop < 0.35)  # the index finger's valley is the higher, if anything
        and median(palm.circle.radii_to(palm.valleys)) < 1.85
    )


def _both_sides_free(palm: Palm) -> bool:
    offsets = (palm.outline.compress(palm.reach < 1.4, axis=0) - palm.circle.centre) / palm.circle.radius
    along, across = offsets @ palm.up, offsets @ palm.right
    beside = across[(along > -0.3) & (along < 0.6)]
    return bool((beside > 0).any() and (beside < 0).any())
