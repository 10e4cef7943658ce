"""How the temperature falls across an outline."""

from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.thresholds import quantile

_LINES = 120
_BEHIND_HERE_AHEAD = np.array([[-4], [0], [4]])


@dataclass(frozen=True)
class Edge:
    """The background temperature at an outline, and how sharp the outline is."""

    outside_k: float
    blur_px: float
    """Of the sharper stretches: defocus blurs them all."""
    faded_share: float
    """How much of the outline is far softer than those, as where cold fingers fade into the room."""


def at_frame(points: Points, shape: tuple[int, ...]) -> Mask:
    x, y = points.T
    touching: Mask = (x <= 1) | (y <= 1) | (x >= shape[1] - 2) | (y >= shape[0] - 2)
    return touching


def is_at_frame(point: list[int], shape: tuple[int, ...]) -> bool:
    """Return `at_frame` of one point, at a tenth of the cost."""
    x, y = point
    return not (1 < x < shape[1] - 2 and 1 < y < shape[0] - 2)


@dataclass(frozen=True)
class Step:
    """How much warmer, or cooler, it is inside an outline than outside."""

    height_k: float
    missing_share: float
    """How much of the outline has no such step, as where a threshold runs through skin or across a wall."""


def step_across(temperature_k: Image, outline: Points) -> Step:
    profiles_k = _profiles(temperature_k, outline, max(3, max(temperature_k.shape) // 100), True)
    if not len(profiles_k):
        return Step(0.0, 1.0)
    drops_k = profiles_k[:, 0] - profiles_k[:, -1]
    is_missing = np.abs(drops_k) < 0.25 * quantile(drops_k, 0.8)
    return Step(quantile(drops_k, 0.5), np.count_nonzero(is_missing) / len(is_missing))


def measure_edge(temperature_k: Image, outline: Points, reach_px: int, where: Mask) -> Edge:
    profiles_k = _profiles(temperature_k, outline, reach_px, where)
    if not len(profiles_k):
        return Edge(float(temperature_k[outline[0, 1], outline[0, 0]]), 0.0, 0.0)
    steepest = np.maximum((profiles_k[:, :-1] - profiles_k[:, 1:]).max(axis=1), 1e-6)
    # A step blurred by a Gaussian is steepest at height / (sigma sqrt(2 pi)).
    blur_px = np.ptp(profiles_k, axis=1) / steepest / np.sqrt(2 * np.pi)
    outside_k = quantile(profiles_k[:, reach_px + 1 :].min(axis=1), 0.5)
    faded_share = float(np.mean(steepest < 0.25 * quantile(steepest, 0.8)))
    return Edge(outside_k, quantile(blur_px, 0.3), faded_share)


def _profiles(temperature_k: Image, outline: Points, reach_px: int, where: Mask | bool) -> Image:
    """Return short lines that cross the outline from inside to outside. The frame's border is no edge."""
    (usable,) = (where & ~at_frame(outline, temperature_k.shape)).nonzero()
    if not usable.size:
        return np.empty((0, 2 * reach_px + 1), np.float32)
    chosen = usable[:: 1 + len(usable) // _LINES]
    points = outline.take(chosen + _BEHIND_HERE_AHEAD, axis=0, mode="wrap")
    behind, here, ahead = points.astype(np.float64).view(np.complex128)
    along = ahead - behind
    lines = here + 1j * along / (np.abs(along) + 1e-6) * np.arange(-reach_px, reach_px + 1)
    x = lines.real.astype(np.float32)
    y = lines.imag.astype(np.float32)
    return cv2.remap(temperature_k, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
