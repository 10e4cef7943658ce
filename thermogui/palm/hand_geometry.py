"""The proportions of a hand, each with its uncertainty."""

from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Places, Points, Vector
from thermogui.core.frames import Side
from thermogui.palm.finger_edges import EdgeFinder, Steps
from thermogui.palm.locating.edges import at_frame
from thermogui.palm.locating.shape import Palm
from thermogui.palm.sample import PalmSample

# Digits run from the little finger to the thumb. The groups are the measures that err together.
LENGTHS = slice(0, 6)
"""Of the five digits, and from the fingers' bases down to the thumb's valley."""
WIDTHS = slice(6, 15)
"""Of the four fingers near their bases, and of the five digits further up."""
SPANS = slice(15, 18)
"""From each knuckle to the next."""
BREADTH = slice(18, 19)
"""Of the palm."""
MEASURES = 19

# These distances are in pitches, from one finger to the next, which a cropped hand still shows.
# The first half of a digit's stations gives its lower width, and the second its upper one.
_STATIONS = np.outer([0.75, 0.95, 1.0, 0.95, 0.6], np.linspace(0.5, 2.3, 16))
_THUMB_LENGTH = 1.9
_KNUCKLE_DEPTH = 0.5
_MIN_WIDTH = 0.42
_USUAL_STAGGER = np.array([-0.4, 0.15, 0.0])  # the valleys' heights beside the index finger's
_STAGGER_SPREAD, _MAX_STAGGER = 0.2, 0.45

_MAX_SPLAY_RAD = np.radians(60)
_MIN_SIDE_SHARE = 0.2  # of the steepness of the digit's other side
_SHARP_VALLEY = 0.5  # of the steepness of the sides next to it
_MIN_ERROR, _MAX_ERROR = 0.005, 0.25


@dataclass(frozen=True)
class _Digits:
    """The middle lines of the five digits. A thumb that is not seen is NaN."""

    bases: Places
    axes: Places

    def level_with(self, places: Places) -> Places:
        """Return the point of each middle line that is nearest to that digit's place."""
        nearest: Places = self.bases + self.axes * _along(places - self.bases, self.axes)
        return nearest


def measure_hand(sample: PalmSample) -> Image:
    """Return 2 x MEASURES: logarithms of lengths in pixels, and their standard errors. NaN where unseen."""
    with np.errstate(invalid="ignore", divide="ignore"):
        lengths_px, errors_px = _measure(sample.temperature_k.astype(np.float32, copy=False), sample.palm)
        errors = np.hypot(errors_px / lengths_px, _MIN_ERROR)
        is_seen = (lengths_px > 0) & (errors < _MAX_ERROR)
        return np.where(is_seen, [np.log(lengths_px), errors], np.nan).astype(np.float32)


def _measure(temperature_k: Image, palm: Palm) -> Image:
    """Return 2 x MEASURES: lengths and their errors, in pixels."""
    rough_valleys = _rough_valleys(palm)
    heading = _places(palm.fingers.heading)
    pitch_px = max(float(abs(_along(rough_valleys[2] - rough_valleys[0], 1j * heading))) / 2, 2.0)
    edges = EdgeFinder(temperature_k, pitch_px, _wall_k(temperature_k, palm))
    digits, rough_tips = _rough_digits(palm, rough_valleys, pitch_px, temperature_k.shape)

    sides = _trace(edges, digits, pitch_px)
    digits = _middle_lines(digits, sides)
    valleys = _valleys(edges, digits, sides, rough_valleys, pitch_px)
    valleys = _settled(valleys, rough_valleys, digits.axes[1:3].mean(), pitch_px)
    tips = _tips(edges, digits, rough_tips, pitch_px)

    # Once more from the true bases, so that nothing is left of the threshold's outline.
    starts = _beside(valleys.places)
    thumb_start = tips.places[4] - _THUMB_LENGTH * pitch_px * digits.axes[4]
    digits = _Digits(digits.level_with(np.append(starts[:4], thumb_start)), digits.axes)
    sides = _trace(edges, digits, pitch_px)
    digits = _middle_lines(digits, sides)

    lengths_px = _along(tips.places - starts, digits.axes)
    length_errors_px = np.hypot(tips.errors_px, _beside(valleys.errors_px))
    widths = _widths(digits, sides)
    spans = _spans(digits, widths[1, :4], pitch_px)
    web_px = _along(starts[1:3].mean() - starts[4], digits.axes[1:3].mean())
    web_error_px = np.hypot(valleys.errors_px[3], valleys.errors_px[:3].mean())
    # A thumb that runs off the frame has no sure direction, and so no sure valley.
    web = np.where(np.isnan(tips.places[4]), np.nan, [[web_px], [web_error_px]])
    return np.hstack([[lengths_px, length_errors_px], web, widths, spans, _breadth(edges, digits, pitch_px)])


