"""Spots, lines, boxes and ellipses: their statistics, a line's profile, and their means over time."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from thermogui.core.arrays import Vector
from thermogui.core.jobs import CancelledError, Job
from thermogui.evaluation.charts import Chart
from thermogui.gui.views.chart_view import ChartView
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets.builders import button, choice, column, number, row, set_quietly, table
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.review.roi_handles import Handle
from thermogui.imaging.measuring import Shape, Statistics, values_in
from thermogui.station.app.station import Station
from thermogui.station.error_log import reported
from thermogui.station.review.sequence import ReviewSequence, measured
from thermogui.study.records import Measurement

OVER_TIME, PROFILE = "Means over time", "Profile of the line"


class MeasurePanel(QWidget):
    """Adds and edits regions on the picture, and shows their statistics and plots."""

    def __init__(
        self,
        station: Station,
        futures: FutureDispatcher,
        picture: ThermalView,
        change: Callable[[tuple[Measurement, ...]], None],
    ) -> None:
        super().__init__()
        self._station = station
        self._futures, self._notices = futures, futures.notices
        self._picture = picture
        self._change = change
        self._reviewed: ReviewSequence | None = None
        self._job = Job()
        self._plotted: tuple[object, ...] = ()
        self._time_series: tuple[Vector, list[list[Statistics]]] | None = None
        self.handles: list[Handle] = []
        self.adders = {one: button(one.capitalize(), partial(self._add, one), "small") for one in Shape}
        self.table = table("", "Min", "Mean", "Max", "SD", widths=(76, 54, 54, 54, 40))
        self.table.setFixedHeight(118)
        self.table.currentItemChanged.connect(self._chosen)
        self.corners = [number(name, -9999, 9999, 0) for name in ("x0", "y0", "x1", "y1")]
        for corner in self.corners:
            corner.setMinimumWidth(50)
            corner.valueChanged.connect(self._typed)
        self.plot = choice("Plot", [OVER_TIME, PROFILE])
        self.plot.currentTextChanged.connect(self.show_frame)
        self.delete = button("Delete", self._delete, "small")
        self.chart = ChartView()
        adders = row(*self.adders.values(), spacing=4)
        parts = adders, self.table, row(*self.corners, spacing=2), row(self.plot, self.delete), self.chart
        self.setLayout(column(*parts, margin=(0, 8, 0, 0), spacing=6, grow=self.chart))

    @property
    def _measurements(self) -> tuple[Measurement, ...]:
        return self._reviewed.measurements if self._reviewed else ()

    @property
    def _index(self) -> int:
        return self.table.currentIndex().row()

    def load(self, reviewed: ReviewSequence | None) -> None:
        chosen, self._reviewed = self._index, reviewed
        self.setEnabled(reviewed is not None)
        for handle in self.handles:
            handle.remove()
        self.handles = [
            Handle(self._picture.box, one, n, self._dragged) for n, one in enumerate(self._measurements, 1)
        ]
        self.table.clear()
        for place, one in enumerate(self._measurements, 1):
            QTreeWidgetItem(self.table, [f"{place} {one.shape}"])
        self._select(chosen)

    def show_frame(self) -> None:
        view = self._picture.view
        reviewed = self._reviewed
        colouring = self._picture.colouring
        if view is None or reviewed is None:
            self.chart.draw(Chart("", "", "", {}))
            return
        is_calibrated = view.frame.source.calibration is not None
        values = colouring.shown(view.frame.values(), is_calibrated)
        unit = colouring.unit(is_calibrated)
        each = [values_in(values, one.shape, one.corners) for one in reviewed.measurements]
        self.table.headerItem().setText(0, unit)
        decimals = 2 if is_calibrated else 0
        for index, found in enumerate(map(Statistics.of, each)):
            texts = [f"{figure:.{decimals}f}" for figure in (found.lowest, found.mean, found.highest)]
            if item := self.table.topLevelItem(index):
                for place, text in enumerate([*texts, f"{found.deviation:.2f}"], 1):
                    item.setText(place, text if found.pixels else "")
        if self.plot.currentText() == PROFILE:
            lines = {
                str(n + 1): (np.arange(len(each[n]), dtype=float), each[n])
                for n, one in enumerate(reviewed.measurements)
                if one.shape is Shape.LINE
            }
            self.chart.draw(Chart(PROFILE, "Pixels along the line", unit, lines))
        elif (wanted := (reviewed.sequence, reviewed.correction, reviewed.measurements)) != self._plotted:
            self._plotted, self._time_series = wanted, None
            self._job.cancel()
            job = self._job = Job()
            if reviewed.measurements:
                measuring = self._station.loader.run(partial(measured, reviewed, reviewed.measurements), job)
                self._futures.when_done(measuring, partial(self._arrived, job))
            self.chart.draw(Chart(OVER_TIME, "", "", {}))
        elif self._time_series and self.isVisible():
            times_s, found_each = self._time_series
            means = np.array([[one.mean for one in frame] for frame in found_each])
            means = colouring.shown(means, is_calibrated)
            along = times_s if times_s.any() else np.arange(1.0, len(times_s) + 1)
            axis = "Seconds" if times_s.any() else "Frame"
            lines = {str(n): (along, series) for n, series in enumerate(means.T, 1)}
            self.chart.draw(Chart(OVER_TIME, axis, unit, lines, has_points=len(along) < 30))

    def _arrived(self, job: Job, work: Future[tuple[Vector, list[list[Statistics]]]]) -> None:
        if (error := work.exception()) and not isinstance(error, CancelledError):
            self._notices.show_error(reported(error))
        elif job is self._job and not error:
            self._time_series = work.result()
            self.show_frame()

    def _select(self, index: int) -> None:
        if item := self.table.topLevelItem(min(max(index, 0), len(self.handles) - 1)):
            self.table.setCurrentItem(item)
        self._chosen()
        self.show_frame()

    def _chosen(self) -> None:
        one = self._measurements[self._index] if 0 <= self._index < len(self._measurements) else None
        self.delete.setEnabled(one is not None)
        for index, corner in enumerate(self.corners):
            set_quietly(corner, one.corners[index] if one else 0)
            corner.setEnabled(one is not None and (index < 2 or one.shape is not Shape.SPOT))

    def _add(self, shape: Shape) -> None:
        """Add a region in the middle of what is in view."""
        (left, right), (top, bottom) = self._picture.box.viewRange()
        x = round((left + right) / 2)
        y = round((top + bottom) / 2)
        reach = max(1, round(min(right - left, bottom - top) / 10))
        corners = (x, y, x, y) if shape is Shape.SPOT else (x - reach, y - reach, x + reach, y + reach)
        self._change((*self._measurements, Measurement(shape=shape, corners=corners)))
        self._select(len(self.handles) - 1)

    def _delete(self) -> None:
        self._change(tuple(one for index, one in enumerate(self._measurements) if index != self._index))

    def _typed(self) -> None:
        x0, y0, x1, y1 = (corner.value() for corner in self.corners)
        changed = [*self._measurements]
        changed[self._index] = Measurement(shape=changed[self._index].shape, corners=(x0, y0, x1, y1))
        self._change(tuple(changed))

    def _dragged(self) -> None:
        moved = tuple(
            Measurement(shape=one.shape, corners=handle.corners)
            for one, handle in zip(self._measurements, self.handles, strict=True)
        )
        # The handle is replaced, so not inside its own signal.
        QTimer.singleShot(0, self, lambda: self._change(moved))
