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
_CODES_SHOWN = 20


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
        def report(copied: tuple[int, Findings]) -> None:
            count, found = copied
            self._notices.tell(f"Saved and verified {count} files in {out}.")
            self._notices.list_damage(
                [f"Copied as it is, damaged: {cause}" for cause in found.damaged.values()]
            )

        name = f"{self._station.study.root.resolve().name}.zip"
        if out := file_to_save(self._parent, name, "*.zip", may_replace=False):
            self._notices.follow(self._station.registry.back_up(out), report)

    def restore(self) -> None:
        file = QFileDialog.getOpenFileName(self._parent, "Choose a backup", "", "*.zip")[0]
        if file and (folder := self._folder("Choose an empty folder to restore into")):
            self._switch(self._switchboard.restore(Path(file), folder))

    def export(self) -> None:
        def report(codes: dict[str, str]) -> None:
            changed = [f"{before} is {after} there." for before, after in codes.items() if before != after]
            if len(changed) > _CODES_SHOWN:
                changed[_CODES_SHOWN:] = ["And more: `thermogui export` lists all that it changes."]
            self._notices.tell(
                " ".join([f"Exported {len(codes)} people to {folder}.", *changed]), stays=bool(changed)
            )

        if folder := self._folder("Choose an empty folder for the copy"):
            self._notices.follow(self._station.registry.export_without_names(folder), report)

    def choose_weights(self) -> None:
        if folder := self._folder("Choose the folder that holds the face network's model.safetensors"):
            self._notices.follow(
                self._station.use_weights(folder), lambda _: self._notices.tell(f"Faces now use {folder}.")
            )

    def _folder(self, title: str) -> Path | None:
        return Path(folder) if (folder := QFileDialog.getExistingDirectory(self._parent, title)) else None
