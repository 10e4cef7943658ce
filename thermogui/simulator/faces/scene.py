"""A person sitting for the thermal camera, or for a photo."""

from dataclasses import dataclass, field
from enum import StrEnum

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.imaging.filters import blur
from thermogui.simulator import fresnel, room, sensor
from thermogui.simulator.faces import posing
from thermogui.simulator.faces.anatomy import Expression, Hair, hair_of, head_of, speaking
from thermogui.simulator.faces.heat import warm
from thermogui.simulator.faces.photo import lit
from thermogui.simulator.faces.posing import Figure, Glasses
from thermogui.simulator.perfusion import Visit, room_k
from thermogui.simulator.randomness import mottle, seeded

RANGES_M = (2.5, 5.0, 7.5)
_FOCAL_PX = 3450.0  # a long lens: the eyes are 87, 44 and 29 pixels apart at those ranges
_TOO_FAR_M, _SECOND_FACE_MM = 13.0, 330.0
_PHOTO_SHAPE = (480, 400)


class FaceTrouble(StrEnum):
    """What can go wrong in a sitting."""

    NONE = "none"
    GLASSES = "glasses"
    TURNED_AWAY = "turned away"
    TOO_FAR = "too far"
    TWO_PEOPLE = "two people"


@dataclass(frozen=True)
class Sitting:
    """The few values from which a face's scene follows."""

    person: str
    visit: Visit = field(default_factory=Visit)
    number: int = 0
    range_m: float = RANGES_M[0]
    is_speaking: bool = False
    trouble: FaceTrouble = FaceTrouble.NONE


class FaceScene(sensor.Exposed):
    """One sitting, as the thermal camera sees it from moment to moment."""

    def __init__(self, sitting: Sitting) -> None:
        visit, trouble = sitting.visit, sitting.trouble
        rng = seeded("sitting", sitting.person, visit.day, visit.session, sitting.number)
        super().__init__(rng)
        self._room_k = room_k(sitting.person, visit)
        self._wall_k = room.wall_k(self._room_k)
        range_m = _TOO_FAR_M if trouble is FaceTrouble.TOO_FAR else sitting.range_m
        people = {sitting.person: 0.0}
        if trouble is FaceTrouble.TWO_PEOPLE:
            range_m = max(range_m, 4.5)
            people = {sitting.person: -0.5, f"companion/{sitting.person}": 0.5}
        self._px_per_mm = _FOCAL_PX / (1000 * range_m)
        self._layers: list[tuple[Image, Points]] = []
        self._landmarks_px = []
        for person, place in people.items():
            figure, hair, _ = _figure(person, sitting, rng)
            planes = [figure.cover, warm(figure, hair, visit, self._room_k, rng), *figure.normals[:2]]
            # Roll in degrees, then position in millimetres.
            pose = rng.normal([0, place * _SECOND_FACE_MM, -25], [3.5, 14, 7])
            smooth = blur(np.dstack(planes).astype(np.float32), 0.4 / self._px_per_mm)  # or far faces alias
            self._layers.append((smooth, pose))
            self._landmarks_px.append(figure.landmarks_px)
        self._sway_hz = rng.uniform(0.15, 0.4, 3)
        self._sway_phase = rng.uniform(0, 2 * np.pi, 3)

    def temperature_k(self, time_s: float) -> Image:
        return self._seen(time_s)[0]

    def stokes(self, time_s: float) -> Image:
        return fresnel.polarised(*self._seen(time_s), self._room_k)

    def landmarks_px(self, time_s: float) -> Points:
        """Return the truth about the first person, for tests of the locator."""
        motion = self._placed(self._layers[0][1], time_s)
        landmarks: Points = cv2.transform(self._landmarks_px[0][None], motion)[0]
        return landmarks

    def _seen(self, time_s: float) -> tuple[Image, Image]:
        scene_k = self._wall_k
        normals = np.zeros((2, *sensor.SHAPE), np.float32)
        for planes, pose in self._layers:
            cover, figure_k, *slant = cv2.split(_warped(planes, self._placed(pose, time_s), sensor.SHAPE))
            scene_k = scene_k + cover * (figure_k - scene_k)
            normals += cover * np.stack(slant)
        return scene_k, normals

    def _placed(self, pose: Points, time_s: float) -> Points:
        sway = np.array([0.3, 1.2, 0.8]) * np.sin(2 * np.pi * self._sway_hz * time_s + self._sway_phase)
        roll_deg, *shift_mm = pose + sway
        eyes_px = np.array(sensor.SHAPE[::-1]) / 2 + self._px_per_mm * np.array(shift_mm)
        return placement(roll_deg, self._px_per_mm, eyes_px)


def render_photo(sitting: Sitting) -> Image:
    """Return the sitting's photo, as 8-bit rows x columns x RGB."""
    rng = seeded("photo", sitting.person, sitting.visit.day, sitting.visit.session, sitting.number)
    figure, hair, glasses = _figure(sitting.person, sitting, rng)
    px_per_mm = rng.uniform(1.0, 1.25)
    to_photo = placement(rng.normal(0, 3), px_per_mm, rng.normal([200, 205], 8))
    seen = _warped(np.dstack([lit(figure, hair, glasses, rng), figure.cover]), to_photo, _PHOTO_SHAPE)
    paint = rng.uniform(0.3, 0.7) * rng.uniform(0.85, 1, 3)
    wall = paint * (1 + 0.06 * mottle(rng, _PHOTO_SHAPE, 120))[..., None]
    linear = rng.uniform(0.9, 1.3) * (wall + seen[..., 3:] * (seen[..., :3] - wall))
    grain = rng.normal(0, 1.5, (*_PHOTO_SHAPE, 1))
    return np.clip(255 * np.maximum(linear, 0) ** (1 / 2.2) + grain, 0, 255).astype(np.uint8)


def placement(roll_deg: float, px_per_mm: float, eyes_px: Points) -> Points:
    """Return the affine map from a figure's pixels to a picture's."""
    motion = cv2.getRotationMatrix2D(tuple(posing.EYES_PX), roll_deg, px_per_mm)
    motion[:, 2] += eyes_px - posing.EYES_PX
    return motion


def _figure(person: str, sitting: Sitting, rng: np.random.Generator) -> tuple[Figure, Hair, Glasses]:
    hair = hair_of(person, sitting.visit.day)
    yaw_deg, pitch_deg = rng.normal(0, [3.5, 3]).tolist()
    if sitting.trouble is FaceTrouble.TURNED_AWAY:
        yaw_deg = float(np.sign(yaw_deg)) * rng.uniform(42, 55)
    expression = speaking(rng) if sitting.is_speaking else Expression(rng.normal(0.05, 0.1))
    glasses = Glasses.DARK if sitting.trouble is FaceTrouble.GLASSES else Glasses.NONE
    return posing.pose(head_of(person), hair, expression, yaw_deg, pitch_deg, glasses, rng), hair, glasses


def _warped(planes: Image, motion: Points, shape: tuple[int, int]) -> Image:
    """Move a figure into a picture. Its last row is repeated, since the body goes on below it."""
    floats = planes.astype(np.float32, copy=False)
    return cv2.warpAffine(floats, motion, shape[::-1], borderMode=cv2.BORDER_REPLICATE)
