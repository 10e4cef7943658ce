"""A head and shoulders turned towards a distant camera: what is seen at each millimetre of the picture."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.imaging.filters import blur
from thermogui.simulator import fresnel
from thermogui.simulator.faces import features
from thermogui.simulator.faces.anatomy import Expression, Hair, Head
from thermogui.simulator.faces.features import Features, features_of, inside
from thermogui.simulator.randomness import mottle

SHAPE = (500, 500)
EYES_PX = np.array([250.0, 170.0])
"""Where the head's axis crosses the level of the eyes."""
_WINDOW = np.s_[10:330, 110:390]
_WINDOW_SHAPE, _WINDOW_EYES_PX = (320, 280), (140, 160)
_AROUND = np.radians(np.linspace(-150, 150, 400, dtype=np.float32))[None, :]
_RINGS = 320
_INDEX_BITS = 17
_X = np.arange(SHAPE[1], dtype=np.float32)[None] - float(EYES_PX[0])
_Y = np.arange(SHAPE[0], dtype=np.float32)[:, None] - float(EYES_PX[1])


class Glasses(StrEnum):
    """The kinds of glasses that a figure can wear."""

    NONE = "none"
    CLEAR = "clear"
    DARK = "dark"


@dataclass(frozen=True, eq=False)
class Figure:
    """A posed head, as layers from 0 to 1. Hair and clothes lie over the skin, and glasses over all."""

    head: Head
    features: Features
    cover: Image
    hair: Image
    clothes: Image
    ears: Image
    neck: Image
    under_chin: Image
    lenses: Image
    rims: Image
    strands: Image
    """A texture of unit deviation, for hair."""
    normals: Image
    """3 x rows x columns: rightward, upward and forward."""
    landmarks_px: Points
    _front: Image
    _from_front: tuple[Image, Image]

    def painted(self, frontal: Image, elsewhere: float = 0.0) -> Image:
        """Return a map of the face seen from the front, as it is seen in this pose."""
        picture = np.full(SHAPE, elsewhere, np.float32)
        seen = cv2.remap(frontal.astype(np.float32), *self._from_front, cv2.INTER_LINEAR)
        picture[_WINDOW] += self._front * (seen - elsewhere)
        return picture


def pose(
    head: Head,
    hair: Hair,
    expression: Expression,
    yaw_deg: float,
    pitch_deg: float,
    glasses: Glasses,
    rng: np.random.Generator,
) -> Figure:
    face = features_of(head, expression)
    pitch = cv2.Rodrigues(np.radians([pitch_deg, 0, 0]))[0]
    turn = (pitch @ cv2.Rodrigues(np.radians([0, yaw_deg, 0]))[0]).astype(np.float32)
    surface, on_front, front, scalp = _surface(head, hair, face, expression, rng)
    turned = np.tensordot(turn, surface, axes=1)
    seen, is_head = _nearest(turned)

    def gathered(values: Image, sigma_px: float = 0.6) -> Image:
        return blur(np.broadcast_to(values, front.shape).ravel()[seen].astype(np.float32), sigma_px)

    def spread(window: Image) -> Image:
        whole = np.zeros(SHAPE, np.float32)
        whole[_WINDOW] = window
        return whole

    skull = blur(is_head.astype(np.float32), 0.6)
    landmarks_mm = np.array([surface[:, *_ring_and_column(surface, point)] for point in face.landmarks_mm])
    landmarks_px = np.array([(turn @ point)[:2] + EYES_PX for point in landmarks_mm])
    ears, near_ear = _ears(head, turn, yaw_deg)
    neck, clothes, hanging = _body(head, hair, rng)
    skull_cover = spread(skull)
    ears = np.maximum(ears * (1 - skull_cover), near_ear) * (hair.length == 0)
    behind = (1 - skull_cover) * (1 - ears)
    hanging = hanging * (1 - neck * (1 - clothes)) * (1 - clothes * (np.abs(_X) < head.neck_half_width))
    cover = 1 - behind * (1 - neck) * (1 - clothes) * (1 - hanging)
    normals = _normals(turned)
    flat = fresnel.inflate(cv2.resize(cover, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) > 0.5)
    across = np.clip(_X / (head.neck_half_width + 2), -0.97, 0.97) * neck * (1 - clothes)
    body = [cv2.resize(part, SHAPE[::-1]) * (1 - neck * (1 - clothes)) * 0.8 for part in flat]
    right = spread(gathered(normals[0]) * skull) + (1 - skull_cover) * (body[0] + across)
    up = spread(gathered(normals[1]) * skull) + (1 - skull_cover) * body[1]
    lenses, rims = _glasses(landmarks_px, yaw_deg, rng) if glasses is not Glasses.NONE else (0 * cover,) * 2
    return Figure(
        head,
        face,
        np.maximum(cover, np.maximum(lenses, rims)),
        hair=spread(gathered(scalp) * skull) * (1 - ears) + behind * hanging,
        clothes=behind * clothes * (1 - hanging),
        ears=ears,
        neck=behind * neck,
        under_chin=behind * blur(np.roll(skull_cover, 9, axis=0), 6),
        lenses=lenses,
        rims=rims,
        strands=cv2.resize(mottle(rng, (40, SHAPE[1]), 1.5), SHAPE[::-1]),
        normals=np.stack([right, up, np.sqrt(np.maximum(1 - right**2 - up**2, 0))]),
        landmarks_px=landmarks_px,
        _front=gathered(front) * skull * (1 - ears[_WINDOW]),
        _from_front=(gathered(on_front[0]), gathered(on_front[1])),
    )


