"""Who is being enrolled, their consent, and the protocol's questions."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.files.session_file import CaptureConditions
from thermogui.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    form,
    frame,
    label,
    row,
    scrolling,
    set_tone,
)
from thermogui.gui.widgets.dialogs import parse_date
from thermogui.gui.widgets.keys import Key
from thermogui.gui.workspaces.enrol.answer_fields import AnswerField, field_for, set_text, text_of, title_for
from thermogui.station.app.station import Station
from thermogui.station.enrolment.enrolment import Intake, usual_consent_end
from thermogui.station.enrolment.prompts import visit_in_brief
from thermogui.station.enrolment.returning import Returning, returning
from thermogui.station.enrolment.waiting_room import OpenVisit
from thermogui.station.preferences import last_operator
from thermogui.study.protocol import Answer, Protocol, Question


class SubjectForm(QWidget):
    """The form that is filled in before a visit. During another's visit, it can only check in."""

    def __init__(
        self,
        station: Station,
        start: Callable[[], None],
        check_in: Callable[[], None],
        add_photo: Callable[[bool], None],
        go_back: Callable[[], None],
    ) -> None:
        super().__init__()
        self._station, self._filled_for = station, ""
        self._protocol: Protocol | None = None
        self._standing_as_of: tuple[object, object] = (None, None)
        self.code = QLineEdit(placeholderText="Such as P001")
        self.name = QLineEdit(placeholderText="Optional; shown to the operator")
        self.consent = QLineEdit(placeholderText="How it was given")
        self.given_by = QLineEdit(placeholderText="The person")
        self.until = QLineEdit()
        self.session = QLineEdit(placeholderText="The next visit")
        self.operator = QLineEdit(last_operator())
        self.room = QDoubleSpinBox(minimum=0, maximum=50, decimals=1, suffix=" °C")
        self.room.setSpecialValueText("Not measured")
        self.known = label(style="muted", wrap=True)
        self.purpose = label(style="muted", wrap=True)
        self.answers: dict[str, AnswerField] = {}
        self._incomplete: OpenVisit | None = None
        self.goes_on = QCheckBox()
        self.goes_on.hide()
        self.start = button("Start visit   (Enter)", start, "primary")
        self.check_in = button(f"Check in  ({Key.CHECK_IN})", check_in)
        self.check_in.setToolTip("To rest in the waiting room, while others are captured.")
        self.meanwhile = label(wrap=True)
        self.back = button(f"Back  {Key.BACK_TO_VISIT}", go_back, "small")
        self.back.setToolTip("Returns to the visit. The form stays as it is.")
        self._visit_strip = frame(row(self.meanwhile, self.back, margin=6, grow=self.meanwhile), "card")
        Key.BACK_TO_VISIT.bind(self._visit_strip, go_back)
        self.photo = button("Add a p&hoto…", lambda: add_photo(False))
        self.simulated_photo = button("Simulated photo", lambda: add_photo(True))
        person = {"&Code": self.code, "&Name": self.name}
        consent = {"C&onsent": self.consent, "&Given by": self.given_by, "&Until": self.until}
        visit = {"&Session": self.session, "O&perator": self.operator, "&Room temp.": self.room}
        self._form = form(person | consent | visit, spacing=6)
        self._form.setContentsMargins(0, 0, 6, 0)
        self._form.insertRow(len(person | consent), self.purpose)
        self._fixed_rows = self._form.rowCount()
        self.code.textChanged.connect(self._fill_in_known)
        sheet = self._sheet = scrolling(frame(column(self._form, STRETCH), "sheet"))
        photos = row(self.photo, self.simulated_photo)
        heading = label("PERSON AND CONSENT", "heading")
        actions = row(self.start, self.check_in, spacing=6, grow=self.start)
        parts = self._visit_strip, heading, sheet, self.known, self.goes_on, actions, photos
        self.setLayout(column(*parts, spacing=6, grow=sheet))
        self._visit_strip.hide()
        self._follow_protocol()

    @property
    def is_new_visit(self) -> bool:
        return self._incomplete is not None and not self.goes_on.isChecked()

    def refresh(self) -> None:
        self._follow_protocol()
        if self._filled_for and self._filled_for not in self._station.catalogue.people:
            self.clear_person()  # who has been erased or merged since
        catalogue, visit = self._standing_as_of
        if catalogue is not self._station.catalogue or visit is not self._station.visits.visit:
            self._show_standing()
        self.goes_on.setVisible(self._incomplete is not None and not self.session.text().strip())
        self.start.setText("Go on   (Enter)" if self._session_gone_on_with else "Start visit   (Enter)")
        self._show_visit()
        takes_photos = self._station.takes_photos
        self.photo.setVisible(takes_photos)
        is_simulated = bool(self._station.live and self._station.live.simulator)
        self.simulated_photo.setVisible(takes_photos and is_simulated)

    def intake(self, *, with_answers: bool = True) -> Intake:
        protocol = self._follow_protocol()  # since a key may come before the next refresh
        questions = protocol.questions if with_answers else []
        parsed = {question.key: self._answer_to(question) for question in questions}
        return Intake(
            self.code.text().strip(),
            self.consent.text(),
            self.name.text(),
            self.session.text().strip() or self._session_gone_on_with,
            parse_date(self.until.text()),
            self.given_by.text(),
            {key: answer for key, answer in parsed.items() if answer is not None},
        )

    def conditions(self) -> CaptureConditions:
        room_c = self.room.value() if self.room.value() > self.room.minimum() else None
        operator = self.operator.text().strip()
        return CaptureConditions(trait=self._station.trait, operator=operator, room_temperature_c=room_c)

    def clear_person(self) -> None:
        """Clear the person's fields, consent too: it is given by each person, not carried over."""
        self.code.clear()
        self._clear_details()
        self.code.setFocus()

    @property
    def _session_gone_on_with(self) -> str | None:
        is_chosen = self.goes_on.isChecked() and not self.session.text().strip()
        return self._incomplete.session if self._incomplete and is_chosen else None

    def _answer_to(self, question: Question) -> Answer | None:
        """Return an answer. The cursor goes to one that is refused."""
        field = self.answers[question.key]
        try:
            return question.parse(text_of(field))
        except ThermoguiError:
            field.setFocus()
            self._sheet.ensureWidgetVisible(field)
            raise

    def _show_visit(self) -> None:
        visit = self._station.visits.visit
        self.start.setVisible(visit is None)
        self._visit_strip.setVisible(visit is not None)
        if visit:
            text, tone = visit_in_brief(visit.status, self._station.label(visit.code))
            self.meanwhile.setText(text)
            set_tone(self._visit_strip, tone)

    def _clear_details(self) -> None:
        for field in (self.name, self.consent, self.given_by, self.until, self.session):
            field.setText("")
        for answer in self.answers.values():
            set_text(answer, "")

    def _fill_in_known(self) -> None:
        if self._filled_for:
            self._clear_details()
        code = self.code.text().strip()
        self._filled_for = code if code in self._station.catalogue.people else ""
        self._incomplete = None
        if known := self._show_standing():
            self.consent.setText(known.consent_note or self.consent.text())
            for key, answer in known.answers.items():
                if key in self.answers:
                    set_text(self.answers[key], answer)

    def _show_standing(self) -> Returning | None:
        """Say where the person in the form stands now. What the operator has typed or ticked stays."""
        station, offered = self._station, self._incomplete
        self._standing_as_of = station.catalogue, station.visits.visit
        person, known = station.catalogue.people.get(self.code.text().strip()), None
        if person:
            is_at_camera = station.visits.at_camera == person.code
            known = returning(person, station.study.manifest.protocol, is_at_camera=is_at_camera)
        self.known.setText(known.summary if known else "")
        self.known.setVisible(known is not None)
        end = (known and known.consent_until) or usual_consent_end(station.study)
        self.until.setPlaceholderText(str(end) if end else "No end date, or 2028-12-31")
        self._incomplete = known.incomplete if known else None
        if visit := self._incomplete:
            day = "" if visit.is_current else f", on {visit.active_at:%Y-%m-%d}"
            self.goes_on.setText(f"Go on &with {visit.summary}{day}")
            if offered is None or offered.session != visit.session:
                self.goes_on.setChecked(visit.is_current)
        return known

    def _follow_protocol(self) -> Protocol:
        if (protocol := self._station.study.manifest.protocol) != self._protocol:
            self._show_questions(protocol)
        return protocol

    def _show_questions(self, protocol: Protocol) -> None:
        self._protocol, self.answers = protocol, {}
        self.purpose.setText(f"Purpose: {protocol.consent.purpose}")
        while self._form.rowCount() > self._fixed_rows:
            self._form.removeRow(self._fixed_rows)
        before: QWidget = self.room
        for question in protocol.questions:
            field = self.answers[question.key] = field_for(question)
            self._form.addRow(title_for(question), field)
            QWidget.setTabOrder(before, field)
            before = field
        for control in (self.goes_on, self.start, self.check_in):
            QWidget.setTabOrder(before, control)
            before = control
        self._fill_in_known()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Send the form when Enter is pressed in any field."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self.check_in if self.start.isHidden() else self.start).click()
        else:
            super().keyPressEvent(event)
