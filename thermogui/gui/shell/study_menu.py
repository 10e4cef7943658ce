"""The Study menu's work on the study as a whole."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from thermogui.gui.shell.export_dialog import ExportDialog
from thermogui.gui.widgets.dialogs import FormDialog, ListDialog, file_to_save, line_list
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.host import StationHost
from thermogui.station.app.station import Station
from thermogui.study.checking.integrity import IntegrityReport
from thermogui.study.copies.backup import Backup
from thermogui.study.protocol import SHIPPED

_A_FILE = "A file…"


class StudyMenu:
    def __init__(
        self,
        parent: QWidget,
        host: StationHost,
        futures: FutureDispatcher,
        switch: Callable[[Future[None]], None],
    ) -> None:
        self._parent = parent
        self._host = host
        self._futures, self._notices = futures, futures.notices
        self._switch = switch

    @property
    def _station(self) -> Station:
        return self._host.station

    def open(self) -> None:
        if folder := self._folder("Choose a study, or an empty folder for a new one"):
            self._switch(self._host.use_study(folder))

    def choose_protocol(self) -> None:
        choice = QComboBox()
        choice.addItems([*SHIPPED, _A_FILE])

        def browse() -> None:
            if choice.currentText() == _A_FILE and (
                file := QFileDialog.getOpenFileName(choice, "Choose a protocol", "", "*.toml")[0]
            ):
                choice.insertItem(0, file)
                choice.setCurrentIndex(0)

        choice.activated.connect(browse)
        FormDialog(
            self._parent,
            self._futures,
            "Use protocol",
            f"What this study asks of each person. Now: {self._station.study.manifest.protocol.name}.",
            {"&Protocol": choice},
            lambda: self._station.editor.use_protocol(choice.currentText()),
        )

    def check(self) -> None:
        def report(found: IntegrityReport) -> None:
            self._notices.hide()
            lines = list(found.damaged.values())
            if found.changed:
                FormDialog(
                    self._parent,
                    self._futures,
                    "Accept the changes",
                    f"{len(lines)} file(s) are not as thermogui left them. Accept only what was meant, and "
                    "otherwise restore a backup. Damaged frames cannot be accepted.",
                    {},
                    self._station.editor.accept_changes,
                    lambda _: self.check(),
                    line_list(lines),
                )
            elif lines:
                ListDialog(self._parent, "Check", f"{len(lines)} file(s) need your attention.", lines)
            else:
                self._notices.tell(
                    f"{found.subjects} people, {found.sessions} sessions, {found.bursts} bursts: all sound."
                )

        self._notices.tell("Checking…")
        self._futures.follow(self._station.editor.check(), report)

    def back_up(self) -> None:
        def report(copied: Backup) -> None:
            self._notices.tell(copied.summary)
            self._notices.list_damage(copied.damaged)

        name = f"{self._station.study.root.resolve().name}.zip"
        if out := file_to_save(self._parent, name, "*.zip", may_replace=False):
            self._futures.follow(self._station.editor.back_up(out), report)

    def restore(self) -> None:
        file = QFileDialog.getOpenFileName(self._parent, "Choose a backup", "", "*.zip")[0]
        if file and (folder := self._folder("Choose an empty folder to restore into")):
            self._switch(self._host.restore(Path(file), folder))

    def export(self) -> None:
        if folder := self._folder("Choose an empty folder for the copy"):
            ExportDialog(self._parent, self._station, self._futures, folder)

    def choose_weights(self) -> None:
        if folder := self._folder("Choose the folder that holds the face network's model.safetensors"):
            self._futures.follow(
                self._station.use_weights(folder), lambda _: self._notices.tell(f"Faces now use {folder}.")
            )

    def _folder(self, title: str) -> Path | None:
        return Path(folder) if (folder := QFileDialog.getExistingDirectory(self._parent, title)) else None
