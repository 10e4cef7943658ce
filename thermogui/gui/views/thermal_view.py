"""A thermal frame with its colour bar, its overlay, and the temperature under the cursor."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from thermogui.core.arrays import Image
from thermogui.core.frames import Frame
from thermogui.gui.views.colour_maps import (
    IN_BAND,
    Colouring,
    Panel,
    can_subtract,
    colour_bar,
    colour_map,
    panel_of,
)
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.builders import column, label, row
from thermogui.station.live.tracking import AnalysedFrame

_ISOTHERM_COLOURS = np.array([[0, 0, 0, 0], [*IN_BAND, 255]], np.uint8)  # outside the band, and in it


class ThermalView(QWidget):
    """A thermal frame or a photo. For the person it is mirrored, and shows no figures."""

    def __init__(
        self, absent_text: str, *, is_zoomable: bool = False, is_for_the_person: bool = False
    ) -> None:
        super().__init__()
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setBackground(theme.BACKDROP)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.ci.setContentsMargins(0, 8, 0, 8)
        self.box = self.canvas.addViewBox(
            lockAspect=True, invertY=True, enableMouse=is_zoomable, enableMenu=False
        )
        self.box.invertX(is_for_the_person)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.isotherm = pg.ImageItem(axisOrder="row-major")
        self.unknown = pg.ImageItem(
            np.array([[pg.mkColor(theme.UNKNOWN).getRgb()]], np.uint8), levels=(0, 255)
        )
        """Behind the frame, whose unknown pixels are transparent."""
        self.photo = pg.ImageItem(axisOrder="row-major")
        self.outline = pg.PlotCurveItem(pen=pg.mkPen(theme.OUTLINE, width=2), antialias=True)
        self.circle = pg.PlotCurveItem(pen=pg.mkPen(theme.CIRCLE, width=2), antialias=True)
        self.points = pg.ScatterPlotItem(size=9, pen=pg.mkPen(theme.BACKDROP), brush=theme.CIRCLE)
        pictures = self.unknown, self.image, self.photo, self.isotherm
        for item in (*pictures, self.outline, self.circle, self.points):
            self.box.addItem(item)
        self.bar = colour_bar("inferno", width=14)
        self.bar.setImageItem(self.image)
        self.bar.axis.setWidth(58)
        self.absent = label(absent_text, "instruction", wrap=True, centred=True)
        self.readout = label(style="muted")
        self.legend = label("■ unknown")
        self.legend.setStyleSheet(f"color: {theme.UNKNOWN}")
        self.cursor_readout = label()
        self.extremes = label(style="muted")
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._pages = QStackedLayout()
        self._pages.addWidget(self.absent)
        self._pages.addWidget(self.canvas)
        figures = self.readout, self.cursor_readout, self.extremes, self.legend
        readouts = None if is_for_the_person else row(*figures, grow=self.readout)
        self.setLayout(column(self._pages, readouts, spacing=4, grow=self._pages))
        self.legend.hide()
        self.setMinimumSize(300, 150)
        self.view: AnalysedFrame | None = None
        self.colouring = Colouring()
        self._cursor: QPointF | None = None
        self.panel: Panel | None = None
        """The values and colour scale that are drawn for `view`."""
        self.reference: Frame | None = None
        """The frame that is subtracted from each one shown."""
        self._palette = "inferno"
        self._shape: tuple[int, ...] = ()
        self._overlaid = True
        self._is_for_the_person = is_for_the_person
        if is_for_the_person:
            # Left without a parent, the garbage collector would take the bar apart while Qt still asks it.
            self.bar.setParentItem(self.canvas.ci)
            self.bar.hide()
        else:
            self.canvas.addItem(self.bar)
            self.canvas.scene().sigMouseMoved.connect(self._point_at)
            self.canvas.installEventFilter(self)

    def display(self, view: AnalysedFrame | None, *, steady_scale: bool = False) -> None:
        """Show a frame, or nothing. `steady_scale` eases the colours, so that video does not flicker."""
        if view is self.view and not self.photo.isVisible():
            return
        before, self.view = self.view, view
        if not (steady_scale and before and view and before.frame.source == view.frame.source):
            self.panel = None
        if view and self.reference and not can_subtract(view.frame, self.reference):
            self.reference = None
        self._draw()

    def display_photo(self, pixels: Image) -> None:
        self.display(None)
        self.photo.setImage(pixels, levels=(0, 255))
        self._show(self.photo, pixels.shape[:2])

    def set_colouring(self, colouring: Colouring) -> None:
        self.colouring, self.panel = colouring, None
        if self.view:
            self._draw()

    def set_reference(self, reference: Frame | None) -> None:
        self.reference = reference
        self.set_colouring(self.colouring)

    def set_overlaid(self, is_overlaid: bool) -> None:
        self._overlaid = is_overlaid
        self._draw_overlay()

    def zoom(self, factor: float | None) -> None:
        """Zoom in by a factor, or fit the whole picture if it is None."""
        if factor:
            self.box.scaleBy((1 / factor, 1 / factor))
        elif self._shape:
            self.box.setRange(xRange=(0, self._shape[1]), yRange=(0, self._shape[0]), padding=0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return False

    def _draw(self) -> None:
        view, colouring = self.view, self.colouring
        self.isotherm.setVisible(bool(view and colouring.isotherm))
        if view is None:
            self.photo.hide()
            self._pages.setCurrentWidget(self.absent)
            self.extremes.clear()
        else:
            self._draw_panel(panel_of(view.frame, colouring, self.reference), view)
        self.legend.setVisible(bool(view) and self.unknown.isVisible() and not self._is_for_the_person)
        self._draw_overlay()
        self._read_cursor()

    def _draw_panel(self, panel: Panel, view: AnalysedFrame) -> None:
        if self.panel:
            low, high = np.mean([self.panel.levels, panel.levels], axis=0).tolist()
            panel = replace(panel, levels=(low, high))
        self.panel, values = panel, panel.values
        if panel.palette != self._palette:
            self._palette = panel.palette
            self.bar.setColorMap(colour_map(panel.palette))
        self.image.setImage(values, autoLevels=False)
        self.bar.setLevels(panel.levels)
        is_calibrated = view.frame.source.calibration is not None
        self.bar.axis.setLabel(
            panel.unit if is_calibrated else f"{panel.unit} (uncalibrated)", color=theme.TEXT
        )
        if panel.in_band is not None:
            self.isotherm.setImage(_ISOTHERM_COLOURS[panel.in_band.astype(np.uint8)])
        self._show(self.image, values.shape)
        lowest, highest = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
        extremes = f"Min {self._figure(lowest)}   Max {self._figure(highest)} {panel.unit}"
        self.extremes.setText("No pixel has a value" if np.isnan(lowest) else extremes)
        if np.isnan(values.min()):
            self.unknown.setRect(self.image.boundingRect())
            self.unknown.show()

    def _figure(self, value: float) -> str:
        return f"{value:.{2 if self.view and self.view.frame.source.calibration else 0}f}"

    def _show(self, item: pg.ImageItem, shape: tuple[int, ...]) -> None:
        self._pages.setCurrentWidget(self.canvas)
        self.photo.setVisible(item is self.photo)
        self.unknown.hide()
        self.image.setVisible(item is self.image)
        self.bar.setVisible(item is self.image and not self._is_for_the_person)
        if shape != self._shape or not self.box.state["mouseEnabled"][0]:
            self._shape = shape
            self.zoom(None)

    def _draw_overlay(self) -> None:
        view = self.view
        description = view.pipeline.describe(view.found) if view and view.found else None
        self.readout.setText(description.caption if description else "")
        for item in (self.outline, self.circle, self.points):
            item.hide()
        if view and view.found and description and self._overlaid:
            # A pixel's centre is half a unit from its corner.
            self.points.setData(pos=view.found.landmarks + 0.5)
            self.points.show()
            for item, curve in zip((self.outline, self.circle), description.curves, strict=False):
                item.setData(*(curve + 0.5).T)
                item.show()

    def _point_at(self, position: QPointF | None) -> None:
        self._cursor = position
        self._read_cursor()

    def _read_cursor(self) -> None:
        text = ""
        if self.view and self.panel and self._cursor is not None:
            point = self.box.mapSceneToView(self._cursor)
            values = self.image.image
            if 0 <= point.x() < values.shape[1] and 0 <= point.y() < values.shape[0]:
                x, y = int(point.x()), int(point.y())
                reading = f"{self._figure(values[y, x])} {self.panel.unit}"
                text = f"{'Unknown' if np.isnan(values[y, x]) else reading}   at x {x}, y {y}"
        self.cursor_readout.setText(text)
        self.extremes.setVisible(not (text or self._is_for_the_person))
