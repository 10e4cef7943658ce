"""The Log workspace: the desk's decisions."""

from concurrent.futures import Future

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QTreeWidgetItem, QWidget

from thermogui.gui.widgets.builders import button, column, label, panel, row, table
from thermogui.gui.widgets.dialogs import file_to_save
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.station import Station
from thermogui.study.desk_log import Entry
from thermogui.study.desk_log_table import log_row

_MAX_SHOWN = 500
_COLUMNS = {
    "Time": 165,
    "Event": 110,
    "Shown": 130,
    "Outcome": 85,
    "Named": 105,
    "Claimed": 105,
    "Best": 105,
    "Score": 70,
    "Threshold": 85,
    "Reason": 170,
    "Operator": 80,
}


class LogWorkspace(QWidget):
    """A searchable table of the desk's decisions, newest first."""

    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        self._station, self._futures = station, futures
        self._asked: str | None = None
        self._reading: Future[list[Entry]] | None = None
        self.search = QLineEdit(placeholderText="A code, a name, a date such as 2026-03, an outcome…")
        self.count = label(style="muted")
        self.keeps = QCheckBox("&Keep the frames of probes")
        self.keeps.setChecked(station.study.manifest.desk.keep_probes)
        self.keeps.toggled.connect(lambda is_on: futures.follow(station.editor.keep_probes(is_on)))
        self.table = table(*_COLUMNS, widths=_COLUMNS.values())
        top = row(self.search, self.count, self.keeps, button("E&xport CSV…", self._export), grow=self.search)
        self.setLayout(column(panel(top, self.table, grow=self.table), margin=12))
        self.setFocusProxy(self.search)

    def showEvent(self, event: QShowEvent) -> None:
        self._asked = None

    def hideEvent(self, event: QHideEvent) -> None:
        self.table.clear()  # someone may be erased before it is seen again

    def refresh(self) -> None:
        if self.search.text() != self._asked and (self._reading is None or self._reading.done()):
            self._asked = self.search.text()
            self._reading = self._station.loader.log(self._asked)
            self._futures.follow(self._reading, self._fill, doing="Reading the log")

    def _fill(self, entries: list[Entry]) -> None:
        self.table.clear()
        for entry in reversed(entries[-_MAX_SHOWN:]):
            said = log_row(entry)
            shown = said["shown"] or said["side"] or said["trait"]
            score = said["best_score"] if entry.claimed_score is None else entry.claimed_score
            people = said["subject"], said["claimed"], said["best"]
            cells = (
                entry.event,
                shown,
                entry.outcome,
                *people,
                score,
                said["threshold"],
                entry.reason,
                entry.operator,
            )
            QTreeWidgetItem(self.table, [f"{entry.at:%Y-%m-%d %H:%M:%S}", *map(str, cells)])
        cut = f", the last {_MAX_SHOWN} shown" if len(entries) > _MAX_SHOWN else ""
        self.count.setText(f"Entries: {len(entries)}{cut}")

    def _export(self) -> None:
        if out := file_to_save(self, "desk-log.csv", "*.csv"):
            self._futures.announce(self._station.loader.export_log(self.search.text(), out), f"Saved {out}.")
