"""An error that nothing expected: the operator gets a dialog, and the window goes on."""

import sys
import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from thermogui.station.error_log import report, unseen


def catch_everything() -> None:
    sys.excepthook = lambda _, error, __: report(error)
    threading.excepthook = lambda raised: report(raised.exc_value)


def show_waiting(parent: QWidget) -> None:
    """One dialog at a time, since a fault in drawing would come again at every tick."""
    while not unseen.empty():
        text = unseen.get()
        if not parent.findChild(QMessageBox):
            box = QMessageBox(QMessageBox.Icon.Critical, "Something went wrong", "", parent=parent)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setText(text)
            box.open()
