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

    def announce(self, work: Future[Any], message: str) -> None:
        """Show `message` once `work` has succeeded, or else show its fault."""
        self.follow(work, lambda _: self.notices.show_info(message))

    def when_done(self, work: Future[_Result], finished: Callable[[Future[_Result]], object]) -> None:
        """Call back with the future, for a caller that shows faults itself."""
        self._pending.append((work, finished))

    def deliver(self) -> None:
        # One at a time, since a callback may change the list.
        while entry := next((entry for entry in self._pending if entry[0].done()), None):
            self._pending.remove(entry)
            work, callback = entry
            if not work.cancelled():
                callback(work)

    def forget(self) -> None:
        """Drop the callbacks, because their widgets are going. Faults are still shown."""
        self._pending = [(work, self._has_failed) for work, _ in self._pending]

    def _has_failed(self, work: Future[Any]) -> bool:
        if error := work.exception():
            self.notices.show_error(reported(error))
        return error is not None
