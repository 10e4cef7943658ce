"""Things to point a polarimeter at, besides people."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.radiometry import ZERO_CELSIUS_K, apparent_k, radiance
from thermogui.simulator import fresnel
from thermogui.simulator.sensor import SHAPE

SPHERE_RADIUS_PX = 200
_ROOM_K = ZERO_CELSIUS_K + 22


@dataclass(frozen=True)
class Sphere:
    """A sphere of water, in the middle of a room at 22 C."""

    temperature_c: float = 34.0

    def render(self) -> tuple[Image, Image]:
        """Return the apparent temperature, and the Stokes images."""
        y, x = np.indices(SHAPE, np.float32)
        normals = np.stack([x - SHAPE[1] // 2, SHAPE[0] // 2 - y]) / SPHERE_RADIUS_PX
        inside = np.hypot(*normals) < 1
        own, room = radiance(np.array([self.temperature_c + ZERO_CELSIUS_K, _ROOM_K], np.float32))
        seen_k = apparent_k(room + inside * fresnel.emissivity(normals) * (own - room))
        return seen_k, fresnel.polarised(seen_k, normals * inside, _ROOM_K)


@dataclass(frozen=True)
class Blackbody:
    """A flat blackbody that fills the view."""

    temperature_c: float

    def render(self) -> tuple[Image, Image]:
        seen_k = np.full(SHAPE, self.temperature_c + ZERO_CELSIUS_K, np.float32)
        return seen_k, fresnel.polarised(seen_k, np.zeros((2, *SHAPE), np.float32), _ROOM_K)


Target = Sphere | Blackbody
