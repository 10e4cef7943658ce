"""The study's past runs, and saving the one that is shown."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from thermogui.core.words import counted
from thermogui.evaluation.paper import FIGURE_SUFFIXES
from thermogui.evaluation.results import Evaluation
from thermogui.gui.widgets.builders import button, choice, row
from thermogui.gui.widgets.dialogs import FormDialog, file_to_save, folder_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.evaluate.results_view import ResultsView
from thermogui.station.app.station import Station
from thermogui.station.experiments.outputs import Output
from thermogui.study.catalogue import Catalogue
from thermogui.study.runs import PastRun


class RunsBar(QWidget):
    """The choice of a past run, with Delete and Save."""

    def __init__(
        self,
        station: Station,
        futures: FutureDispatcher,
        results: ResultsView,
        on_open: Callable[[Evaluation], None],
    ) -> None:
        super().__init__()
        self._station, self._futures, self._results = station, futures, results
        self._on_open = on_open
        self._listed_for: Catalogue | None = None
        self._runs: list[PastRun] = []
        self._shown: PastRun | None = None
        self.runs = choice("Past runs")
        self.runs.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.runs.activated.connect(lambda index: self._open(self._runs[index]))
        self.delete = button("Delete…", self._confirm_deleting)
        self.menu = QMenu(self)
        for output in Output:
            self.menu.addAction(f"{output.title}…", partial(self._save, output))
        self._save_chart = self.menu.addAction("This chart…", self._save_figure)
        self.save = QPushButton("Save")
        self.save.setMenu(self.menu)
        self.setLayout(row(self.runs, self.delete, self.save, grow=self.runs))

    def refresh(self, *, is_running: bool) -> None:
        if self._listed_for is not self._station.catalogue:
            self._listed_for = self._station.catalogue
            if (shown := self._results.evaluation) and not self._station.experiments.may_show(shown):
                self.leave_run()
                self._results.clear()
            self._list()
        self.runs.setEnabled(bool(self._runs) and not is_running)
        self.delete.setEnabled(self._shown is not None and not is_running)
        self.save.setEnabled(self._results.evaluation is not None and not is_running)
        self._save_chart.setEnabled(self._results.shown_chart is not None)

    def leave_run(self) -> None:
        self._choose(None)

    def keep(self, evaluation: Evaluation) -> None:
        def kept(run: PastRun | None) -> None:
            if self._station.experiments.latest is evaluation:
                self._shown = run
            self._list()

        self._futures.follow(self._station.experiments.keep(evaluation), kept)

    def _list(self) -> None:
        def show(runs: list[PastRun]) -> None:
            self._runs = runs
            self.runs.clear()
            self.runs.addItems(
                [f"{run.facts.made_at:%Y-%m-%d %H:%M}  {run.facts.summary[:200]}" for run in runs]
            )
            self.runs.setPlaceholderText(counted(len(runs), "past run") if runs else "No past runs")
            self._choose(self._shown if self._shown in runs else None)

        self._futures.follow(self._station.experiments.past_runs(), show)

    def _choose(self, run: PastRun | None) -> None:
        self._shown = run
        self.runs.setCurrentIndex(self._runs.index(run) if run else -1)

    def _open(self, run: PastRun) -> None:
        self._shown = run
        self._results.clear()
        self._futures.follow(self._station.experiments.reopen(run), self._on_open, doing="Opening the run")

    def _confirm_deleting(self) -> None:
        def delete() -> Future[None]:
            assert run
            return self._station.experiments.delete(run)

        def deleted(_: None) -> None:
            self._results.clear()
            self._list()

        run = self._shown
        FormDialog(self, self._futures, "Delete", "Delete this run from the study?", {}, delete, deleted)

    def _save(self, output: Output) -> None:
        if output.suffixes:
            kinds = ";;".join(f"*{suffix}" for suffix in output.suffixes)
            path = file_to_save(self, output.name.lower() + output.suffixes[0], kinds)
        else:
            path = folder_to_open(self, "Choose a new or empty folder")
        if path and (evaluation := self._results.evaluation):
            self._futures.announce(self._station.experiments.save(evaluation, output, path), f"Saved {path}.")

    def _save_figure(self) -> None:
        path = file_to_save(
            self, f"chart{FIGURE_SUFFIXES[0]}", ";;".join(f"*{one}" for one in FIGURE_SUFFIXES)
        )
        if path and (evaluation := self._results.evaluation) and (chart := self._results.shown_chart):
            self._futures.announce(
                self._station.experiments.save_chart(evaluation, chart, path), f"Saved {path}."
            )
