"""Colours, the style sheet and the icon."""

from enum import StrEnum

from PySide6.QtGui import QColor, QIcon, QLinearGradient, QPainter, QPalette, QPen, QPixmap, Qt
from PySide6.QtWidgets import QApplication

BACKDROP, PANEL, RAISED, LINE = "#0f1216", "#181c23", "#232934", "#333b49"
TEXT, MUTED, ACCENT = "#e8ebf0", "#98a2b3", "#ff9d3c"
OUTLINE, CIRCLE = "#5eead4", "#1f6feb"


class Tone(StrEnum):
    """Always beside words, never instead of them."""

    NEUTRAL = RAISED
    GOOD = "#14663f"
    CAUTION = "#7a5410"
    BAD = "#8c2730"
    REPLAY = "#1d5596"
    SIMULATED = "#ffc933"


_STYLE = f"""
* {{ font-size: 14px; }}
QMenuBar, QStatusBar, #header, #sheet {{ background: {PANEL}; }}
QStatusBar::item {{ border: none; }}
#panel {{ background: {PANEL}; border-radius: 8px; }}
#brand {{ color: {ACCENT}; font-size: 19px; font-weight: 700; }}
#heading {{ color: {MUTED}; font-size: 12px; font-weight: 700; }}
#muted {{ color: {MUTED}; }}
#instruction {{ font-size: 20px; font-weight: 600; }}
#advice {{ font-size: 19px; font-weight: 600; padding: 11px; border-radius: 8px; }}
#banner {{ font-size: 16px; font-weight: 700; padding: 8px; }}
#notice {{ padding: 7px 14px; }}
#outcome {{ font-size: 22px; font-weight: 700; }}
#verdict {{ font-size: 46px; font-weight: 700; }}
#card {{ border-radius: 8px; }}
QLabel[tone="SIMULATED"] {{ color: #1a1400; }}
QTabBar::tab {{ color: {MUTED}; font-size: 16px; font-weight: 600; padding: 11px 22px;
                background: transparent; border-bottom: 3px solid transparent; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom-color: {ACCENT}; }}
#small::tab {{ font-size: 13px; padding: 5px 11px; }}
QTableView {{ background: {PANEL}; border: none; gridline-color: {LINE}; }}
QHeaderView, QTableCornerButton::section {{ background: {PANEL}; border: none; }}
QPushButton {{ background: {RAISED}; border: 1px solid {LINE}; border-radius: 6px; padding: 7px 14px; }}
QPushButton:hover, QPushButton:focus, QLineEdit:focus {{ border-color: {ACCENT}; }}
QPushButton:checked {{ border-color: {ACCENT}; color: {ACCENT}; }}
QPushButton#primary {{ background: {ACCENT}; color: #1a0e00; font-weight: 700; padding: 10px 14px; }}
QPushButton:disabled, QPushButton#primary:disabled {{ background: {PANEL}; color: #5b6575; }}
QLineEdit {{ background: {BACKDROP}; border: 1px solid {LINE}; border-radius: 5px; padding: 5px; }}
QComboBox, QAbstractSpinBox {{ min-height: 26px; }}
QCheckBox::indicator:unchecked, QListView::indicator:unchecked {{ border: 1px solid {MUTED}; }}
QTreeView, QListView {{ background: {PANEL}; border: none; }}
QTreeView::item {{ padding: 3px 0; }}
QHeaderView::section {{ background: {PANEL}; color: {MUTED}; border: none; padding: 4px; }}
QProgressBar {{ background: {RAISED}; border: none; border-radius: 3px; max-height: 7px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
""" + "".join(f'[tone="{tone.name}"] {{ background: {tone}; }}' for tone in Tone)


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette = QPalette(QColor(RAISED), QColor(BACKDROP))
    role = QPalette.ColorRole
    for part in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(part, QColor(TEXT))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor("#5b6575"))
    palette.setColor(role.Base, QColor(BACKDROP))
    palette.setColor(role.PlaceholderText, QColor("#6b7585"))
    palette.setColor(role.Highlight, QColor("#8a5218"))
    palette.setColor(role.HighlightedText, QColor(TEXT))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(_icon())


def _icon() -> QIcon:
    """The inscribed circle, on a thermal palette."""
    picture = QPixmap(64, 64)
    picture.fill(Qt.GlobalColor.transparent)
    heat = QLinearGradient(0, 64, 64, 0)
    heat.setStops([(0.0, QColor("#420a68")), (0.55, QColor("#dd513a")), (1.0, QColor("#fcd13c"))])
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(heat)
        painter.drawRoundedRect(2, 2, 60, 60, 13, 13)
        painter.setPen(QPen(QColor(TEXT), 5))
        painter.drawEllipse(16, 16, 32, 32)
    return QIcon(picture)
