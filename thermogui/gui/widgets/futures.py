"""Bringing the results of background work to the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from thermogui.gui.widgets.notice_bar import NoticeBar
from thermogui.station.error_log import reported

_Result = TypeVar("_Result")


class FutureDispatcher:
    """Calls back from `deliver`, which the window's timer runs, so that no worker ever touches a widget."""

    def __init__(self, notices: NoticeBar) -> None:
        self.notices = notices
        """Where faults are shown."""
        self._pending: list[tuple[Future[Any], Callable[[Future[Any]], object]]] = []

    def follow(
        self,
        work: Future[_Result],
        then: Callable[[_Result], object] | None = None,
        always: Callable[[], object] | None = None,
    ) -> None:
        """Call `then` with the result of `work`, or else show its fault."""

        def finished(_: Future[_Result]) -> None:
            if always:
                always()
            if not self._has_failed(work) and then:
                then(work.result())

        self.when_done(work, finished)

    def when_done(self, work: Future[_Result], finished: Callable[[Future[_Result]], object]) -> None:
        """Call back with the future, for a caller that shows faults itself."""
        self._pending.append((work, finished))

    def deliver(self) -> None:
        # One at a time, since a callback may change the list.
        while entry := next((entry for entry in self._pending if entry[0].done()), None):
            self._pending.remove(entry)
            if not entry[0].cancelled():
                entry[1](entry[0])

    def forget(self) -> None:
        """Drop the callbacks, because their widgets are going. Faults are still shown."""
        self._pending = [(work, self._has_failed) for work, _ in self._pending]

    def _has_failed(self, work: Future[Any]) -> bool:
        if error := work.exception():
            self.notices.complain(reported(error))
        return error is not None
