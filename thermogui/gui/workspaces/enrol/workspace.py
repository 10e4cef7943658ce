"""The Enrol workspace."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.files.photos import SUFFIXES
from thermogui.gui.views.landmark_editor import INSTRUCTIONS, LandmarkEditor
from thermogui.gui.views.live_view import LiveView
from thermogui.gui.widgets.builders import panel, row
from thermogui.gui.widgets.dialogs import FormDialog, files_to_open
from thermogui.gui.widgets.end_question import EndQuestion
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.gui.workspaces.enrol.subject_form import SubjectForm
from thermogui.gui.workspaces.enrol.visit_panel import VisitPanel
from thermogui.gui.workspaces.enrol.waiting_panel import WaitingPanel
from thermogui.station.app.station import Station
from thermogui.station.app.study_editor import PhotoDraft
from thermogui.station.enrolment.enrolment import Intake, intake_on_record
from thermogui.station.enrolment.guided_visit import GuidedVisit
from thermogui.station.enrolment.prompts import visit_cue
from thermogui.station.enrolment.visit_status import Phase
from thermogui.station.live.prompts import Cue, Tone
from thermogui.study.photos import StoredPhoto

_Result = TypeVar("_Result")


class EnrolWorkspace(QWidget):
    """The live picture, between the waiting room and the person's form or the visit that is under way."""

    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        self._station, self._futures, self._notices = station, futures, futures.notices
        self.visit: GuidedVisit | None = None
        self.panel: VisitPanel | None = None
        self.cue = Cue("Welcome", "")
        self._work = ""
        """What the operator is waiting for."""
        self.live = LiveView(station)
        self.form = SubjectForm(station, self._start, self._check_in, self._choose_photos, self._show_visit)
        self.waiting = WaitingPanel(station, futures, self._call, self._show_form)
        self.end_question = EndQuestion(self, "End the visit", self._finish)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.form)
        parts = self.waiting, self.live, panel(self._pages, width=400)
        self.setLayout(row(*parts, margin=12, spacing=12, grow=self.live))
        self.waiting.hide()
        self.setFocusProxy(self.form.code)
        Key.CHECK_IN.bind(self, self._press_check_in)

    @property
    def _is_form_shown(self) -> bool:
        return self._pages.currentWidget() is self.form

    def hideEvent(self, event: QHideEvent) -> None:
        if self.visit:
            self.visit.set_attended(False)

    def refresh(self) -> None:
        is_free = not self._work
        self.form.start.setEnabled(is_free)
        self.form.check_in.setEnabled(is_free)
        self.waiting.refresh(is_free=is_free, is_form_shown=self._is_form_shown)
        if self.visit and self.panel:
            is_asking = QApplication.activeModalWidget() is not None
            self.visit.set_attended(self.isVisible() and is_free and not is_asking)
            self.cue = visit_cue(self.visit.status, self._station.view)
            self.panel.setEnabled(is_free)
            self.panel.refresh()
            if self.end_question.isVisible():  # a burst may have been under way when it was asked
                self.end_question.text.setText(self._station.visits.if_ended)
        else:
            self.cue = Cue("Welcome", "")
        if self._is_form_shown:
            self.form.refresh()
        if self._work:
            self.live.refresh_saying(self._work, Tone.NEUTRAL)
        elif self.visit:
            self.live.refresh_saying(self.cue.advice or self.cue.headline, self.cue.tone)
        else:
            self.live.refresh("Good. Start a visit to enrol.")

    def expect(self, code: str) -> None:
        if self.visit is None or self.visit.code != code:
            self._show_form()
            self.form.clear_person()
            self.form.code.setText(code)
            self.form.consent.setFocus()

    def add_photos(self, sources: list[Path] | list[str]) -> None:
        """Offer each photo in turn, for the person in the form or in the visit."""
        try:
            intake = self._intake_for_photos()
        except ThermoguiError as error:
            self._notices.show_error(f"First say whose photo it is. {error}")
            return
        self._offer_photos(intake, sources)

    def _offer_photos(self, intake: Intake, sources: list[Path] | list[str]) -> None:
        if sources:
            drafting = self._station.editor.draft_photo(sources[0])
            self._futures.follow(drafting, lambda draft: self._confirm_photo(intake, draft, sources[1:]))

    def _intake_for_photos(self) -> Intake:
        if self.visit is None or self._is_form_shown:
            return self.form.intake(with_answers=False)
        if self.visit.code not in self._station.catalogue.people:
            return self.visit.enrolment.intake
        return intake_on_record(self._station.study, self.visit.code)  # whose name may have been corrected

    def _show_form(self) -> None:
        """Put the form in the place of the visit's panel, whose keys do nothing while it is hidden."""
        self._show_page(self.form, self.form.code)

    def _show_visit(self) -> None:
        if self.panel:
            self._show_page(self.panel, self.panel)

    def _show_page(self, page: QWidget, focus: QWidget) -> None:
        self._pages.setCurrentWidget(page)
        self.refresh()
        self.setFocusProxy(focus)
        focus.setFocus()

    def _press_check_in(self) -> None:
        if self._is_form_shown:
            self.form.check_in.click()
        else:
            self._show_form()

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
            self._offer_photos(intake, others)

        verdict = f"✗ {rejection.advice}" if rejection else f"✓ A photo for {intake.code}."
        text = f"{verdict} {INSTRUCTIONS}"
        FormDialog(self, self._futures, "Enrol photo", text, {}, enrol, enrolled, editor)
        editor.setFocus()

    def _wait_for(
        self, text: str, begin: Callable[[], Future[_Result]], then: Callable[[_Result], object]
    ) -> None:
        """Begin some work, and until it is done say so and take no other."""
        try:
            work = begin()
        except ThermoguiError as error:
            self._notices.show_error(str(error))
            return
        self._work = text
        self.refresh()
        self._futures.follow(work, then, self._settle)

    def _settle(self) -> None:
        """Go back to the form if the visit has left the camera, as it has even where ending it failed."""
        self._work = ""
        if self.panel and self._station.visits.visit is not self.visit:
            self._pages.removeWidget(self.panel)
            self.panel.deleteLater()
            self.visit = self.panel = None
            self._show_form()
        self.refresh()

    def _start(self) -> None:
        form, visits = self.form, self._station.visits

        def begin() -> Future[GuidedVisit]:
            return visits.begin(form.intake(), form.conditions(), is_new=form.is_new_visit)

        def started(visit: GuidedVisit) -> None:
            form.clear_person()
            self._started(visit)

        self._wait_for("Starting the visit…", begin, started)

    def _check_in(self) -> None:
        form, visits = self.form, self._station.visits

        def checked_in(line: str) -> None:
            self._notices.show_info(line)
            form.clear_person()
            self._show_visit()

        self._wait_for(
            "Checking in…", lambda: visits.check_in(form.intake(), is_new=form.is_new_visit), checked_in
        )

    def _call(self, code: str) -> None:
        self._wait_for(
            f"Calling {code}…", lambda: self._station.visits.call(code, self.form.conditions()), self._started
        )

    def _started(self, visit: GuidedVisit) -> None:
        if self.form.code.text().strip() == visit.code:  # another's form, half filled in, outlasts a call
            self.form.clear_person()
        self.visit = visit
        self.panel = VisitPanel(self._station, visit, self._futures, self._ask_to_finish, self._send_to_rest)
        self._notices.hide()
        self._pages.addWidget(self.panel)
        self._show_visit()

    def _send_to_rest(self) -> None:
        self._wait_for("Saving the visit…", self._station.visits.send_to_rest, self._notices.show_info)

    def _ask_to_finish(self) -> None:
        if self.visit and self.visit.status.phase is Phase.COMPLETE:
            self._finish()
        else:
            self.end_question.ask(self._station.visits.if_ended)

    def _finish(self) -> None:
        self._wait_for("Saving the visit…", self._station.visits.finish, self._notices.show_info)
