"""The Evaluate workspace: measuring methods, and training one for the desk."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QListWidget, QListWidgetItem, QProgressBar, QWidget

from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.evaluation.results import Evaluation, Pair
from thermogui.gui.widgets.builders import button, label, panel, row, ticked
from thermogui.gui.widgets.dialogs import file_to_save, folder_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.evaluate.results_view import ResultsView
from thermogui.station.app.station import Station
from thermogui.station.experiments.evaluation import EvaluationPlan
from thermogui.station.experiments.pretraining import stages_of
from thermogui.station.matching.methods import methods_meant, networks_of, takes_veins
from thermogui.station.samples.traits import TRAITS

_Result = TypeVar("_Result")


class EvaluateWorkspace(QWidget):
    """The choice of methods and the training controls, beside the results."""

    def __init__(
        self, station: Station, futures: FutureDispatcher, open_pair: Callable[[Pair], None]
    ) -> None:
        super().__init__()
        self._station, self._futures, self._notices = station, futures, futures.notices
        self.job: Job | None = None
        self.results = ResultsView(open_pair)
        self.methods = QListWidget()
        self.methods.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._trait: Trait | None = None
        self.stages: dict[str, Path] = {}
        self.veins = button("Add vein pictures…", self._add_veins)
        stages = [stage for trait in TRAITS for stage in stages_of(trait, TRAITS[trait].methods)]
        self.stage_buttons = {one: button("", partial(self._choose_stage, one), "small") for one in stages}
        self.single_frame = QCheckBox("One frame of each burst")
        self.start = button("Evaluate", self._evaluate, "primary")
        self.cancel = button("Cancel", lambda: self.job.cancel() if self.job else None)
        self.progress = QProgressBar(textVisible=False)
        self.stage = label(style="muted")
        report = button("Report…", lambda: self._save("html"))
        scores = button("Scores…", lambda: self._save("csv"))
        self._saves = report, scores
        self.desk_method = QComboBox(editable=True)
        self.train = button("Train, calibrate and use", self._train)
        self.desk_state = label(style="muted", wrap=True)
        stage_row = row(*self.stage_buttons.values())
        choices = label("METHODS", "heading"), self.methods, self.veins, stage_row, self.single_frame
        running = row(self.start, self.cancel, grow=self.start), self.progress, self.stage, row(*self._saves)
        desk = label("AT THE DESK", "heading"), self.desk_method, self.train, self.desk_state
        side = panel(*choices, *running, *desk, width=310, spacing=6, grow=self.methods)
        self.setLayout(row(side, self.results, margin=12, spacing=12, grow=self.results))
        self.setFocusProxy(self.methods)
        self._show_trait(station.trait)

    def refresh(self) -> None:
        job = self.job
        if self._trait is not self._station.trait:
            self._show_trait(self._station.trait)
        for action in (self.start, self.train):
            action.setEnabled(job is None and self._station.loading.done())
        for action in self._saves:
            action.setEnabled(self.results.evaluation is not None)
        self.cancel.setEnabled(job is not None)
        now = job.progress if job else None
        self.progress.setValue(100 * now.done // now.total if now and now.total else 0)
        self.stage.setText(f"{now.stage[:22]}: {now.done} of {now.total}" if now and now.total else "")
        self.desk_state.setText(self._station.open_study.state)
        if job:
            self.results.show_losses(job.losses)

    def _show_trait(self, trait: Trait) -> None:
        self._trait = trait
        chosen = self._station.study.manifest.recognition
        self._list_methods(None)
        self.veins.setVisible(takes_veins(trait))
        for stage, action in self.stage_buttons.items():
            action.setVisible(stage in stages_of(trait, TRAITS[trait].methods))
            action.setText(f"{stage.capitalize()} study…")
        self.stages = {}
        self.desk_method.clear()
        self.desk_method.addItems(list(TRAITS[trait].methods))
        self.desk_method.setCurrentText(chosen.method_for(trait))

    def _choose_stage(self, stage: str) -> None:
        """Ask for the study of a pretraining stage. Cancelling skips that stage again."""
        self.stages.pop(stage, None)
        if folder := folder_to_open(self, f"Choose the study for the {stage} stage"):
            self.stages[stage] = folder
        self.stage_buttons[stage].setText(f"{'✓ ' if folder else ''}{stage.capitalize()} study…")

    def _list_methods(self, veins: Path | None) -> None:
        self.methods.clear()
        networks = networks_of(self._station.trait)
        for method in methods_meant(self._station.trait, ["all"], veins):
            item = QListWidgetItem(method, self.methods)
            item.setCheckState(Qt.CheckState.Unchecked if method in networks else Qt.CheckState.Checked)

    def _add_veins(self) -> None:
        if folder := folder_to_open(self, "Choose a folder of vein pictures"):
            self._list_methods(folder)

    def _evaluate(self) -> None:
        methods = ticked(self.methods)
        if not methods:
            self._notices.show_error("Tick at least one method.")
            return
        is_single, trait = self.single_frame.isChecked(), self._station.trait
        plan = EvaluationPlan(methods, single_frame=is_single, trait=trait, stages=dict(self.stages))
        self._run(lambda job: self._station.experiments.evaluate(plan, job), self._evaluated)

    def _evaluated(self, evaluation: Evaluation) -> None:
        self.results.display(evaluation)
        if evaluation.notes:
            self._notices.show_info("  ".join(evaluation.notes[:3]))

    def _train(self) -> None:
        method = self.desk_method.currentText().strip()
        train = partial(self._station.experiments.train, self._station.trait, method, dict(self.stages))
        self._run(train, lambda lines: self._notices.show_info("  ".join(lines)))

    def _run(self, begin: Callable[[Job], Future[_Result]], then: Callable[[_Result], None]) -> None:
        self.job = Job()
        self.methods.setFocus()  # or the disabled button would pass it to the desk's method
        self._futures.follow(begin(self.job), then, self._ended)
        self.refresh()

    def _ended(self) -> None:
        self.job = None

    def _save(self, suffix: str) -> None:
        file = file_to_save(self, f"evaluation.{suffix}", f"*.{suffix}")
        if file and self.results.evaluation:
            saving = self._station.experiments.save(self.results.evaluation, file, as_scores=suffix == "csv")
            self._futures.announce(saving, f"Saved {file}.")
