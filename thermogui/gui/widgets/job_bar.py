"""The progress of long work, with a button that cancels it."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtWidgets import QProgressBar, QWidget

from thermogui.core.jobs import CancelledError, Job
from thermogui.gui.widgets.builders import button, label, row
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.error_log import reported

_Result = TypeVar("_Result")


class JobBar(QWidget):
    """Shows the oldest of the jobs that it follows, and hides when there is none."""

    def __init__(self, futures: FutureDispatcher) -> None:
        super().__init__()
        self._futures = futures
        self._jobs: list[Job] = []
        self.stage = label(style="muted")
        self.progress = QProgressBar(textVisible=False)
        self.cancel = button("Cancel", self._cancel, "small")
        self.setLayout(row(self.stage, self.progress, self.cancel, grow=self.progress))
        self.hide()

    def follow(self, job: Job, work: Future[_Result], then: Callable[[_Result], object]) -> None:
        def finished(_: Future[_Result]) -> None:
            self._jobs.remove(job)
            if isinstance(error := work.exception(), CancelledError):
                self._futures.notices.show_info("Cancelled.")
            elif error:
                self._futures.notices.show_error(reported(error))
            else:
                then(work.result())

        self._jobs.append(job)
        self._futures.when_done(work, finished, doing="Saving", job=job)

    def _cancel(self) -> None:
        if self._jobs:
            self._jobs[0].cancel()

    def refresh(self) -> None:
        self.setVisible(bool(self._jobs))
        if self._jobs:
            now = self._jobs[0].progress
            self.stage.setText(now.stage or "Waiting")
            self.progress.setRange(0, now.total)
            self.progress.setValue(now.done)
