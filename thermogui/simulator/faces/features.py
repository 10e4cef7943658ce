"""A face seen from the front: its relief, and where its parts lie. One pixel is one millimetre."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.imaging.filters import blur
from thermogui.simulator.faces.anatomy import Expression, Head
from thermogui.simulator.randomness import mottle, seeded

SHAPE = (280, 200)
CORNER_MM = np.array([-100.0, -130.0], np.float32)
X = np.arange(SHAPE[1], dtype=np.float32)[None, :] + CORNER_MM[0]
Y = np.arange(SHAPE[0], dtype=np.float32)[:, None] + CORNER_MM[1]
_OUT = np.abs(X)


@dataclass(frozen=True, eq=False)
class Features:
    """A face's relief, and its parts as shares from 0 to 1."""

    relief_mm: Image
    eyes: Image
    irises: Image
    lashes: Image
    brows: Image
    nose: Image
    nostrils: Image
    lips: Image
    mouth: Image
    teeth: Image
    beard: Image
    landmarks_mm: Points
    """The eyes, the tip of the nose and the corners of the mouth, left to right as seen."""

    def hollows(self, reach_mm: float) -> Image:
        """Return how far each place lies below its surroundings. Hollows are both darker and warmer."""
        return blur(self.relief_mm, reach_mm) - self.relief_mm


def pair(x: float, y: float, sigma_x: float, sigma_y: float) -> Image:
    """Return a blob on each side of the face, or with x = 0 one in its middle."""
    return _bell((_OUT - x) / sigma_x) * _bell((Y - y) / sigma_y)


def inside(margin_mm: Image, softness_mm: float = 1.0) -> Image:
    return np.clip(margin_mm / softness_mm + 0.5, 0, 1)


def features_of(head: Head, expression: Expression) -> Features:
    eyes, irises, lashes, brows, eye_relief = _eyes(head, expression)
    nose, nostrils, nose_relief = _nose(head)
    lips, mouth, teeth, corner, mouth_relief = _mouth(head, expression)
    cheek_x, cheek_y, cheek = head.cheek
    smile = max(0, expression.smile)
    along = (Y - head.nose_y) / (head.mouth_y + 6 - head.nose_y)
    fold_x = head.nose_half_width + 4 + (corner[0] + 5 - head.nose_half_width) * np.sqrt(np.clip(along, 0, 2))
    lumps = seeded("lumps", head.person)
    relief_mm = (
        eye_relief
        + nose_relief
        + mouth_relief
        + (cheek + 3 * smile) * pair(cheek_x, cheek_y - 3 * smile, 15, 15)
        - (head.fold + 1.5 * smile) * _bell((_OUT - fold_x) / 2.2) * _bell((along - 0.45) / 0.45)
        + 4 * pair(0, head.chin - 17, 16, 10)
        + 0.9 * mottle(lumps, SHAPE, 11)
        + 0.12 * mottle(lumps, SHAPE, 4)
    )
    moustache = inside(corner[0] + 5 - _OUT, 6) * pair(0, (head.nose_y + head.mouth_y) / 2 + 1, 60, 5)
    beard = inside(Y - (head.mouth_y + 4 - 0.011 * X**2), 12) + moustache
    beard = np.minimum(beard, 1) * (1 - np.minimum(blur(lips + mouth, 2) * 2, 1))
    landmarks = [[-head.eye_x, 0], [head.eye_x, 0], [0, head.nose_y], [-corner[0], corner[1]], corner]
    parts = eyes, irises, lashes, brows, nose, nostrils, lips, mouth, teeth, beard
    return Features(relief_mm, *parts, np.array(landmarks))


def _eyes(head: Head, expression: Expression) -> tuple[Image, ...]:
    half_width, half_height = head.eye_size
    across = _OUT - head.eye_x
    down = Y + head.eye_slant * across
    almond = 1 - (across / half_width) ** 2
    opening = half_height * (1 - 0.55 * expression.squint) * almond
    eyes = inside(np.minimum(down + 1.1 * opening, 0.85 * opening - down))
    lashes = _bell((down + 1.1 * opening + 0.5) / 1.0) * inside(almond + 0.1, 0.3)
    irises = eyes * inside(5.8 - np.hypot(across, Y + 0.5))
    brow_y = head.brow_y - 4 * expression.raised_brows
    arch = brow_y + head.brow_arch * ((across - 4) / 20) ** 2 + head.brow_slant * across
    thickness = head.brow_thickness * np.clip(1 - across / 45, 0.3, 1.2)
    brows = inside(thickness - np.abs(Y - arch), 2.5) * inside(23 - np.abs(across - 2), 7)
    relief_mm = (
        -head.socket * pair(head.eye_x - 4, -1, 15, 11)
        + 0.6 * head.socket * pair(head.eye_x, 0, 10, 7)
        + 2.5 * pair(head.eye_x - 3, head.brow_y, 20, 6)
        - 0.9 * eyes
        - 0.7 * _bell((down + 1.1 * half_height * almond + 4) / 1.3) * inside(almond + 0.3, 0.5)
    )
    return eyes, irises, lashes, brows, relief_mm


def _nose(head: Head) -> tuple[Image, ...]:
    along = np.clip((Y + 10) / (head.nose_y + 8), 0, 1)
    height_mm = head.nose_height * along**1.2 * _bell(np.maximum(Y - head.nose_y + 1, 0) / 6)
    ridge = height_mm * _bell(X / (head.bridge + 0.17 * head.nose_half_width * along**2))
    wings = np.minimum(1.5 * pair(head.nose_half_width - 5, head.nose_y + 2, 4.2, 5), 1)
    nostrils = np.minimum(1.4 * pair(0.5 * head.nose_half_width, head.nose_y + 8, 3.4, 1.7), 1)
    relief_mm = (ridge**3 + (8 * wings) ** 3) ** (1 / 3) - 2.5 * nostrils
    return np.minimum(relief_mm / (0.7 * head.nose_height), 1), nostrils, relief_mm


def _mouth(head: Head, expression: Expression) -> tuple[Image, Image, Image, tuple[float, float], Image]:
    half_width = head.mouth_half_width * (1 + 0.17 * expression.smile)
    lift_mm = 5 * expression.smile
    gap_mm = 11 * expression.opening
    bow = 1 - (X / half_width) ** 2
    fullness = np.sign(bow) * np.abs(bow) ** 0.7
    upper = head.mouth_y - lift_mm * np.minimum(1 - bow, 1.5) - 0.2 * gap_mm * fullness
    lower = upper + (gap_mm + 1.1) * fullness
    top = upper - head.lips[0] * fullness * (1 - 0.2 * _bell(X / 3))
    bottom = lower + head.lips[1] * fullness
    mouth = inside(np.minimum(Y - upper, lower - Y))
    lips = inside(np.minimum(Y - top, bottom - Y), 1.5) * (1 - mouth)
    teeth = mouth * inside(upper + 6 - Y) * inside(bow - 0.3, 0.3) * min(1, max(0, gap_mm - 2) / 2)
    relief_mm = (
        3 * blur(lips, 1.8)
        - 3 * blur(mouth, 1)
        + 3 * pair(0, head.mouth_y - 5, 20, 11)
        - 2.5 * pair(0, head.mouth_y + gap_mm + head.lips[1] + 7, 14, 4)
        - 1.6 * pair(half_width + 1, head.mouth_y - lift_mm, 3.5, 3.5)
    )
    return lips, mouth, teeth, (half_width, head.mouth_y - lift_mm), relief_mm


def _bell(deviations: Image) -> Image:
    bell: Image = np.exp(-0.5 * np.minimum(deviations**2, 40))
    return bell
