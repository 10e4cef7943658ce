"""A word on the screen while there is no window: before it opens, and after it has closed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from thermogui.gui.widgets.builders import column, frame, label

_PATIENCE_S = 0.2


@contextmanager
def splash(doing: str) -> Iterator[None]:
    """Say what is being done, for as long as the block takes."""
    card = frame(column(label("thermogui", "brand", centred=True), label(f"{doing}…"), margin=40), "header")
    card.setWindowFlag(Qt.WindowType.SplashScreen)
    card.adjustSize()
    card.move(card.screen().availableGeometry().center() - card.rect().center())
    card.show()
    # No events are handled during the block, so it must be drawn now.
    deadline_s = time.monotonic() + _PATIENCE_S
    while not card.windowHandle().isExposed() and time.monotonic() < deadline_s:
        QApplication.processEvents()
        time.sleep(0.002)
    card.repaint()
    try:
        yield
    finally:
        card.hide()
        card.deleteLater()
