"""Grey PNG and TIFF files, with one page or many."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from thermogui.core.arrays import Counts
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import MAX_FRAMES, MAX_SIDE_PX

_SMALLEST_SIDE_PX = 2


def read_pages(path: Path) -> Counts:
    """Pages x rows x columns, in the file's own type."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=("PNG", "TIFF")) as picture:
            pages = np.stack(
                [_grey(page, number) for number, page in enumerate(ImageSequence.Iterator(picture))]
            )
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, Image.DecompressionBombError) as error:
        raise ThermoguiError(f"{path}: {explain(error)}.") from error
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
