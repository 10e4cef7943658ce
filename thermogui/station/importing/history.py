"""What a study already holds, has corrected or has erased, none of which an import may undo."""

from datetime import date
from itertools import chain

from thermogui.station.enrolment.gate import Gate
from thermogui.study import names
from thermogui.study.catalogue import read_person
from thermogui.study.erasure.erasures import Erasure, Erasures
from thermogui.study.folder import Study
from thermogui.study.records import Subject


class ImportHistory:
    """A study's people and erasures as an import starts. Its gate learns what is added, in a dry run too."""

    def __init__(self, study: Study | None) -> None:
        people = [read_person(study, code, keep_index=False) for code in study.codes()] if study else []
        self.subjects = {person.code: person.subject for person in people}
        self.gate = Gate(people)
        self._study = study
        self._places: dict[str, set[str]] = {}
        """The sessions that this import has added to, by code."""
        self.erasures = study.erasures() if study else Erasures([])

    def require_place(self, code: str, session: str) -> None:
        """Refuse a damaged session, and a code or session whose name differs from another only in case."""
        if session in self._places.get(code, ()):
            return
        names.subject_code(code, self._places)
        names.session_name(session, self._places.get(code, ()))
        if self._study:
            self._study.session(code, session).require_readable()

    def record_place(self, code: str, session: str) -> None:
        self._places.setdefault(code, set()).add(session)

    def erasure_of_person(self, code: str) -> Erasure | None:
        return None if code in self.subjects else self.erasures.of_code(code)

    def redact(self, text: str, returning: list[str]) -> str:
        """Take erased people's names out of a table's text, as their erasure did out of the study."""
        return self.erasures.redact(text, chain(returning, *(one.names for one in self.subjects.values())))

    def purpose_of(self, code: str, note: str) -> str | None:
        """Return the purpose of a person's consent with this note, if one is on record."""
        consents = self.subjects.get(code, Subject()).consents
        return next((consent.purpose for consent in consents if consent.note == note.strip()), None)

    def consent_end(self, code: str, stated: date | None) -> date | None:
        """Return the end that an import may set. An old table never overrules what the person said since."""
        subject = self.subjects.get(code, Subject())
        earlier, current = [consent.until for consent in subject.consents], subject.consent_until
        was_shortened = current and any(end is None or end > current for end in earlier)
        lengthens = stated and current and stated > current
        return None if stated in earlier or (was_shortened and lengthens) else stated
