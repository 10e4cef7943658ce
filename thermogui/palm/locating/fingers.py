"""Fingers and the valleys between them, read off an outline. Lengths are in palm radii."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from thermogui.core.arrays import Points, Vector
from thermogui.core.frames import Side
from thermogui.palm.locating.circles import Circle
from thermogui.palm.locating.edges import is_at_frame

_MIN_PROMINENCE = 0.25
_THINNEST_FINGER = 0.14
_TWO_FINGERS_WIDTH = 1.15
_STUB_LENGTH = 0.6
_WIDEST_GAP_RAD = np.radians(95)
_THUMB_GAP_RAD = np.radians(48)
_WIDEST_NOTCH_RAD = np.radians(130)
_WIDEST_CLEFT_RAD = np.radians(60)


@dataclass(frozen=True)
class Digit:
    """Something that sticks out of the palm: a finger, several closed ones, or the arm."""

    tip_index: int
    tip: Points
    root: Points
    length: float
    width: float
    middle: Points
    """Between its two sides, halfway along."""
    is_clipped: bool
    """Whether the frame is one of its sides, which leaves its width unknown."""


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


def find_digits(outline: Points, circle: Circle, shape: tuple[int, ...]) -> list[Digit]:
    """Return the peaks of the outline's distance from the palm's centre, in the outline's order."""
    reach = circle.radii_to(outline)
    start = int(reach.argmin())
    reach = np.concatenate([reach[start:], reach[: start + 1]])
    around = np.concatenate([outline[start:], outline[: start + 1]])

    def ends_beyond(level: float, first: int, last: int) -> list[list[int]]:
        (beyond,) = (reach[first:last] >= level).nonzero()
        return [around[first + beyond.item(end)].tolist() for end in (0, -1)]

    digits = []
    turns = _turning_points(reach)
    for before, peak, after in zip(turns[::2], turns[1::2], turns[2::2], strict=False):
        base, top = max(reach.item(before), reach.item(after)), reach.item(peak)
        sides = ends_beyond((base + top) / 2, before, after)
        digit = Digit(
            tip_index=(peak + start) % len(outline),
            tip=around[peak],
            root=_halfway(*ends_beyond(base, before, after + 1)),
            length=top - base,
            width=math.dist(*sides) / circle.radius,
            middle=_halfway(*sides),
            is_clipped=any(is_at_frame(side, shape) for side in sides),
        )
        digits.append(digit)
    return digits


def _halfway(one: list[int], other: list[int]) -> Points:
    return np.array([(one[0] + other[0]) / 2, (one[1] + other[1]) / 2])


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


def find_fingers(
    outline: Points, circle: Circle, digits: list[Digit], shape: tuple[int, ...]
) -> Iterator[Fingers]:
    """Yield the ways to read the digits as a hand's, the fullest first."""
    fan, valleys = _fan(outline, circle, digits, shape)
    if len(fan) > 7:
        return
    for count in (5, 4):
        for first in range(len(fan) - count + 1):
            left_out = fan[:first] + fan[first + count :]
            if any(not digit.is_clipped and digit.length > _STUB_LENGTH for digit in left_out):
                continue
            # The outline runs anticlockwise, so a left palm's thumb comes last.
            stump = (Side.RIGHT if first else Side.LEFT) if len(left_out) == 1 else None
            last = first + count
            if fingers := _read_fingers(circle, fan[first:last], valleys[first : last - 1], stump):
                yield fingers


def clefts(outline: Points, circle: Circle, digits: list[Digit], shape: tuple[int, ...]) -> Iterator[Points]:
    """Yield a point in the mouth of each narrow valley, such as the one beside a closed hand's thumb."""
    for first, second in pairwise([*digits, digits[0]] if len(digits) > 1 else []):
        _, bottom = _valley(outline, first, second)
        if (
            not is_at_frame(outline[bottom].tolist(), shape)
            and _opening_rad(outline, bottom, circle) < _WIDEST_CLEFT_RAD
        ):
            yield _sides(outline, bottom, circle)[::2].mean(axis=0)


def _heading(digits: list[Digit]) -> Points:
    """Return the unit vector along which digits point. A cropped tip would mislead."""
    along = np.add.reduce([digit.middle - digit.root for digit in digits])
    unit: Points = along / (math.hypot(*along) + 1e-9)
    return unit


