"""The live picture with the advice beneath it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from thermogui.gui.cues import advice_for
from thermogui.gui.theme import Tone
from thermogui.gui.thermal_view import ThermalView
from thermogui.gui.widgets import column, label, set_tone
from thermogui.station.station import Station


class LivePane(QWidget):
    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station = station
        self.picture = ThermalView(absence(station))
        self.progress = QProgressBar(textVisible=False)
        self.advice = label(style="advice", wrap=True, centred=True)
        self.setLayout(column(self.picture, self.progress, self.advice, spacing=6, grow=self.picture))

    def refresh(self, when_good: str) -> None:
        view = self._station.view
        self.refresh_saying(*advice_for(view, view.sighting.rejection if view else None, when_good))

    def refresh_saying(self, advice: str, tone: Tone) -> None:
        self.picture.display(self._station.view, steady_scale=True)
        self.progress.setValue(self._station.burst_percent)
        self.picture.absent.setText(absence(self._station))
        self.advice.setText(advice)
        set_tone(self.advice, tone)


def absence(station: Station) -> str:
    """Why there is no picture."""
    if station.holdings.why_read_only:
        return "No camera\nThis window only reads the study."
    if station.rig is None:
        return "No camera\nChoose one in the Camera menu."
    problem = station.rig.feed.status.problem or station.rig.watcher.problem
    return f"No signal\n{problem}" if problem else "Connecting to the camera…"
