"""How well a digit lies on a frame's edges, whether it is warmer or colder than what is behind it.

A rewarming finger passes through the room's temperature, at one end before the other. So an edge counts with
either sign, and a faint one as much as a strong one. Only the two sides at one place must agree.
"""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Places, Vector
from thermogui.imaging.filters import blur
from thermogui.imaging.registration import warp
from thermogui.palm.following.model import ROOT_WIDTH, TIP_WIDTH, Hand

_RADIUS_PX = 26  # a palm's, in the picture that is worked on
_MARGIN = 1.2  # around the hand, in palm radii
_SHARP_PX, _SMOOTH_PX = 0.9, 2.7
_FAINTEST_K_PER_PX = 0.008
_NOISE_MARGIN = 3.0
_ONE_SIDE = 0.3
_STATIONS = np.linspace(0.15, 1, 7)
_CAP = np.exp(1j * np.radians([-55, -25, 0, 25, 55]))
_NEIGHBOURHOOD = np.ones((7, 7), np.uint8)


class Edges:
    """The edges around a hand, each about 1 across where it stands clear of the noise."""

    def __init__(self, temperature_k: Image, near: Hand) -> None:
        points = np.array([*near.tips, near.centre])
        margin = _MARGIN * near.radius_px * (1 + 1j)
        self._step_px = step_px = near.radius_px / _RADIUS_PX
        self._corner = complex(points.real.min(), points.imag.min()) - margin
        extent = (complex(points.real.max(), points.imag.max()) + margin - self._corner) / step_px
        smoothed = cv2.blur(temperature_k, (2 * int(step_px / 2 + 0.25) + 1,) * 2)  # or noise would alias
        to_frame = np.array([[step_px, 0, self._corner.real], [0, step_px, self._corner.imag]])
        small = warp(smoothed, to_frame, (int(extent.real), int(extent.imag)))
        small -= small[0, 0]
        # Without the slow slopes of the skin's own heat.
        detail = blur(small, _SHARP_PX) - blur(small, _SMOOTH_PX)
        across, down = (cv2.Sobel(detail, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
        strength = cv2.magnitude(across, down)
        sample = strength[::3, ::3]
        noise = float(np.percentile(sample[sample > 1e-5], 35)) if sample.max() > 1e-5 else 0.0
        scale = cv2.dilate(strength, _NEIGHBOURHOOD) + max(_NOISE_MARGIN * noise, _FAINTEST_K_PER_PX)
        self._slopes = cv2.merge([across / scale, down / scale])

    def across(self, places: Places, normals: Places) -> Vector:
        """Return the slope at each place, along its normal."""
        inside = ((places - self._corner) / self._step_px).astype(np.complex64).reshape(-1, places.shape[-1])
        where = inside.view(np.float32).reshape(*inside.shape, 2)
        slopes = cv2.remap(self._slopes, where, None, cv2.INTER_LINEAR).reshape(*places.shape, 2)
        return np.asarray(slopes[..., 0] * normals.real + slopes[..., 1] * normals.imag)

    def sides(self, middles: Places, headings: Places, half_widths_px: Vector) -> Vector:
        """Return how well there is a bar of this width at each place, from 0 to 1."""
        right = 1j * headings
        one, other = (self.across(middles + way * half_widths_px, way) for way in (right, -right))
        # One side alone still draws a digit towards it, and is never enough to show one.
        return np.asarray(
            _ONE_SIDE * np.abs(one + other) / 2 + (1 - _ONE_SIDE) * np.sqrt(np.maximum(one * other, 0))
        )

    def ends(self, tips: Places, headings: Places, half_widths_px: Vector) -> Vector:
        """Return how well a rounded end lies at each tip, from 0 to 1. The last axis has length one."""
        normals = headings * _CAP
        around = tips + (normals - headings) * half_widths_px
        return np.asarray(np.abs(self.across(around, normals).mean(axis=-1)))

    def fit(self, roots: Places, tips: Places, half_widths_px: Vector) -> tuple[Vector, Vector]:
        """Return how well each digit's sides lie, at places from its root on, and how well its end does."""
        roots, tips, half_widths_px = roots[..., None], tips[..., None], half_widths_px[..., None]
        headings = (tips - roots) / np.abs(tips - roots)
        middles = roots + _STATIONS * (tips - headings * TIP_WIDTH * half_widths_px - roots)
        widths_px = half_widths_px * (ROOT_WIDTH + _STATIONS * (TIP_WIDTH - ROOT_WIDTH))
        return self.sides(middles, headings, widths_px), self.ends(tips, headings, TIP_WIDTH * half_widths_px)

    def score(self, roots: Places, tips: Places, half_widths_px: Vector) -> Vector:
        sides, ends = self.fit(roots, tips, half_widths_px)
        return np.asarray(0.65 * sides.mean(axis=-1) + 0.35 * ends)

    def at_tips(self, hand: Hand) -> Vector:
        """Return how clearly each fingertip shows: it needs both its sides and its end."""
        sides, ends = self.fit(hand.roots, hand.tips, hand.half_widths_px)
        return np.asarray(np.minimum(sides[:, -3:].mean(axis=-1), ends))
