"""What the person sees: their own picture as in a mirror, what to do, and the outcome.

Never anyone's name.
"""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from thermogui.gui.views.live_view import DelayBadge
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets.builders import column, frame, label, set_tone
from thermogui.gui.widgets.keys import Key
from thermogui.station.app.station import Station
from thermogui.station.live.prompts import Cue
from thermogui.station.live.tracking import AnalysedFrame


class SubjectWindow(QWidget):
    """The screen that faces the person."""

    def __init__(self, parent: QWidget, station: Station, press_pedal: Callable[[], None]) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("thermogui")
        self._station = station
        self.headline = label(style="giant", wrap=True, centred=True)
        self.advice = label(style="large", wrap=True, centred=True)
        self.picture = ThermalView("", is_for_the_person=True)
        self.delay = DelayBadge(self.picture)
        self.progress = QProgressBar(textVisible=False)
        self.claim = QLineEdit(placeholderText="Type or scan your code, then press Enter", maxLength=100)
        self.claim.setObjectName("large")
        self.claim.returnPressed.connect(self._claim)
        self.card = frame(column(self.headline, self.advice, margin=18), "card")
        parts = self.card, self.picture, self.progress, self.claim
        self.setLayout(column(*parts, margin=24, grow=self.picture))
        self.claim.hide()
        self._pedal = Key.PEDAL.bind(self, press_pedal)
        Key.PERSONS_SCREEN.bind(self, self.hide)

    def present(self) -> None:
        """Show full screen, on a second screen if there is one, leaving the keyboard with the operator."""
        parent = self.parentWidget()
        other = next((s for s in QGuiApplication.screens() if parent and s is not parent.screen()), None)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, other is not None)
        self.setScreen(other or self.screen())
        self.setGeometry(self.screen().geometry())
        self.showFullScreen()

    def refresh(self, cue: Cue, view: AnalysedFrame | None, *, takes_claims: bool) -> None:
        self.headline.setText(cue.headline)
        self.advice.setText(cue.advice)
        set_tone(self.card, cue.tone)
        self.picture.display(view, steady_scale=True)
        self.delay.display(self._station.delay_s(view))
        self.progress.setValue(self._station.burst_percent)
        was_shown = not self.claim.isHidden()
        if takes_claims != was_shown:
            self.claim.setVisible(takes_claims)
            self.claim.setFocus()
        self._pedal.setEnabled(not takes_claims)

    def blank(self) -> None:
        self.refresh(Cue("One moment, please", ""), None, takes_claims=False)

    def _claim(self) -> None:
        if self._station.desk:
            self._station.desk.claim(self.claim.text())
        self.claim.clear()
