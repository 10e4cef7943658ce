"""The live picture with the advice beneath it."""

from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets.builders import column, label, set_tone
from thermogui.station.app.station import Station
from thermogui.station.app.status_lines import no_picture_text
from thermogui.station.live.prompts import Tone, advice_for
from thermogui.station.live.tracking import AnalysedFrame


class DelayBadge(QLabel):
    """A warning over the corner of the camera's picture, shown while that picture is not live."""

    def __init__(self, picture: QWidget) -> None:
        super().__init__(picture)
        self.setObjectName("banner")
        set_tone(self, Tone.CAUTION)
        self.move(8, 16)
        self.hide()

    def display(self, delay_s: float | None) -> None:
        self.setVisible(delay_s is not None)
        if delay_s is not None:
            self.setText(f"NOT LIVE  ·  {delay_s:.0f} s old")
            self.adjustSize()
            self.raise_()


class LiveView(QWidget):
    """The camera's picture, the progress of a burst, and a line of advice."""

    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station = station
        self.picture = ThermalView(no_picture_text(station))
        self.delay = DelayBadge(self.picture)
        self.progress = QProgressBar(textVisible=False)
        self.advice = label(style="advice", wrap=True, centred=True)
        self.setLayout(column(self.picture, self.progress, self.advice, spacing=6, grow=self.picture))

    def refresh(self, when_good: str) -> None:
        view = self._station.view
        self.display_saying(view, *advice_for(view, view.detection.rejection if view else None, when_good))

    def refresh_saying(self, advice: str, tone: Tone) -> None:
        self.display_saying(self._station.view, advice, tone)

    def display_saying(self, view: AnalysedFrame | None, advice: str, tone: Tone) -> None:
        self.picture.display(view, steady_scale=True)
        self.delay.display(self._station.delay_s(view))
        self.progress.setValue(self._station.burst_percent)
        self.picture.absent.setText(no_picture_text(self._station))
        self.advice.setText(advice)
        set_tone(self.advice, tone)
