"""Keeps text that is typed in the wrong place from working the controls."""

import time

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

_TYPING_S = 3.0
_TAKES_TYPING = "takesTyping"
_KEY_EVENTS = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
_ENDS_TYPING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Escape)


class TypingGuard(QObject):
    """Drops a space that follows a letter, and letters that would choose from a closed list.

    Space presses buttons and is the visit's pedal, and most lists act as soon as their choice changes.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._typing_until_s = 0.0
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        # A filter on the whole application would run Python for every event of every widget.
        application.focusChanged.connect(self._watch_focus)
        application.focusWindowChanged.connect(self._watch_focus)  # the person's screen may focus no widget
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.MouseButtonPress:
            self._typing_until_s = 0.0
        if event.type() in _KEY_EVENTS and isinstance(event, QKeyEvent) and self._is_stray(event, watched):
            event.accept()  # which also keeps it from the shortcuts
            return True
        return False

    def _watch_focus(self) -> None:
        if focused := QApplication.focusWidget() or QApplication.activeWindow():
            focused.installEventFilter(self)

    def _is_stray(self, key: QKeyEvent, target: QObject) -> bool:
        if key.key() in _ENDS_TYPING or _is_command(key):
            self._typing_until_s = 0.0
            return False
        is_space = key.key() == Qt.Key.Key_Space
        is_typing = time.monotonic() < self._typing_until_s
        if not key.text() or (is_space and not is_typing):
            return False
        if not is_space:  # or pressing the pedal again and again would keep it dead
            self._typing_until_s = time.monotonic() + _TYPING_S
        if not isinstance(target, QWidget) or _takes_typing(target):
            return False
        return is_space or (isinstance(target, QComboBox) and not isinstance(target.window(), QDialog))


def allow_typing(field: QComboBox) -> None:
    """Let letters choose from a list that does nothing until its form is sent."""
    field.setProperty(_TAKES_TYPING, True)


def _is_command(key: QKeyEvent) -> bool:
    """Tell Ctrl+R or Alt+C from a letter. Windows reports AltGr, which types letters, as both at once."""
    modifier = Qt.KeyboardModifier
    held = key.modifiers() & (modifier.ControlModifier | modifier.AltModifier)
    return held in (modifier.ControlModifier, modifier.AltModifier)


def _takes_typing(widget: QWidget) -> bool:
    if isinstance(widget, QComboBox) and widget.isEditable():
        return True
    return isinstance(widget, QLineEdit | QAbstractSpinBox | QPlainTextEdit | QTextEdit) or bool(
        widget.property(_TAKES_TYPING)
    )
