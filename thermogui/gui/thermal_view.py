"""A thermal frame with its colour bar, the palm's overlay, and the temperature under the cursor."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QStackedLayout, QWidget

from thermogui.core.arrays import Image
from thermogui.gui import theme
from thermogui.gui.widgets import STRETCH, column, label, row
from thermogui.palm.shape import Palm
from thermogui.station.live import View

_PALETTE = pg.colormap.get("inferno")
_NARROWEST_SCALE_K = 4.0  # or an empty room's noise would fill the palette
_TURN = np.linspace(0, 2 * np.pi, 73)


class ThermalView(QWidget):
    def __init__(self, absent_text: str) -> None:
        super().__init__()
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setBackground(theme.BACKDROP)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.ci.setContentsMargins(0, 8, 0, 8)
        self.box = self.canvas.addViewBox(lockAspect=True, invertY=True, enableMouse=False, enableMenu=False)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.outline = pg.PlotCurveItem(pen=pg.mkPen(theme.OUTLINE, width=2), antialias=True)
        self.circle = pg.PlotCurveItem(pen=pg.mkPen(theme.CIRCLE, width=2), antialias=True)
        self.valleys = pg.ScatterPlotItem(size=9, pen=pg.mkPen(theme.BACKDROP), brush=theme.CIRCLE)
        for item in (self.image, self.outline, self.circle, self.valleys):
            self.box.addItem(item)
        self.bar = pg.ColorBarItem(colorMap=_PALETTE, interactive=False, width=14, colorMapMenu=False)
        self.bar.setImageItem(self.image)
        self.bar.axis.setTextPen(theme.TEXT)
        self.bar.axis.setWidth(58)
        self.bar.axis.enableAutoSIPrefix(False)
        self.canvas.addItem(self.bar)

        self.absent = label(absent_text, "instruction", wrap=True, centred=True)
        self.palm_readout, self.cursor_readout = label(style="muted"), label()
        self._pages = QStackedLayout()
        self._pages.addWidget(self.absent)
        self._pages.addWidget(self.canvas)
        readouts = row(self.palm_readout, STRETCH, self.cursor_readout)
        self.setLayout(column(self._pages, readouts, spacing=4, grow=self._pages))
        self.setMinimumSize(300, 200)

        self._view: View | None = None
        self._cursor: QPointF | None = None
        self._levels: Image | None = None
        self._overlaid = True
        self.canvas.scene().sigMouseMoved.connect(self._point_at)
        self.canvas.installEventFilter(self)

    def display(self, view: View | None, *, steady_scale: bool = False) -> None:
        """None blanks the picture. `steady_scale` eases the colours, so that live video does not flicker."""
        if view is self._view:
            return
        before, self._view = self._view, view
        self._pages.setCurrentWidget(self.canvas if view else self.absent)
        if view:
            calibration, counts = view.frame.source.calibration, view.frame.counts
            values = calibration.celsius(counts) if calibration else counts.astype(np.float32)
            levels = scale_of(values)
            if (
                steady_scale
                and before
                and before.frame.source == view.frame.source
                and self._levels is not None
            ):
                levels = 0.5 * self._levels + 0.5 * levels
            self._levels = levels
            self.image.setImage(values, autoLevels=False)
            self.bar.setLevels(tuple(levels))
            self.bar.axis.setLabel("°C" if calibration else "counts (uncalibrated)", color=theme.TEXT)
            self.box.setRange(xRange=(0, values.shape[1]), yRange=(0, values.shape[0]), padding=0)
        self._draw_overlay()
        self._read_cursor()

    def set_overlaid(self, is_overlaid: bool) -> None:
        self._overlaid = is_overlaid
        self._draw_overlay()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return False

    def _draw_overlay(self) -> None:
        palm = self._view.sighting.palm if self._view else None
        self.palm_readout.setText(_describe(palm) if palm else "")
        for item in (self.outline, self.circle, self.valleys):
            item.setVisible(palm is not None and self._overlaid)
        if palm:
            # A pixel's centre is half a unit from its corner.
            x, y = palm.circle.centre + 0.5
            self.outline.setData(*(np.vstack([palm.outline[::3], palm.outline[:1]]) + 0.5).T)
            self.circle.setData(
                x + palm.circle.radius * np.cos(_TURN), y + palm.circle.radius * np.sin(_TURN)
            )
            self.valleys.setData(pos=palm.valleys + 0.5)

    def _point_at(self, position: QPointF | None) -> None:
        self._cursor = position
        self._read_cursor()

    def _read_cursor(self) -> None:
        text = ""
        if self._view and self._cursor is not None:
            point, values = self.box.mapSceneToView(self._cursor), self.image.image
            if 0 <= point.x() < values.shape[1] and 0 <= point.y() < values.shape[0]:
                x, y = int(point.x()), int(point.y())
                reading = "{:.2f} °C" if self._view.frame.source.calibration else "{:.0f} counts"
                text = f"{reading.format(values[y, x])}   at x {x}, y {y}"
        self.cursor_readout.setText(text)


def scale_of(values: Image) -> Image:
    """The ends of the colour scale, which a few bad pixels do not move."""
    low, high = np.percentile(values[::4, ::4], [0.5, 99.8])
    # With headroom, since skin would otherwise fall in the palette's palest, flattest end.
    return np.array([low, low + max(1.1 * (high - low), _NARROWEST_SCALE_K)])


def thumbnail(values: Image) -> QPixmap:
    low, high = scale_of(values)
    shades = np.clip((values - low) / (high - low) * 255, 0, 255).astype(np.uint8)
    colours = np.ascontiguousarray(_PALETTE.getLookupTable(nPts=256, alpha=False)[shades])
    height, width = shades.shape
    return QPixmap.fromImage(QImage(colours.data, width, height, 3 * width, QImage.Format.Format_RGB888))


def _describe(palm: Palm) -> str:
    side, radius_px = palm.side.capitalize(), palm.circle.radius
    return f"{side} palm  ·  radius {radius_px:.0f} px  ·  turned {palm.angle_deg:+.0f}°"
