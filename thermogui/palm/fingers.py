"""Fingers and the valleys between them, read off an outline. Lengths are in palm radii."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from thermogui.core.arrays import Points, Vector
from thermogui.core.frames import Side
from thermogui.palm.circles import Circle

_MIN_PROMINENCE = 0.25
_THINNEST_FINGER = 0.17
ONE_FINGER_WIDTH = 0.72
_TWO_FINGERS_WIDTH = 1.15
_WIDEST_GAP_RAD = np.radians(85)
_THUMB_GAP_RAD = np.radians(48)


@dataclass(frozen=True)
class Digit:
    """Something that sticks out of the palm: a finger, several closed ones, or the arm."""

    tip_index: int
    tip: Points
    root: Points
    length: float
    width: float


@dataclass(frozen=True)
class Fingers:
    """An outline's digits, read as the fingers of one hand."""

    valleys: Points
    """The three between the four fingers, left to right when they point up."""
    side: Side
    width: float
    """Of one finger, halfway along."""
    length: float
    heading: Points
    """The unit vector along which they point, on average."""
    digits: list[Digit]
    """In the outline's order, with the thumb if it is seen."""
    thumb_valley: Points | None

    @property
    def whole(self) -> bool:
        """Whether all five digits stand apart."""
        return len(self.digits) == 5


def find_digits(outline: Points, circle: Circle) -> list[Digit]:
    """Return the peaks of the outline's distance from the palm's centre, in the outline's order."""
    reach = circle.radii_to(outline)
    start = int(reach.argmin())
    reach = np.concatenate([reach[start:], reach[: start + 1]])
    around = np.concatenate([outline[start:], outline[: start + 1]])

    def ends_beyond(level: float, first: int, last: int) -> tuple[Points, Points]:
        (beyond,) = (reach[first:last] >= level).nonzero()
        return around[first + beyond[0]], around[first + beyond[-1]]

    digits = []
    turns = _turning_points(reach)
    for before, peak, after in zip(turns[::2], turns[1::2], turns[2::2], strict=False):
        base = max(reach[before], reach[after])
        width = math.dist(*ends_beyond((base + reach[peak]) / 2, before, after)) / circle.radius
        root = np.add(*ends_beyond(base, before, after + 1)) / 2
        digits.append(Digit((peak + start) % len(outline), around[peak], root, reach[peak] - base, width))
    return digits


def finger_like(digits: list[Digit]) -> list[Digit]:
    return [digit for digit in digits if _THINNEST_FINGER < digit.width < _TWO_FINGERS_WIDTH]


def side_by_side(digits: list[Digit], circle: Circle) -> int:
    """Count the most digits in a row that are alike in width, as fingers are and a stain's lobes are not."""
    if len(digits) < 2:
        return len(digits)
    gaps = _gaps_rad([digit.tip for digit in digits], circle)
    longest = run = 1
    for index in range(2 * len(digits)):
        first = digits[index % len(digits)]
        second = digits[(index + 1) % len(digits)]
        is_alike = 0.65 < first.width / second.width < 1.55 and first.length / second.length < 2.2
        run = run + 1 if is_alike and gaps[index % len(digits)] < np.radians(42) else 1
        longest = max(longest, run)
    return min(longest, len(digits))


def find_fingers(outline: Points, circle: Circle, digits: list[Digit]) -> Iterator[Fingers]:
    """Yield the ways to read the digits as a hand's. A sixth may be the wrist, in a corner of the frame."""
    fan = _fan(finger_like(digits), circle)
    if not 4 <= len(fan) <= 6:
        return
    for choice in [fan[:5], fan[1:]] if len(fan) == 6 else [fan]:
        if fingers := _read_fingers(outline, circle, choice):
            yield fingers


