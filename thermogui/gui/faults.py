"""An error that nothing expected: the operator gets a dialog, and the window goes on."""

import sys
import threading
from queue import SimpleQueue

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from thermogui.core.errors import explain
from thermogui.station.error_log import log_error

_waiting = SimpleQueue[str]()


def report(error: BaseException | None) -> None:
    """From any thread."""
    if error:
        path = log_error(error)
        where = (
            f"The details are in {path}, which holds no names. Please send it with a bug report."
            if path
            else ""
        )
        _waiting.put(f"{explain(error)[:300]}\n\nAll that was reported as saved is safe. {where}")


def catch_everything() -> None:
    sys.excepthook = lambda _, error, __: report(error)
    threading.excepthook = lambda raised: report(raised.exc_value)


def show_waiting(parent: QWidget) -> None:
    """One dialog at a time, since a fault in drawing would come again at every tick."""
    while not _waiting.empty():
        text = _waiting.get()
        if not parent.findChild(QMessageBox):
            box = QMessageBox(QMessageBox.Icon.Critical, "Something went wrong", "", parent=parent)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setText(text)
            box.open()
