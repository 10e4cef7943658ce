"""Small pictures of bursts."""

import cv2
import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst
from thermogui.recognition.reduction import heat_picture, plain_frame
from thermogui.study.cache import ArrayCache
from thermogui.study.catalogue import Stored
from thermogui.study.folder import Study
from thermogui.study.photos import StoredPhoto

_LONGEST_PX = 128


def thumbnail_of(burst: Burst) -> Image:
    return _shrunk(heat_picture(plain_frame(burst.frame(len(burst) // 2))))


def stored_thumbnail(study: Study, stored: Stored) -> Image:
    """Heat, or for a photo its colours. Blank where the file is damaged."""
    cache = ArrayCache(study.root, "thumbnails-v1")
    if cached := cache.get(stored.subject, stored.key):
        return cached["picture"]
    try:
        picture = (
            _shrunk(stored.load().pixels) if isinstance(stored, StoredPhoto) else thumbnail_of(stored.load())
        )
    except (ThermoguiError, OSError):
        return np.zeros((3 * _LONGEST_PX // 4, _LONGEST_PX), np.float32)
    cache.put(stored.subject, stored.key, {"picture": picture})
    return picture


def _shrunk(picture: Image) -> Image:
    size = [max(1, round(side * _LONGEST_PX / max(picture.shape[:2]))) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
