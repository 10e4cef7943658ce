"""A hand as a palm and five tapered digits. Points are complex numbers, x + iy, in the frame's pixels."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Places, Points, Vector
from thermogui.core.frames import Side
from thermogui.imaging.measuring import Outline, Shape
from thermogui.palm.locating.shape import Palm

DIGITS = ("thumb", "index", "middle", "ring", "little")
PALM = "palm"
FINGERS = ("thumb", *(f"{name} finger" for name in DIGITS[1:]))
TIPS = tuple(f"{name} tip" for name in DIGITS)
ROOT_WIDTH, TIP_WIDTH = 1.1, 0.82
"""Of a digit's width halfway along."""
# Regions keep clear of the skin's edge, where the lens blurs it and its emissivity falls.
_PALM_SHARE, _DIGIT_SHARE = 0.7, 0.55
# Of a usual hand, in its palm's radii.
_RADIUS_OVER_KNUCKLES = 0.6
_ROOTS_FROM_CENTRE, _NEAREST_ROOT = 1.4, 1.0
_THUMB_ROOT = -0.2 + 1.2j
_THUMB_OVER_FINGER = 0.75
_USUAL_HALF_WIDTHS = np.array([0.23, 0.2, 0.2, 0.2, 0.18])
_PAD_BEHIND_TIP = 1.5  # in the tip's half widths


@dataclass(frozen=True, eq=False)
class Hand:
    """Where a hand is. Each array has one entry a digit, from the thumb."""

    centre: complex
    radius_px: float
    roots: Places
    tips: Places
    """The very ends."""
    half_widths_px: Vector
    side: Side
    """The outline's, read as a palm."""

    @classmethod
    def of(cls, palm: Palm) -> "Hand":
        """Take the digits of an outline that shows all five."""
        digits = palm.fingers.digits[::-1] if palm.side is Side.LEFT else palm.fingers.digits
        tips, middles, roots = (
            np.array([complex(*getattr(digit, point)) for digit in digits])
            for point in ("tip", "middle", "root")
        )
        # A digit's root is known only along it, since an outer one has a valley on just one side.
        headings = _unit(_unit(tips - middles) + _unit(middles - roots) * [0, 0.5, 1, 1, 0.5])
        roots = middles - headings * np.abs(middles - roots)
        inside_px = _NEAREST_ROOT * palm.size_px - ((roots - complex(*palm.centre)) / headings).real
        roots += headings * np.clip(inside_px, 0, np.abs(middles - roots))
        half_widths_px = palm.size_px * np.clip([digit.width / 2 for digit in digits], 0.12, 0.3)
        return cls(complex(*palm.centre), palm.size_px, roots, tips, half_widths_px, palm.side)

    @classmethod
    def with_digits(cls, roots: Places, tips: Places) -> "Hand | None":
        """Return a usual hand for a thumb and four fingers in a clockwise row, unless no hand has them so."""
        headings = _unit(tips - roots)
        heading = _unit(headings[1:].sum())
        is_left = ((tips[0] - tips[1:].mean()) / heading).imag < 0
        order = [0, 1, 2, 3, 4] if is_left else [0, 4, 3, 2, 1]
        roots, tips, headings = roots[order], tips[order], headings[order]
        roots[0] = tips[0] - headings[0] * _THUMB_OVER_FINGER * abs(tips[2] - roots[2])
        radius_px = _RADIUS_OVER_KNUCKLES * abs(roots[4] - roots[1])
        centre = roots[1:].mean() - _ROOTS_FROM_CENTRE * radius_px * heading
        # In radii, with the real part towards the fingers and the imaginary part towards the thumb.
        seen = np.array([roots, tips]) - centre
        seen = (seen / heading).conj() / radius_px if is_left else seen / heading / radius_px
        spacings = -np.diff(seen[0, 1:].imag)
        is_row = 0.3 < spacings.min() <= spacings.max() < 0.9 and np.ptp(seen[0, 1:].real) < 0.9
        has_thumb = (
            abs(seen[0, 0] - _THUMB_ROOT) < 1.1 and 1.5 < abs(seen[1, 0]) < 3.2 and seen[1, 0].imag > 1
        )
        if not (is_row and has_thumb and 2 < abs(seen[1, 2]) < 3.8):
            return None
        side = Side.LEFT if is_left else Side.RIGHT
        return cls(complex(centre), radius_px, roots, tips, radius_px * _USUAL_HALF_WIDTHS, side)

    @property
    def headings(self) -> Places:
        return _unit(self.tips - self.roots)

    @property
    def pads(self) -> Places:
        """The middle of each fingertip's region."""
        return self.tips - self.headings * _PAD_BEHIND_TIP * TIP_WIDTH * self.half_widths_px

    def moved(self, turn: complex, shift: complex) -> "Hand":
        """Return it turned and scaled about its centre, and then shifted."""
        roots, tips = (self.centre + shift + turn * (ends - self.centre) for ends in (self.roots, self.tips))
        radius_px, half_widths_px = self.radius_px * abs(turn), self.half_widths_px * abs(turn)
        return Hand(self.centre + shift, radius_px, roots, tips, half_widths_px, self.side)

    def tip(self, digit: int) -> Outline:
        radius_px = _DIGIT_SHARE * TIP_WIDTH * self.half_widths_px[digit]
        return Outline.disc(as_points(self.pads[digit]), radius_px)

    def finger(self, digit: int) -> Outline:
        heading, reach_px = self.headings[digit], _DIGIT_SHARE * self.half_widths_px[digit]
        end = self.pads[digit] + heading * TIP_WIDTH * reach_px
        across = (
            1j * heading * np.maximum(reach_px * np.array([1, TIP_WIDTH, TIP_WIDTH, 1]), 0.6) * [1, 1, -1, -1]
        )
        return Outline(
            Shape.POLYGON, as_points(np.array([self.roots[digit], end, end, self.roots[digit]]) + across)
        )


def palm_region(centre: complex, radius_px: float) -> Outline:
    return Outline.disc(np.array([centre.real, centre.imag]), _PALM_SHARE * radius_px)


def as_points(places: Places) -> Points:
    return np.stack([places.real, places.imag], axis=-1)


def _unit(vectors: Places) -> Places:
    return np.asarray(vectors / (np.abs(vectors) + 1e-9))
