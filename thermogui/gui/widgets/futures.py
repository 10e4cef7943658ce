"""Bringing the results of background work to the window's thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from thermogui.core.errors import CancelledError
from thermogui.core.jobs import Job
from thermogui.gui.widgets.notice_bar import NoticeBar
from thermogui.station.error_log import reported

_Result = TypeVar("_Result")
WORKING = "Working"
NOTICEABLE_S = 0.3
"""Work that is done sooner is not shown, which would only flicker."""


@dataclass(frozen=True, eq=False)
class Pending:
    """Work that the window waits for."""

    work: Future[Any]
    callback: Callable[[Future[Any]], object]
    doing: str | None
    """What the status bar calls it. None for work that keeps nobody waiting, such as a recording."""
    job: Job | None
    """Where there is one, its progress is shown, and the operator may cancel it."""
    since_s: float = field(default_factory=time.monotonic)


class FutureDispatcher:
    """Calls back from `deliver`, which the window's timer runs, so that no worker ever touches a widget.

    All waiting passes through here, so `awaited` lets the window show any that lasts.
    """

    def __init__(self, notices: NoticeBar) -> None:
        self.notices = notices
        """Where faults are shown."""
        self._pending: list[Pending] = []

    @property
    def awaited(self) -> Pending | None:
        """Return the lasting work to show: one with a job, or else one with a name, or else the oldest."""
        before_s = time.monotonic() - NOTICEABLE_S
        lasting = [one for one in self._pending if one.doing and one.since_s < before_s]
        return min(lasting, key=lambda one: (one.job is None, one.doing == WORKING), default=None)

    def follow(
        self,
        work: Future[_Result],
        then: Callable[[_Result], object] | None = None,
        always: Callable[[], object] | None = None,
        *,
        doing: str | None = WORKING,
        job: Job | None = None,
    ) -> None:
        """Call `then` with the result of `work`, or else show its fault."""

        def finished(_: Future[_Result]) -> None:
            if always:
                always()
            if not self._has_failed(work) and then:
                then(work.result())

        self.when_done(work, finished, doing=doing, job=job)

    def announce(
        self, work: Future[Any], message: str, *, doing: str = "Saving", job: Job | None = None
    ) -> None:
        """Show `message` once `work` has succeeded, or else show its fault."""
        self.follow(work, lambda _: self.notices.show_info(message), doing=doing, job=job)

    def when_done(
        self,
        work: Future[_Result],
        finished: Callable[[Future[_Result]], object],
        *,
        doing: str | None = WORKING,
        job: Job | None = None,
    ) -> None:
        """Call back with the future, for a caller that shows faults itself."""
        self._pending.append(Pending(work, finished, doing, job))

    def deliver(self) -> None:
        # One at a time, since a callback may change the list.
        while entry := next((entry for entry in self._pending if entry.work.done()), None):
            self._pending.remove(entry)
            if not entry.work.cancelled():
                entry.callback(entry.work)

    def forget(self) -> None:
        """Drop the callbacks, because their widgets are going. Faults are still shown."""
        self._pending = [replace(entry, callback=self._has_failed) for entry in self._pending]

    def show_fault(self, error: BaseException) -> None:
        if isinstance(error, CancelledError):
            self.notices.show_info("Cancelled.")
        else:
            self.notices.show_error(reported(error))

    def _has_failed(self, work: Future[Any]) -> bool:
        if error := work.exception():
            self.show_fault(error)
        return error is not None
