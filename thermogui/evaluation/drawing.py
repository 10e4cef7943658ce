"""Charts as SVG or PDF. Importing this loads matplotlib, which is slow."""

import io
import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, product
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from thermogui.core.quiet import without_warnings
from thermogui.evaluation.charts import Chart, Ticks

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "text.parse_math": False,  # a method's name is the user's
    "svg.fonttype": "none",
    "svg.hashsalt": "thermogui",
    "pdf.fonttype": 42,  # publishers refuse Type 3
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Okabe and Ito's colours, which stay apart for colour-blind readers; then again with other dashes.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", ":", "-.")
# In inches. A fixed layout is several times quicker than one that measures its text.
_WIDTH, _PLOT_HEIGHT, _LEFT, _RIGHT, _ABOVE, _BELOW, _LINE = 5.4, 3.0, 0.65, 0.15, 0.35, 0.55, 0.18
_X_TITLE_GAP, _Y_TITLE_GAP = 0.28, 0.48
_LETTERS_ACROSS = 76


class ChartDrawer:
    """Draws charts in turn on one figure, since making axes and ticks takes as long as drawing them."""

    def __init__(self, origin: str) -> None:
        with _styled():
            self._figure = Figure()
            self._axes = axes = self._figure.add_axes((0, 0, 1, 1))
            axes.grid(alpha=0.3)
            axes.tick_params(bottom=False, left=False, length=2)  # the grid marks the same places
            axes.text(1, 1.02, f"{origin} data", transform=axes.transAxes, ha="right", color="0.4", size=8)
            inches = self._figure.dpi_scale_trans
            self._remark = self._figure.text(_WIDTH / 2, 0.06, "", transform=inches, ha="center", size=8)

    def draw(self, chart: Chart, kind: str) -> bytes:
        """Return a chart with its legend below it, and with where its data came from."""
        figure, axes = self._figure, self._axes
        names = [_shortened(name, _LETTERS_ACROSS - 8) for name in (*chart.lines, *chart.verticals)]
        columns = max(1, min(len(names), _LETTERS_ACROSS // (8 + max(map(len, names), default=0))))
        labels = _x_labels(chart)
        under_axis = _LINE * max((label.count("\n") for label in labels), default=0)
        below = _BELOW + under_axis + _LINE * (math.ceil(len(names) / columns) + bool(chart.remark)) + 0.1
        height = _ABOVE + _PLOT_HEIGHT + below
        box = _LEFT / _WIDTH, below / height, 1 - (_LEFT + _RIGHT) / _WIDTH, _PLOT_HEIGHT / height
        with _styled():
            self._wipe()
            figure.set_size_inches(_WIDTH, height)
            axes.set_position(box)
            handles = list(_plot(axes, chart))
            _label(axes, chart, labels)
            axes.xaxis.set_label_coords(0.5, -(_X_TITLE_GAP + under_axis) / _PLOT_HEIGHT)
            axes.yaxis.set_label_coords(-_Y_TITLE_GAP / (_WIDTH - _LEFT - _RIGHT), 0.5)
            if handles:
                place = 0.5, _LINE * bool(chart.remark) / height
                figure.legend(handles, names, loc="lower center", bbox_to_anchor=place, ncols=columns)
            self._remark.set_text(_shortened(chart.remark, _LETTERS_ACROSS))
            figure.savefig(picture := io.BytesIO(), format=kind, metadata=_UNDATED[kind])
        return picture.getvalue()

    def _wipe(self) -> None:
        axes = self._axes
        for artist in (*axes.lines, *axes.collections, *self._figure.legends):
            artist.remove()
        for axis in (axes.xaxis, axes.yaxis):
            axis.set(major_locator=MaxNLocator(6, steps=[1, 2, 5, 10]), major_formatter=ScalarFormatter())
        axes.relim()
        axes.set(xlim=(0, 1), ylim=(0, 1), autoscale_on=True)


@contextmanager
def _styled() -> Iterator[None]:
    # The warnings are of letters that a font lacks.
    with matplotlib.rc_context(_STYLE), without_warnings():
        yield


def _plot(axes: Axes, chart: Chart) -> Iterator[Artist]:
    for (name, (x, y)), (dashes, colour) in zip(chart.lines.items(), cycle(product(_DASHES, _COLOURS))):
        marker = "o" if chart.has_points or chart.is_scatter or len(x) == 1 else ""
        style = "" if chart.is_scatter else dashes
        yield from axes.plot(x, y, color=colour, linestyle=style, marker=marker, markersize=4)
        if name in chart.intervals:
            axes.vlines(x, *chart.intervals[name], color=colour, linewidth=1)
        if chart.marks_first:
            axes.plot(x[0], y[0], "*", color=colour, markersize=13, markeredgecolor="black")
    for place in chart.verticals.values():
        yield axes.axvline(place, color="black", linestyle="--", linewidth=1)


def _label(axes: Axes, chart: Chart, x_labels: list[str]) -> None:
    x_limits = (-0.5, len(x_labels) - 0.5) if chart.has_places else axes.get_xlim()
    y_limits = axes.get_ylim()
    if chart.is_percent:
        margin = (y_limits[1] - y_limits[0]) / 50
        y_limits = max(y_limits[0], -margin), min(y_limits[1], 100 + margin)
    axes.set(xlim=x_limits, ylim=y_limits)
    if chart.x_ticks:
        _set_ticks(axes.xaxis, dict(zip(chart.x_ticks, x_labels, strict=True)))
    if chart.y_ticks:
        _set_ticks(axes.yaxis, chart.y_ticks)
    if not any(len(x) for x, _ in chart.lines.values()):
        axes.set(xticks=[], yticks=[])
    axes.set(xlabel=_shortened(chart.x_label, 60), ylabel=chart.y_label)
    axes.set_title(_shortened(chart.title, 50), loc="left", fontsize=10, y=1)


def _set_ticks(axis: Axis, ticks: Ticks) -> None:
    low, high = axis.get_view_interval()
    shown = {place: label for place, label in ticks.items() if low <= place <= high}
    axis.set_ticks(list(shown), list(shown.values()))


def _x_labels(chart: Chart) -> list[str]:
    labels = [_shortened(label, _LETTERS_ACROSS) for label in (chart.x_ticks or {}).values()]
    if not chart.has_places:
        return labels
    return [textwrap.fill(label, max(4, 60 // len(labels)), max_lines=4, placeholder="…") for label in labels]


def _shortened(text: str, letters: int) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)  # which SVG could not hold
    return text if len(text) <= letters else f"{text[: letters // 2]}…{text[1 - letters // 2 :]}"
