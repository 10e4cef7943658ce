"""Five points on a face, and the upright crop that they define."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.imaging.registration import warp

USUAL_LANDMARKS = np.array([[-0.5, 0], [0.5, 0], [0, 0.58], [-0.41, 1.06], [0.41, 1.06]])
"""Face coordinates: from between the eyes, in units of their distance."""
MIDDLE = np.array([0, 0.45])
MIRRORED_ORDER = [1, 0, 2, 4, 3]
_WEIGHTS = np.array([1, 1, 0.3, 0.5, 0.5])  # the nose swings with the pose, and the mouth with expression
_NOSE_REACH = 0.36  # how far its tip stands in front of the eyes and mouth, in the distance between those


@dataclass(frozen=True, eq=False)
class Face:
    """A face in a picture, by its five landmarks."""

    landmarks: Points
    """5 x 2: the eyes, the nose and the mouth's corners, each pair from the picture's left."""
    side = None

    @classmethod
    def at(cls, middle: Points, size_px: float, roll_deg: float = 0) -> "Face":
        turn = cv2.getRotationMatrix2D((0, 0), roll_deg, size_px)[:, :2]
        return cls((USUAL_LANDMARKS - MIDDLE) @ turn.T + middle)

    @cached_property
    def to_picture(self) -> Points:
        """The similarity, 3 x 3, that best takes face coordinates to these points."""
        # As complex numbers, so that one factor both turns and scales.
        usual, seen = USUAL_LANDMARKS @ [1, 1j], self.landmarks @ [1, 1j]
        usual_mean = _WEIGHTS @ usual / _WEIGHTS.sum()
        seen_mean = _WEIGHTS @ seen / _WEIGHTS.sum()
        usual, seen = usual - usual_mean, seen - seen_mean
        turn = (_WEIGHTS * usual.conj()) @ seen / (_WEIGHTS @ np.abs(usual) ** 2)
        shift = seen_mean - turn * usual_mean
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])

    @property
    def size_px(self) -> float:
        """The distance between the eyes of a usual face of this size."""
        return float(np.hypot(*self.to_picture[:2, 0]))

    @property
    def centre(self) -> Points:
        return moved(MIDDLE, self.to_picture)

    @property
    def roll_deg(self) -> float:
        """How far the face is turned anticlockwise in the picture."""
        across, down = self.to_picture[:2, 0]
        return float(-np.degrees(np.arctan2(down, across)))

    @property
    def misfit(self) -> float:
        """How far the points are from those of a usual face, in face coordinates."""
        usual = moved(USUAL_LANDMARKS, self.to_picture)
        rms_px = np.sqrt(_WEIGHTS @ ((self.landmarks - usual) ** 2).sum(axis=1) / _WEIGHTS.sum())
        return float(rms_px) / max(self.size_px, 1e-6)

    @property
    def yaw_deg(self) -> float:
        """The yaw, from how far the nose lies beside the line from between the eyes to the mouth."""
        seen = self.landmarks @ [1, 1j]
        eyes, mouth = seen[:2].mean(), seen[3:].mean()
        beside = -((seen[2] - eyes) / (mouth - eyes + 1e-6)).imag
        return float(np.degrees(np.arcsin(np.clip(beside / _NOSE_REACH, -1, 1))))

    @property
    def breadth(self) -> float:
        """The distance between the eyes over that from eyes to mouth: near 1, and less as the head turns."""
        seen = self.landmarks @ [1, 1j]
        return float(abs(seen[1] - seen[0]) / (abs(seen[3:].mean() - seen[:2].mean()) + 1e-6))


@dataclass(frozen=True)
class Framing:
    """How a face is laid into a square."""

    side_px: int
    size_px: float
    eye_level_px: float

    def to_picture(self, face: Face) -> Points:
        scale, half = 1 / self.size_px, (self.side_px - 1) / 2
        to_face = np.array([[scale, 0, -half * scale], [0, scale, -self.eye_level_px * scale], [0, 0, 1]])
        motion: Points = face.to_picture @ to_face
        return motion

    def crop(self, picture: Image, face: Face) -> Image:
        motion = self.to_picture(face)
        while np.hypot(*motion[:2, 0]) > 2.4:  # halving a large face is quicker than blurring it
            picture = cv2.pyrDown(picture)
            motion = np.diag([0.5, 0.5, 1]) @ motion
        if (step := np.hypot(*motion[:2, 0])) > 1.1:  # or it would alias
            picture = cv2.GaussianBlur(picture, (0, 0), 0.45 * np.sqrt(step**2 - 1))
        return warp(picture, motion, (self.side_px, self.side_px))

    def inner(self, crop: Image) -> Image:
        """Return the part of a crop from the brows to the lower lip, and within the cheeks."""
        half, reach = self.side_px // 2, round(0.72 * self.size_px)
        top = round(self.eye_level_px - 0.4 * self.size_px)
        bottom = round(self.eye_level_px + 1.25 * self.size_px)
        return crop[top:bottom, half - reach : half + reach]

    def levels(self, crop: Image) -> tuple[float, float]:
        """Return the median of a crop's inner part, and the spread of all but its extremes."""
        low, median, high = np.percentile(self.inner(crop), [8, 50, 92]).tolist()
        return median, high - low

    def normalised(self, crop: Image) -> Image:
        """Scale a crop from 0 to 1, with the contrast spent on the face, whatever its unit and background."""
        median, spread = self.levels(crop)
        scaled: Image = 0.5 + 0.5 * np.tanh((crop - median) / (1.3 * spread + 1e-6))
        return scaled


FRAMING = Framing(140, 40, 58)
"""The whole head, as the heat pattern is taken from it and as people are shown it."""


def mirror_of(landmarks: Points, width_px: int) -> Points:
    """Return the landmarks in the flipped picture, where each pair has changed places."""
    flipped: Points = (landmarks * [-1, 1] + [width_px - 1, 0])[MIRRORED_ORDER]
    return flipped


def moved(landmarks: Points, motion: Points) -> Points:
    """Apply an affine motion to one point or many."""
    placed: Points = landmarks @ motion[:2, :2].T + motion[:2, 2]
    return placed
