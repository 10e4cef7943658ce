"""S0, S1, S2, DoLP and AoLP, singly or tiled, with their values under the cursor."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtWidgets import QStackedLayout, QWidget

from thermogui.core.arrays import Image, known
from thermogui.gui.views.colour_maps import Panel, colour_bar
from thermogui.gui.views.rendering import Sheet
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.builders import STRETCH, choice, column, label, row, set_tone
from thermogui.station.live.prompts import Tone
from thermogui.station.samples.stokes import StokesDisplay

TILED = "All five"
_PALETTES = {"S0": "inferno", "S1": "diverging", "S2": "diverging", "DoLP": "viridis", "AoLP": "cyclic"}
_SYNTHETIC = "SYNTHETIC  ·  Guessed from the warm shape. Not measured, and not stored."
_TILED_PX = 400


@dataclass(frozen=True)
class _Tile:
    layout: pg.GraphicsLayout
    title: pg.LabelItem
    box: pg.ViewBox
    image: pg.ImageItem
    bar: pg.ColorBarItem


class StokesView(QWidget):
    """The Stokes images of a frame, with a choice of one or all five."""

    def __init__(self) -> None:
        super().__init__()
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setBackground(theme.BACKDROP)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tiles = {name: _tile(palette) for name, palette in _PALETTES.items()}
        self.choice = choice("Stokes image", [TILED, *self.tiles])
        self.choice.currentTextChanged.connect(self._arrange)
        self.mark = label(_SYNTHETIC, "banner", wrap=True, centred=True)
        set_tone(self.mark, Tone.SIMULATED)
        self.absent = label(style="instruction", wrap=True, centred=True)
        self.noise = label(style="muted")
        self.cursor_readout = label(wrap=True)
        self._pages = QStackedLayout()
        self._pages.addWidget(self.absent)
        self._pages.addWidget(self.canvas)
        top = row(self.choice, self.noise, STRETCH)
        self.setLayout(column(top, self.mark, self._pages, self.cursor_readout, spacing=4, grow=self._pages))
        self.mark.hide()
        self.shown: StokesDisplay | None = None
        self._cursor: QPointF | None = None
        self._arrange()
        self.canvas.scene().sigMouseMoved.connect(self._point_at)
        self.canvas.installEventFilter(self)

    def display(self, shown: StokesDisplay | None) -> None:
        if shown is not self.shown:
            self.shown = shown
            self._pages.setCurrentWidget(self.canvas if shown else self.absent)
            self.mark.setVisible(bool(shown and shown.is_synthetic))
            noise = f"Noise would add {shown.dolp_floor:.3%} to DoLP, and is taken out." if shown else ""
            self.noise.setText(noise)
            self._draw()

    def sheet(self) -> Sheet | None:
        """Return the images in view, at their full resolution."""
        if (shown := self.shown) is None:
            return None
        panels = [_panel(shown, name, np.s_[:, :]) for name in self._visible]
        return Sheet(panels, _SYNTHETIC if shown.is_synthetic else "")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return False

    @property
    def _visible(self) -> list[str]:
        return list(self.tiles) if self.choice.currentText() == TILED else [self.choice.currentText()]

    def _arrange(self) -> None:
        self.canvas.ci.clear()
        for index, name in enumerate(self._visible):
            self.canvas.ci.addItem(self.tiles[name].layout, *divmod(index, 3))
        for name, tile in self.tiles.items():
            # Left without a parent, the garbage collector would take a tile apart while Qt still asks it.
            tile.layout.setParentItem(self.canvas.ci)
            tile.layout.setVisible(name in self._visible)
        self._draw()

    def _draw(self) -> None:
        self._read_cursor()
        if (shown := self.shown) is None:
            return
        height, width = shown.dolp.shape
        step = 1 + (width - 1) // (_TILED_PX if len(self._visible) > 1 else 3 * _TILED_PX)
        cut = np.s_[::step, ::step]
        for name in self._visible:
            tile, panel = self.tiles[name], _panel(shown, name, cut)
            tile.image.setImage(panel.colours(), autoLevels=False)
            tile.image.setRect(0, 0, width, height)
            tile.box.setRange(xRange=(0, width), yRange=(0, height), padding=0)
            tile.bar.setLevels(panel.levels)
            tile.title.setText(f"{name}  ({panel.unit})", color=theme.TEXT)

    def _point_at(self, position: QPointF | None) -> None:
        self._cursor = position
        self._read_cursor()

    def _read_cursor(self) -> None:
        text, shown, cursor = " ", self.shown, self._cursor
        for tile in (self.tiles[name] for name in self._visible):
            if shown and cursor is not None and tile.box.sceneBoundingRect().contains(cursor):
                point = tile.box.mapSceneToView(cursor)
                if 0 <= point.x() < shown.dolp.shape[1] and 0 <= point.y() < shown.dolp.shape[0]:
                    text = _values_at(shown, int(point.x()), int(point.y()))
        self.cursor_readout.setText(text)


def _tile(palette: str) -> _Tile:
    layout = pg.GraphicsLayout()
    layout.setContentsMargins(0, 0, 0, 6)
    title = layout.addLabel("", row=0, col=0)
    box = layout.addViewBox(row=1, col=0, lockAspect=True, invertY=True, enableMouse=False, enableMenu=False)
    image = pg.ImageItem(axisOrder="row-major")
    box.addItem(image)
    bar = colour_bar(palette, width=9)
    bar.axis.setWidth(48)
    layout.addItem(bar, row=1, col=1)
    return _Tile(layout, title, box, image, bar)


def _panel(shown: StokesDisplay, name: str, cut: tuple[slice, slice]) -> Panel:
    plane, factor, unit = _plane(shown, name)
    values = np.where(shown.stokes.valid[cut], plane[cut] * factor, np.nan)
    # Where hardly any light is polarised its angle is noise, so it fades.
    trust = np.clip(shown.dolp[cut] / (3 * shown.dolp_floor + 1e-6), 0.06, 1) if name == "AoLP" else None
    levels = _scale(name, known(values[::3, ::3]), shown)
    return Panel(values, levels, _PALETTES[name], unit, name, brightness=trust)


def _plane(shown: StokesDisplay, name: str) -> tuple[Image, float, str]:
    """Return the named image, what to multiply it by, and the unit that this gives."""
    if name == "DoLP":
        return shown.dolp, 100, "%"
    if name == "AoLP":
        return shown.stokes.aolp, 180 / np.pi, "degrees"
    unit = "W/m²/sr/µm" if shown.polarimetry.blackbodies else "uncalibrated"
    return getattr(shown.stokes, name.lower()), 1, unit


def _scale(name: str, sample: Image, shown: StokesDisplay) -> tuple[float, float]:
    if name == "AoLP" or not sample.size:
        return 0.0, 180.0
    if name == "S0":
        low, high = np.percentile(sample, [0.5, 99.8]).tolist()
        return low, low + max(1.1 * (high - low), 0.05 * abs(high), 1e-6)
    reach = max(float(np.percentile(np.abs(sample), 99.8)), 1e-6)
    # Never so narrow that noise fills the palette.
    return (0.0, max(reach, 1000 * shown.dolp_floor)) if name == "DoLP" else (-reach, reach)


def _values_at(shown: StokesDisplay, x: int, y: int) -> str:
    stokes = shown.stokes
    if not stokes.valid[y, x]:
        return f"Masked: dark, saturated or bad   at x {x}, y {y}"
    return (
        f"S0 {stokes.s0[y, x]:.4g}   S1 {stokes.s1[y, x]:+.3g}   S2 {stokes.s2[y, x]:+.3g}   "
        f"DoLP {shown.dolp[y, x]:.2%}   AoLP {np.degrees(stokes.aolp[y, x]):.0f}°   at x {x}, y {y}"
    )
