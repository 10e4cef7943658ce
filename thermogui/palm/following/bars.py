"""Finding a hand by its thumb and the gaps between its fingers, where it has cooled the table around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask
from thermogui.palm.following.model import Hand

_WINDOWS = (1 / 18, 1 / 10)  # of the frame's longer side: a finger is narrower
_SHARES = (0.2, 0.35, 0.1)  # of the strongest contrast
_FAINTEST_K = 0.08
_MAX_BARS = 6
_AROUND_GAPS = np.array([[3, -1, 0], [1, 1, 0], [0, 1, 1], [0, -1, 3]]) / 2
_WIDEST_FAN_RAD = np.radians(32)


@dataclass(frozen=True)
class _Bar:
    """A narrow stretch that differs from both its sides. Its ends are complex numbers."""

    root: complex
    tip: complex

    def pointing(self, heading: complex) -> "_Bar":
        return self if ((self.tip - self.root) / heading).real > 0 else _Bar(self.tip, self.root)


def hands_by_their_digits(temperature_k: Image) -> Iterator[Hand]:
    for share in _WINDOWS:
        window = np.ones((2 * round(share * max(temperature_k.shape) / 2) + 1,) * 2, np.uint8)
        cold, warm = (
            _bars_at_each_level(cv2.morphologyEx(temperature_k, kind, window))
            for kind in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT)
        )
        for between, digits in ((warm, cold), (cold, warm)):
            for gaps, thumbs in zip(between, digits, strict=True):
                yield from _hands_among(gaps, thumbs)


def _bars_at_each_level(contrast_k: Image) -> list[list[_Bar]]:
    strongest_k = float(np.percentile(contrast_k[::2, ::2], 99.5))
    return [_bars(contrast_k > max(share * strongest_k, _FAINTEST_K)) for share in _SHARES]


def _bars(mask: Mask) -> list[_Bar]:
    solid = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    blobs = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    bars = []
    for blob in sorted(blobs, key=len, reverse=True)[: 2 * _MAX_BARS]:
        moments = cv2.moments(blob)
        if (area := moments["m00"]) < 40:
            continue
        axis = np.exp(0.5j * np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]))
        centre = complex(moments["m10"], moments["m01"]) / area
        offsets = (blob[:, 0] @ np.array([1, 1j]) - centre) / axis
        length_px = float(np.ptp(offsets.real))
        if 2 < length_px**2 / area < 25 and np.ptp(offsets.imag) < 2.5 * area / length_px:
            ends = centre + axis * np.array([offsets.real.min(), offsets.real.max()])
            bars.append(_Bar(ends[0], ends[1]))
    return bars[:_MAX_BARS]


def _hands_among(gaps: list[_Bar], thumbs: list[_Bar]) -> Iterator[Hand]:
    """Put four fingers around each three gaps, and try each thumb beside them."""
    for row in filter(None, map(_as_fan, combinations(gaps, 3))):
        webs, mouths = np.array([(gap.root, gap.tip) for gap in row]).T
        roots, ends = _AROUND_GAPS @ webs, _AROUND_GAPS @ mouths
        tips = roots + (ends - roots) / np.abs(ends - roots) * np.abs(mouths - webs).max()
        wrist = 2 * webs.mean() - mouths.mean()
        for bar in thumbs:
            thumb = bar.pointing(bar.root + bar.tip - 2 * wrist)
            if hand := Hand.with_digits(np.array([thumb.root, *roots]), np.array([thumb.tip, *tips])):
                yield hand


def _as_fan(bars: tuple[_Bar, ...]) -> list[_Bar] | None:
    """Return the bars in a clockwise row and pointing outward, if they fan out as fingers do."""
    axes = np.array([bar.tip - bar.root for bar in bars])
    heading = complex(np.sqrt((axes**2 / np.abs(axes) ** 2).sum())) + 1e-9
    if np.abs(np.angle((axes / heading) ** 2)).max() > 2 * _WIDEST_FAN_RAD:
        return None
    for way in (heading, -heading):
        row = sorted((bar.pointing(way) for bar in bars), key=lambda bar: ((bar.root + bar.tip) / way).imag)
        if np.angle((row[-1].tip - row[-1].root) / (row[0].tip - row[0].root)) > 0:
            return row
    return None
