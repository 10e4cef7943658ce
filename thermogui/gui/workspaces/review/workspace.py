"""The Review workspace: it passes what is chosen in the list to the player and the panels."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QSplitter, QTabWidget, QWidget

from thermogui.core.arrays import Image
from thermogui.evaluation.results import Pair
from thermogui.files.read_options import AmbiguousError
from thermogui.gui.views.colour_maps import Colouring
from thermogui.gui.widgets.builders import column, panel, scrolling
from thermogui.gui.widgets.dialogs import FormDialog
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.saved_layout import keep, recalled
from thermogui.gui.widgets.unit_fields import UnitFields
from thermogui.gui.workspaces.review.actions import Actions
from thermogui.gui.workspaces.review.browser import Browser
from thermogui.gui.workspaces.review.display_panel import DisplayPanel
from thermogui.gui.workspaces.review.measure_panel import MeasurePanel
from thermogui.gui.workspaces.review.metadata_panel import facts_of, photo_facts, sheet_of
from thermogui.gui.workspaces.review.player import COMPARISON, PICTURE, Player
from thermogui.gui.workspaces.review.radiometry_panel import RadiometryPanel
from thermogui.station.app.station import Station
from thermogui.station.error_log import reported
from thermogui.station.review.sequence import ReviewSequence
from thermogui.study.catalogue import Stored
from thermogui.study.photos import StoredPhoto
from thermogui.study.sessions import StoredBurst


class ReviewWorkspace(QWidget):
    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        self._station, self._futures, self._notices = station, futures, futures.notices
        self._wanted: Stored | ReviewSequence | None = None
        self._pair_to_open: Pair | None = None
        self.facts: dict[str, str] = {}
        self.browser = Browser(station, futures, self._choose)
        self.player = Player(station, futures, self._on_frame)
        self.display = DisplayPanel(self._colour)
        self.measure = MeasurePanel(
            station, futures, self.player.picture, lambda each: self._annotate(measurements=each)
        )
        self.objects = RadiometryPanel(lambda correction: self._annotate(correction=correction))
        self.menu = Actions(self, station, futures, self.player)
        self._menu_button = QPushButton("Actio&ns")
        self._menu_button.setMenu(self.menu)
        self.player.tools.addWidget(self._menu_button)
        self._sheet = scrolling(QWidget())
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setObjectName("small")
        self.tabs.tabBar().setDrawBase(False)
        for title, page in (
            ("Facts", self._sheet),
            ("Display", self.display),
            ("Measure", self.measure),
            ("Object", self.objects),
        ):
            self.tabs.addTab(page, title)
        self.tabs.currentChanged.connect(self._on_frame)
        self.splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        for part in (panel(self.browser), self.player, panel(self.tabs)):
            self.splitter.addWidget(part)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([300, 620, 330])
        self.splitter.restoreState(recalled("review"))
        self.setLayout(column(self.splitter, margin=12))
        self.setFocusProxy(self.browser.tree)
        self._choose(None)

    @property
    def reviewed(self) -> ReviewSequence | None:
        return self.player.reviewed

    def showEvent(self, event: QShowEvent) -> None:
        if self._station.open_study.why_read_only:  # the other station may have added to it
            self._futures.follow(self._station.open_study.reloaded())
        if (
            not isinstance(self._wanted, ReviewSequence | None)
            and self._wanted.subject not in self._station.catalogue.people
        ):
            self._choose(None)

    def hideEvent(self, event: QHideEvent) -> None:
        keep("review", self.splitter.saveState())

    def refresh(self) -> None:
        self.browser.refresh()
        self.player.refresh()
        if self._pair_to_open and self.browser.is_current:
            self._open_pair(self._pair_to_open)

    def compare(self, pair: Pair) -> None:
        """Show a probe above what it was scored against, once both are listed."""
        self.browser.clear_filters()
        self._pair_to_open = pair

    def open_file(self, path: Path) -> None:
        def opened(work: Future[list[ReviewSequence]]) -> None:
            if isinstance(error := work.exception(), AmbiguousError):
                fields = UnitFields()
                text = f"{error.doubt} What do its values mean?"
                FormDialog(
                    self,
                    self._futures,
                    "Open",
                    text,
                    fields.rows,
                    lambda: loader.open_file(path, fields.read_options()),
                    self.browser.add_files,
                )
            elif error:
                self._notices.complain(reported(error))
            else:
                self.browser.add_files(work.result())

        loader = self._station.loader
        self._futures.when_done(loader.open_file(path, self._station.setup.acquisition.read_options), opened)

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
        wanted = self._wanted
        self.player.mode.setCurrentText(PICTURE)
        self.player.show_other(
            f"{kind} pair, scoring {pair.score:.3g}. Above: {pair.probe}. Below: {pair.reference}."
        )
        if isinstance(other, StoredPhoto):
            self._futures.follow(
                loader.photo(other),
                lambda pixels: below.display_photo(pixels) if wanted is self._wanted else None,
            )
        elif isinstance(other, StoredBurst):
            self._futures.follow(
                loader.first_view(other),
                lambda view: below.display(view) if wanted is self._wanted else None,
            )

    def _choose(self, chosen: Stored | ReviewSequence | None) -> None:
        before, self._wanted = self._wanted, chosen
        if (
            isinstance(before, StoredBurst)
            and self.reviewed
            and isinstance(chosen, StoredBurst)
            and self.reviewed.stored
            and (chosen.session, chosen.number) == (self.reviewed.stored.session, self.reviewed.stored.number)
            and chosen.header == self.reviewed.stored.header
        ):
            self._load(replace(self.reviewed, stored=chosen))
            return
        self.player.show_other("")
        self.player.comparison.blank()
        if self.player.mode.currentText() == COMPARISON or isinstance(chosen, StoredPhoto):
            self.player.mode.setCurrentText(PICTURE)
        # Never one person's picture beside another's name.
        self._load(chosen if isinstance(chosen, ReviewSequence) else None)
        self.player.picture.absent.setText("" if chosen else "Nothing to show. Drop a file here to open it.")
        if isinstance(chosen, StoredBurst):
            self._futures.follow(
                self._station.loader.open_stored(chosen),
                lambda reviewed: self._load(reviewed) if chosen is self._wanted else None,
            )
        elif isinstance(chosen, StoredPhoto):
            self._futures.follow(self._station.loader.photo(chosen), partial(self._show_photo, chosen))

    def _load(self, reviewed: ReviewSequence | None) -> None:
        self.player.load(reviewed)
        self.measure.load(reviewed)
        self.objects.load(reviewed)
        self.menu.offer(reviewed, None)
        self._menu_button.setEnabled(reviewed is not None)
        person = (
            self._station.catalogue.people.get(reviewed.stored.subject)
            if reviewed and reviewed.stored
            else None
        )
        self._show_facts(facts_of(reviewed, person) if reviewed else {})

    def _show_photo(self, photo: StoredPhoto, pixels: Image) -> None:
        if photo is self._wanted and (person := self._station.catalogue.people.get(photo.subject)):
            self.player.picture.display_photo(pixels)
            self.menu.offer(None, photo)
            self._menu_button.setEnabled(True)
            self._show_facts(photo_facts(photo, person))

    def _show_facts(self, facts: dict[str, str]) -> None:
        if facts != self.facts or not facts:
            self.facts = facts
            self._sheet.setWidget(sheet_of(facts))

    def _annotate(self, **changes: Any) -> None:
        if self.reviewed:
            self._load(reviewed := replace(self.reviewed, **changes))
            if reviewed.stored:
                self._futures.follow(self._station.loader.keep(reviewed))
            else:
                self.browser.update_sequence(reviewed)

    def _colour(self, colouring: Colouring) -> None:
        for picture in (self.player.picture, self.player.other):
            picture.set_colouring(colouring)
        self._on_frame()

    def _on_frame(self) -> None:
        if view := self.player.picture.view:
            self.display.show_frame(view)
            self.measure.show_frame()
