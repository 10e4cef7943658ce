"""The Study menu's work on the study as a whole."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from thermogui.core.words import counted
from thermogui.gui.shell.export_dialog import ExportDialog
from thermogui.gui.widgets.builders import choice
from thermogui.gui.widgets.dialogs import (
    FormDialog,
    ListDialog,
    file_to_open,
    file_to_save,
    folder_to_open,
    line_list,
)
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.host import StationHost
from thermogui.station.app.station import Station
from thermogui.study.checking.integrity import IntegrityReport
from thermogui.study.copies.backup import Backup
from thermogui.study.protocol import SHIPPED

_A_FILE = "A file…"


class StudyMenu:
    """The commands of the Study menu, with their dialogs."""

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
        self._ask = partial(FormDialog, parent, futures)

    @property
    def _station(self) -> Station:
        return self._host.station

    def open(self) -> None:
        if folder := self._folder("Choose a study, or an empty folder for a new one"):
            self._switch(self._host.use_study(folder))

    def choose_protocol(self) -> None:
        protocols = choice("Protocol", [*SHIPPED, _A_FILE])

        def browse() -> None:
            if protocols.currentText() != _A_FILE:
                return
            if file := file_to_open(protocols, "Choose a protocol", "*.toml"):
                protocols.insertItem(0, str(file))
                protocols.setCurrentIndex(0)

        def use() -> Future[None]:
            return self._station.editor.use_protocol(protocols.currentText())

        protocols.activated.connect(browse)
        current = self._station.study.manifest.protocol.name
        text = f"A protocol sets what this study asks of each person. Current protocol: {current}."
        self._ask("Use protocol", text, {"&Protocol": protocols}, use)

    def check(self) -> None:
        self._notices.show_info("Checking…")
        self._futures.follow(self._station.editor.check(), self._show_report)

    def _show_report(self, found: IntegrityReport) -> None:
        self._notices.hide()
        lines = list(found.damaged.values())
        if found.changed:
            text = (
                f"The check found {counted(len(lines), 'changed file')}. Accept only what was meant, and "
                "otherwise restore a backup. Damaged frames cannot be accepted."
            )
            accept = self._station.editor.accept_changes
            self._ask("Accept the changes", text, {}, accept, lambda _: self.check(), line_list(lines))
        elif lines:
            ListDialog(self._parent, "Check", f"Please look into {counted(len(lines), 'file')}.", lines)
        else:
            totals = {"person": found.subjects, "session": found.sessions, "burst": found.bursts}
            counts = ", ".join(counted(total, noun) for noun, total in totals.items())
            self._notices.show_info(f"{counts}: no damage found.")

    def back_up(self) -> None:
        def report(copied: Backup) -> None:
            self._notices.show_info(copied.summary)
            self._notices.list_damage(copied.damaged)

        name = f"{self._station.study.root.resolve().name}.zip"
        if out := file_to_save(self._parent, name, "*.zip", may_replace=False):
            self._futures.follow(self._station.editor.back_up(out), report)

    def restore(self) -> None:
        file = file_to_open(self._parent, "Choose a backup", "*.zip")
        if file and (folder := self._folder("Choose an empty folder to restore into")):
            self._switch(self._host.restore(file, folder))

    def export(self) -> None:
        if folder := self._folder("Choose an empty folder for the copy"):
            ExportDialog(self._parent, self._station, self._futures, folder)

    def choose_weights(self) -> None:
        if folder := self._folder("Choose the folder that holds the face network's model.safetensors"):
            self._futures.announce(self._station.use_weights(folder), f"Faces now use {folder}.")

    def _folder(self, title: str) -> Path | None:
        return folder_to_open(self._parent, title)
