"""Keeping the forehead's, the nose's and the eye corners' regions on a face, from frame to frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.frames import Frame
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import Face, moved
from thermogui.face.locate import Locator
from thermogui.imaging.filters import blur, fill_unknown
from thermogui.imaging.measuring import Outline, Shape
from thermogui.imaging.registration import motion_between
from thermogui.recognition.reduction import heat_picture

FOREHEAD, NOSE = "forehead", "nose"
EYE_CORNERS = ("right inner eye corner", "left inner eye corner")
"""The person's own right, which is on the picture's left."""
# In face coordinates: from between the eyes, in units of their distance.
_FOREHEAD = np.array([[-0.4, -0.75], [0.4, -0.75], [0.4, -0.45], [-0.4, -0.45]])
_NOSE_RADIUS, _CORNER_RADIUS = 0.12, 0.1
_CORNER_INWARD = 0.27  # from the eye's middle, towards the other
_PATCH = 0.95  # how far around the face's middle its heat pattern is compared
_SEARCH_EVERY_S = 0.5
_UNUSABLE = (Rejection.SEVERAL_FACES, Rejection.TURNED_AWAY)


@dataclass(frozen=True, eq=False)
class PlacedFace:
    """A face in one frame."""

    face: Face
    has_glasses: bool
    """Glass is opaque to the camera, so the eyes' corners cannot be measured."""

    @property
    def extent(self) -> int:
        return 2 if self.has_glasses else 4

    def outline_of(self, part: str) -> Outline | None:
        landmarks, size_px = self.face.landmarks, self.face.size_px
        if part == FOREHEAD:
            return Outline(Shape.POLYGON, moved(_FOREHEAD, self.face.to_picture))
        if part == NOSE:
            return Outline.disc(landmarks[2], _NOSE_RADIUS * size_px)
        eye = EYE_CORNERS.index(part)
        corner = landmarks[eye] + _CORNER_INWARD * (landmarks[1 - eye] - landmarks[eye])
        return None if self.has_glasses else Outline.disc(corner, _CORNER_RADIUS * size_px)


class FaceFollower:
    """Places the landmarks once, and then moves them with the face's heat pattern.

    That is steadier and far quicker than placing them anew, which it does when the pattern no longer fits.
    """

    def __init__(self, locator: Callable[[], Locator]) -> None:
        self._locator = locator
        self._key: tuple[Image, PlacedFace] | None = None
        """The picture in which the landmarks were placed, and the face in it."""
        self._shift_px: Points = np.zeros(2)
        self._searched_s = -np.inf

    def follow(self, frame: Frame) -> PlacedFace | None:
        picture = fill_unknown(heat_picture(frame))
        if placed := self._carried_to(picture):
            return placed
        if not self._key and 0 < abs(frame.timestamp_s - self._searched_s) < _SEARCH_EVERY_S:
            return None
        self._searched_s, self._key, self._shift_px = frame.timestamp_s, None, np.zeros(2)
        detection = self._locator().locate(picture)
        if detection.found is None or detection.rejection in _UNUSABLE:
            return None
        placed = PlacedFace(detection.found, detection.rejection is Rejection.GLASSES)
        if all(0 <= at < side - 1 for at, side in zip(placed.face.centre, picture.shape[::-1], strict=True)):
            self._key = blur(picture, 1), placed
        return placed

    def _carried_to(self, picture: Image) -> PlacedFace | None:
        if self._key is None or self._key[0].shape != picture.shape:
            return None
        key_picture, key = self._key
        centre = key.face.centre
        motion = motion_between(
            blur(picture, 1), key_picture, centre, _PATCH * key.face.size_px, self._shift_px
        )
        if motion is None:
            return None
        self._shift_px = moved(centre, motion) - centre
        return replace(key, face=Face(moved(key.face.landmarks, motion)))