def _rough_valleys(palm: Palm) -> Places:
    """Return the locator's valleys from the little finger's to the thumb's, which is NaN if unseen."""
    between = _places(palm.valleys[::-1] if palm.side is Side.LEFT else palm.valleys)
    thumb = palm.fingers.thumb_valley
    return np.append(between, np.nan if thumb is None else _places(thumb))


def _wall_k(temperature_k: Image, palm: Palm) -> float:
    """Return the usual temperature behind the fingers."""
    thinned_k = temperature_k[::4, ::4]
    around = np.zeros(thinned_k.shape, np.uint8)
    cv2.circle(around, (palm.valleys[1] / 4).astype(int).tolist(), round(palm.circle.radius / 2), (1,), -1)
    cv2.fillPoly(around, [(palm.outline / 4).round().astype(np.int32)], (0,))
    return float(np.median(thinned_k[around > 0] if around.any() else thinned_k))


def _rough_digits(
    palm: Palm, valleys: Places, pitch_px: float, shape: tuple[int, ...]
) -> tuple[_Digits, Places]:
    """Return the digits as the locator saw them, and their tips, which are NaN off the frame."""
    seen = palm.fingers.digits if palm.side is Side.LEFT else palm.fingers.digits[::-1]
    has_thumb = palm.fingers.thumb_valley is not None
    fingers = seen[:-1] if has_thumb else seen
    heading = _places(palm.fingers.heading)
    thumbward = 1j * np.sign(_along(valleys[2] - valleys[0], 1j * heading))
    outer = np.array([-0.5, 0, 0, 0.5]) * pitch_px * thumbward
    if len(fingers) != 4:  # two that touch are one digit to the locator
        roots = _places(np.array([finger.root for finger in fingers]))
        nearest = np.abs((_beside(valleys)[:4] + outer * heading)[:, None] - roots).argmin(axis=1)
        fingers = [fingers[index] for index in nearest]
    points = np.array([[digit.root, digit.tip] for digit in [*fingers, seen[-1]]])
    roots, tips = _places(points).T
    splay_rad = np.angle((tips - roots) / heading)
    splay_rad[:4] = splay_rad[:4].clip(-_MAX_SPLAY_RAD, _MAX_SPLAY_RAD)
    axes = heading * np.exp(1j * splay_rad)
    thumb_base = tips[4] - _THUMB_LENGTH * pitch_px * axes[4] if has_thumb else np.nan
    bases = np.append(_beside(valleys)[:4] + outer * axes[:4], thumb_base)
    return _Digits(bases, axes), np.where(at_frame(points[:, 1], shape), np.nan, tips)


def _trace(edges: EdgeFinder, digits: _Digits, pitch_px: float) -> Steps:
    """Return digits x 2 sides x stations."""
    guesses = edges.straight_sides(digits.bases, digits.axes, _STATIONS)
    outwards = 1j * digits.axes[:, None, None] * np.array([[-1], [1]])
    sides = edges.steps(guesses, outwards, 0.2, edges.polarity(guesses.mean(axis=1))[:, None])
    # Where one side is off the frame or against the next finger, a vein or a crease may pass for it.
    widths = np.abs(sides.places[:, :1] - sides.places[:, 1:]) / pitch_px
    is_faint = sides.falls_k < _MIN_SIDE_SHARE * sides.falls_k.max(axis=1, keepdims=True)
    return sides.only((widths > _MIN_WIDTH) & ~is_faint)


