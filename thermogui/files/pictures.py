"""Grey PNG and TIFF files, with one page or many."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from thermogui.core.arrays import Counts
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import MAX_FRAMES, MAX_SIDE_PX

_SMALLEST_SIDE_PX = 2
_ORDINARY = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".pgm")


def read_pages(path: Path) -> Counts:
    """Pages x rows x columns, in the file's own type."""
    with _opened(path, ("PNG", "TIFF")) as picture:
        pages = np.stack([_grey(page, number) for number, page in enumerate(ImageSequence.Iterator(picture))])
    if not np.isfinite(pages).all():
        raise ThermoguiError(f"{path}: holds values that are not numbers.")
    return pages.astype(pages.dtype.newbyteorder("="))


def _grey(page: Image.Image, number: int) -> Counts:
    if number >= MAX_FRAMES or not _SMALLEST_SIDE_PX <= min(page.size) <= max(page.size) <= MAX_SIDE_PX:
        raise ValueError(f"a file may hold up to {MAX_FRAMES} pages, of up to {MAX_SIDE_PX} pixels a side")
    if page.mode in ("L", "I", "F") or page.mode.startswith("I;16"):
        return np.array(page)
    colours = np.array(page.convert("RGB"))
    if (colours != colours[..., :1]).any():
        raise ValueError("a colour picture is not thermal data. Export the grey or radiometric original")
    return colours[..., 0]


def read_folder_as_grey(folder: Path, *, most: int, smallest_px: int) -> list[Counts]:
    """Up to `most` ordinary pictures of any kind, spread evenly over a folder tree."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in _ORDINARY)
    if not paths:
        raise ThermoguiError(f"{folder}: holds no picture ({', '.join(_ORDINARY)}).")
    pictures = []
    for path in paths[:: max(1, len(paths) // most)][:most]:
        with _opened(path, None) as picture:
            if not smallest_px <= min(picture.size) <= max(picture.size) <= 2 * MAX_SIDE_PX:
                raise ValueError(f"a picture must be {smallest_px} to {2 * MAX_SIDE_PX} pixels a side")
            pictures.append(np.array(picture.convert("F")))
    return pictures


@contextmanager
def _opened(path: Path, formats: tuple[str, ...] | None) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=formats) as picture:
            yield picture
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, Image.DecompressionBombError) as error:
        raise ThermoguiError(f"{path}: {explain(error)}.") from error
