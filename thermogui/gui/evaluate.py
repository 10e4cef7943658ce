"""The Evaluate workspace: measuring methods, and training one for the desk."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QWidget,
)

from thermogui.core.jobs import Job
from thermogui.evaluation.results import Evaluation, Pair
from thermogui.gui.notices import Notices
from thermogui.gui.results_view import ResultsView
from thermogui.gui.widgets import button, label, panel, row
from thermogui.station.evaluating import Plan
from thermogui.station.methods import NETWORKS, PALM_METHODS, table_rows
from thermogui.station.station import Station

_Result = TypeVar("_Result")


class EvaluateWorkspace(QWidget):
    def __init__(self, station: Station, notices: Notices, open_pair: Callable[[Pair], None]) -> None:
        super().__init__()
        self._station, self._notices = station, notices
        self.job: Job | None = None
        self.results = ResultsView(open_pair)
        self.methods = QListWidget()
        self.methods.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list_methods(None)
        self.single_frame = QCheckBox("One frame of each burst")
        self.start = button("Evaluate", self._evaluate, "primary")
        self.cancel = button("Cancel", lambda: self.job.cancel() if self.job else None)
        self.progress, self.stage = QProgressBar(textVisible=False), label(style="muted")
        self._saves = [
            button("Report…", lambda: self._save("html")),
            button("Scores…", lambda: self._save("csv")),
        ]
        self.desk_method = QComboBox(editable=True)
        self.desk_method.addItems(list(PALM_METHODS))
        self.desk_method.setCurrentText(station.study.manifest.recognition.method)
        self.train = button("Train, calibrate and use", self._train)
        self.desk_state = label(style="muted", wrap=True)
        side = panel(
            *(label("METHODS", "heading"), self.methods, button("Add vein pictures…", self._add_veins)),
            *(self.single_frame, row(self.start, self.cancel, grow=self.start), self.progress, self.stage),
            *(
                row(*self._saves),
                label("AT THE DESK", "heading"),
                self.desk_method,
                self.train,
                self.desk_state,
            ),
            width=290,
            grow=self.methods,
        )
        self.setLayout(row(side, self.results, margin=12, spacing=12, grow=self.results))

    def refresh(self) -> None:
        job, recogniser = self.job, self._station.recogniser
        for action in (self.start, self.train):
            action.setEnabled(job is None and self._station.loading.done())
        for action in self._saves:
            action.setEnabled(self.results.evaluation is not None)
        self.cancel.setEnabled(job is not None)
        now = job.progress if job else None
        self.progress.setValue(100 * now.done // now.total if now and now.total else 0)
        self.stage.setText(f"{now.stage[:22]}: {now.done} of {now.total}" if now and now.total else "")
        self.desk_state.setText(f"Now {recogniser.method}. {recogniser.threshold(None).basis}")
        if job:
            self.results.show_losses(job.losses)

    def _list_methods(self, veins: Path | None) -> None:
        self.methods.clear()
        for method in table_rows(veins, with_networks=True):
            item = QListWidgetItem(method, self.methods)
            item.setCheckState(Qt.CheckState.Unchecked if method in NETWORKS else Qt.CheckState.Checked)

    def _add_veins(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of vein pictures"):
            self._list_methods(Path(folder))

    def _evaluate(self) -> None:
        items = map(self.methods.item, range(self.methods.count()))
        if methods := [item.text() for item in items if item.checkState() is Qt.CheckState.Checked]:
            plan = Plan(methods, single_frame=self.single_frame.isChecked())
            self._run(lambda job: self._station.laboratory.evaluate(plan, job), self._evaluated)
        else:
            self._notices.complain("Tick at least one method.")

    def _evaluated(self, evaluation: Evaluation) -> None:
        self.results.display(evaluation)
        if evaluation.notes:
            self._notices.tell("  ".join(evaluation.notes[:3]))

    def _train(self) -> None:
        method = self.desk_method.currentText().strip()
        self._run(
            lambda job: self._station.laboratory.train(method, job),
            lambda lines: self._notices.tell("  ".join(lines)),
        )

    def _run(self, begin: Callable[[Job], Future[_Result]], then: Callable[[_Result], None]) -> None:
        self.job = Job()
        self.methods.setFocus()  # or the disabled button would pass it to the desk's method
        self._notices.follow(begin(self.job), then, self._ended)
        self.refresh()

    def _ended(self) -> None:
        self.job = None

    def _save(self, suffix: str) -> None:
        file = QFileDialog.getSaveFileName(self, "Save as", f"evaluation.{suffix}", f"*.{suffix}")[0]
        if file and self.results.evaluation:
            saving = self._station.laboratory.save(
                self.results.evaluation, Path(file), as_scores=suffix == "csv"
            )
            self._notices.follow(saving, lambda _: self._notices.tell(f"Saved {file}."))
