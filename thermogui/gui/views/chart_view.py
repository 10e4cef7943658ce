"""One of the evaluation's charts."""

from html import escape
from itertools import cycle

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from thermogui.evaluation.charts import Chart
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.builders import column

_COLOURS = (
    theme.ACCENT,
    "#5eb0ff",
    "#5eead4",
    "#c792ea",
    "#ff6b81",
    "#b8e356",
    "#f5e663",
    "#9aa7ff",
    "#d9d9d9",
    "#c98b5e",
)


class ChartView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = pg.PlotWidget(background=theme.PANEL, enableMenu=False)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.showGrid(True, True, 0.15)
        self.plot.addLegend(offset=(-10, -10), labelTextColor=theme.TEXT, brush=pg.mkBrush(15, 18, 22, 190))
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMinimumSize(200, 120)
        self.setLayout(column(self.plot))

    def draw(self, chart: Chart) -> None:
        self.plot.clear()
        for place, text, ticks in (
            ("bottom", chart.x_label, chart.x_ticks),
            ("left", chart.y_label, chart.y_ticks),
        ):
            axis = self.plot.getAxis(place)
            axis.enableAutoSIPrefix(False)
            axis.setTextPen(theme.TEXT)
            axis.setLabel(text, color=theme.TEXT)
            axis.setTicks([list(ticks.items())] if ticks else None)
        for (name, (x, y)), colour in zip(chart.lines.items(), cycle(_COLOURS)):
            symbol = "o" if chart.has_points or chart.is_scatter else None
            # The legend is rich text, and a method's options are the user's.
            self.plot.plot(
                x,
                y,
                name=escape(name[:40]) or None,
                pen=None if chart.is_scatter else pg.mkPen(colour, width=2),
                symbol=symbol,
                symbolBrush=colour,
                symbolSize=7,
                antialias=True,
            )
        self.plot.autoRange()
