"""The People workspace: the roster, and each person's rights over their data."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.gui.widgets.builders import STRETCH, button, choice, column, label, panel, row, table
from thermogui.gui.widgets.dialogs import (
    FormDialog,
    ListDialog,
    chosen_code,
    file_to_save,
    parse_date,
    people_choice,
)
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.enrol.correction_dialog import ask_for_corrections
from thermogui.station.app.station import Station
from thermogui.study.catalogue import Catalogue
from thermogui.study.protocol import Protocol
from thermogui.study.roster import SubjectProgress, roster

_EVERYONE = "Everyone"
_AT_CAMERA = "at the camera"
_STATUSES = (
    "due",
    "waiting",
    "checked in",
    _AT_CAMERA,
    "interrupted",
    "complete",
    "photo missing",
    "consent ended",
    "damaged file",
)


class PeopleWorkspace(QWidget):
    """The roster, with buttons to enrol, correct, export, merge or erase the chosen person."""

    def __init__(self, station: Station, futures: FutureDispatcher, enrol: Callable[[str], None]) -> None:
        super().__init__()
        self._station = station
        self._futures, self._notices = futures, futures.notices
        self._enrol = enrol
        self._catalogue: Catalogue | None = None
        self._protocol: Protocol | None = None
        self._progress: dict[str, SubjectProgress] = {}
        self.search = QLineEdit(placeholderText="Code or name")
        self.status = choice("Status", [_EVERYONE, *_STATUSES])
        self.search.textChanged.connect(self._fill)
        self.status.currentTextChanged.connect(self._fill)
        self.summary = label(style="muted")
        headings = "Code", "Name", "Status", "Visits", "Photos", "Due from", "Consent until"
        self.table = table(*headings, widths=(130, 240, 130, 80, 80, 160))
        self.table.itemActivated.connect(self._visit)
        self.visit = button("&Visit…", self._visit, "primary")
        self.correct = button("&Correct…", self._correct)
        self.correct.setToolTip("Their name or answers")
        self.renew = button("&Renew consent…", self._renew)
        self.export = button("E&xport their data…", self._export)
        self.merge = button("&Merge into…", self._merge)
        self.erase = button("&Erase…", self._erase)
        actions = row(self.visit, self.correct, self.renew, self.export, self.merge, STRETCH, self.erase)
        filters = row(self.search, self.status, self.summary, grow=self.search)
        self.setLayout(column(panel(filters, self.table, actions, grow=self.table), margin=12))
        self.setFocusProxy(self.table)

    @property
    def chosen(self) -> str:
        """Return the code in the marked row. Focus alone makes the first row current, without a mark."""
        items = self.table.selectedItems()
        return str(items[0].data(0, Qt.ItemDataRole.UserRole)) if items else ""

    def showEvent(self, event: QShowEvent) -> None:
        self._catalogue = None  # who is due depends on the time

    def refresh(self) -> None:
        protocol = self._station.study.manifest.protocol
        if self._catalogue is not self._station.catalogue or self._protocol is not protocol:
            self._catalogue, self._protocol = self._station.catalogue, protocol
            self._progress = {one.person.code: one for one in roster(self._catalogue, protocol)}
            if (code := self._station.visits.at_camera) in self._progress:  # which the study does not know
                self._progress[code] = replace(self._progress[code], status=_AT_CAMERA)
            self._fill()
        for action in (self.visit, self.correct, self.renew, self.export, self.merge, self.erase):
            action.setEnabled(bool(self.chosen))

    def _fill(self) -> None:
        chosen = self.chosen
        words = self.search.text().casefold()
        protocol = self._station.study.manifest.protocol
        self.table.clear()
        for code, one in self._progress.items():
            subject = one.person.subject
            has_status = self.status.currentText() in (_EVERYONE, one.status)
            if has_status and words in f"{code} {subject.name}".casefold():
                due = f"{one.due_at.astimezone():%Y-%m-%d %H:%M}" if one.due_at else ""
                counts = one.visits_in_words(protocol), str(len(one.person.photos) or "")
                until = str(subject.consent_until or "")
                item = QTreeWidgetItem(self.table, [code, subject.name, one.status, *counts, due, until])
                item.setData(0, Qt.ItemDataRole.UserRole, code)
                if code == chosen:
                    self.table.setCurrentItem(item)
        statuses = [one.status for one in self._progress.values()]
        counted = (f"{statuses.count(status)} {status}" for status in _STATUSES if status in statuses)
        self.summary.setText("  ·  ".join([protocol.name, *counted]))

    def _visit(self) -> None:
        if self.chosen:
            self._enrol(self.chosen)

    def _correct(self) -> None:
        ask_for_corrections(self, self._station, self._futures, self.chosen)

    def _renew(self) -> None:
        code = self.chosen
        note = QLineEdit(placeholderText="How it was given")
        until = QLineEdit(placeholderText="Such as 2028-12-31")

        def renew() -> Future[None]:
            return self._station.editor.renew_consent(code, note.text(), parse_date(until.text()))

        purpose = self._progress[code].person.subject.purpose_agreed(self._station.study.purpose)
        text = f"{self._station.label(code)} agrees to: {purpose}"
        FormDialog(self, self._futures, "Renew consent", text, {"C&onsent": note, "&Until": until}, renew)

    def _export(self) -> None:
        code = self.chosen
        if out := file_to_save(self, f"{code}.zip", "*.zip", may_replace=False):
            self._futures.announce(self._station.editor.export_person(code, out), f"Saved {out}.")

    def _merge(self) -> None:
        code = self.chosen
        into = people_choice(self._station.catalogue, but=self.chosen)

        def merge() -> Future[None]:
            return self._station.editor.merge(code, chosen_code(into))

        text = f"All that is held on {code} goes to another code, and {code} ceases to exist."
        FormDialog(
            self,
            self._futures,
            "Merge",
            text,
            {"&Into": into},
            merge,
            lambda _: self._changed(f"{code} is merged."),
        )

    def _erase(self) -> None:
        code, typed = self.chosen, QLineEdit()

        def erase() -> Future[list[str]]:
            if typed.text().strip() != code:
                raise ThermoguiError(f"Type {code} to erase this person.")
            return self._station.editor.erase(code)

        text = (
            f"This removes {self._station.label(code)} for good: frames, photos, templates, log entries, "
            "and every model that saw them. It cannot be undone, and it does not reach backups."
        )
        FormDialog(
            self,
            self._futures,
            "Erase",
            text,
            {"&Type their code": typed},
            erase,
            partial(self._erased, code),
        )

    def _erased(self, code: str, mentions: list[str]) -> None:
        self._changed(f"{code} is erased.")
        if mentions:
            text = "The person is erased. These were left as they are, and may still mention them:"
            ListDialog(self, "Remaining mentions", text, mentions)

    def _changed(self, done: str) -> None:
        missing = self._station.study.manifest.recognition.missing
        note = f" Models missing until they are trained again: {', '.join(missing)}." if missing else ""
        self._notices.show_info(f"{done}{note}")
