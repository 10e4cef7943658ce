"""One presentation of a hand, as the camera sees it from moment to moment."""

from dataclasses import dataclass, field
from enum import StrEnum

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.frames import Side
from thermogui.simulator import canvas, fresnel, room, sensor
from thermogui.simulator.anatomy import FLEX_VALUES, anatomy_of, flexed
from thermogui.simulator.hand import draw_hand
from thermogui.simulator.perfusion import Visit, recovery_times_s, rewarming_k, room_k, skin_k
from thermogui.simulator.presets import PRESETS
from thermogui.simulator.randomness import mottle, seeded
from thermogui.simulator.targets import Target

_HAND_MIDDLE_MM = np.array([-10.0, -32.0])
_COLD_WATER_K = 288.15
_PAD_RADIUS_MM = 4.0
_MARGIN_PX = 8
_CLOSED_DEG = np.array([-14.0, 4.0, 0.0, -3.0, -4.0])


class Trouble(StrEnum):
    """What can go wrong in a presentation."""

    NONE = "none"
    COLD_HAND = "cold hand"
    REWARMING = "rewarming"
    AFTER_COLD_WATER = "after cold water"
    ON_A_TABLE = "on a table"
    FACE_BEHIND = "face behind"
    MOTION = "motion"
    FINGERS_CLOSED = "fingers closed"
    TOO_FAR = "too far"
    TOO_NEAR = "too near"
    CUT_OFF = "cut off"
    OUT_OF_FOCUS = "out of focus"


_WRONG_DISTANCES_MM = {Trouble.TOO_FAR: 3600.0, Trouble.TOO_NEAR: 220.0}


@dataclass(frozen=True)
class Presentation:
    """The few values from which everything in a scene follows."""

    person: str | Target | None
    """Any text seeds a person; None is the empty room."""
    side: Side = Side.LEFT
    visit: Visit = field(default_factory=Visit)
    number: int = 0
    trouble: Trouble = Trouble.NONE
    is_back: bool = False


