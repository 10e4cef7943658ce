"""An error that nothing expected: the operator gets a dialog, and the window goes on."""

import sys
import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from thermogui.station.error_log import report, unseen


def install_exception_hooks() -> None:
    sys.excepthook = lambda _, error, __: report(error)
    threading.excepthook = lambda raised: report(raised.exc_value)


def show_pending(parent: QWidget) -> None:
    """Show the reported errors, one dialog at a time: a fault in drawing would recur at every tick."""
    while not unseen.empty():
        text = unseen.get()
        if not parent.findChild(QMessageBox):
            box = QMessageBox(QMessageBox.Icon.Critical, "Something went wrong", "", parent=parent)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setText(text)
            box.open()
