"""Everything in the window that belongs to one station: the banner and the workspaces."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from thermogui.core.frames import Origin
from thermogui.evaluation.results import Pair
from thermogui.gui.camera_workspace import CameraWorkspace
from thermogui.gui.enrol import EnrolWorkspace
from thermogui.gui.evaluate import EvaluateWorkspace
from thermogui.gui.identify import IdentifyWorkspace
from thermogui.gui.notices import Notices
from thermogui.gui.polarisation import PolarisationWorkspace
from thermogui.gui.prompt_bar import PromptBar
from thermogui.gui.review import ReviewWorkspace
from thermogui.gui.simulator_bar import SimulatorBar
from thermogui.gui.theme import Tone
from thermogui.gui.widgets import STRETCH, column, frame, label, row, set_tone
from thermogui.station.setup import Setup
from thermogui.station.station import Station

Workspace = (
    EnrolWorkspace
    | IdentifyWorkspace
    | ReviewWorkspace
    | EvaluateWorkspace
    | PolarisationWorkspace
    | CameraWorkspace
)


class Workbench(QWidget):
    def __init__(self, station: Station, notices: Notices) -> None:
        super().__init__()
        self.station = station
        self.enrol = EnrolWorkspace(station, notices)
        self.identify = IdentifyWorkspace(station)
        self.review = ReviewWorkspace(station, notices)
        titled: dict[str, Workspace] = {"Enrol": self.enrol, "Identify": self.identify, "Review": self.review}
        titled["Evaluate"] = self.evaluate = EvaluateWorkspace(station, notices, self._open_pair)
        titled["Polarisation"] = self.polarisation = PolarisationWorkspace(station, notices)
        self.camera = None
        if station.rig and station.setup.camera and station.setup.camera.device:
            titled["Camera"] = self.camera = CameraWorkspace(station, station.rig.feed, notices)
        self._workspaces = list(titled.values())
        self.tabs, self._pages = QTabBar(drawBase=False), QStackedWidget()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for index, title in enumerate(titled):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(index, f"Ctrl+{index + 1}")
            self._pages.addWidget(self._workspaces[index])
            shortcut = QShortcut(QKeySequence(f"Ctrl+{index + 1}"), self)
            shortcut.activated.connect(lambda index=index: self.tabs.setCurrentIndex(index))
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)

        study = label(
            f"{station.setup.origin.capitalize()} study:  {station.setup.root.resolve().name}", "muted"
        )
        top = row(label("thermogui", "brand"), self.tabs, STRETCH, study, spacing=24)
        top.setContentsMargins(16, 0, 16, 0)
        text, tone = _banner(station.setup)
        self.banner = label(text, "banner", wrap=True, centred=True)
        set_tone(self.banner, tone)
        director = station.rig.director if station.rig else None
        self.simulator = SimulatorBar(station, director, notices) if director else None
        self.prompt = PromptBar(station.rig.feed, notices) if station.rig else None
        parts = [
            frame(top, "header"),
            self.banner,
            *filter(None, [self.simulator, self.prompt]),
            self._pages,
        ]
        self.setLayout(column(*parts, spacing=0, grow=self._pages))
        self.banner.setVisible(bool(text))
        if self.prompt:
            self.prompt.hide()

    def refresh(self) -> None:
        workspace = self._workspaces[self._pages.currentIndex()]
        workspace.refresh()
        if self.prompt:
            self.prompt.refresh()
        if self.simulator:
            self.simulator.setVisible(workspace not in (self.review, self.evaluate))
            self.simulator.refresh()

    def _open_pair(self, pair: Pair) -> None:
        self.tabs.setCurrentIndex(self._workspaces.index(self.review))
        self.review.compare(pair)


def _banner(setup: Setup) -> tuple[str, Tone]:
    if setup.camera and setup.camera.replays is not None:
        tone = Tone.SIMULATED if setup.origin is Origin.SIMULATED else Tone.REPLAY
        return f"REPLAY  ·  Recorded {setup.origin} frames, not a live camera.", tone
    if setup.origin is Origin.SIMULATED:
        return (
            "SIMULATOR  ·  No real camera is in use. Every hand and person here is simulated.",
            Tone.SIMULATED,
        )
    return "", Tone.NEUTRAL
