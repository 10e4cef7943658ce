"""PNG, JPEG and the like, as grey frames."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from thermogui.core.arrays import Counts
from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.frames import MAX_SIDE_PX
from thermogui.core.quiet import without_warnings
from thermogui.files.header_text import stated_origin, stated_scale
from thermogui.files.kinds import kind_of
from thermogui.files.limits import require_within_limits
from thermogui.files.read_options import ReadOptions
from thermogui.files.stacks import Stack

_ORDINARY = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".pgm")
_FORMATS = ("PNG", "JPEG", "BMP", "PPM")
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_GREY_WITHIN = 3  # JPEG leaves a trace of colour in a grey picture


class FalseColourError(ValueError):
    """The picture has colours, where temperatures or grey levels were needed."""


def open_picture(path: Path, read_options: ReadOptions) -> Stack:
    with opened(path, _FORMATS) as picture:
        frames = getattr(picture, "n_frames", 1) if picture.format == "PNG" else 1
        require_within_limits((frames, picture.height, picture.width))
        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
        first = upright(_values_of(picture, path), orientation)
        lines = [f"{key} = {text}" for key, text in picture.info.items() if isinstance(text, str)]
        # Of 8-bit pictures, whose levels are as a rule stretched, no caption makes temperatures.
        stated = stated_scale(lines if picture.mode.startswith(("I", "F")) else [])

    def read(start: int, stop: int) -> Counts:
        pages = [first] if start == 0 else []
        with opened(path, _FORMATS) as picture:
            for number in range(max(start, 1), stop):
                picture.seek(number)
                pages.append(upright(_values_of(picture, path), orientation))
        return np.stack([grey_of(page, read_options) for page in pages])

    return Stack("Picture file", (frames, *first.shape[:2]), read, stated, stated_origin(lines))


def _values_of(picture: Image.Image, path: Path) -> Counts:
    if picture.format == "PPM" and picture.mode == "I":  # Pillow would stretch 12 or 14 bits to 16
        counts = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
        if counts is None:
            raise ValueError("its pixels are damaged or cut off")
        return counts.astype(np.int32)
    is_grey = picture.mode in ("L", "I", "F") or picture.mode.startswith("I;16")
    return np.array(picture if is_grey else picture.convert("RGB"))


def upright(values: Counts, orientation: int) -> Counts:
    """Turn and mirror rows x columns as an EXIF or TIFF orientation says."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        values = values[::-1]
    return values[:, ::-1] if orientation in (2, 3, 6, 7) else values


def grey_of(values: Counts, read_options: ReadOptions) -> Counts:
    """Return the grey values of rows x columns, with or without a last axis of colours."""
    if values.ndim == 2:
        return values
    if values.shape[2] < 3:
        return values[..., 0]
    colours = values[..., :3]
    tolerance = _GREY_WITHIN if values.dtype == np.uint8 else 0
    if np.ptp(colours, axis=2).max() <= tolerance:
        return colours[..., 1]
    if read_options.takes_colour and not read_options.scale:
        return np.rint(colours @ _LUMA).astype(values.dtype)
    raise FalseColourError(
        "a false-colour picture is not thermal data. Export the grey or radiometric original"
    )


def read_folder_as_grey(folder: Path, *, most: int, smallest_px: int) -> list[Counts]:
    """Read up to `most` ordinary pictures of any kind, spread evenly over a folder tree."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in _ORDINARY)
    if not paths:
        raise ThermoguiError(f"{folder}: holds no picture ({', '.join(_ORDINARY)}).")
    pictures = []
    for path in paths[:: max(1, len(paths) // most)][:most]:
        with opened(path, None) as picture:
            if not smallest_px <= min(picture.size) <= max(picture.size) <= 2 * MAX_SIDE_PX:
                raise ValueError(f"a picture must be {smallest_px} to {2 * MAX_SIDE_PX} pixels a side")
            pictures.append(np.array(picture.convert("F")))
    return pictures


@contextmanager
def opened(path: Path, formats: tuple[str, ...] | None, part: bytes = b"") -> Iterator[Image.Image]:
    """Open a picture file, or the `part` of a file that is a picture."""
    with errors_naming(path), without_warnings():
        try:
            with Image.open(io.BytesIO(part) if part else path, formats=formats) as picture:
                yield picture
        except UnidentifiedImageError:
            kind_of(path)  # which names the formats that are not read
            raise ValueError("not a picture that can be read") from None
