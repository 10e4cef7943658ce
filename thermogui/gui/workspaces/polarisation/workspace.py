"""The Polarisation workspace."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from thermogui.gui.views.live_view import DelayBadge
from thermogui.gui.views.stokes_view import StokesView
from thermogui.gui.widgets.builders import STRETCH, label, panel, row
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.polarisation.blackbody_panel import BlackbodyPanel
from thermogui.station.app.station import Station
from thermogui.station.app.status_lines import no_picture_text
from thermogui.station.samples.stokes import calibration_in_words

_NO_POLARIMETER = (
    "This camera has no polariser, so its frames are put behind simulated ones. "
    "For a simulated rig, choose Camera > Polarimetric simulator."
)


class PolarisationWorkspace(QWidget):
    """The live Stokes images, beside the polarimeter's calibration."""

    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        self._station = station
        self.picture = StokesView()
        self.state = label(style="muted", wrap=True)
        self.progress = QProgressBar(textVisible=False)
        self.calibration = BlackbodyPanel(station, futures)
        heading = label("CALIBRATION", "heading")
        side = panel(heading, self.state, self.calibration, self.progress, STRETCH, width=250)
        self.delay = DelayBadge(self.picture)
        self.setLayout(row(self.picture, side, margin=12, spacing=12, grow=self.picture))
        for part in (self.calibration, self.progress):
            part.setVisible(bool(station.setup.camera and station.setup.camera.is_polarimeter))

    def showEvent(self, event: QShowEvent) -> None:
        self._want_stokes(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._want_stokes(False)

    def refresh(self) -> None:
        view = self._station.view
        if view is None or view.stokes:  # between sweeps turned by hand, the last one stays up
            self.picture.display(view.stokes if view else None)
        self.picture.absent.setText("Waiting for a sweep…" if view else no_picture_text(self._station))
        self.delay.display(self._station.delay_s(view))
        self.progress.setValue(self._station.burst_percent)
        if shown := self.picture.shown:
            moved = "\n\nThe subject moved too much during this sweep." if shown.has_moved else ""
            state = _NO_POLARIMETER if shown.is_synthetic else calibration_in_words(shown.polarimetry) + moved
            self.state.setText(state)

    def _want_stokes(self, is_wanted: bool) -> None:
        if self._station.live:
            self._station.live.analyser.want_stokes(is_wanted)
