"""Colours, the style sheet and the icon."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QIcon, QLinearGradient, QPainter, QPalette, QPen, QPixmap, Qt
from PySide6.QtWidgets import QApplication

from thermogui.station.live.prompts import Tone

# Pictures and charts keep these in the light theme too, since a palette is judged against a dark ground.
BACKDROP, PANEL, RAISED = "#0f1216", "#181c23", "#232934"
TEXT, ACCENT = "#e8ebf0", "#ff9d3c"
OUTLINE, CIRCLE = "#5eead4", "#1f6feb"
REGION_COLOURS = (
    *("#5eead4", "#7cf05a", "#5eb0ff", "#ff7ad9", "#ffffff", "#ffd23f"),
    *("#b69cff", "#00b894", "#ff8a65", "#2f7bff", "#c6d86b", "#ff4d6d"),
)
UNKNOWN = "#7d9a94"  # for pixels without a temperature; it is in no palette


TONE_COLOURS = {
    Tone.NEUTRAL: RAISED,
    Tone.GOOD: "#14663f",
    Tone.CAUTION: "#7a5410",
    Tone.BAD: "#8c2730",
    Tone.REPLAY: "#1d5596",
    Tone.SIMULATED: "#ffc933",
}


@dataclass(frozen=True)
class _Colours:
    backdrop: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    disabled: str
    accent: str
    highlight: str


_DARK = _Colours(BACKDROP, PANEL, RAISED, "#333b49", TEXT, "#98a2b3", "#6b7585", ACCENT, "#8a5218")
_LIGHT = _Colours(
    "#e9ecf1", "#ffffff", "#dde2e9", "#b6bfcc", "#161a21", "#4d5869", "#7d8796", "#a84d00", "#ffd3a3"
)


def _text_colour_on(tone: Tone) -> str:
    return "#1a1400" if tone is Tone.SIMULATED else TEXT


def _style(c: _Colours) -> str:
    return f"""
* {{ font-size: 14px; }}
QMenuBar, QStatusBar, #header, #sheet {{ background: {c.panel}; }}
QStatusBar::item {{ border: none; }}
#next {{ background: {c.raised}; border-left: 4px solid {c.accent}; }}
#next #heading {{ color: {c.accent}; }}
#next QPushButton {{ background: {c.panel}; }}
#panel {{ background: {c.panel}; border-radius: 8px; }}
#brand {{ color: {c.accent}; font-size: 19px; font-weight: 700; }}
#heading {{ color: {c.muted}; font-size: 12px; font-weight: 700; }}
#muted {{ color: {c.muted}; }}
#instruction {{ font-size: 20px; font-weight: 600; }}
#advice {{ font-size: 19px; font-weight: 600; padding: 11px; border-radius: 8px; }}
#banner {{ font-size: 15px; font-weight: 700; padding: 4px; }}
#notice {{ padding: 7px 14px; }}
#outcome {{ font-size: 19px; font-weight: 700; }}
#verdict {{ font-size: 36px; font-weight: 700; }}
#card {{ border-radius: 8px; }}
QTabBar::tab {{ color: {c.muted}; font-size: 16px; font-weight: 600; padding: 9px 15px;
                background: transparent; border-bottom: 3px solid transparent; }}
QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
#small::tab {{ font-size: 13px; padding: 5px 11px; }}
QTableView {{ background: {c.panel}; border: none; gridline-color: {c.line}; }}
QHeaderView, QTableCornerButton::section {{ background: {c.panel}; border: none; }}
QPushButton {{ background: {c.raised}; border: 1px solid {c.line}; border-radius: 6px; padding: 7px 14px; }}
QPushButton:hover, QPushButton:focus, QLineEdit:focus {{ border-color: {c.accent}; }}
QPushButton:checked {{ border-color: {c.accent}; background: {c.highlight}; }}
QPushButton#primary {{ background: {ACCENT}; color: #1a0e00; font-weight: 700; padding: 10px 14px; }}
QPushButton:disabled, QPushButton#primary:disabled {{ background: {c.panel}; color: {c.disabled}; }}
QLineEdit {{ background: {c.backdrop}; border: 1px solid {c.line}; border-radius: 5px; padding: 5px; }}
QComboBox, QAbstractSpinBox {{ min-height: 26px; }}
QCheckBox::indicator:unchecked, QListView::indicator:unchecked {{ border: 1px solid {c.muted}; }}
QTreeView, QListView {{ background: {c.panel}; border: none; }}
QTreeView::item {{ padding: 3px 0; }}
#fitted::item {{ padding-right: 10px; }}
QHeaderView::section {{ background: {c.panel}; color: {c.muted}; border: none; padding: 4px; }}
QProgressBar {{ background: {c.raised}; border: none; border-radius: 3px; max-height: 7px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
#figures {{ font-size: 13px; }}
#figures::item {{ padding: 1px 0; }}
#giant {{ font-size: 64px; font-weight: 700; }}
#large {{ font-size: 32px; }}
#caption {{ font-size: 12px; color: {c.muted}; }}
QPushButton#small {{ font-size: 13px; padding: 4px 8px; }}
QStatusBar QPushButton#small {{ padding: 0 8px; }}
QSplitter::handle {{ background: transparent; }}
QTreeView:focus, QListView:focus, QTableView:focus, QSlider:focus {{ border: 1px solid {c.accent}; }}
QPushButton#primary:focus {{ border: 2px solid {c.text}; }}
[tone="NEUTRAL"] {{ background: {c.raised}; }}
""" + "".join(
        f'[tone="{t.name}"] {{ background: {TONE_COLOURS[t]}; color: {_text_colour_on(t)}; }}'
        f'[tone="{t.name}"] QLabel {{ color: {_text_colour_on(t)}; }}'
        for t in Tone
        if t is not Tone.NEUTRAL
    )


def apply_theme(application: QApplication, *, is_light: bool = False) -> None:
    colours = _LIGHT if is_light else _DARK
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.backdrop))
    for part in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(part, QColor(colours.text))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(colours.disabled))
    palette.setColor(role.Link, QColor(colours.accent))
    palette.setColor(role.Base, QColor(colours.backdrop))
    palette.setColor(role.PlaceholderText, QColor(colours.disabled))
    palette.setColor(role.Highlight, QColor(colours.highlight))
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_style(colours))
    application.setWindowIcon(QIcon(icon(64)))


def icon(side_px: int) -> QPixmap:
    """Draw the application's icon: the inscribed circle, on a thermal palette."""
    picture = QPixmap(side_px, side_px)
    picture.fill(Qt.GlobalColor.transparent)
    heat = QLinearGradient(0, 64, 64, 0)
    heat.setStops([(0.0, QColor("#420a68")), (0.55, QColor("#dd513a")), (1.0, QColor("#fcd13c"))])
    with QPainter(picture) as painter:
        painter.scale(side_px / 64, side_px / 64)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(heat)
        painter.drawRoundedRect(2, 2, 60, 60, 13, 13)
        painter.setPen(QPen(QColor(TEXT), 5))
        painter.drawEllipse(16, 16, 32, 32)
    return picture