def _middle_lines(digits: _Digits, sides: Steps) -> _Digits:
    """Fit a line midway between each digit's sides, as a small correction to the line that it had."""
    middles = (sides.places.mean(axis=1) - digits.bases[:, None]) / digits.axes[:, None]
    weights = np.nan_to_num(1 / (sides.errors_px**2).sum(axis=1))
    along_px, across_px = np.nan_to_num([middles.real, middles.imag])
    weights /= weights.sum(axis=1, keepdims=True) + 1e-9
    mean_along_px, mean_across_px = np.vecdot(weights, along_px), np.vecdot(weights, across_px)
    along_px -= mean_along_px[:, None]
    slants = np.vecdot(weights, along_px * across_px) / (np.vecdot(weights, along_px**2) + 0.5)
    bases = digits.bases + 1j * digits.axes * (mean_across_px - slants * mean_along_px)
    return _Digits(bases, digits.axes * np.exp(1j * np.arctan(slants)))


def _valleys(edges: EdgeFinder, digits: _Digits, sides: Steps, rough: Places, pitch_px: float) -> Steps:
    """Return where the skin ends, on the line up the middle of each gap between two digits."""
    outwards = np.exp(1j * np.angle(digits.axes[:-1] + digits.axes[1:]))
    half_widths_px = np.nan_to_num(_widths(digits, sides)[0, :4] / 2, nan=0.42 * pitch_px)
    thumbward = 1j * np.sign(_along(rough[2] - rough[0], 1j * outwards[1]))
    banks = []
    for fingers, towards in ((slice(0, 3), thumbward), (slice(1, 4), -thumbward)):
        bases, axes = digits.bases[fingers], digits.axes[fingers]
        banks.append(bases + axes * (_along(rough[:3] - bases, axes) + towards * half_widths_px[fingers]))
    guesses = np.append((banks[0] + banks[1]) / 2, rough[3])
    found = edges.steps(guesses, outwards, 0.5, edges.polarity(guesses - 0.5 * pitch_px * outwards))

    # A gap that closes gradually ends where the fingers meet, which moves as they spread.
    # Steepness is taken as a share of the contrast at that place, so that warm fingers change nothing.
    side_shares = sides.falls_k / edges.contrast_k(sides.places.mean(axis=1))[:, None]
    side_shares = np.fmax.reduce(side_shares[..., :4], axis=(1, 2))
    shares = found.falls_k / edges.contrast_k(found.places - 0.2 * pitch_px * outwards)
    sharpness = shares / np.fmin(side_shares[:-1], side_shares[1:])
    errors_px = np.hypot(found.errors_px, np.fmax(_SHARP_VALLEY - sharpness, 0) * pitch_px)
    return Steps(found.places, errors_px, found.falls_k)


def _settled(valleys: Steps, rough: Places, heading: Places, pitch_px: float) -> Steps:
    """Draw each doubtful valley between fingers towards the height that the others suggest."""
    places = valleys.places.copy()
    places[:3] = np.where(np.isnan(places[:3]), rough[:3], places[:3])
    errors_px = np.nan_to_num(valleys.errors_px, nan=0.5 * pitch_px)
    heights_px = _along(places[:3], heading) - _USUAL_STAGGER * pitch_px
    # Touching fingers make a valley look too high, and nothing makes one look too low.
    excess_px = np.maximum(heights_px - heights_px.min() - _MAX_STAGGER * pitch_px, 0)
    own = errors_px[:3] ** 2 + excess_px**2
    anatomy = (_STAGGER_SPREAD * pitch_px) ** 2
    weights = 1 / (own + anatomy)
    doubts = own * weights
    places[:3] += doubts * (np.average(heights_px, weights=weights) - heights_px) * heading
    errors_px[:3] = np.sqrt(doubts * anatomy + doubts**2 / weights.sum())
    return Steps(places, errors_px, valleys.falls_k)


