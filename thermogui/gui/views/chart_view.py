"""One of the evaluation's charts."""

from collections.abc import Mapping
from html import escape
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from thermogui.evaluation.charts import Chart
from thermogui.gui.views.plots import still_plot
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.builders import column, label

_COLOURS = [theme.ACCENT, "#5eb0ff", "#5eead4", "#c792ea", "#ff6b81"]
_COLOURS += ["#b8e356", "#f5e663", "#9aa7ff", "#d9d9d9", "#c98b5e"]


class ChartView(QWidget):
    """A plot that draws a `Chart`."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = still_plot()
        self.plot.setMinimumSize(200, 80)  # a small screen must have room for a notice too
        self.legend = label(wrap=True, centred=True)  # below the plot, where it can hide no curve
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setStyleSheet(f"background: {theme.PANEL}; color: {theme.TEXT}; font-size: 12px")
        self.legend.hide()
        self.setLayout(column(self.plot, self.legend, spacing=0, grow=self.plot))

    def draw(self, chart: Chart) -> None:
        self.plot.clear()
        self._label_axis("bottom", chart.x_label, chart.x_ticks)
        self._label_axis("left", chart.y_label, chart.y_ticks)
        keys = []
        for (name, (x, y)), colour in zip(chart.lines.items(), cycle(_COLOURS)):
            if np.isnan(y).all():  # as over unknown pixels; pyqtgraph finds no bounds for that
                x, y = x[:0], y[:0]
            symbol = "o" if chart.has_points or chart.is_scatter or len(x) == 1 else None
            pen = None if chart.is_scatter else pg.mkPen(colour, width=2)
            self.plot.plot(x, y, pen=pen, symbol=symbol, symbolBrush=colour, symbolSize=7, antialias=True)
            if name in chart.intervals:
                ends = np.column_stack(chart.intervals[name]).ravel()
                self.plot.plot(np.repeat(x, 2), ends, connect="pairs", pen=pg.mkPen(colour))
            keys += [_key("●", name, colour)] if name else []
        for name, place in chart.verticals.items():
            self.plot.addItem(pg.InfiniteLine(place, pen=pg.mkPen(theme.TEXT, style=Qt.PenStyle.DashLine)))
            keys.append(_key("¦", name, theme.TEXT))
        keys += [escape(chart.remark[:120])] if chart.remark else []
        self.legend.setText("&nbsp;&nbsp; ".join(keys))
        self.legend.setVisible(bool(keys))
        self.plot.autoRange()
        if chart.has_places and chart.x_ticks:
            self.plot.setXRange(-0.5, len(chart.x_ticks) - 0.5, padding=0)

    def _label_axis(self, side: str, text: str, ticks: Mapping[float, str] | None) -> None:
        axis = self.plot.getAxis(side)
        axis.enableAutoSIPrefix(False)
        axis.setTextPen(theme.TEXT)
        axis.setLabel(escape(text), color=theme.TEXT)
        axis.setTicks([list(ticks.items())] if ticks else None)


def _key(sign: str, name: str, colour: str) -> str:
    """Return one entry of the legend. That is rich text, and a name may be the user's."""
    return f'<span style="color: {colour}">{sign}</span>&nbsp;{escape(name[:48]).replace(" ", "&nbsp;")}'
