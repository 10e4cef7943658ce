"""The quality check: what is wrong with a presentation. Lengths are in palm radii unless named otherwise."""

from collections.abc import Sequence

import numpy as np

from thermogui.core.arrays import Image, Points, Vector
from thermogui.core.frames import DEFAULT_FPS
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.core.rejection import Rejection
from thermogui.imaging.thresholds import quantile
from thermogui.palm.locating.edges import Edge, at_frame, measure_edge
from thermogui.palm.locating.fingers import clefts, finger_like, side_by_side
from thermogui.palm.locating.head import has_fingers_on_a_head, has_head_behind
from thermogui.palm.locating.shape import Blob, Palm

SMALLEST_RADIUS_PX = 20
COLDEST_PALM_K = ZERO_CELSIUS_K + 24
_HOTTEST_PALM_K = ZERO_CELSIUS_K + 43
MIN_CONTRAST_K = 1.8
_MIN_PATTERN_K = 0.015
_WIDEST_BLUR = 0.06
_ALWAYS_SHARP_PX = 2.2
_FASTEST_RADII_PER_S = 1.0
_FULL_PALM_SPANS = 0.88  # a circle this large for its fingers has only been grazed by the frame


def check_palm(temperature_k: Image, palm: Palm) -> Rejection | None:
    """Return what is wrong, if anything, with a blob that has the shape of a hand."""
    skin_k = _core(temperature_k, palm)
    level_k = quantile(skin_k, 0.5)
    if level_k > _HOTTEST_PALM_K:
        return Rejection.NO_HAND
    if palm.circle.radius < SMALLEST_RADIUS_PX:
        return Rejection.CUT_OFF if _is_cut_off(temperature_k, palm) else Rejection.TOO_FAR
    edge = _edge(temperature_k, palm)
    if _is_cold(level_k, edge):
        return Rejection.TOO_COLD
    if _is_blurred(edge, palm):
        return Rejection.OUT_OF_FOCUS
    if has_head_behind(palm):
        return Rejection.MERGED_WITH_FACE
    if _is_cut_off(temperature_k, palm):
        return Rejection.CUT_OFF
    if skin_k.std() < _MIN_PATTERN_K:
        return Rejection.NO_PATTERN
    return None


def is_beyond_doubt(temperature_k: Image, palm: Palm) -> bool:
    """Check for five long digits inside a true edge: more than a threshold carves out of a face or shirt."""
    return palm.fingers.whole and palm.fingers.length > 0.7 and _edge(temperature_k, palm).faded_share < 0.3


def diagnose(temperature_k: Image, blob: Blob) -> Rejection:
    """Say why a blob that is not a whole hand may yet be one."""
    fingers = [digit for digit in finger_like(blob.digits) if digit.length > 1.2 * digit.width]
    level_k = quantile(_core(temperature_k, blob), 0.5)
    edge = _edge(temperature_k, blob)
    cut_off = _is_cut_off(temperature_k, blob)
    if level_k > _HOTTEST_PALM_K:
        return Rejection.NO_HAND
    for applies, cause in (
        (_is_cold(level_k, edge), Rejection.TOO_COLD),
        (blob.circle.radius < SMALLEST_RADIUS_PX, Rejection.CUT_OFF if cut_off else Rejection.TOO_FAR),
        (_is_blurred(edge, blob), Rejection.OUT_OF_FOCUS),
    ):
        if applies:
            return cause if side_by_side(fingers, blob.circle) >= 3 else Rejection.NO_HAND
    if has_fingers_on_a_head(blob):
        return Rejection.MERGED_WITH_FACE
    is_close_up = _is_close_up(temperature_k, blob, edge, level_k)
    if (fingers or is_close_up) and edge.faded_share > 0.3:
        return Rejection.TOO_COLD
    if cut_off:
        is_hand = (
            is_close_up or side_by_side(fingers, blob.circle) >= 2 or (fingers and len(blob.digits) <= 4)
        )
        return Rejection.CUT_OFF if is_hand else Rejection.NO_HAND
    # Closed fingers still reach further from the centre than any part of a head does.
    is_mitten = any(
        0.3 < digit.width < 2.5
        and 2.1 < np.linalg.norm(digit.tip - blob.circle.centre) / blob.circle.radius < 3.8
        and not at_frame(digit.tip, temperature_k.shape)
        for digit in blob.digits
    )
    if not is_mitten and not is_close_up:
        return Rejection.NO_HAND
    return Rejection.TOO_COLD if edge.faded_share > 0.2 else Rejection.FINGERS_CLOSED


