"""How values become colours."""

from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QIcon, QImage, QPixmap

from thermogui.core.arrays import Image, Mask, known, known_median
from thermogui.core.frames import Frame
from thermogui.gui.widgets import theme

PALETTES = ("inferno", "grey", "black hot", "turbo", "viridis", "diverging")
_NAMES = {"diverging": "CET-D1", "cyclic": "CET-C6"}
_NARROWEST_SCALE, _WIDEST_FOR_NOISE = 0.5, 4.0
_NOISE_STEPS = 40  # or an empty room's noise would fill the palette
IN_BAND = (60, 255, 90)
_Degrees = TypeVar("_Degrees", float, Image)


@dataclass(frozen=True)
class Colouring:
    """How a thermal picture is coloured. Its temperatures are in degrees C, whichever unit is shown."""

    palette: str = "inferno"
    fixed: tuple[float, float] | None = None
    isotherm: tuple[float, float] | None = None
    is_fahrenheit: bool = False

    def shown(self, values: Image, is_calibrated: bool, *, is_difference: bool = False) -> Image:
        """Convert degrees C to the unit that is shown. Counts stay as they are."""
        if not (is_calibrated and self.is_fahrenheit):
            return values
        return values * 1.8 if is_difference else to_fahrenheit(values)

    def unit(self, is_calibrated: bool) -> str:
        if not is_calibrated:
            return "counts"
        return "°F" if self.is_fahrenheit else "°C"


@dataclass(frozen=True, eq=False)
class Panel:
    """One picture with its scale, in the unit that is shown."""

    values: Image
    levels: tuple[float, float]
    palette: str
    unit: str
    """Empty where the values mean nothing to a reader, and so get no scale."""
    title: str = ""
    in_band: Mask | None = None
    """The isotherm."""
    brightness: Image | None = None

    def colours(self) -> Image:
        """Return rows x columns x RGB."""
        is_unknown = np.isnan(self.values)
        colours = coloured(np.where(is_unknown, self.levels[0], self.values), *self.levels, self.palette)
        if self.brightness is not None:
            colours = (colours * self.brightness[..., None]).astype(np.uint8)
        if self.in_band is not None:
            colours[self.in_band] = IN_BAND
        colours[is_unknown] = pg.mkColor(theme.UNKNOWN if self.unit else theme.BACKDROP).getRgb()[:3]
        return colours


def can_subtract(frame: Frame, reference: Frame) -> bool:
    is_same_kind = (frame.source.calibration is None) == (reference.source.calibration is None)
    return is_same_kind and frame.counts.shape == reference.counts.shape


def panel_of(frame: Frame, colouring: Colouring, reference: Frame | None = None) -> Panel:
    """Return how a plain frame is shown, or its difference from a reference."""
    values, is_calibrated = frame.values(), frame.source.calibration is not None
    band = colouring.isotherm
    in_band = (values >= band[0]) & (values <= band[1]) if band else None
    if reference and can_subtract(frame, reference):
        return replace(
            difference_panel(values - reference.values(), colouring, is_calibrated), in_band=in_band
        )
    scale = np.array(colouring.fixed) if colouring.fixed else scale_of(values)
    low, high = colouring.shown(scale, is_calibrated).tolist()
    shown, unit = colouring.shown(values, is_calibrated), colouring.unit(is_calibrated)
    return Panel(shown, (low, high), colouring.palette, unit, in_band=in_band)


def difference_panel(difference: Image, colouring: Colouring, is_calibrated: bool, title: str = "") -> Panel:
    shown = colouring.shown(difference, is_calibrated, is_difference=True)
    sizes = np.abs(known(shown[::2, ::2]))
    reach = max(_NARROWEST_SCALE, float(np.percentile(sizes, 99.8)) if sizes.size else 0)
    return Panel(shown, (-reach, reach), "diverging", f"Δ {colouring.unit(is_calibrated)}", title)


@cache
def colour_map(palette: str) -> pg.ColorMap:
    if palette in ("grey", "black hot"):
        return pg.ColorMap([0, 1], ["k", "w"] if palette == "grey" else ["w", "k"])
    return pg.colormap.get(_NAMES.get(palette, palette))


def colour_bar(palette: str, width: int, levels: tuple[float, ...] | None = None) -> pg.ColorBarItem:
    bar = pg.ColorBarItem(levels, width, colour_map(palette), interactive=False, colorMapMenu=False)
    bar.axis.setTextPen(theme.TEXT)
    bar.axis.enableAutoSIPrefix(False)
    return bar


def scale_of(values: Image) -> Image:
    """Return the ends of the colour scale, which a few bad pixels do not move, nor any unknown ones."""
    step = 4 if values.size > 2**15 else 1
    sample = values[::step, ::step]
    if np.isnan(sample.min(initial=0)):
        sample = known(values)
    low, high = np.percentile(sample, [0.5, 99.8]) if sample.size else (0, 0)
    # With headroom, since skin would otherwise fall in the palette's palest, flattest end.
    high += 0.1 * (high - low)
    noise = np.nan_to_num(known_median(np.abs(np.diff(values[:: 4 * step].astype(np.float32)))))
    spare = max(_NARROWEST_SCALE, min(_NOISE_STEPS * noise, _WIDEST_FOR_NOISE)) - (high - low)
    return np.array([low - max(spare, 0) / 2, high + max(spare, 0) / 2])


def coloured(values: Image, low: float, high: float, palette: str = "inferno") -> Image:
    indices = np.clip((values - low) / (high - low) * 255, 0, 255).astype(np.uint8)
    colours: Image = colour_map(palette).getLookupTable(nPts=256, alpha=False)[indices]
    return colours


def image_of(colours: Image) -> QImage:
    colours = np.ascontiguousarray(colours)
    height, width, _ = colours.shape
    return QImage(colours.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def pixmap_of(colours: Image) -> QPixmap:
    return QPixmap.fromImage(image_of(colours))


def icon_of(picture: Image) -> QIcon:
    """Return an icon of a thermal picture, or of a photo in its own colours."""
    return untinted(pixmap_of(picture if picture.ndim == 3 else coloured(picture, *scale_of(picture))))


def untinted(pixmap: QPixmap) -> QIcon:
    icon = QIcon()
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or Qt tints the selected one
        icon.addPixmap(pixmap, mode)
    return icon


def to_fahrenheit(celsius: _Degrees) -> _Degrees:
    return celsius * 1.8 + 32


def to_celsius(fahrenheit: float) -> float:
    return (fahrenheit - 32) / 1.8
