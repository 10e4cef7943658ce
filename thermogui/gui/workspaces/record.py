"""The Record workspace: the live picture with its regions, and their trends."""

import time

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from thermogui.files.regions import Region
from thermogui.gui.views.colour_maps import Colouring
from thermogui.gui.views.display_panel import DisplayPanel
from thermogui.gui.views.live_view import DelayBadge
from thermogui.gui.views.measuring.tools import NO_REGIONS, NOTHING_FOUND, PROFILE, MeasureTools
from thermogui.gui.views.measuring.trend_chart import TrendChart
from thermogui.gui.views.rendering import Sheet
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets.builders import panel, row, small_tabs
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.station import Station
from thermogui.station.app.status_lines import no_picture_text
from thermogui.station.live.measurer import Reading, readings_of

_CHART_EVERY_S = 0.25


class RecordWorkspace(QWidget):
    """The live picture and the curves of its regions, beside the tools that Review has too."""

    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        assert station.recordings
        self._station, self._recordings, self._meter = station, station.recordings, station.recordings.meter
        self._shown: object = None
        self._must_redraw = True
        self._charted_s = 0.0
        self._reference_means: dict[Region, float] = {}
        self.picture = ThermalView(no_picture_text(station), is_zoomable=True)
        self.picture.set_overlaid(False)
        self.delay = DelayBadge(self.picture)
        self.chart = TrendChart()
        self.tools = MeasureTools(self.picture, station.loader, futures, self._use_regions, self._redraw)
        self.display = DisplayPanel(self._colour, self._subtract)
        self.tabs = small_tabs({"Measure": self.tools, "Display": self.display})
        self.tabs.currentChanged.connect(self._redraw)
        views = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        views.addWidget(self.picture)
        views.addWidget(self.chart)
        views.setSizes([620, 340])
        self.setLayout(
            row(views, panel(self.tabs, width=350), margin=(12, 12, 12, 6), spacing=12, grow=views)
        )
        self.setFocusProxy(self.tools.table)

    def sheet(self) -> Sheet | None:
        shown = self.picture.panel
        return Sheet([shown], readings=self.tools.readings, marks=self.tools.marks) if shown else None

    def refresh(self) -> None:
        measured = self._meter.measured
        view = measured.view if measured else self._station.view
        self.picture.absent.setText(no_picture_text(self._station))
        self.delay.display(self._station.delay_s(view))
        if self._must_redraw or (measured or view) is not self._shown:
            self._shown, self._must_redraw = measured or view, False
            self.picture.display(view, steady_scale=True)
            self.tools.display(self._readings(), self._baselines())
            self.display.show_frame(self.picture)
        if time.monotonic() - self._charted_s > _CHART_EVERY_S:
            self._charted_s = time.monotonic()
            self._draw_chart()

    def _readings(self) -> list[Reading]:
        """Return the meter's readings. It has a region that was just changed only from its next frame on."""
        measured, view, regions = self._meter.measured, self.picture.view, self.tools.regions
        if measured and tuple(one.region for one in measured.readings) == regions:
            return measured.readings
        return readings_of(view.frame.values(), regions, {}) if view and regions else []

    def _baselines(self) -> list[float] | None:
        if (reference := self.picture.reference) is None:
            return None
        if new := [one.place for one in self.tools.regions if one.place not in self._reference_means]:
            self._reference_means |= _means(readings_of(reference.values(), new, {}))
        return [self._reference_means[region.place] for region in self.tools.regions]

    def _draw_chart(self) -> None:
        view, trends, regions = self.picture.view, self._meter.trends, self.tools.regions
        means = list(map(trends.of, regions))
        if self._meter.problem:
            self.chart.say(f"The regions could not be measured. {self._meter.problem}")
        elif view and self.tools.plot.currentText() == PROFILE:
            self.tools.draw_profiles(self.chart, view.frame.values(), bool(view.frame.source.calibration))
        elif not regions:
            self.chart.say(NO_REGIONS)
        elif np.isnan(means).all():
            self.chart.say(NOTHING_FOUND if view else "No curves yet: there is no picture.")
        else:
            self.tools.draw_means(
                self.chart, trends.times_s, means, self._baselines(), "Seconds", self._recordings.markers
            )

    def _redraw(self) -> None:
        self._must_redraw, self._charted_s = True, 0.0

    def _use_regions(self, regions: tuple[Region, ...]) -> None:
        self._recordings.use_regions(regions)
        self.tools.load(regions)
        self._redraw()

    def _colour(self, colouring: Colouring) -> None:
        self.picture.set_colouring(colouring)
        self._redraw()

    def _subtract(self, is_wanted: bool) -> None:
        view = self.picture.view
        self._reference_means = _means(self._readings())
        self.picture.set_reference(view.frame if view and is_wanted else None)
        self._redraw()


def _means(readings: list[Reading]) -> dict[Region, float]:
    return {one.region.place: one.statistics.mean for one in readings}
