import re

import numpy as np

from thermogui.evaluation.charts import Chart
from thermogui.evaluation.drawing import ChartDrawer

X = np.arange(3.0)
CHARTS = [
    Chart("Far", "x", "y", {"a": (X * 1e6, X * 1e-7)}, verticals={"line": 5e6}, remark="A remark"),
    Chart("Places", "", "", {"b": (X, X)}, dict(enumerate("pqr")), intervals={"b": (X - 1, X + 9)}),
    Chart("Empty", "x", "y", {"c": (X[:0], X[:0])}, {0.0: "zero"}, {0.0: "zero"}),
    Chart("Plain", "x", "y", {"d": (X, X)}, is_scatter=True, marks_first=True),
]


def test_a_chart_shows_nothing_of_those_before_it():
    drawer = ChartDrawer("simulated")
    for chart in [*CHARTS, CHARTS[0]]:
        assert drawer.draw(chart, "svg") == ChartDrawer("simulated").draw(chart, "svg")


def test_intervals_are_in_view_and_ticks_outside_it_are_left_out():
    ticks = {0.0: "in", 9.0: "out"}, {11.0: "top", 20.0: "over"}
    chart = Chart("", "", "", {"a": (X, X)}, *ticks, intervals={"a": (X, X + 9)})
    texts = set(re.findall(r">([^<]+)</text>", ChartDrawer("real").draw(chart, "svg").decode()))
    assert texts == {"in", "top", "a", "real data"}
