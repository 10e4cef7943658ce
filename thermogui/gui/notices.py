"""Messages for the operator, and the outcomes of work done in the background."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from thermogui.core.errors import explain
from thermogui.gui.theme import Tone
from thermogui.gui.widgets import button, label, row, set_tone

_Result = TypeVar("_Result")
_NEWS_MS = 8000


class Notices(QFrame):
    """A strip that never blocks the window. News fades; a fault stays until it is dismissed or outdone."""

    def __init__(self) -> None:
        super().__init__()
        self.text = label(style="notice", wrap=True)
        self.setLayout(row(self.text, button("Dismiss", self.hide), margin=4, grow=self.text))
        self.hide()
        self._fade = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._fade.timeout.connect(self.hide)
        self._pending: list[
            tuple[Future[Any], Callable[[Any], object] | None, Callable[[], object] | None]
        ] = []

    def tell(self, news: str) -> None:
        self._show(news, Tone.NEUTRAL)
        self._fade.start()

    def complain(self, cause: str) -> None:
        self._show(cause, Tone.BAD)
        self._fade.stop()

    def follow(
        self,
        work: Future[_Result],
        then: Callable[[_Result], object] | None = None,
        always: Callable[[], object] | None = None,
    ) -> None:
        """Call back on the window's thread once `work` is done; show its fault, if it has one."""
        self._pending.append((work, then, always))

    def deliver(self) -> None:
        # One at a time, since a callback may change the list.
        while entry := next((entry for entry in self._pending if entry[0].done()), None):
            self._pending.remove(entry)
            work, then, always = entry
            if always:
                always()
            if error := work.exception():
                self.complain(explain(error))
            elif then:
                then(work.result())

    def forget(self) -> None:
        """Drop the callbacks, because their widgets are going. Faults are still shown."""
        self._pending = [(work, None, None) for work, _, _ in self._pending]

    def _show(self, text: str, tone: Tone) -> None:
        self.text.setText(text)
        set_tone(self, tone)
        self.show()
