"""Keeping windows on the screen."""

from PySide6.QtCore import QMargins, QRect
from PySide6.QtWidgets import QWidget

_FRAME = QMargins(4, 40, 4, 4)  # a generous title bar, since the real one is not known until it is drawn


def room_for(window: QWidget) -> QRect:
    """Return what the task bar and the window's own frame leave of its screen."""
    return window.screen().availableGeometry().marginsRemoved(_FRAME)


def fit_to_screen(window: QWidget) -> None:
    """Shrink and move a window, no more than it takes to see all of it."""
    room = room_for(window)
    if window.isMaximized() or window.isFullScreen() or room.contains(window.geometry()):
        return
    size = window.size().boundedTo(room.size())
    left = max(room.left(), min(window.geometry().left(), room.right() + 1 - size.width()))
    top = max(room.top(), min(window.geometry().top(), room.bottom() + 1 - size.height()))
    window.setGeometry(left, top, size.width(), size.height())
