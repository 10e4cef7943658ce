"""From a burst or a photo to one clean, located face."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import Face, Framing, moved
from thermogui.face.locate import Locator, check_landmarks
from thermogui.imaging.filters import fill_unknown
from thermogui.imaging.registration import motion_between, warp
from thermogui.learning.dinov2 import Backbone
from thermogui.recognition.matcher import Template

POLAR = "polar_"
"""Starts the name of each part of a template that comes from S1 and S2."""
MAX_AVERAGED_FRAMES = 12
_MIN_USABLE_SHARE = 0.6
_MAX_MISFIT = 0.45

PhotosAndFrames = tuple[list[Template], list[Template]]


@dataclass(frozen=True, eq=False)
class FaceSample:
    """One presentation of a face, or one photo."""

    planes: Image
    """One grey image, or from a polarimeter S0, S1 and S2."""
    face: Face
    camera: str | None
    """None for a photo."""
    backbone: Backbone
    is_calibrated: bool = False
    trait = Trait.FACE

    @property
    def picture(self) -> Image:
        plane: Image = self.planes[0]
        return plane

    @property
    def found(self) -> Face:
        return self.face

    @property
    def labels(self) -> dict[str, Image]:
        """What every kind of template says of where it came from."""
        return {"is_photo": np.array(self.camera is None), "camera": np.array(self.camera or "")}

    def normalised_crop(self, framing: Framing) -> Image:
        return framing.normalised(framing.crop(self.planes[0], self.face))

    def polarisation(self, framing: Framing) -> Image | None:
        """Return S1 and S2 as with the face upright, in units of their spread, or None without them."""
        if len(self.planes) < 3:
            return None
        s1, s2 = (framing.crop(plane, self.face) for plane in self.planes[1:])
        # What faces the camera is unpolarised, so the middle of the face shows the rig's own zero.
        linear = s1 - np.median(framing.inner(s1)) + 1j * (s2 - np.median(framing.inner(s2)))
        linear *= np.exp(-2j * np.radians(self.face.roll_deg)) / (linear.std() + 1e-12)
        return np.stack([linear.real, linear.imag]).astype(np.float32)


def sample_face(
    frames: Image, camera: str | None, locator: Locator, landmarks: Points | None = None
) -> FaceSample | Rejection:
    """Locate a face, and average the registered frames.

    `frames` is frames x planes x rows x columns. `landmarks` are an operator's, on the middle frame.
    """
    frames = fill_unknown(frames)
    middle = len(frames) // 2
    reference = frames[middle]
    if landmarks is None:
        detection = locator.locate(reference[0])
        face, rejection = detection.found, detection.rejection
    else:
        face = Face(np.array(landmarks, np.float64))
        rejection = Rejection.NO_FACE if face.misfit > _MAX_MISFIT else check_landmarks(face, reference[0])
    if rejection or face is None:
        return rejection or Rejection.NO_FACE

    total, used = reference.copy(), 1
    size = (reference.shape[2], reference.shape[1])
    for side in (frames[:middle][::-1], frames[middle + 1 :]):  # outwards, so each shift starts from the last
        shift_px = np.zeros(2)
        for planes in side:
            motion = motion_between(planes[0], reference[0], face.centre, 1.3 * face.size_px, shift_px)
            if motion is not None:
                for summed, plane in zip(total, planes, strict=True):
                    summed += warp(plane, motion, size)
                used += 1
                shift_px = moved(face.centre, motion) - face.centre
    if used < _MIN_USABLE_SHARE * len(frames):
        return Rejection.FACE_MOVING
    return FaceSample(total / used, face, camera, locator.backbone)


def by_modality(templates: Sequence[Template]) -> PhotosAndFrames:
    """Split one person's templates into their photos and their thermal faces."""
    return [one for one in templates if one["is_photo"]], [one for one in templates if not one["is_photo"]]


def without_polarisation(template: Template) -> Template:
    return {name: part for name, part in template.items() if not name.startswith(POLAR)}


def paired(people: Sequence[Sequence[Template]], min_people: int, purpose: str) -> list[PhotosAndFrames]:
    """Return those who have both a photo and a thermal face, or refuse if they are too few."""
    pairs = [pair for pair in map(by_modality, people) if all(pair)]
    if len(pairs) < min_people:
        raise ThermoguiError(
            f"{purpose} must be trained on at least {min_people} people who each have a photo and a "
            f"thermal face, with `thermogui train`. It was given {len(pairs)}."
        )
    return pairs


def matched_one_to_one(pairs: Sequence[PhotosAndFrames], max_each: int) -> list[tuple[Template, Template]]:
    """Return each person's first few thermal faces, each after one of their photos, which take turns."""
    return [match for photos, frames in pairs for match in zip(cycle(photos), frames[:max_each])]
