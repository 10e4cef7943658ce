"""The list of people, sessions, bursts and photos, with its filters."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Side, Trait
from thermogui.core.words import counted
from thermogui.gui.views.colour_maps import icon_of
from thermogui.gui.widgets.builders import choice, column, label, row
from thermogui.gui.widgets.dialogs import code_and_name, parse_date
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.review.metadata_panel import quality_text
from thermogui.station.app.station import Station
from thermogui.station.review.sequence import ReviewSequence
from thermogui.study.catalogue import Catalogue, Stored
from thermogui.study.photos import FOLDER, StoredPhoto
from thermogui.study.query import BurstFilter, Quality, SubjectMatch
from thermogui.study.recordings import StoredRecording
from thermogui.study.sessions import StoredBurst

Address = tuple[str, ...]
"""A code, then perhaps a session, then perhaps a burst. Files are under two codes that nobody can have."""
Leaf = Stored | StoredRecording | ReviewSequence | Path
OPEN_FILES, RECORDED_FILES = "", "/"
_RECORDINGS = "/recordings"  # which no session can be called
_ADDRESS = Qt.ItemDataRole.UserRole


class Browser(QWidget):
    """A tree of the study. A person's sessions and thumbnails are read only once that person is opened."""

    def __init__(
        self,
        station: Station,
        futures: FutureDispatcher,
        show: Callable[[Leaf | None], None],
    ) -> None:
        super().__init__()
        self._station = station
        self._futures = futures
        self._show = show
        self._listed: tuple[Catalogue, BurstFilter] | None = None
        self._finding: Future[list[SubjectMatch]] | None = None
        self._hits: dict[str, SubjectMatch] = {}
        self._items: dict[Address, QTreeWidgetItem] = {}
        self._leaves: dict[Address, Leaf] = {}
        self._files: list[ReviewSequence] = []
        self._recorded: dict[Path, ReviewSequence | None] = {}
        """The files in the folder for recordings, each as it was opened, if it was."""
        self._wanted: Address = ()
        """To be chosen once it is listed."""
        self.search = QLineEdit(placeholderText="Code, name or age>30")
        self.trait = choice("Trait", ["Trait", *Trait])
        self.side = choice("Side", ["Side", *Side])
        self.quality = choice("Quality", ["Quality", *Quality])
        self.first_day = QLineEdit(placeholderText="From date")
        self.last_day = QLineEdit(placeholderText="To date")
        for day in (self.first_day, self.last_day):
            day.setToolTip("Such as 2026-01-31")
        self.count = label(style="muted")
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setIconSize(QSize(56, 42))
        self.tree.setIndentation(12)
        self.tree.itemExpanded.connect(self._open)
        self.tree.currentItemChanged.connect(self._choose)
        kinds = row(self.trait, self.side, self.quality, spacing=4)
        days = row(self.first_day, self.last_day, spacing=4)
        self.setLayout(column(self.search, kinds, days, self.tree, self.count, spacing=6, grow=self.tree))

    @property
    def is_current(self) -> bool:
        is_listed = self._listed is not None and self._listed[0] is self._station.catalogue
        return is_listed and self._finding is None

    @property
    def open_files(self) -> list[ReviewSequence]:
        return [*self._files, *filter(None, self._recorded.values())]

    def list_recorded(self, paths: list[Path]) -> None:
        if paths != list(self._recorded):
            self._recorded = {path: self._recorded.get(path) for path in paths}
            self._fill(list(self._hits.values()))

    def go_to(self, saved: StoredRecording | Path) -> None:
        """Choose a recording that was just saved, as soon as it is listed."""
        self._wanted = _address_of(saved)
        self.clear_filters()
        self._fill(list(self._hits.values()))

    def refresh(self) -> None:
        catalogue, wanted = self._station.catalogue, self._filter()
        is_listed = self._listed and self._listed[0] is catalogue and self._listed[1] == wanted
        if self._finding is None and not is_listed:
            self._listed = (catalogue, wanted)
            self._finding = self._station.loader.find(catalogue, wanted)
            self._futures.follow(self._finding, self._fill, self._finding_ended)

    def add_files(self, sequences: list[ReviewSequence]) -> None:
        self._files += sequences
        self._fill(list(self._hits.values()))
        self.select((OPEN_FILES, str(len(self._files) - len(sequences))))

    def update_sequence(self, reviewed: ReviewSequence) -> None:
        """Keep the changed measurements of an open file, for as long as it is open."""
        for index, other in enumerate(self._files):
            if other.sequence is reviewed.sequence:
                self._files[index] = self._leaves[OPEN_FILES, str(index)] = reviewed
                return
        if reviewed.path in self._recorded:
            self._recorded[reviewed.path] = self._leaves[_address_of(reviewed.path)] = reviewed

    def clear_filters(self) -> None:
        for field in (self.search, self.first_day, self.last_day):
            field.clear()
        for combo in (self.trait, self.side, self.quality):
            combo.setCurrentIndex(0)
        self.refresh()

    def leaf(self, address: Address) -> Leaf | None:
        for depth in (1, 2):
            if item := self._items.get(address[:depth]):
                item.setExpanded(True)
        return self._leaves.get(address)

    def select(self, address: Address) -> None:
        self.leaf(address)
        if item := self._items.get(address):
            self.tree.setCurrentItem(item)

    def _finding_ended(self) -> None:
        self._finding = None

    def _filter(self) -> BurstFilter:
        # The first entry of each choice is its title, and means any.
        trait = Trait(self.trait.currentText()) if self.trait.currentIndex() > 0 else None
        side = Side(self.side.currentText()) if self.side.currentIndex() > 0 else None
        quality = Quality(self.quality.currentText()) if self.quality.currentIndex() > 0 else None
        wanted = BurstFilter(self.search.text(), trait, side, quality)
        with suppress(ThermoguiError):  # while a date is still being typed
            wanted = replace(wanted, first_day=parse_date(self.first_day.text()))
        with suppress(ThermoguiError):
            wanted = replace(wanted, last_day=parse_date(self.last_day.text()))
        return wanted

    def _fill(self, hits: list[SubjectMatch]) -> None:
        current = self.tree.currentItem()
        chosen: Address = tuple(current.data(0, _ADDRESS)) if current else ()
        self.tree.blockSignals(True)
        self.tree.clear()
        self._hits = {hit.person.code: hit for hit in hits}
        self._items = {}
        self._leaves = {}
        if self._files:
            self._add((OPEN_FILES,), "Open files")
        for number, reviewed in enumerate(self._files):
            self._add((OPEN_FILES, str(number)), reviewed.title, reviewed)
        for code, hit in self._hits.items():
            item = self._add((code,), code_and_name(hit.person))
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        if self._recorded:
            self._add((RECORDED_FILES,), "Recorded to files", at=1 if self._files else 0)  # above the people
        for path, opened in self._recorded.items():
            self._add(_address_of(path), path.stem, opened or path)
        self.tree.blockSignals(False)
        if self._wanted and self.leaf(self._wanted):
            chosen, self._wanted = self._wanted, ()
        sessions = sum(len(hit.sessions) for hit in hits)
        self.count.setText(f"{counted(len(hits), 'person')}, {counted(sessions, 'session')}")
        self.select(chosen)
        if self.tree.currentItem() is None:
            groups = [group for group in (OPEN_FILES, *self._hits, RECORDED_FILES) if (group,) in self._items]
            if groups:
                self.tree.setCurrentItem(self._items[(groups[0],)])
            else:
                self._show(None)

    def _add(
        self, address: Address, text: str, leaf: Leaf | None = None, at: int | None = None
    ) -> QTreeWidgetItem:
        parent = self._items.get(address[:-1]) or self.tree.invisibleRootItem()
        item = self._items[address] = QTreeWidgetItem([text])
        parent.insertChild(parent.childCount() if at is None else at, item)
        item.setData(0, _ADDRESS, address)
        if leaf:
            self._leaves[address] = leaf
        return item

    def _open(self, item: QTreeWidgetItem) -> None:
        address = tuple(item.data(0, _ADDRESS))
        code, *rest = address
        if code in self._hits and not rest and not item.childCount():
            hit = self._hits[code]
            for name, bursts in hit.sessions.items():
                began_at = hit.person.began_at(name)
                self._add((code, name), f"{name}  {began_at:%Y-%m-%d}" if began_at else name)
                for stored in bursts:
                    shows = stored.header.side or stored.header.trait
                    text = f"{stored.number}  {shows}  {quality_text(stored)}"
                    self._add((code, name, str(stored.number)), text, stored)
            if hit.photos:
                self._add((code, FOLDER), FOLDER)
            for photo in hit.photos:
                self._add((code, FOLDER, photo.path.stem[:8]), f"{photo.facts.added_at:%Y-%m-%d}", photo)
            unfinished = self._station.recordings.unfinished if self._station.recordings else None
            if recordings := [kept for kept in hit.recordings if kept.path != unfinished]:
                self._add((code, _RECORDINGS), "recordings")
            for kept in recordings:
                self._add(_address_of(kept), kept.title, kept)
        for below, leaf in self._leaves.items():
            if below[:-1] == address and isinstance(leaf, StoredBurst | StoredPhoto):
                reading = self._station.loader.thumbnail(leaf)
                self._futures.follow(reading, partial(self._set_thumbnail, below, leaf))

    def _set_thumbnail(self, address: Address, stored: Stored, picture: Image) -> None:
        if self._leaves.get(address) is stored:
            self._items[address].setIcon(0, icon_of(picture))

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        """Show the chosen item. A person or a session opens at its first burst."""
        while item and tuple(item.data(0, _ADDRESS)) not in self._leaves:
            item.setExpanded(True)
            item = item.child(0)
        self._show(self._leaves[tuple(item.data(0, _ADDRESS))] if item else None)


def _address_of(saved: StoredRecording | Path) -> Address:
    return (
        (RECORDED_FILES, saved.name) if isinstance(saved, Path) else (saved.subject, _RECORDINGS, saved.name)
    )