def _surface(
    head: Head, hair: Hair, face: Features, expression: Expression, rng: np.random.Generator
) -> tuple[Image, Image, Image, Image]:
    """Return rings from crown to chin: points, their places on the frontal maps, the face and the hair."""
    chin = head.chin + 6 * expression.opening
    steps = np.linspace(0, 1, _RINGS, dtype=np.float32)
    y = (head.crown + (chin - head.crown) * (0.6 * steps + 0.2 * (1 - np.cos(np.pi * steps))))[:, None]

    def profile(levels: list[float], values: list[float]) -> Image:
        return blur(np.interp(y, levels, values).astype(np.float32), 9)

    dome = (1 - np.clip((y + 20) / (head.crown + 20), 0, 1) ** 2.6) ** 0.45
    tip = (1 - np.clip((y - chin + 12) / 12, 0, 1) ** 2) ** 0.5
    half_width = dome * tip * profile([-20, 20, head.mouth_y + 8, chin - 8], list(head.half_widths))
    fore = dome * profile([-25, 5, head.mouth_y, chin], list(head.depths))
    back = dome * profile([0, 55, head.mouth_y + 15, chin], [-98, -65, -5, 45])
    middle = (fore + back) / 2
    half_depth = tip * (fore - back) / 2
    cosine = np.cos(_AROUND)
    x = half_width * np.sin(_AROUND)
    y = np.broadcast_to(y, x.shape)
    on_front = np.stack([x, y]).astype(np.float32) - features.CORNER_MM[:, None, None]
    front = np.broadcast_to(inside(cosine - 0.05, 0.3), x.shape)
    z = middle + half_depth * np.sign(cosine) * np.abs(cosine) ** head.flatness
    z = z + front * cv2.remap(face.relief_mm.astype(np.float32), on_front[0], on_front[1], cv2.INTER_LINEAR)

    angle_deg = np.degrees(_AROUND)
    sides = [-8, 12, -12, 60] if hair.length == 0 else [5, 60, 70, 70]
    heights = [head.hairline, head.hairline - head.receding, -48, *sides]
    line = np.interp(np.abs(angle_deg), [0, 32, 52, 72, 82, 92, 120], heights)
    fringe = hair.fringe * np.exp(-(((angle_deg - 35 * hair.parting) / 45) ** 2))
    line += fringe + 1.5 * mottle(rng, (1, 400), 5)
    below_mm = (line - y).astype(np.float32) - (1000 if hair.is_bald else 0)
    swell = 1 + np.clip(below_mm / 22, 0, 1) ** 0.6 * hair.volume / 90 * (1 + 0.12 * mottle(rng, x.shape, 14))
    surface = np.stack([x * swell, np.where(y < 0, y * swell, y), z * swell]).astype(np.float32)
    return surface, on_front, front, inside(below_mm, 7)


def _ring_and_column(surface: Image, point_mm: Points) -> tuple[int, int]:
    middle = surface.shape[2] // 2
    ring = int(np.abs(surface[1, :, middle] - point_mm[1]).argmin())
    front_x = surface[0, ring, middle - 100 : middle + 100]
    return ring, middle - 100 + int(np.abs(front_x - point_mm[0]).argmin())


