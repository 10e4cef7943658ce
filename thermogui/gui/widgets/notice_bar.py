"""Messages for the operator."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from thermogui.gui.widgets.builders import button, label, row, set_tone
from thermogui.station.live.prompts import Tone

_FADE_MS = 8000


class NoticeBar(QFrame):
    """A strip that never blocks the window. Information fades; an error stays until dismissed or replaced."""

    def __init__(self) -> None:
        super().__init__()
        self.text = label(style="notice", wrap=True)
        self.setLayout(row(self.text, button("Dismiss", self.hide), margin=4, grow=self.text))
        self.hide()
        self._fade = QTimer(self, singleShot=True, interval=_FADE_MS)
        self._fade.timeout.connect(self.hide)

    def show_info(self, text: str, *, stays: bool = False) -> None:
        self._show(text, Tone.NEUTRAL)
        if stays:
            self._fade.stop()
        else:
            self._fade.start()

    def show_error(self, cause: str) -> None:
        self._show(cause, Tone.BAD)
        self._fade.stop()

    def list_damage(self, problems: list[str]) -> None:
        if problems:
            more = f" ({len(problems) - 1} more like it.)" if len(problems) > 1 else ""
            self.show_error(problems[0] + more)

    def _show(self, text: str, tone: Tone) -> None:
        self.text.setText(text)
        set_tone(self, tone)
        self.show()
