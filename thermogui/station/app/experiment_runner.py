"""Evaluation and training in the background, for the window."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.evaluation.results import Evaluation
from thermogui.files.disk.outputs import require_output
from thermogui.station.app.open_study import OpenStudy
from thermogui.station.experiments.evaluation import EvaluationPlan, evaluate_study
from thermogui.station.experiments.pretraining import Stages, stages_of
from thermogui.station.experiments.training import TrainedMethod, save_method, train_method


class ExperimentRunner:
    """Runs one experiment at a time. It only reads the study: the storage thread saves what it trains."""

    def __init__(self, open_study: OpenStudy) -> None:
        self._open_study, self._study = open_study, open_study.study
        self._running: Future[Any] | None = None
        self._worker = ThreadPoolExecutor(1, "experiments")
        self._job = Job()

    def evaluate(self, plan: EvaluationPlan, job: Job) -> Future[Evaluation]:
        plan = replace(plan, stages=_usable(plan.stages, plan.trait, plan.methods))
        self._job = job
        running = self._worker.submit(lambda: list(evaluate_study(self._study, plan, job))[-1])
        self._running = running
        return running

    def train(self, trait: Trait, method: str, stages: Stages, job: Job) -> Future[list[str]]:
        """Train a method and put it to use at the desk. The result is lines for the user."""

        def fit() -> TrainedMethod:
            self._open_study.require_writable()
            usable = _usable(stages, trait, [method])
            return train_method(self._study, trait, method, job, use_at_desk=True, stages=usable)

        def save(trained: TrainedMethod) -> list[str]:
            job.report("Saving", 0, 1)  # which raises if an erasure has cancelled it meanwhile
            return save_method(self._study, trained) + self._open_study.reload()

        self._job = job
        self._running = fitting = self._worker.submit(fit)
        # A task of its own, since the storage thread may be waiting in `stop` for the first.
        return self._worker.submit(lambda: self._open_study.storage.submit(save, fitting.result()).result())

    def stop(self) -> None:
        """Cancel, and wait. What is training could otherwise keep a checkpoint of someone who is erased."""
        self._job.cancel()
        if self._running:
            wait([self._running])

    def save(self, evaluation: Evaluation, path: Path, *, as_scores: bool) -> Future[None]:
        return self._worker.submit(_save, evaluation, path, as_scores)

    def close(self) -> None:
        self._job.cancel()
        self._worker.shutdown()


def _usable(stages: Stages, trait: Trait, methods: Sequence[str]) -> Stages:
    return stages if stages_of(trait, methods) else {}


def _save(evaluation: Evaluation, path: Path, as_scores: bool) -> None:
    from thermogui.evaluation.report import write_report, write_scores  # matplotlib is slow to load

    require_output(path, may_replace=True)
    write = write_scores if as_scores else write_report
    write(path, evaluation)
