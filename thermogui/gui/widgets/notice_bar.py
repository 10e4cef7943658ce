"""Messages for the operator, and the outcomes of work done in the background."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from thermogui.gui.widgets.builders import button, label, row, set_tone
from thermogui.station.error_log import reported
from thermogui.station.live.prompts import Tone

_Result = TypeVar("_Result")
_NEWS_MS = 8000


class NoticeBar(QFrame):
    """A strip that never blocks the window. News fades; a fault stays until it is dismissed or outdone."""

    def __init__(self) -> None:
        super().__init__()
        self.text = label(style="notice", wrap=True)
        self.setLayout(row(self.text, button("Dismiss", self.hide), margin=4, grow=self.text))
        self.hide()
        self._fade = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._fade.timeout.connect(self.hide)
        self._pending: list[tuple[Future[Any], Callable[[Future[Any]], object]]] = []

    def tell(self, news: str, *, stays: bool = False) -> None:
        self._show(news, Tone.NEUTRAL)
        (self._fade.stop if stays else self._fade.start)()

    def complain(self, cause: str) -> None:
        self._show(cause, Tone.BAD)
        self._fade.stop()

    def list_damage(self, problems: list[str]) -> None:
        if problems:
            self.complain(
                problems[0] + (f" ({len(problems) - 1} more like it.)" if len(problems) > 1 else "")
            )

    def follow(
        self,
        work: Future[_Result],
        then: Callable[[_Result], object] | None = None,
        always: Callable[[], object] | None = None,
    ) -> None:
        """Call back on the window's thread once `work` is done; show its fault, if it has one."""

        def finished(_: Future[_Result]) -> None:
            if always:
                always()
            if not self._has_failed(work) and then:
                then(work.result())

        self.when_done(work, finished)

    def when_done(self, work: Future[_Result], finished: Callable[[Future[_Result]], object]) -> None:
        """For a caller that shows faults itself."""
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
            self.complain(reported(error))
        return error is not None

    def _show(self, text: str, tone: Tone) -> None:
        self.text.setText(text)
        set_tone(self, tone)
        self.show()
