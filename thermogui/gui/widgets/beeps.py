"""Beeps, for an operator who is watching the person and not the screen."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

GOOD, PROBLEM, DONE = 1, 2, 3  # numbers of beeps


def beep(owner: QObject, times: int) -> None:
    for number in range(times):
        QTimer.singleShot(220 * number, owner, QApplication.beep)
