"""Refitting the face locator, on simulated heads and on three real faces."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import save

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Side
from thermogui.core.jobs import Job
from thermogui.face.fitting import Example, fit_heads, lesson_of
from thermogui.face.geometry import Face, mirror_of, moved
from thermogui.files.disk.atomic import replacing
from thermogui.imaging.filters import blur
from thermogui.learning.dinov2 import Backbone
from thermogui.simulator.faces import anatomy, heat, photo, posing
from thermogui.simulator.faces.posing import Glasses
from thermogui.simulator.faces.scene import placement
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.randomness import mottle, seeded
from thermogui.simulator.scene import Presentation, Scene

# From ISSAI's SpeakingFaces and TFW (MIT licence). The points are model-labelled.
_REAL_FACES = (
    ("sf_aligned_session_one.png", 0, [[202, 142], [269, 139], [238, 173], [213, 208], [264, 203]]),
    ("sf_aligned_session_one.png", 464, [[207, 140], [278, 137], [244, 171], [215, 205], [273, 202]]),
    ("tfw_103_1_1_4_450_1.png", 0, [[240, 106], [308, 105], [304, 138], [254, 187], [308, 186]]),
)
_REAL_BACKGROUNDS = (
    ("tfw_4076.png", np.s_[:, 210:]),
    ("tfw_3312.png", np.s_[:105]),
    ("tfw_3312.png", np.s_[170:]),
)
_SCENE_WIDTH_PX = 464
_WITHOUT_PEOPLE = (
    "brick.png chelsea.png coffee.png coins.png grass.png gravel.png moon.png motorcycle_left.png rocket.jpg"
)
_SHAPES = ((336, 448), (336, 448), (448, 336), (384, 384))


def refit_locator(scenes: Path, out: Path, backbone: Backbone, examples: int, job: Job) -> None:
    lessons = [
        lesson_of(example(number, scenes), backbone, seeded("lessons", number))
        for number in job.each("Examples", range(examples))
    ]
    heads = fit_heads(lessons, job)
    with replacing(out) as partial:
        partial.write_bytes(save(dict(heads)))


def example(number: int, scenes: Path) -> Example:
    """Make one training picture: a real face, a hand, or a background with up to two simulated people."""
    rng = seeded("locator", number)
    shape, kind = _SHAPES[number % len(_SHAPES)], rng.random()
    if kind < 0.14:
        return _augmented(_real_face(scenes, shape, rng), rng)
    if kind < 0.22:
        hand_k = Scene(Presentation(f"locator/{number}", list(Side)[number % 2])).temperature_k(0)
        motion = cv2.getRotationMatrix2D((320, 240), rng.normal(0, 60), rng.uniform(0.7, 1.6))
        hand_k = cv2.warpAffine(hand_k, motion, (640, 480), borderMode=cv2.BORDER_REPLICATE)
        return _augmented(Example(_stretched(hand_k), [], []), rng)
    background = _background(scenes, shape, rng)
    people = 1 if kind > 0.34 else 0
    if kind > 0.91:
        people = 2
    return _augmented(_simulated(number, background, people, rng), rng)


def _simulated(number: int, picture: Image, people: int, rng: np.random.Generator) -> Example:
    look = rng.choice(["photo", "thermal", "cut out"], p=[0.35, 0.45, 0.2])
    if people and look != "photo":
        picture = picture * (0 if look == "cut out" else rng.choice([0.05, 0.2, 0.5, 0.9]))
    faces, covered = [], []
    for place in range(people):
        person = f"locator/{number}/{place}"
        extent = np.array(picture.shape[::-1])
        hair = anatomy.hair_of(person, 0)
        glasses = list(Glasses)[rng.choice(3, p=[0.74, 0.14, 0.12])]
        expression = anatomy.speaking(rng) if rng.random() < 0.5 else anatomy.Expression()
        yaw_deg = np.clip(rng.normal(0, 30 if rng.random() < 0.35 else 7), -60, 60)
        pitch_deg = rng.normal(-2, 9)
        figure = posing.pose(anatomy.head_of(person), hair, expression, yaw_deg, pitch_deg, glasses, rng)
        cover = figure.cover
        if look == "photo":
            grey = (photo.lit(figure, hair, glasses, rng) @ [0.3, 0.59, 0.11]) ** 0.45
        else:
            kelvin = heat.warm(figure, hair, Visit(), 295.0, rng)
            skin_k = float(np.percentile(kelvin[150:250, 200:300], 95))
            grey = np.clip(1 + (kelvin - skin_k - 0.5) / rng.uniform(6, 16), 0, 1)
            if look == "cut out":  # as public sets often are
                cover = cover * (blur(figure.hair + figure.clothes, 3) < 0.4)
                cover[round(170 + figure.head.chin + rng.uniform(0, 35)) :] = 0
        size_px = np.exp(rng.uniform(np.log(15), np.log(135 if people == 1 else 48)))
        share = rng.uniform(0.2, 0.8, 2) if people == 1 else [0.27 + 0.46 * place, rng.uniform(0.25, 0.6)]
        eyes_px = np.clip(extent * share, size_px, extent - [size_px, 1.5 * size_px])
        motion = placement(rng.normal(0, 10), size_px / 63, eyes_px)
        breadth = rng.uniform(0.93, 1.1)
        motion[0] *= breadth
        motion[0, 2] += (1 - breadth) * eyes_px[0]
        layer = blur(np.dstack([grey, cover]).astype(np.float32), 25 / size_px)
        grey, cover = cv2.split(cv2.warpAffine(layer, motion, picture.shape[::-1]))
        picture = picture + cover * (grey - picture)
        faces.append(Face(moved(figure.landmarks_px, motion)))
        covered.append(glasses is Glasses.DARK or (glasses is Glasses.CLEAR and look != "photo"))
    return Example(picture, faces, covered)


def _real_face(scenes: Path, shape: tuple[int, int], rng: np.random.Generator) -> Example:
    name, left, landmarks = _REAL_FACES[rng.choice(3, p=[0.4, 0.35, 0.25])]
    picture = _grey(scenes / name)[:, left : left + _SCENE_WIDTH_PX]
    face = Face(np.array(landmarks, float))
    scale = np.exp(rng.uniform(np.log(0.25), np.log(1.7)))
    motion = cv2.getRotationMatrix2D(tuple(face.centre), rng.normal(0, 10), scale)
    motion[:, 2] += np.array(shape[::-1]) * rng.uniform(0.35, 0.65, 2) - face.centre
    picture = cv2.warpAffine(blur(picture, 0.4 / scale), motion, shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return Example(picture, [Face(moved(face.landmarks, motion))], [False])


def _background(scenes: Path, shape: tuple[int, int], rng: np.random.Generator) -> Image:
    if rng.random() < 0.25:
        texture = _stretched(mottle(rng, shape, rng.uniform(10, 150)))
        return texture * rng.uniform(0, 0.6) + rng.uniform(0, 0.4)
    if rng.random() < 0.35:
        return _clutter(shape, rng)
    pictures = list(_backgrounds(scenes))
    picture = pictures[rng.integers(len(pictures))]
    height, width = (round(side * rng.uniform(0.4, 1)) for side in picture.shape)
    top, left = rng.integers(0, np.array(picture.shape) - [height, width] + 1)
    crop = picture[top : top + height, left : left + width]
    return cv2.resize(crop, shape[::-1], interpolation=cv2.INTER_AREA)


def _clutter(shape: tuple[int, int], rng: np.random.Generator) -> Image:
    """Draw furniture and fittings, roughly: shapes of all sizes that hide each other."""
    picture = np.full(shape, rng.random(), np.float32)
    for size_px in np.sort(np.exp(rng.uniform(1.5, 5.3, rng.integers(5, 90))))[::-1]:
        box = tuple(rng.random(2) * shape[::-1]), tuple(size_px * rng.uniform(0.1, 1.5, 2)), rng.normal(0, 25)
        if rng.random() < 0.5:
            cv2.ellipse(picture, box, (rng.random(),), cv2.FILLED)
        else:
            cv2.fillConvexPoly(picture, cv2.boxPoints(box).astype(np.int32), (rng.random(),))
    return blur(picture + 0.1 * mottle(rng, shape, 25), rng.uniform(0.5, 4))


def _backgrounds(scenes: Path) -> Iterator[Image]:
    yield from (_grey(Path(str(files("skimage.data") / name))) for name in _WITHOUT_PEOPLE.split())
    yield from (_grey(scenes / name)[part] for name, part in _REAL_BACKGROUNDS)


def _augmented(clean: Example, rng: np.random.Generator) -> Example:
    """Imitate another camera: softer, noisier, with another tone curve, black-hot or mirrored."""
    picture = np.clip(clean.picture, 0, 1).astype(np.float32)
    faces = clean.faces
    size_px = faces[0].size_px if faces else 40
    gamma = np.exp(rng.normal(0, 0.35))
    picture = blur(picture**gamma, 0.3 + size_px * rng.choice([0, 0.01, 0.025, 0.05, 0.075]))
    picture += rng.choice([0.001, 0.004, 0.015]) * rng.standard_normal(picture.shape, np.float32)
    if rng.random() < 0.12:
        picture = 1 - picture
    if rng.random() < 0.5:
        picture = picture[:, ::-1].copy()
        faces = [Face(mirror_of(face.landmarks, picture.shape[1])) for face in faces]
    return Example(picture.astype(np.float32), faces, clean.covered_eyes)


def _stretched(picture: Image) -> Image:
    grey: Image = (picture - picture.min()) / np.ptp(picture)
    return grey


@cache
def _grey(path: Path) -> Image:
    if not path.is_file() or (picture := cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) is None:
        raise ThermoguiError(f"{path}: no such picture. docs/faces.md says where the scenes come from.")
    return picture.astype(np.float32) / 255
