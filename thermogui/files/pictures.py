"""PNG, JPEG and the like, as grey frames."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from thermogui.core.arrays import Counts
from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.frames import MAX_SIDE_PX
from thermogui.files.header_text import stated_origin
from thermogui.files.read_options import ReadOptions
from thermogui.files.stacks import Stack, require_within_limits

_ORDINARY = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".pgm")
_FORMATS = ("PNG", "JPEG", "BMP", "PPM")
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_GREY_WITHIN = 3  # JPEG leaves a trace of colour in a grey picture


def open_picture(path: Path, read_options: ReadOptions) -> Stack:
    with opened(path, _FORMATS) as picture:
        frames = getattr(picture, "n_frames", 1) if picture.format == "PNG" else 1
        shape = (frames, picture.height, picture.width)
        origin = stated_origin([picture.info.get("Comment", "")])
        require_within_limits(shape)

    def read(start: int, stop: int) -> Counts:
        pages = []
        with opened(path, _FORMATS) as picture:
            for number in range(start, stop):
                picture.seek(number)
                is_grey = picture.mode in ("L", "I", "F") or picture.mode.startswith("I;16")
                pages.append(grey_of(np.array(picture if is_grey else picture.convert("RGB")), read_options))
        return np.stack(pages)

    return Stack("Picture file", shape, read, origin=origin)


def grey_of(values: Counts, read_options: ReadOptions) -> Counts:
    """Return the grey values of rows x columns, with or without a last axis of colours."""
    if values.ndim == 2 or values.shape[2] < 3:
        return values if values.ndim == 2 else values[..., 0]
    colours = values[..., :3]
    tolerance = _GREY_WITHIN if values.dtype == np.uint8 else 0
    if np.ptp(colours, axis=2).max() <= tolerance:
        return colours[..., 1]
    if read_options.takes_colour and not read_options.scale:
        return np.rint(colours @ _LUMA).astype(values.dtype)
    raise ValueError("a false-colour picture is not thermal data. Export the grey or radiometric original")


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
def opened(path: Path, formats: tuple[str, ...] | None) -> Iterator[Image.Image]:
    with errors_naming(path), warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(path, formats=formats) as picture:
                yield picture
        except UnidentifiedImageError:
            raise ValueError("not a picture that can be read") from None
