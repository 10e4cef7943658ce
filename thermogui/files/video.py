"""Coloured pictures as a video that any player shows."""

from collections.abc import Iterable
from pathlib import Path

import cv2

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.files.disk.staging import staged_with_suffix

_CODECS = {".mp4": "mp4v", ".avi": "MJPG"}
_SLOWEST_FPS, _FASTEST_FPS, _TIME_LAPSE_FPS = 1.0, 120.0, 10.0


def playing_fps(interval_s: float | None) -> float:
    """Return the recorded rate. A time-lapse is sped up, and so are frames without times."""
    fps = 1 / interval_s if interval_s else 0.0
    return round(min(fps, _FASTEST_FPS), 2) if fps >= _SLOWEST_FPS else _TIME_LAPSE_FPS


def write_video(out: Path, pictures: Iterable[Image], fps: float) -> None:
    """Write RGB pictures of one size, with even sides."""
    if (codec := _CODECS.get(out.suffix.lower())) is None:
        raise ThermoguiError(f"{out}: the name must end in {' or '.join(_CODECS)}.")
    with staged_with_suffix(out) as partial:
        writer, size, frames = cv2.VideoWriter(), None, 0
        try:
            for picture in pictures:
                if size is None:
                    size = picture.shape[1], picture.shape[0]
                    writer.open(str(partial), cv2.VideoWriter.fourcc(*codec), fps, size)
                if picture.shape[1::-1] != size:
                    raise ThermoguiError("Its frames differ in size, and a video has one.")
                if not writer.isOpened():
                    raise ThermoguiError(f"{out}: no such video can be written here. Try the other kind.")
                writer.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
                frames += 1
        finally:
            writer.release()
        if not _reaches(partial, frames):  # OpenCV reports no failure to write
            raise ThermoguiError(f"{out}: could not be written whole. Is the disk full?")


def _reaches(path: Path, frames: int) -> bool:
    video = cv2.VideoCapture(str(path))
    try:
        return video.get(cv2.CAP_PROP_FRAME_COUNT) == frames
    finally:
        video.release()
