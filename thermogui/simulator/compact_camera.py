"""A cheap 160x120 camera: 8 bits with automatic gain, no calibration, and a strong fixed pattern."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.frames import Burst, Origin, Source
from thermogui.simulator import sensor
from thermogui.simulator.randomness import mottle, seeded

_SHAPE = (120, 160)
_IN_VIEW = np.s_[100:400, 120:520]  # a longer lens, which often crops fingertips and wrist
_NOISE_K, _STRIPES_K, _BANDS_K, _BLOTCHES_K = 0.08, 0.04, 0.06, 0.015


def through_compact_camera(burst: Burst) -> Burst:
    """Return a simulated burst as that camera would have taken it."""
    rng = seeded("compact camera", burst.digest)
    pictures = []
    for frame_k in sensor.CALIBRATION.kelvin(burst.counts):
        small_k = cv2.resize(frame_k[_IN_VIEW], _SHAPE[::-1], interpolation=cv2.INTER_AREA)
        seen_k = small_k + _fixed_pattern_k() + rng.normal(0, _NOISE_K, _SHAPE)
        levels = np.interp(seen_k, np.percentile(seen_k, [0.5, 99.5]), [0, 255])
        pictures.append(np.rint(levels).astype(np.uint8))
    return replace(
        burst, counts=np.stack(pictures), source=Source("Compact simulator", Origin.SIMULATED, None)
    )


@cache
def _fixed_pattern_k() -> Image:
    rng = seeded("compact sensor")
    columns_k = rng.normal(0, _STRIPES_K, _SHAPE[1]) + _BANDS_K * mottle(rng, _SHAPE, 3)[0]
    return np.asarray(columns_k + _BLOTCHES_K * mottle(rng, _SHAPE, 1.5), np.float32)