def _nearest(points: Image) -> tuple[Image, Image]:
    """Return the index of the point seen at each pixel, and where there is one, by a depth buffer."""
    x, y, z = points.reshape(3, -1)
    rows, columns = _WINDOW_SHAPE
    pixel = np.clip(np.rint(y) + _WINDOW_EYES_PX[1], 0, rows - 1) * columns
    pixel += np.clip(np.rint(x) + _WINDOW_EYES_PX[0], 0, columns - 1)
    keys: Image = np.zeros(rows * columns)
    depth = np.rint(4 * (z + 200)).astype(float)
    np.maximum.at(keys, pixel.astype(np.intp), depth * 2**_INDEX_BITS + np.arange(len(x)))
    keys = keys.reshape(rows, columns)
    # Where the points lie too far apart, a pixel shows nothing or the back of the head.
    closed = cv2.morphologyEx(keys, cv2.MORPH_CLOSE, np.ones((3, 5), np.uint8))
    keys = np.where(closed - keys > 16 * 2**_INDEX_BITS, closed, keys)
    is_head = keys > 0
    keys = np.where(is_head, keys, cv2.dilate(keys, np.ones((3, 3), np.uint8), iterations=2))
    return keys.astype(np.int64) % 2**_INDEX_BITS, is_head


def _normals(points: Image) -> tuple[Image, Image]:
    right, down, forward = np.cross(np.gradient(points, axis=2), np.gradient(points, axis=1), axis=0)
    length = np.sqrt(right**2 + down**2 + forward**2) + 1e-6
    return right / length, -down / length


def _ears(head: Head, turn: Image, yaw_deg: float) -> tuple[Image, Image]:
    """Draw both ears, and the one that a turn has brought in front of the head."""
    half_height, jut = head.ear
    slant = np.sin(np.radians(yaw_deg))
    both = np.zeros(SHAPE, np.float32)
    near = np.zeros(SHAPE, np.float32)
    for side in (-1, 1):
        x, y, _ = turn @ [side * (head.half_widths[0] - 2), 17, -8]
        half_width = max(4, jut - side * slant * 10)
        ellipse = (x + EYES_PX[0], y + EYES_PX[1]), (2 * half_width, 2 * half_height), side * 10
        for layer in (both, near) if -side * yaw_deg > 22 else (both,):
            cv2.ellipse(layer, ellipse, (1.0,), cv2.FILLED)
    return blur(both, 0.8), blur(near, 0.8)


def _body(head: Head, hair: Hair, rng: np.random.Generator) -> tuple[Image, Image, Image]:
    """Return the neck, the clothes and the hair that hangs behind."""
    out, collar = np.abs(_X), head.chin + rng.uniform(5, 30)
    neck = inside(head.neck_half_width + (np.maximum(_Y - 125, 0) / 12) ** 1.6 - out) * (_Y > 30) * (out < 90)
    beyond = np.maximum(out - head.neck_half_width, 0)
    shoulders = collar + 0.3 * beyond + (out / rng.uniform(135, 160)) ** 10
    neckline = collar + rng.uniform(15, 75) * (1 - (_X / (head.neck_half_width + 8)) ** 2)
    clothes = inside(_Y - np.maximum(shoulders, neckline))
    reach = head.half_widths[0] + hair.volume + np.maximum(_Y, 0) * 0.05 + 2 * mottle(rng, (SHAPE[0], 1), 25)
    ends = hair.length + 9 * mottle(rng, (1, SHAPE[1]), 4) - (out / 25) ** 2
    hanging = inside(reach * np.sqrt(np.clip(1 - (np.minimum(_Y, 0) / 110) ** 2, 0, 1)) - out - 2, 3)
    return neck, clothes, hanging * inside(ends - _Y, 12) * (hair.length > 0) * (_Y > -60)


def _glasses(landmarks_px: Points, yaw_deg: float, rng: np.random.Generator) -> tuple[Image, Image]:
    half_width = rng.uniform(23, 28) * np.cos(np.radians(yaw_deg))
    half_height = rng.uniform(14, 22)
    squareness = rng.uniform(2, 4.5)
    rim_mm = rng.uniform(0.6, 2.5)
    centres = landmarks_px[:2] - EYES_PX + [16 * np.sin(np.radians(yaw_deg)), 3]
    left, right = (
        np.abs((_X - x) / half_width) ** squareness + np.abs((_Y - y) / half_height) ** squareness
        for x, y in centres.tolist()
    )
    radius = np.minimum(left, right) ** (1 / squareness)
    lenses = inside((1 - radius) * half_height)
    middle_x, middle_y = centres.mean(axis=0).tolist()
    is_on_face = np.abs(_X - middle_x) < 2.7 * half_width
    bar = inside(rim_mm - np.abs(_Y - middle_y + 7)) * is_on_face * (1 - lenses)
    rims = np.maximum(inside(rim_mm - np.abs(1 - radius) * half_height), bar)
    return lenses.astype(np.float32), rims.astype(np.float32)
