"""The Review workspace."""

from concurrent.futures import Future

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QScrollArea,
    QSlider,
    QStackedWidget,
    QTreeWidgetItem,
    QWidget,
)

from thermogui.evaluation.results import Pair
from thermogui.gui.burst_facts import facts_of, verdict_of
from thermogui.gui.notices import Notices
from thermogui.gui.stokes_view import StokesView
from thermogui.gui.thermal_view import ThermalView
from thermogui.gui.widgets import column, frame, label, panel, row, table
from thermogui.station.catalogue import Catalogue
from thermogui.station.polarised import StokesDisplay
from thermogui.station.station import Reviewed, Station
from thermogui.study.sessions import StoredBurst

_KEY = Qt.ItemDataRole.UserRole


class ReviewWorkspace(QWidget):
    def __init__(self, station: Station, notices: Notices) -> None:
        super().__init__()
        self._station, self._notices = station, notices
        self._catalogue: Catalogue | None = None
        self._bursts: dict[str, StoredBurst] = {}
        self._items: dict[str, QTreeWidgetItem] = {}
        self._wanted: StoredBurst | None = None
        self.shown: Reviewed | None = None

        self.tree = table("")
        self.tree.setRootIsDecorated(True)
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.tree.currentItemChanged.connect(self._choose)
        self.picture = ThermalView("")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._show_frame)
        self.position = label(style="muted")
        self.overlay = QCheckBox("Overlay")
        self.overlay.setChecked(True)
        self.overlay.toggled.connect(self.picture.set_overlaid)
        self.stokes = StokesView()
        self.polarised = QCheckBox("Polarisation")
        self.polarised.toggled.connect(lambda: self._show_frame(self.slider.value()))
        self._pages = QStackedWidget()
        self.other, self.other_caption = ThermalView(""), label(style="muted", wrap=True)
        self._pair_to_open: Pair | None = None
        self._pair_shown: Pair | None = None
        both = column(self.picture, self.other_caption, self.other, grow=self.picture)
        both.setStretchFactor(self.other, 1)
        self._thermal = frame(both)
        self._pages.addWidget(self._thermal)
        self._pages.addWidget(self.stokes)
        self._stokes_work: Future[StokesDisplay] | None = None
        self._details = QScrollArea(widgetResizable=True)
        self._details.setFrameShape(QScrollArea.Shape.NoFrame)
        self._details.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.facts: dict[str, str] = {}
        self._show(None)
        self._set_comparing(None)

        middle = column(
            self._pages,
            row(self.slider, self.position, self.overlay, self.polarised, grow=self.slider),
            grow=self._pages,
        )
        people = panel(label("PEOPLE, SESSIONS AND BURSTS", "heading"), self.tree, width=300)
        details = panel(label("THIS BURST", "heading"), self._details, width=330)
        self.setLayout(row(people, middle, details, margin=12, spacing=12, grow=middle))

    def showEvent(self, event: QShowEvent) -> None:
        self._notices.follow(self._station.refresh_catalogue())

    def refresh(self) -> None:
        catalogue = self._station.catalogue
        if catalogue is not self._catalogue:
            if catalogue != self._catalogue:
                self._pair_to_open = self._pair_to_open or self._pair_shown  # refilling the list closes it
                self._fill(catalogue)
            self._catalogue = catalogue
        pair = self._pair_to_open
        if pair and str(pair.probe) in self._bursts and str(pair.reference) in self._bursts:
            self._open_pair(pair)

    def compare(self, pair: Pair) -> None:
        """Show a probe above the enrolled burst that it was scored against, once both are listed."""
        self._pair_to_open = pair

    def _open_pair(self, pair: Pair) -> None:
        self._pair_to_open = None
        self.tree.setCurrentItem(self._items[str(pair.probe)])
        kind, wanted = "A genuine" if pair.is_genuine else "An impostor", self._wanted
        self.other_caption.setText(
            f"{kind} pair, scoring {pair.score:.3g}. Above: {pair.probe}. Below: {pair.reference}."
        )
        self._set_comparing(pair)
        loading = self._station.review(self._bursts[str(pair.reference)])
        self._notices.follow(
            loading, lambda other: self.other.display(other.views[0]) if wanted is self._wanted else None
        )

    def _set_comparing(self, pair: Pair | None) -> None:
        self._pair_shown = pair
        self.other.display(None)
        self.other.setVisible(pair is not None)
        self.other_caption.setVisible(pair is not None)

    def _fill(self, catalogue: Catalogue) -> None:
        current = self.tree.currentItem()
        chosen = current.data(0, _KEY) if current else None
        self.tree.clear()
        self._bursts, self._items = {}, {}
        for code, person in catalogue.people.items():
            top = QTreeWidgetItem(self.tree, [code if person.label == code else f"{code}  {person.label}"])
            for name, bursts in person.sessions.items():
                started_at = bursts[0].header.started_at if bursts else None
                session = QTreeWidgetItem(top, [f"{name}  {started_at:%Y-%m-%d}" if started_at else name])
                for stored in bursts:
                    key = f"{code} / {name} / {stored.number}"  # as an evaluation names it
                    self._bursts[key] = stored
                    text = f"{stored.number}  {stored.header.side or ''}  {verdict_of(stored)}"
                    item = self._items[key] = QTreeWidgetItem(session, [text])
                    item.setData(0, _KEY, key)
                    if key == chosen:
                        self.tree.setCurrentItem(item)
        self.picture.absent.setText("" if catalogue.people else "This study is empty.")
        if self.tree.currentItem() is None and (first := self.tree.topLevelItem(0)):
            self.tree.setCurrentItem(first)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        """A person or a session opens at its first burst."""
        while item and item.childCount():
            item.setExpanded(True)
            item = item.child(0)
        self._wanted = self._bursts.get(item.data(0, _KEY)) if item else None
        self._set_comparing(None)
        self._show(None)  # never one person's picture beside another's name
        if self._wanted:
            self._notices.follow(self._station.review(self._wanted), self._loaded)

    def _loaded(self, reviewed: Reviewed) -> None:
        if reviewed.stored is self._wanted:
            self._show(reviewed)

    def _show(self, reviewed: Reviewed | None) -> None:
        self.shown = reviewed
        self.slider.setEnabled(bool(reviewed and len(reviewed.views) > 1))
        self.slider.setRange(0, len(reviewed.views) - 1 if reviewed else 0)
        self.slider.setValue(0)
        self._show_frame(0)
        people = self._station.catalogue.people
        self._show_facts(
            facts_of(reviewed, people[reviewed.stored.session.subject].subject) if reviewed else {}
        )

    def _show_frame(self, index: int) -> None:
        views = self.shown.views if self.shown else []
        self.picture.display(views[index] if views else None)
        self._show_stokes(index)
        elapsed_s = views[index].frame.timestamp_s - views[0].frame.timestamp_s if views else 0
        self.position.setText(f"Frame {index + 1} of {len(views)}  ·  {elapsed_s:.2f} s" if views else "")

    def _show_stokes(self, index: int) -> None:
        """Recomputed from the raw frames. While the slider moves, only the last frame asked for counts."""
        self._pages.setCurrentWidget(self.stokes if self.polarised.isChecked() else self._thermal)
        self._stokes_work = None
        if self.shown is None or not self.polarised.isChecked():
            self.stokes.display(None)
            return
        work = self._stokes_work = self._station.stokes_of(self.shown.burst.frame(index))
        self._notices.follow(
            work, lambda shown: self.stokes.display(shown) if work is self._stokes_work else None
        )

    def _show_facts(self, facts: dict[str, str]) -> None:
        self.facts = facts
        form = QFormLayout(verticalSpacing=7, horizontalSpacing=12)
        form.setContentsMargins(0, 0, 0, 0)
        for title, text in facts.items():
            value = label(text or "\N{EN DASH}", wrap=True)
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            form.addRow(label(title, "muted"), value)
        self._details.setWidget(frame(form, "sheet"))