def _read_fingers(outline: Points, circle: Circle, fan: list[Digit]) -> Fingers | None:
    """Read four or five digits as a hand. Of four, either two fingers touch or the thumb is hidden."""
    valleys = [_valley(outline, first, second) for first, second in pairwise(fan)]
    gaps = _gaps_rad(valleys, circle)[:-1]
    # The outline runs anticlockwise, so a left palm's thumb comes last.
    side = Side.LEFT if gaps[-1] > gaps[0] else Side.RIGHT
    digits, whole, thumb_valley = fan, len(fan) == 5, None
    thumb_seen = whole or max(gaps) > _THUMB_GAP_RAD
    if thumb_seen:
        if fan[-1 if side is Side.LEFT else 0].width < 0.85 * median([digit.width for digit in fan]):
            return None
        thumb_valley = valleys[-1 if side is Side.LEFT else 0]
        fan, valleys = (fan[:-1], valleys[:-1]) if side is Side.LEFT else (fan[1:], valleys[1:])
    widths = [digit.width for digit in fan]
    width = float(median(widths))
    if len(fan) == 3:
        pair = int(np.argmax(widths))
        if not 1.5 < widths[pair] / width < 2.4:
            return None
        valleys.insert(pair, fan[pair].root)
    elif max(widths) > (1.7 * width if whole else 1.5 * min(widths)):
        return None
    heading = np.sum([digit.tip - digit.root for digit in fan], axis=0)
    heading /= np.linalg.norm(heading) + 1e-9
    ordered = np.array(valleys[::-1], np.float64)
    if not thumb_seen:
        # The little finger's valley lies lower than the index finger's.
        side = Side.LEFT if (ordered[0] - ordered[2]) @ heading > 0 else Side.RIGHT
    length = float(median([digit.length for digit in fan]))
    return Fingers(ordered, side, width, length, heading, digits, thumb_valley)


def _turning_points(reach: Vector) -> list[int]:
    """Return dips and peaks in turn, from dip to dip, leaving out the ripples between them."""
    slope = np.sign(reach[1:] - reach[:-1])
    candidates = np.append(1 + (slope[1:] != slope[:-1]).nonzero()[0], len(reach) - 1)
    turns, direction = [], -1
    extreme, level = 0, float(reach[0])
    for index, value in zip(candidates.tolist(), reach[candidates].tolist(), strict=True):
        change = (value - level) * direction
        if change > 0:
            extreme, level = index, value
        elif change < -_MIN_PROMINENCE:
            turns.append(extreme)
            extreme, level, direction = index, value, -direction
    return [*turns, extreme]


def _fan(digits: list[Digit], circle: Circle) -> list[Digit]:
    """Return the longest run of digits that point roughly the same way; a thin wrist points the other."""
    if len(digits) < 2:
        return digits
    gaps = _gaps_rad([digit.tip for digit in digits], circle)
    breaks = np.flatnonzero(gaps >= min(_WIDEST_GAP_RAD, gaps.max())).tolist()
    runs = pairwise([*breaks, breaks[0] + len(digits)])
    return max(((digits * 2)[first + 1 : last + 1] for first, last in runs), key=len)


def _gaps_rad(points: list[Points], circle: Circle) -> Vector:
    """Return the anticlockwise angle from each point to the next, and from the last to the first."""
    bearings = [math.atan2(y - circle.y, x - circle.x) for x, y in np.array(points).tolist()]
    return np.array([(one - other) % math.tau for one, other in pairwise([*bearings, bearings[0]])])


def _valley(outline: Points, first: Digit, second: Digit) -> Points:
    """Return the stretch of outline between two tips that is furthest from both."""
    count = (second.tip_index - first.tip_index) % len(outline)
    between = outline.take(np.arange(first.tip_index, first.tip_index + count), axis=0, mode="wrap")
    places = between @ np.array([1, 1j])
    depth = np.abs(places - complex(*first.tip)) + np.abs(places - complex(*second.tip))
    weights = np.maximum(depth - (depth.max() - 2.5), 0)
    valley: Points = weights @ between / weights.sum()
    return valley
