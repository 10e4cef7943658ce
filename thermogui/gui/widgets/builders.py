"""Functions that make the common widgets and layouts in one call."""

from collections.abc import Callable, Iterable, Mapping
from typing import Final, Literal

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from thermogui.gui.widgets.labels import Label
from thermogui.station.live.prompts import Tone

_LARGEST_CHOICE = QSize(260, 100)
STRETCH: Final = "stretch"
Part = QWidget | QLayout | Literal["stretch"] | None
"""What a row or a column holds. None is left out."""
Margin = int | tuple[int, int, int, int]
"""In pixels: one for all sides, or left, top, right and bottom."""


class _Choice(QComboBox):
    """A combo box that a long name among its items does not widen without end."""

    def sizeHint(self) -> QSize:
        return super().sizeHint().boundedTo(_LARGEST_CHOICE)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(_LARGEST_CHOICE)


def label(text: str = "", style: str = "", *, wrap: bool = False, centred: bool = False) -> QLabel:
    widget = Label(text, wrap=wrap)
    widget.setObjectName(style)
    if centred:
        widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def button(text: str, action: Callable[[], object], style: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setObjectName(style)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    return widget


def choice(name: str, items: Iterable[str] = ()) -> QComboBox:
    """Return a combo box. `name` is for screen readers, where no label stands beside it."""
    widget = _Choice()
    widget.setAccessibleName(name)
    widget.addItems(list(items))
    return widget


def number(name: str, low: float, high: float, decimals: int) -> QDoubleSpinBox:
    """Return a spin box that reports a value once it is typed in full, not at each digit."""
    widget = QDoubleSpinBox(decimals=decimals, minimum=low, maximum=high)
    widget.setAccessibleName(name)
    widget.setKeyboardTracking(False)
    return widget


def table(*headings: str, widths: Iterable[int] = ()) -> QTreeWidget:
    tree = QTreeWidget()
    tree.setHeaderLabels(list(headings))
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    for index, width in enumerate(widths):
        tree.setColumnWidth(index, width)
    return tree


def small_tabs(pages: Mapping[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    tabs.tabBar().setObjectName("small")
    tabs.tabBar().setDrawBase(False)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def set_quietly(field: QDoubleSpinBox, value: float) -> None:
    """Set a value without emitting the signal that an edit would."""
    with QSignalBlocker(field):
        field.setValue(value)


def ticked(listing: QListWidget) -> list[str]:
    items = map(listing.item, range(listing.count()))
    return [item.text() for item in items if item.checkState() is Qt.CheckState.Checked]


def set_tone(widget: QWidget, tone: Tone) -> None:
    if widget.property("tone") != tone.name:
        widget.setProperty("tone", tone.name)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def column(*parts: Part, margin: Margin = 0, spacing: int = 10, grow: Part = None) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing, grow)


def row(*parts: Part, margin: Margin = 0, spacing: int = 10, grow: Part = None) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, spacing, grow)


def form(rows: Mapping[str, QWidget | QLayout], spacing: int = -1) -> QFormLayout:
    """Return a layout with each field beside its label. A spacing of -1 is the style's."""
    layout = QFormLayout(verticalSpacing=spacing)
    for title, field in rows.items():
        layout.addRow(title, field)
    return layout


def frame(layout: QLayout, style: str = "") -> QFrame:
    widget = QFrame()
    widget.setObjectName(style)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    widget = QScrollArea(widgetResizable=True)
    widget.setFrameShape(QScrollArea.Shape.NoFrame)
    widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setWidget(content)
    return widget


def panel(*parts: Part, width: int | None = None, spacing: int = 10, grow: Part = None) -> QFrame:
    widget = frame(column(*parts, margin=12, spacing=spacing, grow=grow), "panel")
    if width:
        widget.setFixedWidth(width)
    return widget


def _fill(
    layout: QBoxLayout, parts: tuple[Part, ...], margin: Margin, spacing: int, grow: Part
) -> QBoxLayout:
    sides = margin if isinstance(margin, tuple) else (margin, margin, margin, margin)
    layout.setContentsMargins(*sides)
    layout.setSpacing(spacing)
    for part in parts:
        stretch = 1 if part is grow else 0
        if isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        elif part == STRETCH:
            layout.addStretch(1)
    return layout
