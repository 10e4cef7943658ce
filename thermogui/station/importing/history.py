"""What a study already holds, has corrected or has erased, none of which an import may undo."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import chain

from thermogui.core.rejection import Rejection
from thermogui.files.session_file import BurstHeader
from thermogui.study.catalogue import read_person
from thermogui.study.erasure.erasures import Erasure, Erasures
from thermogui.study.folder import Study
from thermogui.study.records import Subject
from thermogui.study.sessions import StoredBurst


@dataclass(frozen=True)
class Holder:
    """A person who has certain frames. `stored` is None where this very import has brought them."""

    code: str
    header: BurstHeader
    stored: StoredBurst | None = None


class ImportHistory:
    """Read once, as an import starts. It also learns what that import adds, so that a dry run tells true."""

    def __init__(self, study: Study | None) -> None:
        people = [read_person(study, code, keep_index=False) for code in study.codes()] if study else []
        self.subjects = {person.code: person.subject for person in people}
        self.photo_owners = {photo.path.stem: person.code for person in people for photo in person.photos}
        self._erasures = study.erasures() if study else Erasures([])
        self._holders = defaultdict[str, list[Holder]](list)
        for person in people:
            for stored in person.bursts():
                self._holders[stored.header.sha256].append(Holder(person.code, stored.header, stored))

    def holder_of(self, checksum: str, code: str) -> Holder | None:
        """Return who has these frames, for preference the person with this code."""
        holders = sorted(self._holders.get(checksum, ()), key=lambda holder: holder.code != code)
        # A file that this import has just refused as one person's wrong hand may be another's right one.
        return next(
            (
                h
                for h in holders
                if h.code == code or h.stored or h.header.rejection is not Rejection.WRONG_HAND
            ),
            None,
        )

    def add(self, code: str, header: BurstHeader) -> None:
        self._holders[header.sha256].insert(0, Holder(code, header))

    def erasure_of_person(self, code: str) -> Erasure | None:
        return None if code in self.subjects else self._erasures.of_code(code)

    def erasure_of_content(self, checksum: str) -> Erasure | None:
        return self._erasures.of_content(checksum)

    def redact(self, text: str, returning: list[str]) -> str:
        """Take erased people's names out of a table's text, as their erasure did out of the study."""
        return self._erasures.redact(text, chain(returning, *(one.names for one in self.subjects.values())))

    def consent_end(self, code: str, stated: date | None) -> date | None:
        """Return the end that an import may set. An old table never overrules what the person said since."""
        subject = self.subjects.get(code, Subject())
        earlier, current = [consent.until for consent in subject.consents], subject.consent_until
        was_shortened = current and any(end is None or end > current for end in earlier)
        lengthens = stated and current and stated > current
        return None if stated in earlier or (was_shortened and lengthens) else stated
