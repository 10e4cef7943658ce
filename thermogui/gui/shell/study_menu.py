"""The Study menu's work on the study as a whole."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.gui.shell.export_dialog import ExportDialog
from thermogui.gui.shell.practice_dialog import PracticeDialog
from thermogui.gui.shell.protocol_dialog import ProtocolDialog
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


class StudyMenu:
    """The commands of the Study menu, with their dialogs."""

    def __init__(
        self,
        parent: QWidget,
        host: StationHost,
        futures: FutureDispatcher,
        switch: Callable[[Future[None], str, Job | None], None],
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
            self._open(folder)

    def open_demo(self) -> None:
        self._switch(self._host.use_demo(), "Opening the demo", None)

    def practise(self) -> None:
        PracticeDialog(self._parent, self._host, self._futures, self._open)

    def choose_protocol(self) -> None:
        ProtocolDialog(self._parent, self._station, self._futures)

    def check(self) -> None:
        self._notices.hide()
        job = Job()
        checking = self._station.editor.check(job)
        self._futures.follow(checking, self._show_report, doing="Checking the study", job=job)

    def _show_report(self, found: IntegrityReport) -> None:
        lines = found.lines("Accept that if it was meant.")
        if found.changed:
            text = (
                f"The check found {counted(len(found.changed), 'change')} that can be accepted. Accept only "
                "what was meant, and otherwise restore a backup."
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
            job = Job()
            self._futures.follow(self._station.editor.back_up(out, job), report, doing="Backing up", job=job)

    def restore(self) -> None:
        file = file_to_open(self._parent, "Choose a backup", "*.zip")
        if file and (folder := self._folder("Choose an empty folder to restore into")):
            job = Job()
            self._switch(self._host.restore(file, folder, job), "Restoring the backup", job)

    def export(self) -> None:
        if folder := self._folder("Choose an empty folder for the copy"):
            ExportDialog(self._parent, self._station, self._futures, folder)

    def choose_weights(self) -> None:
        if folder := self._folder("Choose the folder that holds the face network's model.safetensors"):
            loading = self._station.use_weights(folder)
            self._futures.announce(loading, f"Faces now use {folder}.", doing="Loading the weights")

    def _open(self, root: Path) -> None:
        self._switch(self._host.use_study(root), "Opening the study", None)

    def _folder(self, title: str) -> Path | None:
        return folder_to_open(self._parent, title)
