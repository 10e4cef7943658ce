"""The Identify workspace: the operator's side of the desk."""

from concurrent.futures import Future

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QHeaderView, QLineEdit, QSizePolicy, QTreeWidgetItem, QWidget

from thermogui.gui.views.live_view import LiveView
from thermogui.gui.widgets import beeps
from thermogui.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    frame,
    label,
    panel,
    row,
    scrolling,
    set_tone,
    table,
)
from thermogui.gui.widgets.dialogs import FormDialog, chosen_code, people_choice
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.identify.explanation_view import ExplanationView
from thermogui.station.app.station import Station
from thermogui.station.desk.desk import Attempt, DeskStatus
from thermogui.station.desk.explanation import Explanation, reasons_in_words
from thermogui.station.desk.prompts import (
    Card,
    about_last,
    advice_when_good,
    decision_card,
    desk_cue,
    waiting_card,
)
from thermogui.station.live.prompts import Cue
from thermogui.station.matching.galleries import PHOTOS
from thermogui.station.preferences import last_operator


class IdentifyWorkspace(QWidget):
    """The live picture, the outcome for the person in it, and the reasons for the last decision."""

    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        self._station, self._futures, self._notices = station, futures, futures.notices
        self._explained: Attempt | None = None
        self.cue = Cue("", "")
        self.live = LiveView(station)
        self.outcome = label(style="outcome", centred=True)
        self.verdict = label(style="verdict", wrap=True, centred=True)
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.detail = label(wrap=True, centred=True)
        lines = column(STRETCH, self.outcome, self.verdict, self.detail, STRETCH, margin=8, spacing=0)
        self.card = frame(lines, "card")
        self.card.setFixedHeight(132)
        self.verifies = QCheckBox("&Verify a claimed code")
        self.verifies.toggled.connect(self._set_verifying)
        self.claim = QLineEdit(placeholderText="Type or scan it, then Enter", maxLength=100)
        self.claim.setEnabled(False)
        self.claim.returnPressed.connect(self._claim)
        self.explanation = ExplanationView()
        self.reasons = label(style="muted", wrap=True)
        self.candidates = table("", "Person", "Score", widths=[30])
        self.candidates.setSelectionMode(self.candidates.SelectionMode.NoSelection)
        self.candidates.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.candidates.header().setStretchLastSection(False)
        self.candidates.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.candidates.setFixedHeight(175)
        self.override = button("&Override…", self._override)
        self.add_template = button("Add as te&mplate…", self._add_template)
        self.about = label(wrap=True)
        self.details = frame(column(self.explanation, self.reasons, self.candidates, spacing=6), "sheet")
        sheet = scrolling(frame(column(self.about, self.details, STRETCH, spacing=6), "sheet"))
        heading = row(label("LAST DECISION", "heading"), STRETCH, self.override, self.add_template)
        last = panel(heading, sheet, grow=sheet)
        side = frame(column(self.card, row(self.verifies, self.claim), last, spacing=8, grow=last))
        side.setFixedWidth(520)
        self.setLayout(row(self.live, side, margin=12, spacing=12, grow=self.live))
        self.setFocusProxy(self.verifies)

    def showEvent(self, event: QShowEvent) -> None:
        self._set_open(True)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a desk goes on while the operator's window is minimised
            self._set_open(False)

    def refresh(self) -> None:
        desk = self._station.desk
        status = desk.status if desk else DeskStatus()
        last = status.last
        surface = self._station.study.surface
        self.cue = desk_cue(status, self._station.trait, surface) if desk else Cue("Out of service", "")
        self.live.display(status.view, advice_when_good(status))
        card = self._card_for(status)
        self.outcome.setText(card.outcome)
        self.verdict.setText(card.headline)
        self.detail.setText(card.detail)
        set_tone(self.card, card.tone)
        self.override.setEnabled(last is not None)
        self.add_template.setEnabled(bool(last and last.probe))
        if last is not self._explained:
            self._explain(last)
        if last is None:
            self.reasons.setText(self._station.open_study.state)
        about, is_shown = about_last(status)
        self.about.setText(about)
        self.about.setVisible(bool(about))
        self.details.setVisible(is_shown)

    def _set_open(self, is_open: bool) -> None:
        if self._station.desk:
            self._station.desk.set_open(is_open)

    def _set_verifying(self, is_verifying: bool) -> None:
        self.claim.setEnabled(is_verifying)
        self.claim.setFocus()
        if desk := self._station.desk:
            desk.require_claims(is_verifying)

    def _claim(self) -> None:
        if self._station.desk:
            self._station.desk.claim(self.claim.text())
        self.claim.clear()

    def _card_for(self, status: DeskStatus) -> Card:
        station = self._station
        if status.decision:
            return decision_card(status.decision, self.cue, station.label)
        if not station.loading.done():
            return Card("", "One moment", "Loading the enrolled people…")
        if status.view is None:
            return Card("", "No signal" if station.live else "No camera", "")
        return waiting_card(status, self.cue, station.label, len(station.catalogue.people))

    def _explain(self, attempt: Attempt | None) -> None:
        self._explained = attempt
        self.candidates.clear()
        self.explanation.display(None)
        if attempt is None:
            return
        beeps.beep(self, beeps.GOOD if attempt.decision.subject else beeps.PROBLEM)
        decision = attempt.decision
        for rank, candidate in (*enumerate(decision.candidates, 1), *enumerate(decision.others[:2], 1)):
            name = self._station.label(candidate.subject)
            code = candidate.subject
            who = name if name == code else f"{name}  ({code})"
            if candidate in decision.others:
                who += ", by thermal face" if decision.gallery == PHOTOS else ", by photo"
            self.candidates.addTopLevelItem(QTreeWidgetItem([str(rank), who, f"{candidate.score:#.3g}"]))
        self.reasons.setText(reasons_in_words(attempt.decision))
        self._futures.follow(self._station.loader.explain(attempt), self._show_explanation)

    def _show_explanation(self, explanation: Explanation) -> None:
        if explanation.attempt is self._explained:
            self.explanation.display(explanation)

    def _override(self) -> None:
        attempt = self._explained
        if attempt is None:
            return
        who = people_choice(self._station.catalogue)
        who.insertItem(0, "Nobody in the study", "")
        reason = QLineEdit()

        def override() -> Future[None]:
            code = chosen_code(who) or None
            return self._station.editor.override(attempt, code, reason.text(), last_operator())

        text = f"Log who the person at {attempt.entry.at:%H:%M:%S} really was."
        fields = {"&Who it was": who, "&Reason": reason}
        FormDialog(self, self._futures, "Override", text, fields, override, self._overridden)

    def _overridden(self, _: None) -> None:
        self._notices.show_info("The override is logged.")

    def _add_template(self) -> None:
        attempt = self._explained
        if attempt is None:
            return
        who = people_choice(self._station.catalogue, first=attempt.decision.subject)
        reason = QLineEdit()

        def add() -> Future[None]:
            code = chosen_code(who)
            return self._station.editor.add_as_template(attempt, code, reason.text(), last_operator())

        text = f"Enrol the burst of {attempt.entry.at:%H:%M:%S}. "
        text += "From then on, whoever showed it is recognised as this person."
        fields = {"&Who it was": who, "&Confirmed by": reason}
        FormDialog(self, self._futures, "Add as template", text, fields, add, self._template_added)

    def _template_added(self, _: None) -> None:
        self._notices.show_info("The template is added, and logged.")
