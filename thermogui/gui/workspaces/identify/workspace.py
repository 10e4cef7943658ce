"""The Identify workspace: the operator's side of the desk."""

from concurrent.futures import Future

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSizePolicy, QWidget

from thermogui.gui.views.live_view import LiveView
from thermogui.gui.widgets import beeps
from thermogui.gui.widgets.builders import (
    STRETCH,
    button,
    choice,
    column,
    frame,
    label,
    panel,
    row,
    scrolling,
    set_tone,
)
from thermogui.gui.widgets.dialogs import FormDialog, chosen_code, people_choice
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.progress_line import progress_in_words
from thermogui.gui.workspaces.identify.evidence_view import EvidenceView
from thermogui.gui.workspaces.identify.explanation_view import ExplanationView
from thermogui.station.app.station import Station
from thermogui.station.desk.explanation import Explanation
from thermogui.station.desk.prompts import (
    Card,
    about_last,
    decision_card,
    desk_cue,
    under_the_picture,
    waiting_card,
)
from thermogui.station.desk.reasons import reasons_in_words
from thermogui.station.desk.status import Attempt, DeskStatus
from thermogui.station.live.prompts import Cue
from thermogui.station.preferences import last_operator

_USUAL_RATES = 0.05, 0.01, 0.001, 0.0001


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
        self.evidence = EvidenceView(self.explanation)
        self.fpir = choice("False alarm rate", [])
        self.fpir.setToolTip("The share of strangers who may get a name, over their whole turn.")
        self.fpir.activated.connect(self._set_fpir)
        self._list_rates()
        self.override = button("&Override…", self._override)
        self.add_template = button("Add as te&mplate…", self._add_template)
        self.about = label(wrap=True)
        self.details = frame(column(self.reasons, self.evidence, spacing=6), "sheet")
        sheet = scrolling(frame(column(self.about, self.details, STRETCH, spacing=6), "sheet"))
        heading = row(label("LAST DECISION", "heading"), STRETCH, self.override, self.add_template)
        last = panel(heading, sheet, grow=sheet)
        rate = row(label("False alarm rate (FPIR)", "muted"), self.fpir, STRETCH)
        side = frame(column(self.card, row(self.verifies, self.claim), rate, last, spacing=8, grow=last))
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
        self.cue = desk_cue(status, surface) if desk else Cue("Out of service", "")
        self.live.display_saying(status.view, *under_the_picture(self.cue))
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

    def _list_rates(self) -> None:
        current = self._station.study.manifest.desk.fpir
        for rate in sorted({*_USUAL_RATES, current}, reverse=True):
            self.fpir.addItem(f"1 in {1 / rate:,.0f}", rate)
        self.fpir.setCurrentIndex(self.fpir.findData(current))

    def _set_fpir(self) -> None:
        self._futures.follow(self._station.editor.set_fpir(self.fpir.currentData()))

    def _claim(self) -> None:
        if self._station.desk:
            self._station.desk.claim(self.claim.text())
        self.claim.clear()

    def _card_for(self, status: DeskStatus) -> Card:
        station = self._station
        if status.decision:
            return decision_card(status.decision, self.cue, station.label)
        if not station.loading.done():
            stage = progress_in_words(station.open_study.job.progress)
            return Card("", "One moment", stage or "Loading the enrolled people…")
        if status.view is None:
            return Card("", "No signal" if station.live else "No camera", "")
        return waiting_card(status, self.cue, station.label, len(station.catalogue.people))

    def _explain(self, attempt: Attempt | None) -> None:
        self._explained = attempt
        station = self._station
        self.evidence.display(attempt.decision if attempt else None, station.study.surface, station.label)
        self.explanation.display(None)
        if attempt is None:
            return
        if not attempt.decision.next:
            beeps.beep(self, beeps.GOOD if attempt.decision.subject else beeps.PROBLEM)
        self.reasons.setText(reasons_in_words(attempt.decision, station.label))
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
