"""What is behind the hand."""

from functools import cache

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.imaging.filters import blur
from thermogui.simulator.randomness import mottle, seeded
from thermogui.simulator.sensor import SHAPE


def wall_k(room_k: float) -> Image:
    """Return a wall that is warmer towards the ceiling, with a door frame in it."""
    wall: Image = room_k + _blotches_k()
    wall += np.linspace(0.3, -0.3, SHAPE[0], dtype=np.float32)[:, None]
    wall[:, 528:534] += 0.6
    wall[:, 534:] -= 0.25
    return wall


@cache
def _blotches_k() -> Image:
    return 0.12 * mottle(seeded("wall"), SHAPE, 50)


def table_k(room_k: float, contact: Image, hand_k: float, rng: np.random.Generator) -> Image:
    """Return a table top, warmed around a hand that lies on it and where that hand lay before."""
    earlier = cv2.warpAffine(contact, np.column_stack([np.eye(2), rng.uniform(-40, 40, 2)]), SHAPE[::-1])
    warmed = 0.5 * blur(contact, 10) + 0.15 * blur(earlier, 6)
    return room_k + 0.2 * mottle(rng, SHAPE, 40) + (hand_k - room_k) * warmed


def with_head(
    background_k: Image, centre_px: Points, px_per_mm: float, face_k: float, rng: np.random.Generator
) -> Image:
    """Add a head and shoulders: a distraction for the palm's sake, with no identity of its own."""
    room_k = float(background_k.mean())
    clothes_k = room_k + 0.35 * (face_k - room_k)
    hair_k = room_k + 0.5 * (face_k - room_k)
    parts = (
        ((0, 290), (230, 160), clothes_k),
        ((0, 100), (52, 70), face_k),
        ((0, -18), (82, 102), hair_k),
        ((0, 10), (74, 98), face_k),
        ((0, 18), (13, 22), face_k - 1.6),
        ((-30, -16), (15, 7), face_k + 0.9),
        ((30, -16), (15, 7), face_k + 0.9),
    )
    scene_k = background_k.copy()
    for offset_mm, radii_mm, temperature_k in parts:
        x, y = centre_px + np.array(offset_mm) * px_per_mm
        axes = (round(radii_mm[0] * px_per_mm), round(radii_mm[1] * px_per_mm))
        cv2.ellipse(scene_k, (round(x), round(y)), axes, 0, 0, 360, (temperature_k,), cv2.FILLED)
    return blur(scene_k + 0.3 * mottle(rng, SHAPE, 9) * (scene_k != background_k), 2.5)
