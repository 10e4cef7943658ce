"""Small parts that every workspace uses."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from thermogui.station.live.prompts import Tone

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


def choice(name: str, items: Iterable[str] = ()) -> QComboBox:
    """`name` is for screen readers, where no label stands beside it."""
    made = QComboBox()
    made.setAccessibleName(name)
    made.addItems(list(items))
    return made


def number(name: str, low: float, high: float, decimals: int) -> QDoubleSpinBox:
    """It reports a value once that is typed, not at each digit."""
    made = QDoubleSpinBox(decimals=decimals, minimum=low, maximum=high)
    made.setAccessibleName(name)
    made.setKeyboardTracking(False)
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


def scrolling(content: QWidget) -> QScrollArea:
    made = QScrollArea(widgetResizable=True)
    made.setFrameShape(QScrollArea.Shape.NoFrame)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setWidget(content)
    return made


def panel(*parts: Part, width: int | None = None, spacing: int = 10, grow: Part = None) -> QFrame:
    made = frame(column(*parts, margin=12, spacing=spacing, grow=grow), "panel")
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