class Scene(sensor.Exposed):
    """A hand, a target or the empty room in front of the sensor."""

    def __init__(self, presentation: Presentation) -> None:
        person = presentation.person
        side = presentation.side
        trouble = presentation.trouble
        visit = presentation.visit
        rng = seeded("presentation", person, side, visit.day, visit.session, presentation.number)
        super().__init__(rng, 7.0 if trouble is Trouble.OUT_OF_FOCUS else 0.0)
        self.room_k = room_k(person if isinstance(person, str) else "", visit)
        self._background_k = room.wall_k(self.room_k)
        self._hand = self._target_stokes = self._chill_k = None
        if isinstance(person, Target):
            self._background_k, self._target_stokes = person.render()
        if not isinstance(person, str):
            return

        anatomy = anatomy_of(person, side, presentation.is_back)
        skin = skin_k(person, side, visit, presentation.is_back) + 0.03 * mottle(rng, canvas.SHAPE, 8)
        if trouble is Trouble.COLD_HAND:
            skin = self.room_k + (skin - self.room_k) * (0.17 - 0.08 * (1 - canvas.blob((0, 30), 70)))
        if trouble is Trouble.REWARMING:
            skin = rewarming_k(skin, self.room_k, rng)
        at_rest = np.array([digit.angle_deg for digit in anatomy.digits])
        spread = at_rest * rng.uniform(0.8, 1.25) + rng.normal(0, [4, 1.5, 1.5, 1.5, 2])
        angles_deg = _CLOSED_DEG if trouble is Trouble.FINGERS_CLOSED else spread
        # A person holds their hand in a like way throughout a session, and otherwise at the next.
        habit = seeded("habit", person, side, visit.day, visit.session)

        def manner(size: int) -> Points:
            deviates: Points = (habit.normal(size=size) + 0.6 * rng.normal(size=size)) / np.hypot(1, 0.6)
            return deviates

        preset = PRESETS[visit.drift]
        anatomy = flexed(anatomy, preset.flex * manner(FLEX_VALUES))
        cuff_mm = rng.uniform(70, 220)
        self._hand = draw_hand(anatomy, skin, self.room_k, angles_deg, cuff_mm)
        if trouble is Trouble.AFTER_COLD_WATER:
            cold = draw_hand(anatomy, np.full_like(skin, _COLD_WATER_K), self.room_k, angles_deg, cuff_mm)
            self._chill_k = self._hand.temperature_k - cold.temperature_k
            self._recovery_s = recovery_times_s(self._hand.pads_mm, rng)

        is_mirrored = (side is Side.RIGHT) != presentation.is_back
        self._size = np.array([-anatomy.size if is_mirrored else anatomy.size, anatomy.size])
        distance_mm = _WRONG_DISTANCES_MM.get(trouble) or rng.uniform(760, 1000)
        position_mm = [rng.normal(0, 18), rng.normal(0, 8), distance_mm]
        tilt_turn_roll_deg = (manner(3) * [preset.tilt_deg, preset.tilt_deg, 11]).clip(-28, 28)
        self._pose = np.array([*position_mm, *tilt_turn_roll_deg])
        if trouble is Trouble.CUT_OFF:
            self._pose[1] = distance_mm * sensor.SHAPE[0] / 2 / sensor.FOCAL_PX - 25
        self._sway_hz = rng.uniform([[0.15], [4.0]], [[0.45], [9.0]], (2, 6))
        self._sway_phase = rng.uniform(0, 2 * np.pi, (2, 6))
        self._sway = np.outer([1.0, 0.15], [1.6, 1.6, 3.0, 0.6, 0.6, 0.6]) * rng.uniform(0.6, 1.4)
        if trouble is Trouble.MOTION:
            self._sway[0, :2], self._sway_hz[0, :2] = 28.0, 0.8
            self._sway_phase[0, 1] = self._sway_phase[0, 0] + np.pi / 2
        if trouble is Trouble.ON_A_TABLE:
            self._sway[:], self._pose[3:5] = 0, 0
            contact = _project(self._hand.cover, self.homography(0))
            self._background_k = room.table_k(self.room_k, contact, float(np.median(skin)), rng)
        if trouble is Trouble.FACE_BEHIND:
            px_per_mm = sensor.FOCAL_PX / distance_mm
            behind_mm = self._pose[:2] + np.array([np.sign(self._size[0]) * rng.uniform(35, 60), 55])
            centre_px = np.array(sensor.SHAPE[::-1]) / 2 + behind_mm * px_per_mm
            face_k = float(np.median(skin)) + rng.uniform(0.3, 1.3)
            self._background_k = room.with_head(self._background_k, centre_px, 0.75 * px_per_mm, face_k, rng)

    def temperature_k(self, time_s: float) -> Image:
        if self._hand is None:
            return self._background_k
        homography, scene_k = self.homography(time_s), self._background_k.copy()
        left, right = _columns_of(self._hand.hull_px, homography)
        homography[0] -= left * homography[2]
        behind_k = scene_k[:, left:right]
        cover, hand_k = (
            _project(flat, homography, right - left) for flat in (self._hand.cover, self._skin_k(time_s))
        )
        behind_k += cover * (hand_k - behind_k)
        return scene_k

    def stokes(self, time_s: float) -> Image:
        if self._target_stokes is not None:
            return self._target_stokes
        cover = _project(self._hand.cover, self.homography(time_s)) if self._hand else np.zeros(sensor.SHAPE)
        return fresnel.polarised(self.temperature_k(time_s), fresnel.inflate(cover > 0.5), self.room_k)

    def fingertips_k(self, time_s: float) -> list[float]:
        """Return the true mean temperature of the middle of each fingertip, from the thumb."""
        assert self._hand
        skin = self._skin_k(time_s)
        reaches_mm = (np.hypot(canvas.X_MM - x, canvas.Y_MM - y) for x, y in self._hand.pads_mm)
        return [float(skin[reach_mm < _PAD_RADIUS_MM].mean()) for reach_mm in reaches_mm]

    def _skin_k(self, time_s: float) -> Image:
        assert self._hand
        if self._chill_k is None:
            return self._hand.temperature_k
        left = np.exp(-max(time_s - self.began_s, 0.0) / self._recovery_s)
        return np.asarray(self._hand.temperature_k - left * self._chill_k)

    def homography(self, time_s: float) -> Points:
        """Return the map from canvas to camera pixels, with the arm's slow sway and the hand's tremor."""
        sway = self._sway * np.sin(2 * np.pi * self._sway_hz * (time_s - self.began_s) + self._sway_phase)
        pose = self._pose + sway.sum(axis=0)
        rotation = cv2.Rodrigues(np.radians(pose[3:]))[0]
        to_mm = np.eye(3)
        to_mm[:2, :2] = np.diag(self._size * canvas.MM_PER_PX)
        to_mm[:2, 2] = self._size * (canvas.CORNER_MM - _HAND_MIDDLE_MM)
        rows, columns = sensor.SHAPE
        lens = np.array([[sensor.FOCAL_PX, 0, columns / 2], [0, sensor.FOCAL_PX, rows / 2], [0, 0, 1]])
        homography: Points = lens @ np.column_stack([rotation[:, :2], pose[:3]]) @ to_mm
        return homography


def _project(flat: Image, homography: Points, columns: int = sensor.SHAPE[1]) -> Image:
    return cv2.warpPerspective(flat, homography, (columns, sensor.SHAPE[0]), borderMode=cv2.BORDER_REPLICATE)


def _columns_of(hull: Points, homography: Points) -> tuple[int, int]:
    """Return the range of the frame's columns in which a hand is drawn. It is never empty."""
    x = cv2.perspectiveTransform(hull, homography)[..., 0]
    left = int(np.clip(x.min() - _MARGIN_PX, 0, sensor.SHAPE[1] - 1))
    return left, int(np.clip(x.max() + _MARGIN_PX, left + 1, sensor.SHAPE[1]))
