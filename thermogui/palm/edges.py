"""How the temperature falls across an outline."""

from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points

_LINES = 120


@dataclass(frozen=True)
class Edge:
    outside_k: float
    step_k: float
    blur_px: float
    """Of the sharper stretches: defocus blurs them all."""
    faded_share: float
    """How much of the outline is far softer than those, as where cold fingers fade into the room."""


def at_frame(points: Points, shape: tuple[int, ...]) -> Mask:
    touching: Mask = ((points <= 1) | (points >= np.array(shape[::-1]) - 2)).any(axis=-1)
    return touching


def measure_edge(temperature_k: Image, outline: Points, reach_px: int, where: Mask | bool = True) -> Edge:
    """Sample short lines that cross the outline from inside to outside. The frame's border is no edge."""
    usable = np.flatnonzero(where & ~at_frame(outline, temperature_k.shape))
    if not usable.size:
        return Edge(float(temperature_k[outline[0, 1], outline[0, 0]]), 0.0, 0.0, 0.0)
    chosen = usable[:: 1 + len(usable) // _LINES]
    tangents = outline[(chosen + 4) % len(outline)] - outline[chosen - 4]
    outwards = tangents[:, ::-1] * [-1, 1] / (np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-6)
    lines = outline[chosen, None] + outwards[:, None] * np.arange(-reach_px, reach_px + 1)[:, None]
    x, y = lines.astype(np.float32).transpose(2, 0, 1)
    profiles_k = cv2.remap(temperature_k, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    outside_k = profiles_k[:, reach_px + 1 :].min(axis=1)
    steepest = np.maximum(-np.diff(profiles_k, axis=1).min(axis=1), 1e-6)
    # A step blurred by a Gaussian is steepest at height / (sigma sqrt(2 pi)).
    blur_px = np.ptp(profiles_k, axis=1) / steepest / np.sqrt(2 * np.pi)
    return Edge(
        outside_k=float(np.median(outside_k)),
        step_k=float(np.median(profiles_k[:, 0] - profiles_k[:, -1])),
        blur_px=float(np.percentile(blur_px, 30)),
        faded_share=float(np.mean(steepest < 0.25 * np.percentile(steepest, 80))),
    )
