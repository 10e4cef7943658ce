"""A figure in the long-wave infrared."""

import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.radiometry import ZERO_CELSIUS_K, apparent_k, radiance
from thermogui.imaging.filters import blur
from thermogui.simulator import fresnel
from thermogui.simulator.faces import features
from thermogui.simulator.faces.anatomy import Hair
from thermogui.simulator.faces.features import pair
from thermogui.simulator.faces.posing import SHAPE, Figure
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.randomness import mottle, seeded

# (blob radius in mm, deviation in K) of what the vessels under the skin add. No photo shows it.
_OCTAVES = ((2.5, 0.06), (5, 0.14), (11, 0.24), (24, 0.3))
_OWN, _DAILY, _MOMENTARY = np.sqrt([0.65, 0.25, 0.1])


def warm(figure: Figure, hair: Hair, visit: Visit, room_k: float, rng: np.random.Generator) -> Image:
    """Return the apparent temperature, in kelvin."""
    head, face = figure.head, figure.features
    sources = (
        (_OWN, seeded("face heat", head.person)),
        (_DAILY, seeded("face heat", head.person, visit.day)),
        (_MOMENTARY, seeded("face heat", head.person, visit.day, visit.session)),
    )
    deviates = np.sum([weight * source.normal(size=8) for weight, source in sources], axis=0)
    level, nose, cheeks, chin, lips, brows, locks, eyes = deviates.tolist()
    vessels = sum(
        float(weight * deviation_k) * mottle(source, features.SHAPE, radius_mm)
        for weight, source in sources
        for radius_mm, deviation_k in _OCTAVES
    )
    skin_k = ZERO_CELSIUS_K + 34.2 + 0.5 * level
    excess_k = (
        0.7 * (vessels + np.fliplr(vessels) * 0.7)
        + 0.16 * face.hollows(9)
        + 0.35 * face.hollows(2.5)
        + 1.1 * pair(head.eye_x - head.eye_size[0], 0, 6, 8)
        + 0.4 * pair(0, -45, 45, 22)
        + min(0.8, -1.2 + 1.5 * nose) * blur(face.nose, 2.5)
        + min(0.3, -1.1 + 0.7 * cheeks) * pair(head.cheek[0], head.cheek[1] + 10, 17, 21)
        + (-0.3 + 0.5 * chin) * pair(0, head.chin - 14, 18, 13)
        + (0.3 + 0.45 * lips) * blur(face.lips, 1)
        + 1.0 * face.mouth
        - rng.uniform(2, 4) * face.teeth
        + rng.uniform(-2.5, 1) * blur(face.nostrils, 1)  # breathing in cools them, and breathing out warms
        + (-0.3 + 0.2 * eyes) * face.eyes
        - 0.3 * face.irises
        - 1.1 * face.lashes
        + min(-0.2, -1.1 + 0.45 * brows) * blur(face.brows, 1)
        - 2.2 * hair.beard * face.beard * (1 + 0.25 * mottle(rng, features.SHAPE, 1.5))
    )
    kelvin = skin_k + figure.painted(excess_k) + 0.5 * figure.under_chin
    ear_chill_k = figure.ears * (3 - 2 * blur(figure.ears, 3))
    kelvin += 0.3 * figure.neck * mottle(sources[0][1], SHAPE, 14) - ear_chill_k
    hair_share = np.clip(0.62 - 0.016 * hair.volume + 0.07 * locks + 0.05 * figure.strands, 0.1, 0.9)
    downwards = np.linspace(0.2, 2, SHAPE[0], dtype=np.float32)[:, None].clip(0, 1)
    hair_share *= 1 - 0.6 * blur(figure.hair, 6) ** 3 * downwards
    for share, warmth in (
        (figure.hair, hair_share),
        (figure.clothes, rng.uniform(0.25, 0.65) + 0.06 * mottle(rng, SHAPE, 14)),
        (np.maximum(figure.lenses, figure.rims), rng.uniform(0.1, 0.45)),  # glass is opaque here
    ):
        kelvin += share * (room_k + warmth * (skin_k - room_k) - kelvin)
    room = radiance(np.array(room_k, np.float32))
    return apparent_k(room + fresnel.emissivity(figure.normals[:2] * 0.985) * (radiance(kelvin) - room))