def is_moving(valleys: Sequence[Points], radius_px: float, times_s: Vector | Sequence[float]) -> bool:
    """Return whether a palm's valleys, seen at these times, move more than tremor and sway explain."""
    steps = np.median(np.linalg.norm(np.diff(np.array(valleys), axis=0), axis=2), axis=1) / radius_px
    # Valleys jitter by a few hundredths of the radius, which a fast camera would read as speed.
    elapsed_s = np.abs(np.diff(times_s))
    elapsed_s[elapsed_s == 0] = 1 / DEFAULT_FPS  # a stack of pages has no times
    return len(steps) > 0 and bool(np.median(steps - _FASTEST_RADII_PER_S * elapsed_s) > 0.03)


def _core(temperature_k: Image, blob: Blob, half_side: float = 0.55) -> Image:
    x = round(blob.circle.x)
    y = round(blob.circle.y)
    reach = round(half_side * blob.circle.radius)
    return temperature_k[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]


def _edge(temperature_k: Image, blob: Blob) -> Edge:
    """Return the edge near the palm; fingertips are often cool and faint."""
    near = blob.reach < 2
    return measure_edge(temperature_k, blob.outline, max(4, round(0.2 * blob.circle.radius)), near)


def _is_cold(level_k: float, edge: Edge) -> bool:
    return level_k < COLDEST_PALM_K or level_k - edge.outside_k < MIN_CONTRAST_K


def _is_blurred(edge: Edge, blob: Blob) -> bool:
    return edge.blur_px > max(_ALWAYS_SHARP_PX, _WIDEST_BLUR * blob.circle.radius)


def _is_close_up(temperature_k: Image, blob: Blob, edge: Edge, level_k: float) -> bool:
    """Return whether a large blob shows the wall in two clefts, or spans the frame and shows it in one."""
    if blob.circle.radius < min(blob.frame_shape) / 4:
        return False
    long_axis = int(blob.frame_shape[0] > blob.frame_shape[1])
    offsets = blob.outline - blob.circle.centre
    level_with_circle = offsets[np.abs(offsets[:, 1 - long_axis]) < 0.7 * blob.circle.radius, long_axis]
    is_across = np.ptp(level_with_circle) > 0.9 * max(blob.frame_shape)
    mouths = clefts(blob.outline, blob.circle, blob.digits, blob.frame_shape)
    wall_k = edge.outside_k + 0.3 * (level_k - edge.outside_k)
    open_clefts = sum(temperature_k[round(y), round(x)] < wall_k for x, y in mouths)
    return bool(open_clefts >= 2 or (is_across and open_clefts))


def _is_cut_off(temperature_k: Image, blob: Blob) -> bool:
    """Return whether the palm leaves the frame, which would shrink its circle. Wrist and fingertips may."""
    near = blob.reach < 1.12
    framed = at_frame(blob.outline, temperature_k.shape)
    if not (near & framed).any():
        return False
    if not isinstance(blob, Palm):
        return True
    if blob.circle.radius > _FULL_PALM_SPANS * blob.span_px:
        return False
    across = (blob.outline[near & ~framed] - blob.circle.centre) @ blob.right / blob.circle.radius
    return not ((across > 0.7).any() and (across < -0.7).any())
