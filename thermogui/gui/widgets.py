"""Small parts that every workspace uses."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from thermogui.gui.theme import Tone

STRETCH = None
Part = QWidget | QLayout | None


def label(text: str = "", style: str = "", *, wrap: bool = False, centred: bool = False) -> QLabel:
    """Always plain text: Qt would otherwise render a name that looks like HTML."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setObjectName(style)
    made.setWordWrap(wrap)
    if centred:
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def button(text: str, action: Callable[[], object], style: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setObjectName(style)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    return made


def table(*headings: str) -> QTreeWidget:
    made = QTreeWidget()
    made.setHeaderLabels(list(headings))
    made.setRootIsDecorated(False)
    return made


def set_tone(widget: QWidget, tone: Tone) -> None:
    if widget.property("tone") != tone.name:
        widget.setProperty("tone", tone.name)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def column(*parts: Part, margin: int = 0, spacing: int = 10, grow: Part = None) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing, grow)


def row(*parts: Part, margin: int = 0, spacing: int = 10, grow: Part = None) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, spacing, grow)


def frame(layout: QLayout, style: str = "") -> QFrame:
    made = QFrame()
    made.setObjectName(style)
    made.setLayout(layout)
    return made


def panel(*parts: Part, width: int | None = None, grow: Part = None) -> QFrame:
    made = frame(column(*parts, margin=14, grow=grow), "panel")
    if width:
        made.setFixedWidth(width)
    return made


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int, grow: Part) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    return layout
