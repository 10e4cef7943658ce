"""An evaluation's table, with the charts and the worst pairs of the cell that is chosen."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTabBar, QTableWidget, QTableWidgetItem, QTreeWidgetItem, QWidget

from thermogui.evaluation.charts import Chart, ageing_chart, histogram_chart, scenario_charts
from thermogui.evaluation.results import FIGURE_TITLES, Evaluation, Pair, Result
from thermogui.gui.views.chart_view import ChartView
from thermogui.gui.widgets.builders import column, label, panel, row, table

_TABS = ("ROC", "DET", "CMC", "Open set", "Scores", "Ageing", "Loss")


class ResultsView(QWidget):
    """The table of error rates, above the charts and the worst pairs of the chosen cell."""

    def __init__(self, open_pair: Callable[[Pair], None]) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        self._result: Result | None = None
        self._losses: tuple[float, ...] = ()
        self.heading = label("RESULTS", "heading")
        self.table = QTableWidget()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.table.setFixedHeight(190)
        self.table.currentCellChanged.connect(self._choose)
        self.detail = label("Choose methods, and press Evaluate.", "muted", wrap=True)
        self.tabs = QTabBar(drawBase=False)
        self.tabs.setObjectName("small")
        for title in _TABS:
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._draw)
        self.chart = ChartView()
        self.pairs = table("Pair", "Score", "People")
        self.pairs.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.pairs.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.pairs.itemClicked, self.pairs.itemActivated):
            signal.connect(lambda item: open_pair(item.data(0, Qt.ItemDataRole.UserRole)))
        charts = panel(self.tabs, self.chart, grow=self.chart)
        pairs = panel(label("WORST PAIRS: CLICK TO REVIEW", "heading"), self.pairs, width=330)
        below = row(charts, pairs, grow=charts)
        self.setLayout(column(panel(self.heading, self.table, self.detail), below, grow=below))

    def display(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        methods = evaluation.methods
        scenarios = evaluation.scenarios
        is_ranked = evaluation.takes_photos  # as in the face paper's table
        data = f"ON {evaluation.origin.upper()} DATA"
        if is_ranked:
            self.heading.setText(f"RANK-1 IN %, {data}")
            headings = [str(scenario).replace("-", "\n", 1) for scenario in scenarios]
        else:
            self.heading.setText(f"EQUAL ERROR RATES IN %, {data}, WITH 95 % INTERVALS")
            headings = [str(scenario) for scenario in scenarios]
        self.table.setRowCount(0)
        self.table.setRowCount(len(methods))
        self.table.setColumnCount(len(scenarios))
        self.table.setVerticalHeaderLabels([method[:32] for method in methods])
        self.table.setHorizontalHeaderLabels(headings)
        for result in evaluation.results:
            text = f"{100 * result.figures['rank1'].value:.1f}" if is_ranked else str(result.figures["eer"])
            cell = QTableWidgetItem(text)
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self.table.setItem(methods.index(result.method), scenarios.index(result.scenario), cell)
        self.tabs.setCurrentIndex(0)
        self.table.setCurrentCell(0, 0 if is_ranked else len(scenarios) - 1)

    def show_losses(self, losses: tuple[float, ...]) -> None:
        if losses != self._losses:
            self._losses = losses
            if losses:
                self.tabs.setCurrentIndex(_TABS.index("Loss"))
                self._draw()

    def _choose(self, line: int, place: int) -> None:
        if self.evaluation is None or min(line, place) < 0:
            return
        method, scenario = self.evaluation.methods[line], self.evaluation.scenarios[place]
        result = self._result = self.evaluation.result(method, scenario)
        if result is None:
            return
        details = [f"{FIGURE_TITLES[name]} {100 * one.value:.1f} %" for name, one in result.figures.items()]
        details.append(f"{len(result.trials)} split(s)")
        if result.run_notes:
            details.append(result.run_notes)
        self.detail.setText("  ·  ".join(details))
        self.pairs.clear()
        for pair in result.worst:
            people = " and ".join(dict.fromkeys([pair.probe.subject, pair.reference.subject]))
            kind = "genuine" if pair.is_genuine else "impostor"
            item = QTreeWidgetItem(self.pairs, [kind, f"{pair.score:.3g}", people])
            item.setData(0, Qt.ItemDataRole.UserRole, pair)
        self._draw()

    def _draw(self) -> None:
        title = _TABS[self.tabs.currentIndex()]
        evaluation = self.evaluation
        result = self._result
        if title == "Loss":
            curve = np.arange(1.0, len(self._losses) + 1), np.array(self._losses)
            self.chart.draw(Chart(title, "Epoch", "Loss", {"training": curve}, has_points=True))
        elif evaluation and result and title in ("Scores", "Ageing"):
            self.chart.draw(histogram_chart(result) if title == "Scores" else ageing_chart(evaluation))
        elif evaluation and result:
            self.chart.draw(scenario_charts(evaluation, result.scenario)[self.tabs.currentIndex()])
