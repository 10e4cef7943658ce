"""Whether something as large as a head is joined to a hand.

The fingers give the scale: a span is two of their pitches, or the distance between the outer valleys.
Neither their thickness nor the pattern of the skin enters.
"""

import math
from itertools import pairwise

import numpy as np

from thermogui.core.arrays import Points
from thermogui.core.frames import Side
from thermogui.palm.locating.circles import Inside
from thermogui.palm.locating.fingers import finger_like, side_by_side
from thermogui.palm.locating.shape import Blob, Palm

# A palm's radius is 0.8 to 1.1 spans, and this far from the fingers it has narrowed to 0.9 or less.
_WIDEST_PALM_SPANS = 1.1
_NARROWEST_HEAD_SPANS = 1.25  # more than a palm, since closed fingers make the span look short
_WRIST_DEPTH_SPANS, _WIDEST_WRIST_SPANS = 1.7, 0.95
# How far from the fingers' axis a palm reaches on the little finger's side. The thumb's side varies too much.
_PALM_EDGE_SPANS = 1.28


def has_head_behind(palm: Palm) -> bool:
    """Return whether the circle bulges beside the fingers, or is too large and no wrist follows."""
    knuckles, span_px = (palm.valleys[0] + palm.valleys[2]) / 2, palm.span_px
    if palm.circle.radius < span_px:
        return False
    x, y = palm.fingers.heading
    towards_little_finger = np.array([-y, x] if palm.side is Side.LEFT else [y, -x])
    edge_px = (palm.centre - knuckles) @ towards_little_finger + palm.circle.radius
    if edge_px > _PALM_EDGE_SPANS * span_px:
        return True
    is_too_large = palm.circle.radius > _WIDEST_PALM_SPANS * span_px
    return is_too_large and _radius_beyond_palm(palm, knuckles, span_px) > _WIDEST_WRIST_SPANS


def has_fingers_on_a_head(blob: Blob) -> bool:
    """Return whether fingers stand on something wider than any palm, in a blob that reads as no hand."""
    fingers = [
        digit
        for digit in finger_like(blob.digits)
        if digit.length > 2.1 * digit.width and not digit.is_clipped
    ]
    if len(fingers) < 3 or side_by_side(fingers, blob.circle) < 2:
        return False
    roots = [digit.root for digit in fingers]
    first, second = min(pairwise([*roots, roots[0]]), key=lambda pair: math.dist(*pair))
    return (
        _radius_beyond_palm(blob, (first + second) / 2, 2 * math.dist(first, second)) > _NARROWEST_HEAD_SPANS
    )


def _radius_beyond_palm(blob: Blob, knuckles: Points, span_px: float) -> float:
    """Return the radius, in spans, of the largest inscribed circle whose centre is past the palm."""
    if math.dist(blob.circle.centre, knuckles) > _WRIST_DEPTH_SPANS * span_px:
        return blob.circle.radius / span_px
    return Inside(blob.outline).radius_beyond(knuckles, _WRIST_DEPTH_SPANS * span_px) / span_px
