"""The window: its menus, and the timer on which it pulls the station's state."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from thermogui.core.jobs import Job, Progress
from thermogui.files.kinds import SUFFIXES
from thermogui.gui.shell import error_dialog
from thermogui.gui.shell.burst_dialog import BurstDialog
from thermogui.gui.shell.camera_dialog import CameraDialog
from thermogui.gui.shell.help_menu import HelpMenu
from thermogui.gui.shell.next_step_bar import NextStepBar
from thermogui.gui.shell.study_menu import StudyMenu
from thermogui.gui.shell.workspace_tabs import WorkspaceTabs
from thermogui.gui.widgets.builders import button, column, frame, label
from thermogui.gui.widgets.cursor import waiting_cursor
from thermogui.gui.widgets.dialogs import file_to_open, files_to_open
from thermogui.gui.widgets.end_question import EndQuestion
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.gui.widgets.notice_bar import NoticeBar
from thermogui.gui.widgets.progress_line import ProgressLine
from thermogui.gui.widgets.saved_layout import load_state, save_state
from thermogui.gui.widgets.screen import fit_to_screen
from thermogui.gui.widgets.theme import apply_theme
from thermogui.gui.widgets.typing_guard import TypingGuard
from thermogui.station.app.guidance import Command, Workspace, next_step
from thermogui.station.app.host import StationHost
from thermogui.station.app.station import Station
from thermogui.station.app.status_lines import stream_health
from thermogui.station.devices.factory import POLARIMETRIC_SIMULATOR, SIMULATOR
from thermogui.station.preferences import load_preferences, remember, remember_layout

_TICK_MS = 30


class MainWindow(QMainWindow):
    """The operator's window. Whoever made the host closes it, once the window has gone."""

    def __init__(self, host: StationHost) -> None:
        super().__init__()
        self.host = host
        self.notices = NoticeBar()
        self.futures = FutureDispatcher(self.notices)
        self.help = HelpMenu(self, self.notices, lambda: self.workspaces.title)
        self.next_step = NextStepBar(self._carry_out, self.help.next_steps.toggle)
        layout, study = load_preferences().layout, str(host.station.setup.root.resolve())
        last_tab = layout.get("workspace") if layout.get("study", study) == study else None
        self.workspaces = WorkspaceTabs(host.station, self.futures, last_tab, self.next_step)
        self.rescues = NoticeBar()
        """A strip of its own, so that no later message replaces the place of a rescued burst."""
        self.closed = label(style="instruction", wrap=True, centred=True)
        """Stands in for the workspaces while no station is open."""
        self._change: Future[None] | None = None
        parts = self.workspaces, self.closed, self.rescues, self.notices
        self._layout = column(*parts, spacing=0, grow=self.workspaces)
        self._layout.setStretchFactor(self.closed, 1)
        self.closed.hide()
        self.setCentralWidget(frame(self._layout))
        self.stream = label(style="muted")
        self.statusBar().addWidget(self.stream, 1)
        self.working = ProgressLine()
        self._old_progress: Progress | None = None
        """The storage thread's, from work that is done. It is not shown for later work."""
        self.cancel = button("Cancel", self._cancel_work, "small")
        self.cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Space must stay the visit's key
        self.statusBar().addPermanentWidget(self.working)
        self.statusBar().addPermanentWidget(self.cancel)
        self.cancel.ensurePolished()
        self.stream.setMinimumHeight(self.cancel.sizeHint().height())  # so that nothing moves as it appears
        self.cancel.hide()
        self.camera_dialog = CameraDialog(self, host, self.futures)
        self.camera_dialog.accepted.connect(self._connect)
        self.quit_question = EndQuestion(self, "Quit", self.close)
        self._add_menus()
        self._show_station(host.station)
        self.setAcceptDrops(True)
        self.typing_guard = TypingGuard(self)
        self.resize(1320, 800)
        self.restoreGeometry(load_state("window"))
        fit_to_screen(self)
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def switch(self, change: Future[None], doing: str = "One moment", job: Job | None = None) -> None:
        """Put the workspaces away until `change` is done, since their station may close at any moment."""
        self._change = change
        self.futures.follow(change, doing=doing, job=job)
        self.menuBar().setEnabled(False)
        self.workspaces.suspend()
        self._show_closed(f"{doing}…")

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.workspaces.hide_subject_window()
        save_state("window", self.saveGeometry())
        remember_layout("workspace", str(self.workspaces.title))
        remember_layout("study", str(self.workspaces.station.setup.root.resolve()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        has_files = any(url.isLocalFile() for url in event.mimeData().urls())
        event.setAccepted(has_files and self.workspaces.isEnabled())

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            self.workspaces.open(paths)

    def _add_menus(self) -> None:
        study = self.menuBar().addMenu("S&tudy")
        camera = self.menuBar().addMenu("C&amera")
        commands = self._study_menu = StudyMenu(self, self.host, self.futures, self.switch)
        opening = Key.OPEN_STUDY.add_to(study, "&Open or create…", commands.open)
        practice = study.addAction("&Make a practice study…", commands.practise)
        demo = study.addAction("Open the &demo", commands.open_demo)
        study.addAction("&Protocol…", commands.choose_protocol)
        study.addSeparator()
        Key.OPEN_FILES.add_to(study, "Open &files…", self._open_files)
        Key.IMPORT.add_to(study, "&Import a folder…", self._import_folder)
        study.addSeparator()
        study.addAction("&Check", commands.check)
        study.addAction("&Back up…", commands.back_up)
        restoring = study.addAction("&Restore a backup…", commands.restore)
        study.addAction("&Export without names…", commands.export)
        study.addSeparator()
        study.addAction("Face &weights…", commands.choose_weights)
        quitting = Key.QUIT.add_to(study, "&Quit", self._quit)
        need_no_station = opening, practice, demo, restoring, quitting
        self._station_actions = [one for one in study.actions() if one not in need_no_station]
        Key.CONNECT.add_to(camera, "&Connect…", self.camera_dialog.open)
        camera.addAction("&Simulator", lambda: self._use_camera(SIMULATOR))
        camera.addAction("&Polarimetric simulator", lambda: self._use_camera(POLARIMETRIC_SIMULATOR))
        camera.addAction("&Replay a file…", self._replay)
        camera.addSeparator()
        camera.addAction("&Bursts…", self._set_bursts)
        view = self.menuBar().addMenu("&Window")
        Key.PERSONS_SCREEN.add_to(view, "The &person's screen", self._toggle_subject_window)
        light = view.addAction("&Light theme")
        light.setCheckable(True)
        light.setChecked(load_preferences().is_light)
        light.toggled.connect(self._set_light)
        self.menuBar().addMenu(self.help)

    def _carry_out(self, offer: Command | Workspace) -> None:
        commands: dict[Command, Callable[[], object]] = {
            Command.CONNECT: self.camera_dialog.open,
            Command.IMPORT: self._import_folder,
            Command.OPEN_FILES: self._open_files,
            Command.OPEN_STUDY: self._study_menu.open,
            Command.PROTOCOL: self._study_menu.choose_protocol,
            Command.PRACTISE: self._study_menu.practise,
            Command.SHOW_WANTED: self.workspaces.station.show_wanted,
            Command.DEMO: self._study_menu.open_demo,
        }
        if isinstance(offer, Workspace):
            self.workspaces.go_to(offer)
        else:
            commands[offer]()

    def _quit(self) -> None:
        """Ask during a visit, whose keys lie next to this one."""
        if self.host.is_open and (station := self.workspaces.station).visits.at_camera:
            who = station.label(station.visits.at_camera)
            self.quit_question.ask(f"{who} is at the camera. Their visit can go on after the next start.")
        else:
            self.close()

    def _open_files(self) -> None:
        if files := files_to_open(self, "Choose files", "Thermal files", SUFFIXES):
            self.workspaces.review_files(files)

    def _import_folder(self) -> None:
        self.workspaces.import_folder()

    def _use_camera(self, spec: str, producer: Path | None = None) -> None:
        self.switch(self.host.use_camera(spec, producer), "Changing the camera")

    def _toggle_subject_window(self) -> None:
        window = self.workspaces.subject_window
        if window.isVisible():
            window.hide()
        else:
            window.present()

    def _set_light(self, is_light: bool) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        with waiting_cursor():
            apply_theme(application, is_light=is_light)
        remember(is_light=is_light)

    def _connect(self) -> None:
        dialog = self.camera_dialog
        self._use_camera(dialog.spec.text().strip(), dialog.producer_path)

    def _replay(self) -> None:
        if file := file_to_open(self, "Choose a file to replay"):
            self._use_camera(f"replay:{file}")

    def _set_bursts(self) -> None:
        dialog = BurstDialog(self, self.workspaces.station.setup.acquisition)
        dialog.accepted.connect(lambda: self.switch(self.host.use_acquisition(dialog.acquisition())))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _show_closed(self, text: str) -> None:
        self.closed.setText(text)
        self.closed.show()
        self.stream.clear()

    def _switched(self) -> None:
        station, old = self.host.station, self.workspaces
        self._change = None
        if rescue := self.host.take_rescues():
            unread = self.rescues.text.text() if self.rescues.isVisible() else ""
            self.rescues.show_error(f"{unread}  {rescue}".strip())
        self.menuBar().setEnabled(True)
        for action in self._station_actions:
            action.setEnabled(self.host.is_open)
        if not self.host.is_open:
            self.futures.forget()
            self._show_closed("No study is open\nChoose Study > Open or create.")
            return
        self.closed.hide()
        if station is old.station:
            old.resume()
            return
        self.futures.forget()
        title = old.title if station.setup.root.resolve() == old.station.setup.root.resolve() else None
        self.workspaces = WorkspaceTabs(station, self.futures, title, self.next_step)
        self._layout.replaceWidget(old, self.workspaces)
        old.hide_subject_window()
        old.deleteLater()
        self._show_station(station)

    def _show_station(self, station: Station) -> None:
        self.setWindowTitle(f"{station.setup.root} \N{EN DASH} thermogui")
        if station.live and len(QApplication.screens()) > 1:
            self.workspaces.subject_window.present()
        if station.notices:
            self.notices.show_info("  ".join(station.notices))
        self.futures.follow(station.loading, self.notices.list_damage, doing="Loading the study")

    def _tick(self) -> None:
        error_dialog.show_pending(self)
        self._show_work()
        if self._change:
            if not self._change.done():
                return  # callbacks wait too, since they may ask the station for more
            self._switched()
        self.futures.deliver()
        if self._change or not self.host.is_open:  # a callback may have begun a change
            return
        station = self.workspaces.station
        self.workspaces.refresh()
        self.stream.setText(stream_health(station))
        is_guided = self.help.next_steps.isChecked()
        self.next_step.display(next_step(station, self.workspaces.title) if is_guided else None)

    def _show_work(self) -> None:
        """Show what is waited for. Work without a job of its own is on the storage thread, or behind it."""
        stored = self.workspaces.station.open_study.job.progress
        awaited = self.futures.awaited
        self.cancel.setVisible(bool(awaited and awaited.job and not awaited.job.is_cancelled))
        if awaited is None:
            self._old_progress = stored
            self.working.display(None)
        elif awaited.job and awaited.job.is_cancelled:
            self.working.display("Cancelling")
        elif awaited.job:
            self.working.display(awaited.doing, awaited.job.progress)
        else:
            self.working.display(awaited.doing, None if stored is self._old_progress else stored)

    def _cancel_work(self) -> None:
        if (awaited := self.futures.awaited) and awaited.job:
            awaited.job.cancel()
