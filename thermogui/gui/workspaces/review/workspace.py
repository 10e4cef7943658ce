"""The Review workspace: it passes what is chosen in the list to the player and the panels."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QSplitter, QWidget

from thermogui.core.arrays import Image
from thermogui.core.frames import Frame
from thermogui.evaluation.results import Pair
from thermogui.files.read_options import AmbiguousError
from thermogui.gui.views.colour_maps import Colouring
from thermogui.gui.views.display_panel import DisplayPanel
from thermogui.gui.widgets.builders import button, column, panel, scrolling, small_tabs
from thermogui.gui.widgets.dialogs import FormDialog
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.saved_layout import load_state, save_state
from thermogui.gui.widgets.unit_fields import UnitFields
from thermogui.gui.workspaces.review.actions import Actions
from thermogui.gui.workspaces.review.browser import Browser, Leaf
from thermogui.gui.workspaces.review.exports import Exports
from thermogui.gui.workspaces.review.measuring import Measuring
from thermogui.gui.workspaces.review.metadata_panel import metadata_sheet, photo_metadata, sequence_metadata
from thermogui.gui.workspaces.review.player import COMPARISON, PICTURE, Player
from thermogui.gui.workspaces.review.radiometry_panel import RadiometryPanel
from thermogui.station.app.recording_controller import Saved, recordings_folder
from thermogui.station.app.station import Station
from thermogui.station.error_log import reported
from thermogui.station.review.sequence import ReviewSequence
from thermogui.study.photos import StoredPhoto
from thermogui.study.recordings import StoredRecording
from thermogui.study.records import Correction
from thermogui.study.sessions import StoredBurst

_Result = TypeVar("_Result")


class ReviewWorkspace(QWidget):
    """The browser, the player and the panels, side by side."""

    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        self._station, self._futures, self._notices = station, futures, futures.notices
        self._wanted: Leaf | None = None
        self._last_saved: Saved | None = None
        self._pair_to_open: Pair | None = None
        self.facts: dict[str, str] = {}
        self.browser = Browser(station, futures, self._choose)
        self.player = Player(station, futures, self._on_frame)
        self.display = DisplayPanel(self._colour, self._subtract)
        self.measuring = Measuring(station, futures, self.player, lambda each: self._annotate(regions=each))
        self.measure = self.measuring.tools
        self.objects = RadiometryPanel(self._correct)
        self.exports = Exports(
            self, station, futures, self.player, self.measuring, lambda: self.browser.open_files
        )
        self.export_button = button("Export…", self.exports.measurements, "small")
        self.measure.buttons.addWidget(self.export_button)
        self.menu = Actions(
            self, station, futures, self.player, self.exports, lambda: self.browser.open_files
        )
        self._menu_button = QPushButton("Actio&ns")
        self._menu_button.setMenu(self.menu)
        self.player.tools.addWidget(self._menu_button)
        self._sheet = scrolling(QWidget())
        pages = {
            "Facts": self._sheet,
            "Display": self.display,
            "Measure": self.measure,
            "Object": self.objects,
        }
        self.tabs = small_tabs(pages)
        self.tabs.currentChanged.connect(self._on_frame)
        self.splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        for part in (panel(self.browser), self.player, panel(self.tabs)):
            self.splitter.addWidget(part)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([280, 640, 350])
        self.splitter.restoreState(load_state("review"))
        self.setLayout(column(self.splitter, margin=12))
        self.setFocusProxy(self.browser.tree)
        self._choose(None)

    @property
    def reviewed(self) -> ReviewSequence | None:
        return self.player.reviewed

    def showEvent(self, event: QShowEvent) -> None:
        if self._station.open_study.why_read_only:  # the other station may have added to it
            self._futures.follow(self._station.open_study.reloaded())
        self._list_recorded()
        wanted, people = self._wanted, self._station.catalogue.people
        if isinstance(wanted, StoredBurst | StoredPhoto | StoredRecording) and wanted.subject not in people:
            self._choose(None)

    def hideEvent(self, event: QHideEvent) -> None:
        save_state("review", self.splitter.saveState())

    def refresh(self) -> None:
        self.browser.refresh()
        self.player.refresh()
        self.measuring.refresh()
        saved = self._station.recordings.last if self._station.recordings else None
        if saved and saved != self._last_saved:
            self._last_saved = saved
            self._list_recorded()
            if not self._pair_to_open:
                self.browser.go_to(saved.item)
        if self._pair_to_open and self.browser.is_current:
            self._open_pair(self._pair_to_open)

    def compare(self, pair: Pair) -> None:
        """Show a probe above what it was scored against, once both are listed."""
        self.browser.clear_filters()
        self._pair_to_open = pair

    def open_file(self, path: Path) -> None:
        def opened(work: Future[list[ReviewSequence]]) -> None:
            if isinstance(error := work.exception(), AmbiguousError):
                self._ask_unit(path, error.doubt)
            elif error:
                self._notices.show_error(reported(error))
            else:
                self._add_files(work.result())

        read_options = self._station.setup.acquisition.read_options
        self._futures.when_done(
            self._station.loader.open_file(path, read_options), opened, doing=f"Opening {path.name}"
        )

    def _ask_unit(self, path: Path, doubt: str) -> None:
        fields = UnitFields()

        def reopen() -> Future[list[ReviewSequence]]:
            return self._station.loader.open_file(path, fields.read_options())

        text = f"{doubt} How should it be read?"
        FormDialog(self, self._futures, "Open", text, fields.rows, reopen, self._add_files)

    def _add_files(self, opened: list[ReviewSequence]) -> None:
        self.browser.add_files(opened)
        if notes := opened[0].notes:
            self._notices.show_info(f"{opened[0].title}: {'; '.join(notes)}.")

    def _follow_while_chosen(self, work: Future[_Result], show: Callable[[_Result], None]) -> None:
        """Show the result of `work`, unless something else has been chosen meanwhile."""
        chosen = self._wanted

        def finished(_: Future[_Result]) -> None:
            fault = reported(error) if (error := work.exception()) else ""
            if chosen is not self._wanted:
                return
            if fault:
                self._notices.show_error(fault)
                self.player.say(fault)
            else:
                show(work.result())

        self._futures.when_done(work, finished, doing="Reading")

    def _opened_recorded(self, opened: list[ReviewSequence]) -> None:
        self.browser.update_sequence(opened[0])
        self._load_recording(opened[0])

    def _load_recording(self, reviewed: ReviewSequence) -> None:
        self._load(reviewed)
        if reviewed.regions:  # whose table is the legend of the curves
            self.tabs.setCurrentWidget(self.measure)
        if reviewed.file_notes:
            self._notices.show_info(f"{reviewed.title}: {'; '.join(reviewed.file_notes)}.")

    def _open_pair(self, pair: Pair) -> None:
        self._pair_to_open = None
        probe, reference = (
            (item.subject, item.session_name, str(item.number)) for item in (pair.probe, pair.reference)
        )
        other = self.browser.leaf(reference)
        loader = self._station.loader
        below = self.player.other
        self.browser.select(probe)
        kind = "A genuine" if pair.is_genuine else "An impostor"
        self.player.mode.setCurrentText(PICTURE)
        caption = f"{kind} pair, scoring {pair.score:.3g}. Above: {pair.probe}. Below: {pair.reference}."
        self.player.show_other(caption)
        if isinstance(other, StoredPhoto):
            self._follow_while_chosen(loader.photo(other), below.display_photo)
        elif isinstance(other, StoredBurst):
            self._follow_while_chosen(loader.first_view(other), below.display)

    def _choose(self, chosen: Leaf | None) -> None:
        if isinstance(chosen, StoredRecording | Path) and chosen == self._wanted:  # it was only listed anew
            return
        self._wanted = chosen
        if isinstance(chosen, StoredBurst) and self.reviewed and _is_same_burst(chosen, self.reviewed.stored):
            self._load(replace(self.reviewed, stored=chosen))  # with its new notes, and at the same frame
            return
        if isinstance(chosen, ReviewSequence) and self.reviewed and chosen.sequence is self.reviewed.sequence:
            return
        self.player.show_other("")
        self.player.comparison.blank()
        if self.player.mode.currentText() == COMPARISON or isinstance(chosen, StoredPhoto):
            self.player.mode.setCurrentText(PICTURE)
        # Never one person's picture beside another's name.
        self._load(chosen if isinstance(chosen, ReviewSequence) else None)
        if chosen is None:
            self.player.say("Nothing to show. Drop a file here to open it.")
        elif isinstance(chosen, StoredBurst):
            self._follow_while_chosen(self._station.loader.open_stored(chosen), self._load)
        elif isinstance(chosen, StoredRecording):
            self._follow_while_chosen(self._station.loader.open_stored(chosen), self._load_recording)
        elif isinstance(chosen, Path):
            read_options = self._station.setup.acquisition.read_options
            self._follow_while_chosen(
                self._station.loader.open_file(chosen, read_options), self._opened_recorded
            )
        elif isinstance(chosen, StoredPhoto):
            self._futures.follow(self._station.loader.photo(chosen), partial(self._show_photo, chosen))

    def _load(self, reviewed: ReviewSequence | None) -> None:
        self.player.load(reviewed)
        if self.player.picture.reference is None:
            self.measuring.reference = None
        self.measuring.load(reviewed)
        self.objects.load(reviewed)
        self.menu.offer(reviewed, None)
        self._menu_button.setEnabled(reviewed is not None)
        stored = (reviewed.stored or reviewed.kept) if reviewed else None
        person = self._station.catalogue.people.get(stored.subject) if stored else None
        self._show_facts(sequence_metadata(reviewed, person) if reviewed else {})

    def _show_photo(self, photo: StoredPhoto, pixels: Image) -> None:
        if photo is self._wanted and (person := self._station.catalogue.people.get(photo.subject)):
            self.player.show_photo(pixels)
            self.menu.offer(None, photo)
            self._menu_button.setEnabled(True)
            self._show_facts(photo_metadata(photo, person))

    def _show_facts(self, facts: dict[str, str]) -> None:
        if facts != self.facts or not facts:
            self.facts = facts
            self._sheet.setWidget(metadata_sheet(facts))

    def _annotate(self, **changes: Any) -> None:
        if self.reviewed:
            reviewed = replace(self.reviewed, **changes)
            self._load(reviewed)
            if reviewed.stored or reviewed.kept:
                self._futures.follow(self._station.loader.keep(reviewed))
            else:
                self.browser.update_sequence(reviewed)

    def _colour(self, colouring: Colouring) -> None:
        for picture in (self.player.picture, self.player.other):
            picture.set_colouring(colouring)
        self.measuring.redraw()
        self._on_frame()

    def _correct(self, correction: Correction | None) -> None:
        self._annotate(correction=correction)
        if self.reviewed and (index := self.measuring.reference) is not None:  # which must be corrected alike
            reading = self._station.loader.view(self.reviewed, index, self.player.trait, is_located=False)
            self._follow_while_chosen(
                reading, lambda view: self._use_reference(view.frame, self.measuring.reference)
            )

    def _subtract(self, is_wanted: bool) -> None:
        if is_wanted and (view := self.player.picture.view):
            self._use_reference(view.frame, self.player.index)
        else:
            self._use_reference(None, None)

    def _use_reference(self, frame: Frame | None, index: int | None) -> None:
        self.measuring.reference = index
        self.player.picture.set_reference(None if index is None else frame)
        self.measuring.redraw()
        self._on_frame()

    def _on_frame(self) -> None:
        if self.player.picture.reference is None:
            self.measuring.reference = None
        self.display.show_frame(self.player.picture)
        self.measuring.show_frame()

    def _list_recorded(self) -> None:
        recordings = self._station.recordings

        def show(paths: list[Path]) -> None:
            self.browser.list_recorded(
                [path for path in paths if not recordings or path != recordings.unfinished]
            )

        self._futures.follow(self._station.loader.files_in(recordings_folder()), show)


def _is_same_burst(one: StoredBurst, other: StoredBurst | None) -> bool:
    if other is None:
        return False
    return (one.session, one.number, one.header) == (other.session, other.number, other.header)
