"""Putting a person's name and answers right."""

from concurrent.futures import Future

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from thermogui.gui.widgets.builders import STRETCH, choice, column, form, frame, scrolling
from thermogui.gui.widgets.dialogs import FormDialog, ListDialog
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.enrol.answer_fields import AnswerField, field_for, set_text, text_of, title_for
from thermogui.station.app.station import Station
from thermogui.station.enrolment.corrections import Corrected, questions_for, visits_of
from thermogui.study.catalogue import Person
from thermogui.study.protocol import Protocol, answer_text

_MAX_HEIGHT_PX = 400


class CorrectionSheet(QWidget):
    """A person's name, and the answers of one of their visits, as they are on record."""

    def __init__(self, person: Person, protocol: Protocol, session: str | None) -> None:
        super().__init__()
        self._person = person
        self._on_record: dict[str, str] = {}
        visits = visits_of(person)
        self.name = QLineEdit(person.subject.name)
        self.session = choice("Visit", visits)
        self.session.setCurrentIndex(visits.index(session) if session in visits else len(visits) - 1)
        self.answers: dict[str, AnswerField] = {}
        questions = questions_for(person, protocol) if visits else []
        rows = form({"&Name": self.name} | ({"&Visit": self.session} if questions else {}), spacing=6)
        rows.setContentsMargins(8, 8, 8, 8)
        for question in questions:
            field = self.answers[question.key] = field_for(question)
            rows.addRow(title_for(question), field)
            changed = field.currentTextChanged if isinstance(field, QComboBox) else field.textChanged
            changed.connect(self._hold_visit)
        sheet = frame(column(rows, STRETCH), "sheet")
        area = scrolling(sheet)
        self.setLayout(column(area))
        area.setMinimumHeight(min(sheet.sizeHint().height(), _MAX_HEIGHT_PX))
        self.session.currentIndexChanged.connect(self._show_answers)
        if questions:
            self._show_answers()

    @property
    def changed_name(self) -> str | None:
        return None if self.name.text() == self._person.subject.name else self.name.text()

    @property
    def changed_answers(self) -> dict[str, str]:
        typed = {key: text_of(self.answers[key]) for key in self._on_record}
        return {key: text for key, text in typed.items() if text != self._on_record[key]}

    def _show_answers(self) -> None:
        self._on_record = {}
        answers = self._person.notes[self.session.currentText()].answers
        for key, field in self.answers.items():
            set_text(field, answer_text(answers.get(key)))
        self._on_record = {key: text_of(field) for key, field in self.answers.items()}

    def _hold_visit(self) -> None:
        self.session.setEnabled(not self.changed_answers)  # which another visit's would replace


def ask_for_corrections(
    parent: QWidget, station: Station, futures: FutureDispatcher, code: str, session: str | None = None
) -> None:
    if (person := station.catalogue.people.get(code)) is None:
        futures.notices.show_error(f"{code} is no longer in the study.")
        return
    sheet = CorrectionSheet(person, station.study.manifest.protocol, session)

    def correct() -> Future[Corrected]:
        visit = sheet.session.currentText() or None
        return station.editor.correct(code, sheet.changed_name, sheet.changed_answers, visit)

    def report(corrected: Corrected) -> None:
        futures.notices.show_info(corrected.summary)
        if corrected.mentions:
            text = "The name is corrected. These were left as they are, and may still mention the old one:"
            ListDialog(parent, "Remaining mentions", text, corrected.mentions)

    text = f"What is on record for {code}. Backups and exports that were made earlier stay as they are."
    FormDialog(parent, futures, "Correct", text, {}, correct, report, sheet)
    sheet.name.setFocus()
