"""An evaluation's table, with the charts, groups and worst pairs of the cell that is chosen."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTabBar, QTableWidget, QTableWidgetItem, QTreeWidgetItem, QWidget

from thermogui.evaluation import charts, tables
from thermogui.evaluation.breakdown import paired
from thermogui.evaluation.charts import Chart
from thermogui.evaluation.results import Evaluation, Pair, Result
from thermogui.evaluation.tables import Table
from thermogui.gui.views.chart_view import ChartView
from thermogui.gui.widgets.builders import STRETCH, choice, column, label, panel, row, table
from thermogui.gui.workspaces.evaluate.table_view import TableView

TABS = ("ROC", "DET", "CMC", "Open set", "Scores", "Ageing", "Groups", "People", "Paired", "Loss")
_TABLE_MIN_PX, _TABLE_MAX_PX = 90, 174
_SCENARIOS = "S1-S3 enrols each person's first session, and probes with their third."
_INVITATION = "Choose methods, and press Evaluate."


class ResultsView(QWidget):
    """The table of error rates, above whatever is asked of the chosen cell."""

    def __init__(self, open_pair: Callable[[Pair], None], split_by: Callable[[str], None]) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        self.shown_chart: Chart | None = None
        self._result: Result | None = None
        self._losses: tuple[float, ...] = ()
        self.heading = label("RESULTS", "heading")
        self.table = QTableWidget()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.table.setMinimumHeight(_TABLE_MIN_PX)
        self.table.setMaximumHeight(_TABLE_MAX_PX)
        self.table.currentCellChanged.connect(self._choose)
        self.detail = label(_INVITATION, "muted", wrap=True)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setObjectName("small")
        for title in TABS:
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._draw)
        self.by = choice("Split the errors by")
        self.by.setPlaceholderText("Split by…")
        self.by.activated.connect(self._draw)
        self.by.textActivated.connect(split_by)
        self.chart = ChartView()
        self.chart.setMinimumWidth(250)
        self.breakdown = TableView("The chosen cell in detail")
        self.pairs = table("Worst pairs", "Score", "Click to review")
        self.pairs.setFixedWidth(360)
        self.pairs.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.pairs.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.pairs.itemClicked, self.pairs.itemActivated):
            signal.connect(lambda item: open_pair(item.data(0, Qt.ItemDataRole.UserRole)))
        body = row(self.chart, self.breakdown, self.pairs)
        body.setStretchFactor(self.chart, 1)
        body.setStretchFactor(self.breakdown, 3)
        below = panel(row(self.tabs, STRETCH, self.by), body, spacing=6, grow=body)
        self.setLayout(column(panel(self.heading, self.table, self.detail, spacing=6), below, grow=below))
        self._draw()

    def clear(self) -> None:
        self.evaluation = self._result = None
        self.table.setRowCount(0)
        self.table.setColumnCount(0)
        self.pairs.clear()
        self.heading.setText("RESULTS")
        self.detail.setText(_INVITATION)
        self._draw()

    def display(self, evaluation: Evaluation) -> None:
        """Show an evaluation, or more of the one that is shown, which keeps the chosen cell."""
        self.evaluation, chosen = evaluation, self._result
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
        with QSignalBlocker(self.table):
            self.table.setRowCount(0)
            self.table.setRowCount(len(methods))
            self.table.setColumnCount(len(scenarios))
        self.table.setVerticalHeaderLabels([method[:32] for method in methods])
        self.table.setHorizontalHeaderLabels(headings)
        self.table.horizontalHeader().setToolTip("" if is_ranked else _SCENARIOS)
        needed_px = self.table.horizontalHeader().sizeHint().height() + self.table.verticalHeader().length()
        self.table.setMaximumHeight(min(max(needed_px + 4, _TABLE_MIN_PX), _TABLE_MAX_PX))
        for result in evaluation.results:
            text = f"{100 * result.figures['rank1'].value:.1f}" if is_ranked else str(result.figures["eer"])
            cell = QTableWidgetItem(text)
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self.table.setItem(methods.index(result.method), scenarios.index(result.scenario), cell)
        if self.by.currentText() not in evaluation.covariates:
            self.by.setCurrentIndex(-1)
        if self._tab == "Loss":
            self.tabs.setCurrentIndex(0)
        if chosen and chosen in evaluation.results:
            self.table.setCurrentCell(methods.index(chosen.method), scenarios.index(chosen.scenario))
        else:
            self.table.setCurrentCell(0, 0 if is_ranked else len(scenarios) - 1)

    def offer_keys(self, keys: list[str]) -> None:
        if keys != [self.by.itemText(index) for index in range(self.by.count())]:
            chosen = self.by.currentText()
            self.by.clear()
            self.by.addItems(keys)
            self.by.setCurrentIndex(self.by.findText(chosen))

    def show_losses(self, losses: tuple[float, ...]) -> None:
        if losses != self._losses:
            is_new_training = not self._losses or len(losses) < len(self._losses)
            self._losses = losses
            if losses and is_new_training:
                self.tabs.setCurrentIndex(TABS.index("Loss"))
            if self._tab == "Loss":
                self._draw()

    @property
    def _tab(self) -> str:
        return TABS[self.tabs.currentIndex()]

    def _choose(self, line: int, place: int) -> None:
        if (evaluation := self.evaluation) is None or min(line, place) < 0:
            return
        method, scenario = evaluation.methods[line], evaluation.scenarios[place]
        result = self._result = evaluation.result(method, scenario)
        self.pairs.clear()
        self.detail.setText(
            tables.in_one_line(evaluation, result) if result else f"{method} has no {scenario}."
        )
        for pair in result.worst if result else ():
            people = " and ".join(dict.fromkeys([pair.probe.subject, pair.reference.subject]))
            kind = "genuine" if pair.is_genuine else "impostor"
            item = QTreeWidgetItem(self.pairs, [kind, f"{pair.score:#.3g}", people])
            item.setData(0, Qt.ItemDataRole.UserRole, pair)
        self._draw()

    def _draw(self) -> None:
        tab, evaluation, result = self._tab, self.evaluation, self._result
        chart, breakdown = self._contents(evaluation, result) if evaluation and result else (None, None)
        self.shown_chart = chart
        if tab == "Loss":
            curve = np.arange(1.0, len(self._losses) + 1), np.array(self._losses)
            chart = Chart(tab, "Epoch", "Loss", {"training": curve}, has_points=True)
        has_table = tab in ("Groups", "People", "Paired")
        self.by.setVisible(tab == "Groups")
        self.chart.setVisible(tab not in ("People", "Paired"))
        self.breakdown.setVisible(has_table)
        self.pairs.setVisible(not has_table)
        self.chart.draw(chart or Chart("", "", "", {}))
        self.breakdown.display(breakdown, first_column=1 if tab == "Groups" else 0)

    def _contents(self, evaluation: Evaluation, result: Result) -> tuple[Chart | None, Table | None]:
        others = [one for one in evaluation.results_in(result.scenario) if one is not result]
        match self._tab:
            case "Scores":
                return charts.histogram_chart(result), None
            case "Ageing":
                return charts.ageing_chart(evaluation), None
            case "Groups" if covariate := evaluation.covariates.get(self.by.currentText()):
                chosen = evaluation, [result], covariate
                return charts.group_chart(*chosen), tables.group_table(*chosen)
            case "People":
                return None, tables.people_table(evaluation, result)
            case "Paired":
                return None, tables.paired_table([test for other in others for test in paired(result, other)])
        return charts.scenario_charts(evaluation, result.scenario).get(self._tab), None
