"""The Identify workspace."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTreeWidgetItem, QWidget

from thermogui.gui.live_pane import LivePane
from thermogui.gui.theme import Tone
from thermogui.gui.widgets import STRETCH, column, frame, label, panel, row, set_tone, table
from thermogui.recognition.decision import Decision, Outcome
from thermogui.station.station import Station


class IdentifyWorkspace(QWidget):
    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station = station
        self._listed: Decision | None = None
        self.live = LivePane(station)
        self.outcome = label(style="outcome", centred=True)
        self.verdict = label(style="verdict", wrap=True, centred=True)
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.detail = label(wrap=True, centred=True)
        self.card = frame(
            column(STRETCH, self.outcome, self.verdict, self.detail, STRETCH, margin=16), "card"
        )
        self.candidates = table("", "Person", "Score")
        self.candidates.setSelectionMode(self.candidates.SelectionMode.NoSelection)
        self.candidates.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.candidates.setColumnWidth(0, 30)
        self.candidates.header().setStretchLastSection(False)
        self.candidates.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.candidates.setFixedHeight(160)
        self.threshold = label(style="muted", wrap=True)
        ranking = panel(label("CANDIDATES", "heading"), self.candidates, self.threshold)
        side = frame(column(self.card, ranking, spacing=12, grow=self.card))
        side.setFixedWidth(480)
        self.setLayout(row(self.live, side, margin=12, spacing=12, grow=self.live))

    def showEvent(self, event: QShowEvent) -> None:
        self._station.refresh_catalogue()  # for the name of someone whose visit is still open
        self._set_open(True)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_open(False)

    def refresh(self) -> None:
        view, desk = self._station.view, self._station.desk
        decision = desk.decision if desk else None
        when_good = "Take your hand away to finish." if decision and not decision.rejection else "Hold still…"
        self.live.refresh(view.sighting.rejection if view else None, when_good)
        *words, tone = self._words(decision) if decision else self._waiting()
        for target, text in zip((self.outcome, self.verdict, self.detail), words, strict=True):
            target.setText(text)
        set_tone(self.card, tone)
        if decision is not self._listed:
            self._list(decision)

    def _set_open(self, is_open: bool) -> None:
        if self._station.desk:
            self._station.desk.set_open(is_open)

    def _words(self, decision: Decision) -> tuple[str, str, str, Tone]:
        if code := decision.subject:
            name = self._station.label(code)
            return "✓ MATCH", name, code if code != name else "", Tone.GOOD
        if decision.rejection:
            return "! REJECTED", "Try again", decision.rejection.advice, Tone.CAUTION
        if decision.outcome is Outcome.UNSURE:
            return "? UNSURE", "Not sure", "Take the hand away, then show it or the other one.", Tone.CAUTION
        return "✗ NO MATCH", "Not recognised", "This hand matches nobody in the study.", Tone.BAD

    def _waiting(self) -> tuple[str, str, str, Tone]:
        station, view = self._station, self._station.view
        if not station.loading.done():
            return "", "One moment", "Loading the enrolled people…", Tone.NEUTRAL
        if view is None:
            return "", "No signal" if station.rig else "No camera", "", Tone.NEUTRAL
        detail = (
            station.desk and station.desk.problem
        ) or f"People in this study: {len(station.catalogue.people)}"
        return "", "Reading…" if view.is_ready else "Show your palm", detail, Tone.NEUTRAL

    def _list(self, decision: Decision | None) -> None:
        self._listed = decision
        self.candidates.clear()
        for rank, candidate in enumerate(decision.candidates if decision else (), 1):
            name, code = self._station.label(candidate.subject), candidate.subject
            who = name if name == code else f"{name}  ({code})"
            self.candidates.addTopLevelItem(QTreeWidgetItem([str(rank), who, f"{candidate.score:#.3g}"]))
        threshold = decision.threshold if decision else None
        need = f"A name needs a score of {threshold:.3g} and a clear lead. " if threshold else ""
        self.threshold.setText(need + (decision.basis if decision else ""))
