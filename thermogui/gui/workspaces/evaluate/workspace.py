"""The Evaluate workspace: measuring methods, and training one for the desk."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.evaluation.results import Evaluation, Pair
from thermogui.evaluation.settings import MAX_SEED, MAX_SPLITS
from thermogui.gui.widgets.builders import button, choice, column, label, panel, row, scrolling, ticked
from thermogui.gui.widgets.dialogs import file_to_open, folder_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.progress_line import progress_in_words
from thermogui.gui.workspaces.evaluate.results_view import ResultsView
from thermogui.gui.workspaces.evaluate.runs_bar import RunsBar
from thermogui.station.app.station import Station
from thermogui.station.experiments.covariates import covariate_keys
from thermogui.station.experiments.plan import EvaluationPlan
from thermogui.station.experiments.pretraining import stages_of
from thermogui.station.matching.methods import (
    desk_method,
    installed_methods,
    methods_meant,
    networks_of,
    takes_veins,
)
from thermogui.station.matching.own.code import matchers_in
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
        self.results = ResultsView(open_pair, self._split_by)
        self.runs = RunsBar(station, futures, self.results, self._reopened)
        self._latest: Evaluation | None = None
        self._own_methods: list[str] = []
        self._score_files: list[str] = []
        self._vein_folder: Path | None = None
        self.methods = QListWidget()
        self.methods.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.methods.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._trait: Trait | None = None
        self.stages: dict[str, Path] = {}
        self.veins = button("Vein pictures…", self._add_veins, "small")
        self.own = button("Your own…", self._add_own, "small")
        stages = [stage for trait in TRAITS for stage in stages_of(trait, TRAITS[trait].methods)]
        self.stage_buttons = {one: button("", partial(self._choose_stage, one), "small") for one in stages}
        self.single_frame = QCheckBox("One frame of each burst")
        self.splits = QSpinBox(prefix="Splits: ", maximum=MAX_SPLITS)
        self.splits.setSpecialValueText("Splits: usual")
        self.splits.setAccessibleName("Splits")
        self.seed = QSpinBox(prefix="Seed: ", maximum=MAX_SEED - 1)
        self.seed.setAccessibleName("Seed")
        self.subset = QLineEdit(placeholderText="Subset, such as sex=female age>=30")
        self.subset.setAccessibleName("Subset")
        self.start = button("Evaluate", self._evaluate, "primary")
        self.cancel = button("Cancel", lambda: self.job.cancel() if self.job else None)
        self.cancel.setToolTip("Starting again goes on from the templates and epochs that are done.")
        self.progress = QProgressBar(textVisible=False)
        self.stage = label(style="muted")
        self.outlook = label(style="muted", wrap=True)
        self.desk_method = choice("Method at the desk")
        self.desk_method.setEditable(True)
        self.train = button("Train, calibrate and use", self._train)
        self.desk_state = label(style="muted", wrap=True)
        stage_row = row(*self.stage_buttons.values())
        choices = label("METHODS", "heading"), self.methods, row(self.own, self.veins), stage_row
        settings = row(self.splits, self.seed, grow=self.splits), self.subset, self.single_frame
        running = row(self.start, self.cancel, grow=self.start), self.progress, self.stage, self.outlook
        desk = label("AT THE DESK", "heading"), self.desk_method, self.train, self.desk_state
        self.methods.setMinimumHeight(90)  # and the panel scrolls only once the list is down to that
        self.methods.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        side = scrolling(panel(*choices, *settings, *running, *desk, spacing=6, grow=self.methods))
        side.setFixedWidth(324)
        shown = column(self.runs, self.results, spacing=8, grow=self.results)
        self.setLayout(row(side, shown, margin=12, spacing=12, grow=shown))
        self.setFocusProxy(self.methods)
        self._show_trait(station.trait)

    def refresh(self) -> None:
        job = self.job
        if self._trait is not self._station.trait:
            self._show_trait(self._station.trait)
        for action in (self.start, self.train):
            action.setEnabled(job is None and self._station.loading.done())
        self._show_latest()
        self.runs.refresh(is_running=job is not None)
        self.results.by.setEnabled(job is None and self.results.evaluation is not None)
        if self.results.by.isVisible():
            self.results.offer_keys(covariate_keys(self._station.catalogue))
        self.cancel.setEnabled(job is not None)
        now = job.progress if job else None
        self.progress.setValue(100 * now.done // now.total if now and now.total else 0)
        self.stage.setText(progress_in_words(now) if now else "")
        self.outlook.setText(job.outlook if job else "")
        self.outlook.setVisible(bool(self.outlook.text()))
        self.desk_state.setText(self._station.open_study.state)
        if job:
            self.results.show_losses(job.losses)

    def _show_trait(self, trait: Trait) -> None:
        self._trait = trait
        self._vein_folder = None
        self._list_methods()
        self.veins.setVisible(takes_veins(trait))
        for stage, action in self.stage_buttons.items():
            action.setVisible(stage in stages_of(trait, TRAITS[trait].methods))
            action.setText(f"{stage.capitalize()} study…")
        self.stages = {}
        self.desk_method.clear()
        self.desk_method.addItems([*TRAITS[trait].methods, *installed_methods(trait), *self._own_methods])
        self.desk_method.setCurrentText(desk_method(self._station.study, trait)[0])

    def _choose_stage(self, stage: str) -> None:
        """Ask for the study of a pretraining stage. Cancelling skips that stage again."""
        self.stages.pop(stage, None)
        if folder := folder_to_open(self, f"Choose the study for the {stage} stage"):
            self.stages[stage] = folder
        self.stage_buttons[stage].setText(f"{'✓ ' if folder else ''}{stage.capitalize()} study…")

    def _list_methods(self) -> None:
        trait = self._station.trait
        self.methods.clear()
        unticked = [*networks_of(trait), *installed_methods(trait)]
        for method in (*methods_meant(trait, ["all"], self._vein_folder), *installed_methods(trait)):
            self._add_method(method, is_ticked=method not in unticked)
        for own in (*self._own_methods, *self._score_files):
            self._add_method(own, is_ticked=False)

    def _add_method(self, method: str, *, is_ticked: bool) -> None:
        listed = self.methods.findItems(method, Qt.MatchFlag.MatchExactly)
        item = listed[0] if listed else QListWidgetItem(method, self.methods)
        item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)

    def _add_own(self) -> None:
        file = file_to_open(
            self, "Choose a matcher, or scores from elsewhere", "*.py *.csv *.txt *.xlsx *.npz"
        )
        if file is None:
            return
        is_code = file.suffix.lower() == ".py"
        try:
            added = matchers_in(file) if is_code else [str(file)]
        except ThermoguiError as error:
            self._notices.show_error(str(error))
            return
        if is_code:
            self.desk_method.addItems([method for method in added if method not in self._own_methods])
        (self._own_methods if is_code else self._score_files).extend(added)
        for method in added:
            self._add_method(method, is_ticked=True)
        self.methods.scrollToBottom()

    def _add_veins(self) -> None:
        if folder := folder_to_open(self, "Choose a folder of vein pictures"):
            self._vein_folder = folder
            self._list_methods()

    def _evaluate(self) -> None:
        methods = [one for one in ticked(self.methods) if one not in self._score_files]
        if not methods:
            self._notices.show_error("Tick at least one method.")
            return
        plan = EvaluationPlan(
            methods,
            splits=self.splits.value() or None,
            seed=self.seed.value(),
            single_frame=self.single_frame.isChecked(),
            trait=self._station.trait,
            stages=dict(self.stages),
            subset=self.subset.text().strip(),
            imported=[Path(one) for one in ticked(self.methods) if one in self._score_files],
        )
        self._run(lambda job: self._station.experiments.evaluate(plan, job), self._evaluated, "Evaluating")

    def _show_latest(self) -> None:
        """Show the running evaluation's methods as they finish."""
        experiments = self._station.experiments
        if (latest := experiments.latest) and latest is not self._latest:
            self._latest = latest
            if experiments.may_show(latest):
                self.runs.leave_run()
                self.results.display(latest)

    def _reopened(self, evaluation: Evaluation) -> None:
        """Show a past run, with the settings that would draw its splits again."""
        if not self._station.experiments.may_show(evaluation):  # someone was erased while it was read
            return
        settings = evaluation.settings
        self.splits.setValue(settings.splits or 0)
        self.seed.setValue(settings.seed)
        self.subset.setText(settings.subset)
        self.single_frame.setChecked(settings.single_frame)
        self.results.display(evaluation)

    def _split_by(self, key: str) -> None:
        def show(evaluation: Evaluation) -> None:
            if self.results.evaluation is shown:
                self.results.display(evaluation)

        if shown := self.results.evaluation:
            self._futures.follow(
                self._station.experiments.split_by(shown, key), show, doing="Splitting the results"
            )

    def _evaluated(self, evaluation: Evaluation) -> None:
        self._show_latest()
        self.runs.keep(evaluation)
        if evaluation.notes:
            self._notices.show_info("  ".join(evaluation.notes[:3]))

    def _train(self) -> None:
        method = self.desk_method.currentText().strip()
        train = partial(self._station.experiments.train, self._station.trait, method, dict(self.stages))
        self._run(train, lambda lines: self._notices.show_info("  ".join(lines)), "Training")

    def _run(
        self, begin: Callable[[Job], Future[_Result]], then: Callable[[_Result], None], doing: str
    ) -> None:
        self.job = Job()
        self.methods.setFocus()  # or the disabled button would pass it to the desk's method
        self._futures.follow(begin(self.job), then, self._ended, doing=doing, job=self.job)
        self.refresh()

    def _ended(self) -> None:
        self.job = None
