"""Each region's curve, in its own colour, with the events of a recording."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout, QWidget

from thermogui.core.arrays import Vector
from thermogui.core.events import Event, EventKind
from thermogui.files.regions import Region
from thermogui.gui.views.plots import still_plot
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.builders import label

Line = tuple[Region, Vector, Vector]
_MAX_POINTS = 1000
_MAX_EVENTS = 100
_FEW_POINTS = 30


class TrendChart(QWidget):
    """A plot of regions' curves, or the reason why there is none. The table of regions is its legend."""

    def __init__(self, clicked: Callable[[float], None] | None = None) -> None:
        super().__init__()
        self.plot = still_plot()
        for side in ("left", "bottom"):
            self.plot.getAxis(side).enableAutoSIPrefix(False)
            self.plot.getAxis(side).setTextPen(theme.TEXT)
        self.absent = label(style="muted", wrap=True, centred=True)
        self.curves: list[pg.PlotDataItem] = []
        self.event_lines: list[pg.InfiniteLine] = []
        self._events: Sequence[Event] = ()
        self._axes = ("", "")
        self._cursor = pg.InfiniteLine(pen=pg.mkPen(theme.TEXT))
        self._cursor.hide()
        self.plot.addItem(self._cursor, ignoreBounds=True)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.absent)
        self._pages.addWidget(self.plot)
        self.setMinimumSize(200, 130)
        self._clicked = clicked
        self.plot.scene().sigMouseClicked.connect(self._on_click)

    def say(self, why_empty: str) -> None:
        self.absent.setText(why_empty)
        self._pages.setCurrentWidget(self.absent)

    def draw(self, lines: Sequence[Line], x_label: str, y_label: str, events: Sequence[Event] = ()) -> None:
        self._pages.setCurrentWidget(self.plot)
        if (x_label, y_label) != self._axes:
            self._axes = x_label, y_label
            self.plot.setLabel("bottom", x_label, color=theme.TEXT)
            self.plot.setLabel("left", y_label, color=theme.TEXT)
        while len(self.curves) > len(lines):
            self.plot.removeItem(self.curves.pop())
        self.curves += [self.plot.plot(connect="finite") for _ in lines[len(self.curves) :]]
        for curve, (region, x, y) in zip(self.curves, lines, strict=True):
            if np.isnan(y).all():  # pyqtgraph finds no bounds for that
                x, y = x[:0], y[:0]
            colour = region.colour or theme.OUTLINE
            dots = {"symbol": "o" if len(x) < _FEW_POINTS else None, "symbolBrush": colour, "symbolSize": 6}
            curve.setData(*_thinned(x, y), pen=pg.mkPen(colour, width=2), symbolPen=None, **dots)
        if events != self._events:
            self._draw_events(events)

    def set_cursor(self, x: float | None) -> None:
        self._cursor.setVisible(x is not None)
        self._cursor.setPos(x or 0)

    def _draw_events(self, events: Sequence[Event]) -> None:
        self._events = events
        while self.event_lines:
            self.plot.removeItem(self.event_lines.pop())
        markers_first = sorted(events, key=lambda event: event.kind is not EventKind.MARKER)
        for number, event in enumerate(markers_first[:_MAX_EVENTS]):
            is_marker = event.kind is EventKind.MARKER
            colour = theme.ACCENT if is_marker else theme.UNKNOWN
            line = pg.InfiniteLine(event.time_s, pen=pg.mkPen(colour, style=Qt.PenStyle.DashLine))
            text = (event.text[:30] if is_marker else str(event.kind)).replace("{", "{{").replace("}", "}}")
            place = 0.92 - 0.14 * (number % 3)
            line.label = pg.InfLineLabel(
                line, text, position=place, color=colour, anchors=[(0, 0.5), (1, 0.5)]
            )
            self.plot.addItem(line, ignoreBounds=True)
            self.event_lines.append(line)

    def _on_click(self, event: Any) -> None:
        if self._clicked and self._cursor.isVisible():
            self._clicked(self.plot.getViewBox().mapSceneToView(event.scenePos()).x())


def _thinned(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """Return few enough points to draw quickly: the lowest and the highest of each stretch."""
    if len(x) <= _MAX_POINTS:
        return x, y
    starts = np.linspace(0, len(x), _MAX_POINTS // 2, endpoint=False).astype(int)
    ends = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)])
    return np.repeat(x[starts], 2), ends.ravel()
