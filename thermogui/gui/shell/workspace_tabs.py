"""Everything in the window that belongs to one station: the banner and the workspaces."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTabBar, QWidget

from thermogui.core.frames import Trait
from thermogui.files import photos
from thermogui.gui.shell.prompt_bar import PromptBar
from thermogui.gui.shell.record_bar import RecordBar
from thermogui.gui.shell.simulator_bar import SimulatorBar
from thermogui.gui.shell.subject_window import SubjectWindow
from thermogui.gui.views.colour_maps import Colouring, panel_of
from thermogui.gui.views.rendering import Sheet
from thermogui.gui.widgets.builders import STRETCH, choice, column, frame, label, row, set_tone
from thermogui.gui.widgets.cursor import waiting_cursor
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.station.app.guidance import Workspace, first_workspace, workspaces_of
from thermogui.station.app.station import Station
from thermogui.station.app.status_lines import banner
from thermogui.station.live.prompts import Cue

if TYPE_CHECKING:
    from thermogui.evaluation.results import Pair
    from thermogui.gui.workspaces.camera import CameraWorkspace
    from thermogui.gui.workspaces.enrol.workspace import EnrolWorkspace
    from thermogui.gui.workspaces.evaluate.workspace import EvaluateWorkspace
    from thermogui.gui.workspaces.identify.workspace import IdentifyWorkspace
    from thermogui.gui.workspaces.log import LogWorkspace
    from thermogui.gui.workspaces.people import PeopleWorkspace
    from thermogui.gui.workspaces.polarisation.workspace import PolarisationWorkspace
    from thermogui.gui.workspaces.record import RecordWorkspace
    from thermogui.gui.workspaces.review.workspace import ReviewWorkspace

_Page = TypeVar("_Page", bound=QWidget)


class WorkspaceTabs(QWidget):
    """The tabs and their workspaces. Each is a property named after its tab.

    It is imported and built when it is first shown, so that the window starts sooner.
    """

    def __init__(
        self, station: Station, futures: FutureDispatcher, title: str | None, next_step: QWidget
    ) -> None:
        super().__init__()
        self.station, self._futures, self._notices = station, futures, futures.notices
        self._titles = workspaces_of(station)
        self._pages = QStackedWidget()
        self._subject_window: SubjectWindow | None = None
        self.tabs = QTabBar(drawBase=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for name, key in zip(self._titles, Key.WORKSPACE.names, strict=False):
            self.tabs.setTabToolTip(self.tabs.addTab(name), key)
        Key.WORKSPACE.bind_each(self, [partial(self.go_to, name) for name in self._titles])
        self.go_to(Workspace(title) if title and title in self._titles else first_workspace(station))
        self.tabs.currentChanged.connect(self._show_current)
        self.trait = choice("Trait", (trait.capitalize() for trait in Trait))
        self.trait.setSizeAdjustPolicy(self.trait.SizeAdjustPolicy.AdjustToContents)
        self.trait.setToolTip(str(Key.TRAIT))
        self.trait.activated.connect(self._use_trait)
        Key.TRAIT.bind(self, self._next_trait)

        folder = station.setup.root.resolve().name
        study = label(f"{station.setup.origin.capitalize()} study:  {folder}", "muted")
        study.setMaximumWidth(320)
        brand = label("thermogui", "brand")
        top = row(brand, self.tabs, STRETCH, study, self.trait, margin=(16, 0, 16, 0), spacing=16)
        text, tone = banner(station)
        self.banner = label(text, "banner", wrap=True, centred=True)
        set_tone(self.banner, tone)
        simulator = station.live.simulator if station.live else None
        self.simulator = SimulatorBar(station, simulator, futures) if simulator else None
        self.prompt = PromptBar(station.live.feed, futures) if station.live else None
        self.record_bar = RecordBar(station, futures, self._live_sheet) if station.recordings else None
        parts = frame(top, "header"), self.banner, self.simulator, next_step, self.prompt
        self.setLayout(column(*parts, self._pages, self.record_bar, spacing=0, grow=self._pages))
        self.banner.setVisible(bool(text))
        if self.prompt:
            self.prompt.hide()

    @cached_property
    def enrol(self) -> "EnrolWorkspace":
        from thermogui.gui.workspaces.enrol.workspace import EnrolWorkspace

        return self._added(EnrolWorkspace(self.station, self._futures))

    @cached_property
    def identify(self) -> "IdentifyWorkspace":
        from thermogui.gui.workspaces.identify.workspace import IdentifyWorkspace

        return self._added(IdentifyWorkspace(self.station, self._futures))

    @cached_property
    def review(self) -> "ReviewWorkspace":
        from thermogui.gui.workspaces.review.workspace import ReviewWorkspace

        return self._added(ReviewWorkspace(self.station, self._futures))

    @cached_property
    def evaluate(self) -> "EvaluateWorkspace":
        from thermogui.gui.workspaces.evaluate.workspace import EvaluateWorkspace

        return self._added(EvaluateWorkspace(self.station, self._futures, self._open_pair))

    @cached_property
    def record(self) -> "RecordWorkspace":
        from thermogui.gui.workspaces.record import RecordWorkspace

        return self._added(RecordWorkspace(self.station, self._futures))

    @cached_property
    def polarisation(self) -> "PolarisationWorkspace":
        from thermogui.gui.workspaces.polarisation.workspace import PolarisationWorkspace

        return self._added(PolarisationWorkspace(self.station, self._futures))

    @cached_property
    def camera(self) -> "CameraWorkspace":
        from thermogui.gui.workspaces.camera import CameraWorkspace

        assert self.station.live
        return self._added(CameraWorkspace(self.station, self.station.live.feed, self._futures))

    @cached_property
    def people(self) -> "PeopleWorkspace":
        from thermogui.gui.workspaces.people import PeopleWorkspace

        return self._added(PeopleWorkspace(self.station, self._futures, self._expect))

    @cached_property
    def log(self) -> "LogWorkspace":
        from thermogui.gui.workspaces.log import LogWorkspace

        return self._added(LogWorkspace(self.station, self._futures))

    @property
    def subject_window(self) -> SubjectWindow:
        if self._subject_window is None:
            self._subject_window = SubjectWindow(self, self.station, self._press_pedal)
        return self._subject_window

    @property
    def title(self) -> Workspace:
        return self._titles[self.tabs.currentIndex()]

    def refresh(self) -> None:
        getattr(self, self.title.lower()).refresh()
        for index, trait in enumerate(Trait):
            self.trait.setItemText(index, trait.in_words(self.station.study.surface).capitalize())
        self.trait.setVisible(self.title != Workspace.IDENTIFY)  # the desk takes whatever it is shown
        self.trait.setEnabled(self.station.loading.done() and self.station.visits.visit is None)
        if self.station.loading.done() and not self.trait.view().isVisible():
            self.trait.setCurrentIndex(list(Trait).index(self.station.trait))
        if self._subject_window and self._subject_window.isVisible():
            self._refresh_subject_window(self._subject_window)
        if self.prompt:
            self.prompt.refresh()
        self._refresh_bars()

    def suspend(self) -> None:
        """Take no input, and leave no picture or outcome standing while nothing refreshes them."""
        self.setEnabled(False)
        self.hide()
        if self._subject_window:
            self._subject_window.blank()

    def resume(self) -> None:
        self.setEnabled(True)
        self.show()

    def hide_subject_window(self) -> None:
        if self._subject_window:
            self._subject_window.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_current()

    def open(self, paths: list[Path]) -> None:
        """Take what is dropped: a folder to import, regions, photos while a face is enrolled, or files."""
        takes_photos = self.title == Workspace.ENROL and self.station.takes_photos
        if paths[0].is_dir():
            self.import_folder(paths[0])
        elif paths[0].suffix.lower() == ".json" and self.title in (Workspace.RECORD, Workspace.REVIEW):
            tools = self.record.tools if self.title == Workspace.RECORD else self.review.measure
            tools.load_file(paths[0])
        elif takes_photos and all(path.suffix.lower() in photos.SUFFIXES for path in paths):
            self.enrol.add_photos(paths)
        else:
            self.review_files(paths)

    def import_folder(self, folder: Path | None = None) -> None:
        from thermogui.gui.shell.import_dialog import ImportDialog

        ImportDialog(self, self.station, self._futures, folder)

    def review_files(self, paths: list[Path]) -> None:
        self.go_to(Workspace.REVIEW)
        for path in paths:
            self.review.open_file(path)

    def _live_sheet(self) -> Sheet | None:
        if self.title == Workspace.POLARISATION:
            return self.polarisation.picture.sheet()
        if self.title == Workspace.RECORD:
            return self.record.sheet()
        view = self.station.view
        return Sheet([panel_of(view.frame, Colouring())]) if view else None

    def _added(self, workspace: _Page) -> _Page:
        self._pages.addWidget(workspace)
        return workspace

    def go_to(self, title: Workspace) -> None:
        self.tabs.setCurrentIndex(self._titles.index(title))

    def _show_current(self) -> None:
        with waiting_cursor():  # the first time, it is built
            workspace = getattr(self, self.title.lower())
        # Or the tallest workspace would also have to fit between the bars of the live ones.
        if before := self._pages.currentWidget():
            before.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        workspace.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self._pages.setCurrentWidget(workspace)
        self._refresh_bars()
        workspace.setFocus()

    def _refresh_bars(self) -> None:
        if self.record_bar and (recordings := self.station.recordings):
            self.record_bar.setVisible(self.title.is_live or recordings.recorder is not None)
            self.record_bar.refresh()
        if self.simulator:
            self.simulator.setVisible(self.title.is_live)
            self.simulator.refresh()

    def _refresh_subject_window(self, window: SubjectWindow) -> None:
        if self.title == Workspace.IDENTIFY:
            desk = self.identify  # with the very picture that its cue is about
            window.refresh(desk.cue, desk.live.picture.view, takes_claims=desk.verifies.isChecked())
        else:
            cue = self.enrol.cue if self.title == Workspace.ENROL else Cue("One moment, please", "")
            window.refresh(cue, self.station.view, takes_claims=False)

    def _next_trait(self) -> None:
        self._use_trait((self.trait.currentIndex() + 1) % len(Trait))

    def _use_trait(self, index: int) -> None:
        if self.trait.isEnabled() and not self.trait.isHidden():
            self.trait.setCurrentIndex(index)
            trait = list(Trait)[index]
            loading = self.station.use_trait(trait)
            self._futures.follow(loading, self._notices.list_damage, doing=f"Loading {trait}s")

    def _press_pedal(self) -> None:
        if self.title == Workspace.ENROL and self.enrol.panel:
            self.enrol.panel.next.click()

    def _expect(self, code: str) -> None:
        self.go_to(Workspace.ENROL)
        self.enrol.expect(code)

    def _open_pair(self, pair: "Pair") -> None:
        self.go_to(Workspace.REVIEW)
        self.review.compare(pair)
