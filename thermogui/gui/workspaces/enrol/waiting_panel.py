"""The waiting room: who is checked in, and how long each still has to rest."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from thermogui.gui.widgets.builders import button, column, label, panel, row, table
from thermogui.gui.widgets.dialogs import FormDialog, code_and_name
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.gui.workspaces.enrol.correction_dialog import ask_for_corrections
from thermogui.station.app.station import Station
from thermogui.station.enrolment.waiting_room import OpenVisit

_EMPTY = "Nobody is waiting. Check people in, and they rest here while others are captured."


class WaitingPanel(QWidget):
    """Lists those who wait, the first to be ready on top. It shows once anyone has to."""

    def __init__(
        self,
        station: Station,
        futures: FutureDispatcher,
        call: Callable[[str], None],
        show_form: Callable[[], None],
    ) -> None:
        super().__init__()
        self._station, self._futures, self._call = station, futures, call
        self._waiting: list[OpenVisit] = []
        self._listed: tuple[object, ...] = (None, None, None)
        self._picked: str | None = None
        self.heading = label(style="heading")
        self.empty = label(_EMPTY, "muted", wrap=True)
        self.table = table("Who", "Rest")
        self.table.setHeaderHidden(True)
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(1, 84)
        self.table.currentItemChanged.connect(self._pick)
        self.about = label(style="muted", wrap=True)
        self.call = button(f"Call   ({Key.CALL})", self._call_chosen)
        self.table.itemActivated.connect(self.call.click)
        Key.CALL.bind(self, self.call.click)
        self.check_in = button(f"Check in…  ({Key.CHECK_IN})", show_form)
        self.check_in.setToolTip("Someone who has arrived. The visit goes on meanwhile.")
        self.correct = button("Correct…", self._correct, "small")
        self.send_home = button("Send home…", self._send_home, "small")
        others = row(self.correct, self.send_home, spacing=6)
        parts = self.heading, self.empty, self.table, self.about, self.call, self.check_in, others
        self.setLayout(column(panel(*parts, width=270, spacing=6, grow=self.table)))

    @property
    def chosen(self) -> OpenVisit | None:
        index = self.table.currentIndex().row()
        return self._waiting[index] if 0 <= index < len(self._waiting) else None

    def refresh(self, *, is_free: bool, is_form_shown: bool) -> None:
        at_camera = self._station.visits.visit
        inputs = self._station.catalogue, self._station.study.manifest, at_camera
        if any(old is not new for old, new in zip(self._listed, inputs, strict=True)):
            self._listed = inputs
            self._fill()
        for index, visit in enumerate(self._waiting):
            if item := self.table.topLevelItem(index):
                item.setText(1, visit.state)
        ready = sum(visit.is_ready for visit in self._waiting)
        count = f"  ·  {ready} OF {len(self._waiting)} READY" if self._waiting else ""
        self.heading.setText(f"WAITING ROOM{count}")
        self.empty.setVisible(not self._waiting)
        chosen = self.chosen
        self.about.setText(f"{chosen.person.code}: {chosen.summary}" if chosen else "")
        self.call.setVisible(is_form_shown)
        self.call.setEnabled(is_free and at_camera is None and chosen is not None)
        self.check_in.setVisible(not is_form_shown)
        self.correct.setEnabled(chosen is not None)
        self.send_home.setEnabled(chosen is not None)
        self.setVisible(bool(self._waiting or self._station.study.manifest.protocol.acclimatisation_min))

    def _fill(self) -> None:
        """List everyone anew. The choice is the operator's while that person waits, and else the first."""
        self._waiting = self._station.visits.waiting
        codes = [visit.person.code for visit in self._waiting]
        picked = self._picked if self._picked in codes else None
        self.table.clear()
        for visit in self._waiting:
            person = visit.person
            item = QTreeWidgetItem(self.table, [code_and_name(person)])
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            if person.code == (picked or codes[0]):
                self.table.setCurrentItem(item)
        self._picked = picked

    def _pick(self) -> None:
        self._picked = chosen.person.code if (chosen := self.chosen) else None

    def _call_chosen(self) -> None:
        if chosen := self.chosen:
            self._call(chosen.person.code)

    def _correct(self) -> None:
        if chosen := self.chosen:
            ask_for_corrections(self, self._station, self._futures, chosen.person.code, chosen.session)

    def _send_home(self) -> None:
        if (chosen := self.chosen) is None:
            return
        code, visits, futures = chosen.person.code, self._station.visits, self._futures
        text = chosen.if_ended
        FormDialog(
            self, futures, "Send home", text, {}, lambda: visits.send_home(code), futures.notices.show_info
        )
