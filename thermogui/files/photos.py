"""Visible photos, as cameras and phones save them."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, PngImagePlugin

from thermogui.core import arrays
from thermogui.core.errors import errors_naming
from thermogui.core.frames import Origin
from thermogui.files.header_text import SIMULATED_MARK, stated_origin
from thermogui.files.pictures import opened
from thermogui.files.radiometric import fff, flir, jpeg

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".avif", ".pgm", ".ppm")
LONGEST_PX = 1600
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "PPM")
_MAX_PIXELS = 150_000_000


@dataclass(frozen=True, eq=False)
class Photo:
    """A visible-light photo."""

    pixels: arrays.Image
    """Rows x columns x RGB, 8-bit and upright."""
    origin: Origin

    @cached_property
    def grey(self) -> arrays.Image:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.pixels.tobytes()).hexdigest()

    def as_png(self) -> bytes:
        facts, data = PngImagePlugin.PngInfo(), io.BytesIO()
        if self.origin is Origin.SIMULATED:
            facts.add_text("Comment", SIMULATED_MARK)
        Image.fromarray(self.pixels).save(data, "PNG", pnginfo=facts, compress_level=3)
        return data.getvalue()


def read_photo(path: Path) -> Photo:
    """Read a photo's pixels and nothing else, as EXIF data can hold a name, a place and a time.

    Of a FLIR JPEG, that is the visible photo inside it.
    """
    with errors_naming(path):
        embedded = _inside_flir_jpeg(path)
    with opened(path, _FORMATS, embedded) as picture:
        if picture.width * picture.height > _MAX_PIXELS:
            raise ValueError(f"a photo may have up to {_MAX_PIXELS // 10**6} megapixels")
        origin = stated_origin([str(picture.info.get("Comment", ""))])
        picture.draft(None, (LONGEST_PX, LONGEST_PX))
        upright = ImageOps.exif_transpose(picture)
        if embedded and picture.format == "PNG" and upright.mode == "RGB":  # FLIR stores Y, Cb and Cr there
            upright = Image.merge("YCbCr", upright.split())
        if upright.mode.startswith(("I", "F")):
            values = np.nan_to_num(np.asarray(upright, np.float32)).clip(0)
            upright = Image.fromarray((values * (255 / max(values.max(), 1e-9))).astype(np.uint8))
        colours = upright.convert("RGBA")
        colours.thumbnail((LONGEST_PX, LONGEST_PX))
        opaque = Image.alpha_composite(Image.new("RGBA", colours.size, "lightgrey"), colours)
        return Photo(np.array(opaque.convert("RGB")), origin)


def _inside_flir_jpeg(path: Path) -> bytes:
    """Return the photo that a FLIR camera took with its thermal picture. Empty for any other file."""
    container = flir.container_in(jpeg.read_segments(path))
    photo = fff.read_photo(container) if container else b""
    if container and not photo:
        raise ValueError("this is a thermal camera's picture, with no visible photo inside")
    return photo