def _tips(edges: EdgeFinder, digits: _Digits, rough: Places, pitch_px: float) -> Steps:
    """Look mostly beyond the rough tips, since a threshold cuts a cool finger short."""
    guesses = digits.level_with(rough)
    polarity = edges.polarity(guesses - 0.3 * pitch_px * digits.axes)
    return edges.steps(guesses + 0.4 * pitch_px * digits.axes, digits.axes, 0.8, polarity)


def _widths(digits: _Digits, sides: Steps) -> Image:
    """Return the widths and their errors, each from a band of stations."""
    widths_px = _along(sides.places[:, 1] - sides.places[:, 0], 1j * digits.axes[:, None])
    errors_px = np.hypot(sides.errors_px[:, 0], sides.errors_px[:, 1])
    lower, upper = np.split(np.stack([widths_px, errors_px]), 2, axis=-1)
    return _band_means(*np.concatenate([lower[:, :4], upper], axis=1))


def _band_means(widths_px: Image, errors_px: Image) -> Image:
    """Return each row's mean and its error. A width tapers, so a band seen in part is worth less."""
    is_seen = ~np.isnan(widths_px)
    weights = np.where(is_seen, 1 / errors_px, 0)
    totals = weights.sum(axis=1)
    widths_px = np.where(is_seen, widths_px, 0)
    means_px = np.vecdot(weights, widths_px) / totals
    scatter_px = np.sqrt(np.vecdot(weights, (widths_px - means_px[:, None]) ** 2) / totals)
    share = is_seen.mean(axis=1)
    edge_px = is_seen.sum(axis=1) / totals
    error_px = np.sqrt((0.5 * edge_px) ** 2 + (0.3 * scatter_px) ** 2 + (0.08 * (1 - share) * means_px) ** 2)
    return np.where(share > 0.3, [means_px, error_px], np.nan)


def _spans(digits: _Digits, width_errors_px: Vector, pitch_px: float) -> Image:
    """Return the distances across the hand between neighbouring knuckles, which spreading hardly moves."""
    axes = digits.axes[:4]
    knuckles = digits.bases[:4] - _KNUCKLE_DEPTH * pitch_px * axes
    across = 1j * np.exp(1j * np.angle(axes[:-1] + axes[1:]))
    spans_px = np.abs(_along(np.diff(knuckles), across))
    return np.array([spans_px, np.hypot(width_errors_px[:-1], width_errors_px[1:])])


def _breadth(edges: EdgeFinder, digits: _Digits, pitch_px: float) -> Image:
    """Return the palm's breadth over the knuckles, and its error."""
    little, index = digits.bases[0], digits.bases[3]
    across = (index - little) / abs(index - little)
    wristward = -1j * across * np.sign(_along(digits.axes[1], 1j * across))
    middles = np.array([[little], [index]]) + wristward * np.linspace(0.4, 0.8, 8) * pitch_px
    outwards = np.array([[-across], [across]])
    found = edges.steps(middles + 0.6 * pitch_px * outwards, outwards, 0.6, edges.polarity(middles))
    return _band_means(np.abs(np.diff(found.places, axis=0)), np.hypot(*found.errors_px)[None])


def _beside(valleys: Places) -> Places:
    """Return a value for each digit: that of the valley beside it, or the mean of two."""
    return np.array([valleys[0], valleys[:2].mean(), valleys[1:3].mean(), valleys[2], valleys[3]])


def _places(points: Points) -> Places:
    return np.asarray(points @ np.array([1, 1j]))


def _along(offsets: Places, directions: Places) -> Vector:
    distances: Vector = (offsets * np.conj(directions)).real
    return distances
