"""The buttons that add regions, and the table of what they read."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTreeWidgetItem, QWidget

from thermogui.core.arrays import Image, Points, Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.events import Event
from thermogui.files.regions import Region
from thermogui.gui.views.colour_maps import untinted
from thermogui.gui.views.measuring.region_fields import RegionFields
from thermogui.gui.views.measuring.region_layer import RegionLayer
from thermogui.gui.views.measuring.trend_chart import Line, TrendChart
from thermogui.gui.views.rendering import COLDEST, HOTTEST
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.builders import STRETCH, button, choice, column, label, row, table
from thermogui.gui.widgets.dialogs import file_to_open, file_to_save
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.imaging.measuring import Outline, Shape, Statistics, values_in
from thermogui.station.app.review_loader import ReviewLoader
from thermogui.station.live.measurer import PART_GROUPS, Reading, with_parts

OVER_TIME, PROFILE = "Means over time", "Along the lines"
NO_REGIONS = "No curves yet. Draw a region, or follow the fingertips."
NOTHING_FOUND = (
    "No curves: no region has a value. A hand is followed once its five fingers show, spread and whole."
)
_HINTS = {
    Shape.SPOT: "Click on the picture.",
    Shape.POLYGON: "Drag around it, or click its corners and then the first again.",
}


class MeasureTools(QWidget):
    """Edits the regions of a picture. Whoever owns them gets each change, and calls `load` and `display`."""

    def __init__(
        self,
        picture: ThermalView,
        loader: ReviewLoader,
        futures: FutureDispatcher,
        change: Callable[[tuple[Region, ...]], None],
        redraw: Callable[[], None],
    ) -> None:
        super().__init__()
        self._picture, self._loader, self._futures, self._change = picture, loader, futures, change
        self.regions: tuple[Region, ...] = ()
        self.readings: Sequence[Reading] = ()
        self.marks: list[tuple[Points, str]] = []
        self._redraw = redraw
        self.layer = RegionLayer(picture, self._drawn, self._select, self._moved)
        self.drawers = {one: button(one.capitalize(), partial(self._use_tool, one), "small") for one in Shape}
        self.followers = {
            one: button(one.capitalize(), partial(self._follow, one), "small") for one in PART_GROUPS
        }
        for tool in (*self.drawers.values(), *self.followers.values()):
            tool.setCheckable(True)
        self.hint = label(style="caption", wrap=True)
        self.table = table("", "Min", "Mean", "Max", "SD", widths=(100, 49, 49, 49, 46))
        self.table.setObjectName("figures")
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setMinimumHeight(90)
        self.table.currentItemChanged.connect(self._chosen)
        self.fields = RegionFields(self._edited)
        self.has_marks = QCheckBox("Hottest and coldest")
        self.has_marks.setToolTip("In each drawn region and the chosen one, or else in the whole picture.")
        self.has_marks.toggled.connect(lambda: redraw())
        self.plot = choice("Plot", [OVER_TIME, PROFILE])
        self.plot.currentTextChanged.connect(lambda: redraw())
        self.load_button = button("Load…", self._load_file, "small")
        self.save_button = button("Save…", self._save_file, "small")
        self.clear_button = button("Clear", partial(self._apply, ()), "small")
        self.buttons = row(self.load_button, self.save_button, self.clear_button, STRETCH, spacing=4)
        follow = row(label("Follow", "muted"), *self.followers.values(), spacing=4)
        top = row(*self.drawers.values(), spacing=4), follow
        bottom = self.hint, self.fields, row(self.has_marks, self.plot, spacing=4), self.buttons
        self.setLayout(column(*top, self.table, *bottom, margin=(0, 8, 0, 0), spacing=5, grow=self.table))
        self._drawing_keys = [
            Key.CANCEL_REGION.bind(self, lambda: self._use_tool(None)),
            Key.FINISH_REGION.bind(self, self.layer.finish),
        ]
        deleting = Key.DELETE_REGION.bind(self.table, self.fields.delete.click)
        deleting.setContext(Qt.ShortcutContext.WidgetShortcut)
        self._use_tool(None)
        self.load(())

    @property
    def selected(self) -> int:
        return self.table.currentIndex().row()

    def load(self, regions: Sequence[Region]) -> None:
        selected, self.regions = self.selected, _with_colours(regions)
        with QSignalBlocker(self.table):
            self.table.clear()
            for region in self.regions:
                QTreeWidgetItem(self.table, [region.name]).setIcon(0, _swatch(region))
            self._select(min(selected, len(regions) - 1))
        followed = {region.follows for region in self.regions}
        for group, tool in self.followers.items():
            tool.setChecked(followed.issuperset(PART_GROUPS[group]))
        for action in (self.save_button, self.clear_button):
            action.setEnabled(bool(regions))
        self.fields.load(self.regions[self.selected] if self.selected >= 0 else None)

    def display(self, readings: Sequence[Reading], baselines: Sequence[float] | None = None) -> None:
        """Show a reading of each region, or none. With the means in a reference frame, also the change."""
        self.readings, view, colouring = readings, self._picture.view, self._picture.colouring
        is_calibrated = bool(view and view.frame.source.calibration)
        self.table.headerItem().setText(0, colouring.unit(is_calibrated) if view else "")
        self.table.headerItem().setText(4, "SD" if baselines is None else "Δ")
        for index in range(self.table.topLevelItemCount()):
            found = readings[index].statistics if index < len(readings) else Statistics()
            levels = colouring.shown(np.array([found.lowest, found.mean, found.highest]), is_calibrated)
            spread = np.array(found.deviation if baselines is None else found.mean - baselines[index])
            last = float(colouring.shown(spread, is_calibrated, is_difference=True))
            item = self.table.topLevelItem(index)
            assert item
            for place, value in enumerate([*levels.tolist(), last], 1):
                sign = "+" if place == 4 and baselines is not None else ""
                item.setText(place, "" if np.isnan(value) else f"{value:{sign}.{2 if is_calibrated else 0}f}")
        self.marks = []
        if view and self.has_marks.isChecked():
            marked = [one for n, one in enumerate(readings) if one.region.shape or n == self.selected]
            areas = [one.statistics for one in marked if one.region.shape is not Shape.SPOT]
            for found in areas or [Statistics.of(view.frame.values())]:
                self.marks.append((np.array([found.lowest_x, found.lowest_y]), COLDEST))
                self.marks.append((np.array([found.highest_x, found.highest_y]), HOTTEST))
            self.marks = [mark for mark in self.marks if not np.isnan(mark[0]).any()]
        self.layer.display(readings, self.selected, self.marks)
        if not self.layer.tool:
            missing = [one.region.name for one in readings if one.outline is None]
            names = ", ".join(missing[:3]) + ("…" if len(missing) > 3 else "")
            self._hint(f"Not found in this frame: {names}" if missing else "")

    def draw_profiles(self, chart: TrendChart, values: Image, is_calibrated: bool) -> None:
        colouring = self._picture.colouring
        lines: list[Line] = []
        for region in self.regions:
            if (outline := region.outline) and region.shape is Shape.LINE:
                along = colouring.shown(values_in(values, outline), is_calibrated)
                lines.append((region, np.arange(len(along), dtype=float), along))
        if lines:
            chart.draw(lines, "Pixels along the line", colouring.unit(is_calibrated))
            chart.set_cursor(None)
        else:
            chart.say("Draw a line to see the temperatures along it.")

    def draw_means(
        self,
        chart: TrendChart,
        along: Vector,
        means: Sequence[Vector],
        baselines: Sequence[float] | None,
        x_label: str,
        events: Sequence[Event],
    ) -> None:
        view, colouring = self._picture.view, self._picture.colouring
        is_calibrated, is_change = not view or bool(view.frame.source.calibration), baselines is not None
        lines = [
            (region, along, colouring.shown(series - baseline, is_calibrated, is_difference=is_change))
            for region, series, baseline in zip(
                self.regions, means, baselines or [0] * len(means), strict=True
            )
        ]
        unit = colouring.unit(is_calibrated)
        chart.draw(lines, x_label, f"Change in {unit}" if is_change else unit, events)

    def _hint(self, text: str) -> None:
        self.hint.setText(text)
        self.hint.setVisible(bool(text))

    def _use_tool(self, shape: Shape | None) -> None:
        shape = None if shape is self.layer.tool else shape
        self.layer.use_tool(shape)
        for one, tool in self.drawers.items():
            tool.setChecked(one is shape)
        for key in self._drawing_keys:
            key.setEnabled(shape is not None)
        self._hint(f"{_HINTS.get(shape, 'Drag on the picture.')} Esc cancels." if shape else "")

    def _apply(self, regions: Sequence[Region], select: int | None = None, group: str | None = None) -> None:
        try:
            regions = _with_colours(with_parts(regions, [group] if group else []))
        except ThermoguiError as error:
            self._futures.notices.show_error(str(error))
            self.load(self.regions)
            return
        self._change(regions)
        if select is not None:
            self._select(select)

    def _drawn(self, outline: Outline | None) -> None:
        self._use_tool(None)
        if outline:
            self._apply([*self.regions, Region.of(outline)], select=len(self.regions))

    def _moved(self, index: int, outline: Outline) -> None:
        if index < len(self.regions):
            before = self.regions[index]
            self._replace(index, Region.of(outline, before.name, before.colour))

    def _edited(self, region: Region | None) -> None:
        if self.selected >= 0:
            self._replace(self.selected, region)

    def _replace(self, index: int, region: Region | None) -> None:
        self._apply([*self.regions[:index], *([region] if region else []), *self.regions[index + 1 :]])

    def _follow(self, group: str) -> None:
        """Add the group's missing parts, or if it is whole take it away."""
        if {region.follows for region in self.regions}.issuperset(PART_GROUPS[group]):
            self._apply([region for region in self.regions if region.follows not in PART_GROUPS[group]])
        else:
            self._apply(self.regions, group=group)

    def _select(self, index: int) -> None:
        if item := self.table.topLevelItem(index):
            self.table.setCurrentItem(item)

    def _chosen(self) -> None:
        self.fields.load(self.regions[self.selected] if self.selected >= 0 else None)
        self._redraw()

    def _load_file(self) -> None:
        if path := file_to_open(self, "Choose a file of regions", "Regions (*.json);;All files (*)"):
            self.load_file(path)

    def load_file(self, path: Path) -> None:
        self._futures.follow(self._loader.read_regions(path), self._apply)

    def _save_file(self) -> None:
        if out := file_to_save(self, "regions.json", "Regions (*.json)"):
            self._futures.announce(self._loader.save_regions(self.regions, out), f"Saved {out}.")


def _with_colours(regions: Sequence[Region]) -> tuple[Region, ...]:
    """Give each region that has no colour the one that is used least."""
    uses = Counter(region.colour for region in regions)
    result = []
    for region in regions:
        if region.colour is None:
            colour = min(theme.REGION_COLOURS, key=lambda one: uses[one])
            uses[colour] += 1
            region = region.model_copy(update={"colour": colour})
        result.append(region)
    return tuple(result)


def _swatch(region: Region) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(QColor(theme.BACKDROP))  # a rim, for white on the light theme
    with QPainter(square) as painter:
        painter.fillRect(1, 1, 10, 10, QColor(region.colour or theme.OUTLINE))
    return untinted(square)
