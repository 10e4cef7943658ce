"""The Study menu's work on the study as a whole."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from thermogui.gui.dialogs import Question, file_to_save
from thermogui.gui.notices import Notices
from thermogui.station.station import Station
from thermogui.station.switchboard import Switchboard
from thermogui.study.protocol import SHIPPED
from thermogui.study.verification import Findings

_A_FILE = "A file…"


class StudyMenu:
    def __init__(
        self,
        parent: QWidget,
        switchboard: Switchboard,
        notices: Notices,
        switch: Callable[[Future[None]], None],
    ) -> None:
        self._parent = parent
        self._switchboard = switchboard
        self._notices = notices
        self._switch = switch

    @property
    def _station(self) -> Station:
        return self._switchboard.station

    def open(self) -> None:
        if folder := self._folder("Choose a study, or an empty folder for a new one"):
            self._switch(self._switchboard.use_study(folder))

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
        Question(
            self._parent,
            self._notices,
            "Use protocol",
            f"What this study asks of each person. Now: {self._station.study.manifest.protocol.name}.",
            {"&Protocol": choice},
            lambda: self._station.registry.use_protocol(choice.currentText()),
        )

    def check(self) -> None:
        def report(found: Findings) -> None:
            if damaged := list(found.damaged.values()):
                self._notices.complain(f"{len(damaged)} damaged: {'  '.join(damaged[:3])}")
            else:
                self._notices.tell(
                    f"{found.subjects} people, {found.sessions} sessions, {found.bursts} bursts: all sound."
                )

        self._notices.tell("Checking…")
        self._notices.follow(self._station.registry.check(), report)

    def back_up(self) -> None:
        if out := file_to_save(
            self._parent, f"{self._station.study.root.resolve().name}.zip", "*.zip", may_replace=False
        ):
            self._notices.follow(
                self._station.registry.back_up(out),
                lambda n: self._notices.tell(f"Saved and verified {n} files in {out}."),
            )

    def restore(self) -> None:
        file = QFileDialog.getOpenFileName(self._parent, "Choose a backup", "", "*.zip")[0]
        if file and (folder := self._folder("Choose an empty folder to restore into")):
            self._switch(self._switchboard.restore(Path(file), folder))

    def export(self) -> None:
        if folder := self._folder("Choose an empty folder for the copy"):
            exporting = self._station.registry.export_without_names(folder)
            self._notices.follow(
                exporting, lambda codes: self._notices.tell(f"Exported {len(codes)} people to {folder}.")
            )

    def choose_weights(self) -> None:
        if folder := self._folder("Choose the folder that holds the face network's model.safetensors"):
            self._notices.follow(
                self._station.use_weights(folder), lambda _: self._notices.tell(f"Faces now use {folder}.")
            )

    def _folder(self, title: str) -> Path | None:
        return Path(folder) if (folder := QFileDialog.getExistingDirectory(self._parent, title)) else None
