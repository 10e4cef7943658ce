"""The question before a visit is ended early, or left by quitting."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from thermogui.gui.widgets.builders import STRETCH, button, column, label, row
from thermogui.gui.widgets.dialogs import Dialog


class EndQuestion(Dialog):
    """Enter, Space and Escape all keep the visit going, so that no slip ends it."""

    def __init__(self, parent: QWidget, verb: str, end: Callable[[], object]) -> None:
        super().__init__(parent, f"{verb}?")
        self.setMinimumWidth(460)
        self.text = label(wrap=True)
        self.end = button(f"&{verb}", self.accept)
        self.keep_going = button("Keep going", self.reject, "primary")
        self.keep_going.setDefault(True)
        self.accepted.connect(end)
        self.setLayout(column(self.text, row(STRETCH, self.end, self.keep_going), margin=16))

    def ask(self, text: str) -> None:
        self.text.setText(text)
        self.keep_going.setFocus()
        self.open()
