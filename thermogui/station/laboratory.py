"""Evaluation and training in the background, for the window."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from thermogui.core.jobs import Job
from thermogui.evaluation.results import Evaluation
from thermogui.station.evaluating import Plan, evaluate
from thermogui.station.training import train_method
from thermogui.study.folder import Study


class Laboratory:
    def __init__(self, study: Study, reload_desk: Callable[[], object]) -> None:
        self._study, self._reload_desk = study, reload_desk
        self._worker = ThreadPoolExecutor(1, "laboratory")
        self._job = Job()

    def evaluate(self, plan: Plan, job: Job) -> Future[Evaluation]:
        self._job = job
        return self._worker.submit(lambda: list(evaluate(self._study, plan, job))[-1])

    def train(self, method: str, job: Job) -> Future[list[str]]:
        self._job = job
        return self._worker.submit(self._train, method, job)

    def save(self, evaluation: Evaluation, path: Path, *, as_scores: bool) -> Future[None]:
        return self._worker.submit(_save, evaluation, path, as_scores)

    def close(self) -> None:
        self._job.cancel()
        self._worker.shutdown()

    def _train(self, method: str, job: Job) -> list[str]:
        lines = train_method(self._study, method, job, use_at_desk=True)
        self._reload_desk()
        return lines


def _save(evaluation: Evaluation, path: Path, as_scores: bool) -> None:
    from thermogui.evaluation.report import write_report, write_scores  # matplotlib is slow to load

    (write_scores if as_scores else write_report)(path, evaluation)
