"""A screen of 1366x768, less a title bar and a task bar."""

from PySide6.QtCore import QEvent, QMargins, QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QApplication

ROOM = QRect(0, 0, 1366, 768).marginsRemoved(QMargins(4, 40, 4, 4 + 48))


def is_scrolled(widget):
    parent = widget.parentWidget()
    return not widget.isWindow() and (isinstance(parent, QAbstractScrollArea) or is_scrolled(parent))


def assert_fits(window, what):
    QApplication.processEvents()
    for _ in range(5):  # a change of size climbs one layout at a time, and no tick may start another
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    assert ROOM.contains(window.geometry()), (what, window.geometry())
    for button in window.findChildren(QAbstractButton):
        if button.isVisible() and button.window() is window and not is_scrolled(button):
            place = QRect(button.mapTo(window, QPoint()), button.size())
            assert window.rect().contains(place), (what, button.text())
            assert button.height() >= button.minimumSizeHint().height() - 2, (what, button.text())
