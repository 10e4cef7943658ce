"""How values become colours."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QIcon, QImage, QPixmap

from thermogui.core.arrays import Image

PALETTES = ("inferno", "grey", "black hot", "turbo", "viridis", "diverging")
_NAMES = {"diverging": "CET-D1", "cyclic": "CET-C6"}
_NARROWEST_SCALE_K = 4.0  # or an empty room's noise would fill the palette


@dataclass(frozen=True)
class Colouring:
    """Its temperatures are in degrees C, whichever unit is shown."""

    palette: str = "inferno"
    fixed: tuple[float, float] | None = None
    isotherm: tuple[float, float] | None = None
    is_fahrenheit: bool = False

    def shown(self, values: Image, is_calibrated: bool, *, is_difference: bool = False) -> Image:
        return values * 1.8 + 32 * (not is_difference) if is_calibrated and self.is_fahrenheit else values

    def unit(self, is_calibrated: bool) -> str:
        return "counts" if not is_calibrated else "°F" if self.is_fahrenheit else "°C"


@cache
def colour_map(palette: str) -> pg.ColorMap:
    if palette in ("grey", "black hot"):
        return pg.ColorMap([0, 1], ["k", "w"] if palette == "grey" else ["w", "k"])
    return pg.colormap.get(_NAMES.get(palette, palette))


def scale_of(values: Image) -> Image:
    """The ends of the colour scale, which a few bad pixels do not move."""
    low, high = np.percentile(values[::4, ::4], [0.5, 99.8])
    # With headroom, since skin would otherwise fall in the palette's palest, flattest end.
    return np.array([low, low + max(1.1 * (high - low), _NARROWEST_SCALE_K)])


def coloured(values: Image, low: float, high: float, palette: str = "inferno") -> Image:
    shades = np.clip((values - low) / (high - low) * 255, 0, 255).astype(np.uint8)
    colours: Image = colour_map(palette).getLookupTable(nPts=256, alpha=False)[shades]
    return colours


def pixmap_of(colours: Image) -> QPixmap:
    colours = np.ascontiguousarray(colours)
    height, width, _ = colours.shape
    return QPixmap.fromImage(QImage(colours.data, width, height, 3 * width, QImage.Format.Format_RGB888))


def icon_of(picture: Image) -> QIcon:
    """Of heat, or of a photo's own colours."""
    pixmap = pixmap_of(picture if picture.ndim == 3 else coloured(picture, *scale_of(picture)))
    icon = QIcon()
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or Qt tints the selected one
        icon.addPixmap(pixmap, mode)
    return icon
