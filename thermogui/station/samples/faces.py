"""What only faces have: photos, and landmarks that an operator places."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import Face
from thermogui.face.sample import sample_face
from thermogui.face.trait import FacePipeline
from thermogui.files.photos import Photo
from thermogui.recognition.trait import Detection, Located, Sample
from thermogui.station.samples.face_weights import face_locator


@dataclass(frozen=True, eq=False)
class ProposedLandmarks:
    """Points for an operator to confirm. With a rejection, they are only a place to start from."""

    points: Points
    rejection: Rejection | None = None

    def confirmed_as(self, placed: Points) -> Points:
        """Let only moved points overrule a rejection, or one Enter could enrol a wall as someone's face."""
        if self.rejection and np.allclose(placed, self.points):
            raise ThermoguiError(f"{self.rejection.advice} Cancel, or move the points to overrule this.")
        return placed


def face_pipeline() -> FacePipeline:
    return FacePipeline(face_locator)


def sample_photo(photo: Photo, landmarks: Points | None = None) -> Sample | Rejection:
    return sample_face(photo.grey[None, None], None, face_locator(), landmarks)


def locate_in_photo(photo: Photo, job: Job) -> Detection[Located]:
    return face_locator(job).locate(photo.grey)


def placed_by_hand(landmarks: list[tuple[float, float]]) -> Detection[Located]:
    return Detection(Face(np.array(landmarks)), None)


def propose_landmarks(
    found: Located | None, picture: Image, rejection: Rejection | None
) -> ProposedLandmarks:
    """Return the landmarks that were found, or else some in the middle of the picture."""
    size = np.array([picture.shape[1], picture.shape[0]])
    return ProposedLandmarks((found or Face.at(size / 2, size.min() / 5)).landmarks, rejection)
