"""A label whose text, which may be a user's, can never push the window off the screen."""

import re

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

_MAX_DEMAND_PX = 160
_LONG_WORD = re.compile(r"[^\s/]{24}(?=[^\s/])")


class Label(QLabel):
    """Plain text. Where it wraps, it also breaks long words. Otherwise it ends in … when short of room."""

    def __init__(self, text: str, *, wrap: bool) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)  # Qt would otherwise render a name that looks like HTML
        self.setWordWrap(wrap)
        self._text = ""
        self.setText(text)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        self._text = text
        is_selectable = self.textInteractionFlags() & Qt.TextInteractionFlag.TextSelectableByMouse
        is_plain = self.textFormat() == Qt.TextFormat.PlainText
        # Hidden marks would spoil what is copied, and cut the tags and entities of HTML.
        may_break = self.wordWrap() and is_plain and not is_selectable
        super().setText(_LONG_WORD.sub("\\g<0>\N{ZERO WIDTH SPACE}", text) if may_break else text)

    def clear(self) -> None:
        self.setText("")

    def minimumSizeHint(self) -> QSize:
        whole = super().minimumSizeHint()
        return QSize(min(whole.width(), _MAX_DEMAND_PX), whole.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.wordWrap() or self.sizeHint().width() <= self.width():
            super().paintEvent(event)
            return
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), text)
