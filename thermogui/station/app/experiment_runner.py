"""Evaluation and training in the background, for the window."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.evaluation.results import Evaluation
from thermogui.files.disk.outputs import require_output
from thermogui.recognition.matcher import PretrainingStage
from thermogui.station.app.open_study import OpenStudy
from thermogui.station.experiments.evaluation import EvaluationPlan, evaluate_study
from thermogui.station.experiments.training import train_method


class ExperimentRunner:
    def __init__(self, open_study: OpenStudy) -> None:
        self._open_study = open_study
        self._study = open_study.study
        self._running: Future[Any] | None = None
        self.reloading: Future[list[str]] | None = None
        self._worker = ThreadPoolExecutor(1, "laboratory")
        self._job = Job()

    def evaluate(self, plan: EvaluationPlan, job: Job) -> Future[Evaluation]:
        self._job = job
        self._running = running = self._worker.submit(
            lambda: list(evaluate_study(self._study, plan, job))[-1]
        )
        return running

    def train(
        self, trait: Trait, method: str, stages: Mapping[PretrainingStage, Path], job: Job
    ) -> Future[list[str]]:
        self._job = job
        self._running = running = self._worker.submit(self._train, trait, method, stages, job)
        return running

    def stop(self) -> None:
        """Cancel, and wait. What is training could otherwise save a model of someone who has been erased."""
        self._job.cancel()
        wait(filter(None, [self._running]))

    def save(self, evaluation: Evaluation, path: Path, *, as_scores: bool) -> Future[None]:
        return self._worker.submit(_save, evaluation, path, as_scores)

    def close(self) -> None:
        self._job.cancel()
        self._worker.shutdown()

    def _train(
        self, trait: Trait, method: str, stages: Mapping[PretrainingStage, Path], job: Job
    ) -> list[str]:
        self._open_study.require_writable()
        lines = train_method(self._study, trait, method, job, use_at_desk=True, stages=stages)
        self.reloading = (
            self._open_study.reloaded()
        )  # not awaited: the storage thread may be waiting in `stop`
        return lines


def _save(evaluation: Evaluation, path: Path, as_scores: bool) -> None:
    from thermogui.evaluation.report import write_report, write_scores  # matplotlib is slow to load

    require_output(path, may_replace=True)
    (write_scores if as_scores else write_report)(path, evaluation)
