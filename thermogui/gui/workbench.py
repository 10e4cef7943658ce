"""Everything in the window that belongs to one station: the banner and the workspaces."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from thermogui.core.frames import Origin, Trait
from thermogui.evaluation.results import Pair
from thermogui.files import photos
from thermogui.gui.camera_workspace import CameraWorkspace
from thermogui.gui.cues import Cue
from thermogui.gui.enrol import EnrolWorkspace
from thermogui.gui.evaluate import EvaluateWorkspace
from thermogui.gui.identify import IdentifyWorkspace
from thermogui.gui.import_wizard import ImportWizard
from thermogui.gui.log_view import LogWorkspace
from thermogui.gui.notices import Notices
from thermogui.gui.people import PeopleWorkspace
from thermogui.gui.person_window import PersonWindow
from thermogui.gui.polarisation import PolarisationWorkspace
from thermogui.gui.prompt_bar import PromptBar
from thermogui.gui.review.workspace import ReviewWorkspace
from thermogui.gui.simulator_bar import SimulatorBar
from thermogui.gui.theme import Tone
from thermogui.gui.widgets import STRETCH, choice, column, frame, label, row, set_tone
from thermogui.station.station import Station

Workspace = (
    EnrolWorkspace
    | IdentifyWorkspace
    | ReviewWorkspace
    | EvaluateWorkspace
    | PolarisationWorkspace
    | CameraWorkspace
    | PeopleWorkspace
    | LogWorkspace
)


class Workbench(QWidget):
    def __init__(self, station: Station, notices: Notices) -> None:
        super().__init__()
        self.station, self._notices = station, notices
        self.enrol = EnrolWorkspace(station, notices)
        self.identify = IdentifyWorkspace(station, notices)
        self.review = ReviewWorkspace(station, notices)
        titled: dict[str, Workspace] = {"Enrol": self.enrol, "Identify": self.identify, "Review": self.review}
        titled["Evaluate"] = self.evaluate = EvaluateWorkspace(station, notices, self._open_pair)
        titled["Polarisation"] = self.polarisation = PolarisationWorkspace(station, notices)
        self.camera = None
        if station.rig and station.setup.camera and station.setup.camera.device:
            titled["Camera"] = self.camera = CameraWorkspace(station, station.rig.feed, notices)
        titled["People"] = self.people = PeopleWorkspace(station, notices, self._expect)
        titled["Log"] = self.log = LogWorkspace(station, notices)
        self._workspaces = list(titled.values())
        self.tabs, self._pages = QTabBar(drawBase=False), QStackedWidget()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for index, title in enumerate(titled):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(index, f"Ctrl+{index + 1}")
            self._pages.addWidget(self._workspaces[index])
            shortcut = QShortcut(QKeySequence(f"Ctrl+{index + 1}"), self)
            shortcut.activated.connect(lambda index=index: self.tabs.setCurrentIndex(index))
        self.tabs.currentChanged.connect(self._turn_to)
        self.trait = choice("Trait", (trait.capitalize() for trait in Trait))
        self.trait.setToolTip("Ctrl+T")
        self.trait.activated.connect(self._use_trait)
        QShortcut(QKeySequence("Ctrl+T"), self, lambda: self._use_trait(1 - self.trait.currentIndex()))
        self.person_window = PersonWindow(self, station, self._press_pedal)

        study = label(
            f"{station.setup.origin.capitalize()} study:  {station.setup.root.resolve().name[:22]}", "muted"
        )
        top = row(label("thermogui", "brand"), self.tabs, STRETCH, study, self.trait, spacing=16)
        top.setContentsMargins(16, 0, 16, 0)
        text, tone = _banner(station)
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
        self.trait.setEnabled(self.station.loading.done() and self.enrol.visit is None)
        if self.station.loading.done() and not self.trait.view().isVisible():
            self.trait.setCurrentIndex(list(Trait).index(self.station.trait))
        if self.person_window.isVisible():
            is_desk = workspace is self.identify
            cue = (
                self.identify.cue
                if is_desk
                else self.enrol.cue
                if workspace is self.enrol
                else Cue("One moment, please", "")
            )
            self.person_window.refresh(cue, takes_claims=is_desk and self.identify.verifies.isChecked())
        if self.prompt:
            self.prompt.refresh()
        if self.simulator:
            self.simulator.setVisible(workspace not in (self.review, self.evaluate, self.people, self.log))
            self.simulator.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._turn_to(self.tabs.currentIndex())

    def open(self, paths: list[Path]) -> None:
        """What is dropped: a folder to import, photos while a face is being enrolled, or files to review."""
        is_enrolling_faces = self.enrol.isVisible() and Trait.FACE in (
            self.station.trait,
            *self.station.study.manifest.protocol.traits,
        )
        if paths[0].is_dir():
            ImportWizard(self, self.station, paths[0])
        elif is_enrolling_faces and all(path.suffix.lower() in photos.SUFFIXES for path in paths):
            self.enrol.add_photos(paths)
        else:
            self.review_files(paths)

    def review_files(self, paths: list[Path]) -> None:
        self._go_to(self.review)
        for path in paths:
            self.review.open_file(path)

    def _go_to(self, workspace: Workspace) -> None:
        self.tabs.setCurrentIndex(self._workspaces.index(workspace))

    def _turn_to(self, index: int) -> None:
        self._pages.setCurrentIndex(index)
        self._workspaces[index].setFocus()

    def _use_trait(self, index: int) -> None:
        if self.trait.isEnabled():
            self.trait.setCurrentIndex(index)
            self._notices.follow(self.station.use_trait(list(Trait)[index]), self._notices.list_damage)

    def _press_pedal(self) -> None:
        if self.enrol.panel and self.enrol.isVisible():
            self.enrol.panel.next.click()

    def _expect(self, code: str, session: str) -> None:
        self._go_to(self.enrol)
        self.enrol.expect(code, session)

    def _open_pair(self, pair: Pair) -> None:
        self._go_to(self.review)
        self.review.compare(pair)


def _banner(station: Station) -> tuple[str, Tone]:
    setup = station.setup
    if why := station.holdings.why_read_only:
        return f"READ ONLY  ·  {setup.origin.capitalize()} study. {why}", Tone.CAUTION
    if setup.camera and setup.camera.replays is not None:
        tone = Tone.SIMULATED if setup.origin is Origin.SIMULATED else Tone.REPLAY
        return f"REPLAY  ·  Recorded {setup.origin} frames, not a live camera.", tone
    if setup.origin is Origin.SIMULATED:
        return (
            "SIMULATOR  ·  No real camera is in use. Every person here is simulated.",
            Tone.SIMULATED,
        )
    return "", Tone.NEUTRAL
