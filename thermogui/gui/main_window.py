"""The window: its menus, its status bar, and the timer on which it pulls the station's state."""

import time
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QWidget

from thermogui.gui.burst_dialog import BurstDialog
from thermogui.gui.camera_dialog import CameraDialog
from thermogui.gui.notices import Notices
from thermogui.gui.widgets import column, label
from thermogui.gui.workbench import Workbench
from thermogui.station.cameras import POLARIMETRIC_SIMULATOR, SIMULATOR
from thermogui.station.station import Station
from thermogui.station.switchboard import Switchboard

_TICK_MS = 30
_WARM_UP_MIN = 30


class MainWindow(QMainWindow):
    """Whoever made the switchboard closes it, once the window has gone."""

    def __init__(self, switchboard: Switchboard) -> None:
        super().__init__()
        self.switchboard = switchboard
        self.notices = Notices()
        self.bench = Workbench(switchboard.station, self.notices)
        self._layout = column(self.bench, self.notices, spacing=0, grow=self.bench)
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(self._layout)
        self.stream = label(style="muted")
        self.statusBar().addWidget(self.stream, 1)
        self.camera_dialog = CameraDialog(self, switchboard, self.notices)
        self.camera_dialog.accepted.connect(self._connect)
        self._add_menus()
        self._greet(switchboard.station)
        self.resize(1280, 760)
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def switch(self, change: Future[None]) -> None:
        self._set_switching(True)
        self.notices.follow(change, always=self._switched)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()

    def _add_menus(self) -> None:
        study, camera = self.menuBar().addMenu("S&tudy"), self.menuBar().addMenu("C&amera")
        study.addAction("&Open or create…", QKeySequence.StandardKey.Open, self._open_study)
        study.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)
        camera.addAction("&Connect…", QKeySequence("Ctrl+K"), self.camera_dialog.open)
        camera.addAction("&Simulator", lambda: self.switch(self.switchboard.use_camera(SIMULATOR)))
        camera.addAction(
            "&Polarimetric simulator",
            lambda: self.switch(self.switchboard.use_camera(POLARIMETRIC_SIMULATOR)),
        )
        camera.addAction("&Replay a file…", self._replay)
        camera.addSeparator()
        camera.addAction("&Bursts…", self._set_bursts)

    def _open_study(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self, "Choose a study, or an empty folder for a new one"
        ):
            self.switch(self.switchboard.use_study(Path(folder)))

    def _connect(self) -> None:
        dialog = self.camera_dialog
        self.switch(self.switchboard.use_camera(dialog.spec.text().strip(), dialog.producer_path))

    def _replay(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Choose a file to replay")[0]:
            self.switch(self.switchboard.use_camera(f"replay:{file}"))

    def _set_bursts(self) -> None:
        dialog = BurstDialog(self, self.bench.station.setup.acquisition)
        dialog.accepted.connect(lambda: self.switch(self.switchboard.use_acquisition(dialog.acquisition())))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _set_switching(self, is_switching: bool) -> None:
        self.bench.setEnabled(not is_switching)
        self.menuBar().setEnabled(not is_switching)

    def _switched(self) -> None:
        station, old = self.switchboard.station, self.bench
        if station is not old.station:
            self.notices.forget()
            self.bench = Workbench(station, self.notices)
            self.bench.tabs.setCurrentIndex(old.tabs.currentIndex())
            self._layout.replaceWidget(old, self.bench)
            old.hide()
            old.deleteLater()
            self._greet(station)
        self._set_switching(False)

    def _greet(self, station: Station) -> None:
        self.setWindowTitle(f"{station.setup.root} \N{EN DASH} thermogui")
        if station.notices:
            self.notices.tell("  ".join(station.notices))
        self.notices.follow(station.loading, self._report_damage)

    def _report_damage(self, problems: list[str]) -> None:
        if problems:
            self.notices.complain(problems[0] + f" ({len(problems) - 1} more like it.)" * (len(problems) > 1))

    def _tick(self) -> None:
        self.notices.deliver()
        self.bench.refresh()
        self.stream.setText(_stream_health(self.bench.station))


def _stream_health(station: Station) -> str:
    if station.rig is None:
        return " No camera"
    status = station.rig.feed.status
    name = status.info.source.camera if status.info else "Camera"
    losses = f"{status.lost} lost  ·  {status.incomplete} incomplete"
    if status.frame is None:
        return f" {name}  ·  no signal  ·  {losses}"
    *_, height, width = status.frame.counts.shape
    polarimetry = status.frame.source.polarimetry
    rate = "sweeps a second" if status.frame.exposures_s or status.is_preview else "FPS"
    parts = [name, f"{width}x{height}", f"{status.fps:.2f} {rate}", losses]
    if not (
        status.frame.source.calibration or status.is_preview or (polarimetry and polarimetry.blackbodies)
    ):
        parts.append("uncalibrated")
    if status.connected_s and station.setup.camera and station.setup.camera.device:
        minutes = int((time.monotonic() - status.connected_s) // 60)
        parts.append(
            f"warming up, {minutes} of {_WARM_UP_MIN} min"
            if minutes < _WARM_UP_MIN
            else f"on for {minutes} min"
        )
    return " " + "  ·  ".join(parts)
