"""The live picture with the advice beneath it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from thermogui.core.rejection import Rejection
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

    def refresh(self, rejection: Rejection | None, when_good: str) -> None:
        view, rig = self._station.view, self._station.rig
        self.picture.display(view, steady_scale=True)
        burst_progress = rig.feed.burst_progress if rig else None
        self.progress.setValue(round(100 * (burst_progress or 0)))
        self.picture.absent.setText(absence(self._station))
        if view is None:
            text, tone = "No picture.", Tone.NEUTRAL
        elif rejection:
            text, tone = rejection.advice, Tone.NEUTRAL if rejection is Rejection.NO_HAND else Tone.CAUTION
        else:
            text, tone = when_good if burst_progress is None else "Hold still…", Tone.GOOD
        self.advice.setText(text)
        set_tone(self.advice, tone)


def absence(station: Station) -> str:
    """Why there is no picture."""
    if station.rig is None:
        return "No camera\nChoose one in the Camera menu."
    problem = station.rig.feed.status.problem or station.rig.watcher.problem
    return f"No signal\n{problem}" if problem else "Connecting to the camera…"
