"""Where a face's crop lies, and what of the picture is its skin."""

import cv2
import numpy as np

from thermogui.face.geometry import Framing, moved
from thermogui.face.sample import FaceSample
from thermogui.recognition.crop import CROP_PX, Cutting

_FRAMING = Framing(CROP_PX, size_px=40, eye_level_px=52)
_TURN = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_OVAL = np.column_stack([1.1 * np.cos(_TURN), 0.3 + 1.5 * np.sin(_TURN)])
"""From the brow's top to the chin, in face coordinates."""
_COLDEST_SPREADS = 1.5  # below the middle of the face; hair, glass and the wall are colder


def face_cutting(sample: FaceSample) -> Cutting:
    """Take as skin an oval around the landmarks, and in a thermal picture only what is warm in it."""
    picture, face = sample.picture, sample.face
    skin = np.zeros(picture.shape, np.uint8)
    cv2.fillConvexPoly(skin, np.rint(moved(_OVAL, face.to_picture)).astype(np.int32), 1)
    if sample.camera is not None:
        median, spread = _FRAMING.levels(_FRAMING.crop(picture, face))
        skin &= picture >= median - _COLDEST_SPREADS * spread
    return Cutting(_FRAMING.to_picture(face), skin, sample.polarisation(_FRAMING))
