"""A figure in visible light."""

import numpy as np

from thermogui.core.arrays import Image
from thermogui.imaging.filters import blur
from thermogui.simulator.faces import features
from thermogui.simulator.faces.anatomy import Hair
from thermogui.simulator.faces.posing import SHAPE, Figure, Glasses
from thermogui.simulator.randomness import mottle, seeded

_TO_CAMERA = np.array([0, 0, 1], np.float32)
_PALE, _DARK = np.array([0.72, 0.50, 0.40]), np.array([0.17, 0.09, 0.055])
_FAIR, _BLACK = np.array([0.42, 0.29, 0.14]), np.array([0.018, 0.015, 0.014])


def lit(figure: Figure, hair: Hair, glasses: Glasses, rng: np.random.Generator) -> Image:
    """Return linear rows x columns x RGB, under a lamp that is somewhere else each time."""
    own = seeded("colours", figure.head.person)
    face = figure.features
    skin = _PALE + (_DARK - _PALE) * own.random() ** 1.3
    locks = _BLACK + (_FAIR - _BLACK) * own.random() ** 3 if own.random() < 0.9 else np.full(3, 0.4)
    iris = own.uniform(0.02, 0.13) * np.array([1, own.uniform(0.6, 1.2), own.uniform(0.4, 1.5)])
    freckles = 1 + 0.035 * mottle(own, features.SHAPE, 9) + 0.025 * mottle(own, features.SHAPE, 1.5)
    stubble = np.clip(hair.beard * (0.85 + 0.2 * mottle(rng, features.SHAPE, 1)), 0, 1)
    layers = (
        (figure.painted(face.beard * stubble), locks),
        (figure.painted(face.lips), skin * [0.85, 0.52, 0.58] * rng.uniform(0.6, 1)),
        (figure.painted(face.mouth), [0.04, 0.012, 0.012]),
        (figure.painted(face.teeth), [0.65, 0.62, 0.54]),
        (figure.painted(face.nostrils), skin * 0.15),
        (figure.painted(face.eyes), [0.55, 0.52, 0.5]),
        (figure.painted(face.irises), iris),
        (figure.painted(face.lashes) * 0.9, _BLACK),
        (figure.painted(face.brows) * own.uniform(0.6, 0.95), locks * 0.7),
        (figure.hair, locks),
        (figure.clothes, rng.random(3) ** 2 * rng.uniform(0.1, 0.8)),
        (figure.lenses * (0.93 if glasses is Glasses.DARK else 0.08), _BLACK),
        (figure.rims, _BLACK * rng.uniform(1, 12)),
    )
    albedo = skin.astype(np.float32)[:, None, None] * figure.painted(freckles, 1)
    for share, colour in layers:
        albedo += share * (np.array(colour, np.float32)[:, None, None] - albedo)

    lamp = np.array([rng.normal(0, 0.4), rng.uniform(0, 0.7), 1], np.float32)
    lamp /= np.linalg.norm(lamp)
    halfway = (lamp + _TO_CAMERA) / np.linalg.norm(lamp + _TO_CAMERA)
    facing, glint = np.maximum(np.tensordot(np.stack([lamp, halfway]), figure.normals, axes=1), 0)
    ambient = rng.uniform(0.2, 0.55)
    shade = figure.painted(np.clip(1 - 0.13 * face.hollows(9) - 0.15 * face.hollows(2.5), 0.3, 1.08), 1)
    shade *= (1 - 0.6 * figure.under_chin) * (1 - 0.5 * figure.ears * blur(figure.ears, 3) ** 4)
    shade *= 1 + 0.22 * figure.hair * figure.strands + 0.12 * figure.clothes * mottle(rng, SHAPE, 14)
    highlight = rng.uniform(0.01, 0.07) * np.maximum(glint, 0.3) ** 30
    sheen = highlight * (1 - figure.clothes) * (1 - 0.6 * figure.hair)
    light = shade * (ambient + (1 - ambient) * blur(facing, 0.7))
    colours: Image = np.moveaxis(np.maximum(albedo * light + sheen, 0), 0, 2)
    return colours