def _read_fingers(
    circle: Circle, fan: list[Digit], valleys: list[Points], stump: Side | None
) -> Fingers | None:
    """Read four or five digits as a hand. Of four, either two fingers touch or the thumb is hidden.

    `stump` is the side that a digit beside these suggests.
    """
    gaps = _gaps_rad(valleys, circle)[:-1]
    # The thumb's valley is the lowest, and the furthest from its neighbour.
    lower_px = (valleys[0] - valleys[-1]) @ _heading(fan[1:-1])
    further_px = math.dist(*valleys[-2:]) - math.dist(*valleys[:2])
    side = Side.LEFT if lower_px + further_px > 0 else Side.RIGHT
    digits, whole, thumb_valley = fan, len(fan) == 5, None
    thumb_seen = whole or max(gaps) > _THUMB_GAP_RAD
    if thumb_seen:
        thumb = fan[-1 if side is Side.LEFT else 0]
        if not thumb.is_clipped and thumb.width < 0.7 * median([digit.width for digit in fan]):
            return None
        thumb_valley = valleys[-1 if side is Side.LEFT else 0]
        fan, valleys = (fan[:-1], valleys[:-1]) if side is Side.LEFT else (fan[1:], valleys[1:])
    seen = [digit for digit in fan if not digit.is_clipped]
    if len(seen) < 2:
        return None
    widths = [digit.width for digit in seen]
    width = float(median(widths))
    if len(fan) == 3:
        pair = int(np.argmax(widths))
        if len(seen) < 3 or not 1.5 < widths[pair] / width < 2.6:
            return None
        valleys.insert(pair, fan[pair].root)
    elif max(widths) > (1.7 if whole else 1.5) * width or min(widths) < 0.45 * width:
        return None
    heading = _heading(seen)
    ordered = np.array(valleys[::-1], np.float64)
    # The little finger is thinner than the index finger, and its valley lies lower.
    drop = (ordered[0] - ordered[2]) @ heading / circle.radius
    taper = 0.0 if fan[0].is_clipped or fan[-1].is_clipped else fan[-1].width - fan[0].width
    if not thumb_seen and abs(drop) > 0.3 and taper * np.sign(drop) < -0.1 * width:
        return None  # a low digit that is the thicker is the thumb, and a finger is missing
    if not thumb_seen:
        side = stump or (Side.LEFT if drop + 2 * taper > 0 else Side.RIGHT)
    length = float(median([digit.length for digit in fan]))
    return Fingers(ordered, side, width, length, heading, digits, thumb_valley)


def _turning_points(reach: Vector) -> list[int]:
    """Return dips and peaks in turn, from dip to dip, leaving out the ripples between them."""
    slope = np.sign(reach[1:] - reach[:-1])
    candidates = np.concatenate([1 + (slope[1:] != slope[:-1]).nonzero()[0], [len(reach) - 1]])
    turns, direction = [], -1
    extreme, level = 0, float(reach[0])
    for index, value in zip(candidates.tolist(), reach.take(candidates).tolist(), strict=True):
        change = (value - level) * direction
        if change > 0:
            extreme, level = index, value
        elif change < -_MIN_PROMINENCE:
            turns.append(extreme)
            extreme, level, direction = index, value, -direction
    return [*turns, extreme]


def _fan(
    outline: Points, circle: Circle, digits: list[Digit], shape: tuple[int, ...]
) -> tuple[list[Digit], list[Points]]:
    """Return the longest run of neighbouring digits, and the valleys between them."""
    digits = [digit for digit in digits if _may_be_of_a_hand(digit)]
    if len(digits) < 4:
        return [], []
    gaps = _gaps_rad([digit.tip for digit in digits], circle)
    valleys, breaks = [], []
    for index, (first, second) in enumerate(pairwise([*digits, digits[0]])):
        valley, bottom = _valley(outline, first, second)
        valleys.append(valley)
        # Corners of the wrist and of the frame stick out too, but with no notch beside them.
        is_notch = _opening_rad(outline, bottom, circle) < _WIDEST_NOTCH_RAD
        if not is_notch or gaps[index] >= _WIDEST_GAP_RAD or is_at_frame(outline[bottom].tolist(), shape):
            breaks.append(index)
    breaks = breaks or [int(gaps.argmax())]
    before, last = max(pairwise([*breaks, breaks[0] + len(digits)]), key=lambda run: run[1] - run[0])
    return (digits * 2)[before + 1 : last + 1], (valleys * 2)[before + 1 : last]


def _may_be_of_a_hand(digit: Digit) -> bool:
    # A stub of a thumb measures as wide as the ball that it stands on.
    is_slim_enough = digit.width < _TWO_FINGERS_WIDTH or digit.length < _STUB_LENGTH
    return digit.is_clipped or (digit.width > _THINNEST_FINGER and is_slim_enough)


def _sides(outline: Points, index: int, circle: Circle) -> Points:
    """Return a point of the outline between two others, far enough away that a nick does not count."""
    reach = max(3, round(0.45 * circle.radius))
    return outline.take([index - reach, index, index + reach], axis=0, mode="wrap")


def _opening_rad(outline: Points, index: int, circle: Circle) -> float:
    behind, here, ahead = (complex(*point) for point in _sides(outline, index, circle).tolist())
    return abs(cmath.phase((ahead - here) * (behind - here).conjugate()))


def _gaps_rad(points: list[Points], circle: Circle) -> Vector:
    """Return the anticlockwise angle from each point to the next, and from the last to the first."""
    bearings = [math.atan2(y - circle.y, x - circle.x) for x, y in np.array(points).tolist()]
    return np.array([(one - other) % math.tau for one, other in pairwise([*bearings, bearings[0]])])


def _valley(outline: Points, first: Digit, second: Digit) -> tuple[Points, int]:
    """Return the stretch of outline between two tips that is furthest from both, and an index in it."""
    count = (second.tip_index - first.tip_index) % len(outline)
    wrapped = max(first.tip_index + count - len(outline), 0)
    between = np.concatenate([outline[first.tip_index :][:count], outline[:wrapped]], dtype=np.float64)
    places = between.view(np.complex128)[:, 0]
    depth = np.abs(places - complex(*first.tip.tolist())) + np.abs(places - complex(*second.tip.tolist()))
    deepest = int(depth.argmax())
    weights = np.maximum(depth - (depth.item(deepest) - 2.5), 0)
    return weights.dot(between) / weights.sum(), (first.tip_index + deepest) % len(outline)
