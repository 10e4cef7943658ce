"""The Enrol workspace."""

from concurrent.futures import Future
from pathlib import Path

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.files.photos import SUFFIXES
from thermogui.gui.views.landmark_editor import INSTRUCTIONS, LandmarkEditor
from thermogui.gui.views.live_view import LiveView
from thermogui.gui.widgets.builders import panel, row
from thermogui.gui.widgets.dialogs import FormDialog, files_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.enrol.subject_form import SubjectForm
from thermogui.gui.workspaces.enrol.visit_panel import VisitPanel
from thermogui.station.app.station import Station
from thermogui.station.app.study_editor import PhotoDraft
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.guided_visit import GuidedVisit
from thermogui.station.enrolment.prompts import visit_cue
from thermogui.station.live.prompts import Cue
from thermogui.study.photos import StoredPhoto


class EnrolWorkspace(QWidget):
    """The live picture, beside the person's form or the visit that is under way."""

    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        self._station, self._futures, self._notices = station, futures, futures.notices
        self.visit: GuidedVisit | None = None
        self.panel: VisitPanel | None = None
        self.cue = Cue("Welcome", "")
        self._is_busy = False
        self.live = LiveView(station)
        self.form = SubjectForm(station, self._start, self._choose_photos)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.form)
        self.setLayout(row(self.live, panel(self._pages, width=400), margin=12, spacing=12, grow=self.live))
        self.setFocusProxy(self.form.code)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.visit:
            self.visit.set_attended(False)

    def refresh(self) -> None:
        self.form.start.setEnabled(not self._is_busy)
        if not (self.visit and self.panel):
            self.cue = Cue("Welcome", "")
            self.form.refresh()
            self.live.refresh("Good. Start a visit to enrol.")
            return
        self.visit.set_attended(self.isVisible() and not self._is_busy)
        self.cue = visit_cue(self.visit.status, self._station.view)
        self.live.refresh_saying(self.cue.advice or self.cue.headline, self.cue.tone)
        self.panel.setEnabled(not self._is_busy)
        self.panel.refresh()

    def expect(self, code: str, session: str = "") -> None:
        if self.visit is None:
            self.form.code.setText(code)
            self.form.session.setText(session)
            self.form.consent.setFocus()

    def add_photos(self, sources: list[Path] | list[str]) -> None:
        """Offer each photo in turn, for the person in the form or in the visit."""
        try:
            intake = self.visit.enrolment.intake if self.visit else self.form.intake(with_answers=False)
        except ThermoguiError as error:
            self._notices.show_error(f"First say whose photo it is. {error}")
            return
        if sources:
            drafting = self._station.editor.draft_photo(sources[0])
            self._futures.follow(drafting, lambda draft: self._confirm_photo(intake, draft, sources[1:]))

    def _choose_photos(self, is_simulated: bool) -> None:
        if is_simulated:
            self.add_photos([self.form.code.text().strip()])
        elif files := files_to_open(self, "Choose photos", "Photos", SUFFIXES):
            self.add_photos(files)

    def _confirm_photo(self, intake: Intake, draft: PhotoDraft, others: list[Path] | list[str]) -> None:
        rejection, editor = draft.proposed.rejection, LandmarkEditor(draft.proposed.points)
        editor.setMinimumSize(560, 420)
        editor.display_photo(draft.photo.pixels)

        def enrol() -> Future[StoredPhoto]:
            return self._station.editor.add_photo(intake, draft, editor.placed)

        def enrolled(_: StoredPhoto) -> None:
            self._notices.show_info(f"The photo of {intake.code} is enrolled.")
            self.add_photos(others)

        verdict = f"✗ {rejection.advice}" if rejection else f"✓ A photo for {intake.code}."
        text = f"{verdict} {INSTRUCTIONS}"
        FormDialog(self, self._futures, "Enrol photo", text, {}, enrol, enrolled, editor)
        editor.setFocus()

    def _set_busy(self, is_busy: bool = False) -> None:
        self._is_busy = is_busy
        self.refresh()

    def _start(self) -> None:
        try:
            starting = self._station.visits.begin(self.form.intake(), self.form.conditions())
        except ThermoguiError as error:
            self._notices.show_error(str(error))
            return
        self._set_busy(True)
        self._futures.follow(starting, self._started, self._set_busy)

    def _started(self, visit: GuidedVisit) -> None:
        session = visit.enrolment.session
        who = "  ·  ".join(dict.fromkeys([self._station.label(visit.code), visit.code, session.name]))
        self.visit = visit
        resumed = "  ·  resumed" if visit.status.captures else ""
        self.panel = VisitPanel(visit, who + resumed, self._futures, self._finish)
        self._notices.hide()
        self._pages.setCurrentIndex(self._pages.addWidget(self.panel))
        self.panel.setFocus()
        self.refresh()

    def _finish(self) -> None:
        self._set_busy(True)
        self._futures.follow(self._station.visits.finish(), self._notices.show_info, self._finished)

    def _finished(self) -> None:
        if self.panel:
            self._pages.removeWidget(self.panel)
            self.panel.deleteLater()
        self.visit = self.panel = None
        self._set_busy(False)
        self.form.clear_person()
