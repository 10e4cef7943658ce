"""Who and what a study holds, without its pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from thermogui.core.errors import ThermoguiError, errors_naming, explain
from thermogui.core.frames import DEFAULT_TRAIT, Trait
from thermogui.study.cache import HeaderIndex
from thermogui.study.folder import Study
from thermogui.study.photos import StoredPhoto, photo_records, stored_photo
from thermogui.study.recordings import StoredRecording, recordings_in
from thermogui.study.records import SessionNotes, Subject
from thermogui.study.sessions import StoredBurst

Stored = StoredBurst | StoredPhoto


@dataclass
class Person:
    """One subject's record, sessions and photos, as far as they could be read."""

    code: str
    subject: Subject = field(default_factory=Subject)
    sessions: dict[str, list[StoredBurst]] = field(default_factory=dict)
    notes: dict[str, SessionNotes] = field(default_factory=dict)
    photos: list[StoredPhoto] = field(default_factory=list)
    recordings: list[StoredRecording] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One line for each file that could not be read."""
    is_consent_known: bool = False

    @property
    def label(self) -> str:
        return self.subject.name or self.code

    @property
    def may_be_used(self) -> bool:
        return self.is_consent_known and not self.subject.has_expired

    def bursts(self, trait: Trait | None = None) -> Iterator[StoredBurst]:
        return (b for bursts in self.sessions.values() for b in bursts if trait in (None, b.header.trait))

    def enrolled(self, trait: Trait) -> list[Stored]:
        bursts = [stored for stored in self.bursts(trait) if stored.is_enrolled]
        return [*self.photos, *bursts] if trait is StoredPhoto.trait else [*bursts]

    def began_at(self, session: str) -> datetime | None:
        dates = (stored.header.started_at for stored in self.sessions[session])
        return next(filter(None, dates), self.notes[session].began_at)


@dataclass
class Catalogue:
    """Everyone in a study, by their code."""

    people: dict[str, Person] = field(default_factory=dict)

    @property
    def problems(self) -> list[str]:
        return [problem for person in self.people.values() for problem in person.problems]

    @property
    def answer_keys(self) -> list[str]:
        notes = (one for person in self.people.values() for one in person.notes.values())
        return sorted({key for one in notes for key in one.answers})

    @property
    def enrolled_traits(self) -> list[Trait]:
        people = self.consenting()
        return [trait for trait in Trait if any(person.enrolled(trait) for person in people)]

    @property
    def usual_trait(self) -> Trait:
        """Return the trait meant where none is named: the default, unless only another is enrolled."""
        return next(iter(self.enrolled_traits), DEFAULT_TRAIT)

    def consenting(self) -> list[Person]:
        return [person for person in self.people.values() if person.may_be_used]


def short_id(stored: Stored) -> str:
    """Return a name from its pixels alone. The letter keeps a spreadsheet from taking it for a number."""
    return f"p{stored.path.stem[:15]}" if isinstance(stored, StoredPhoto) else f"b{stored.header.sha256[:15]}"


def read_catalogue(study: Study) -> Catalogue:
    return Catalogue({code: read_person(study, code) for code in study.codes()})


def read_person(study: Study, code: str, *, keep_index: bool = True) -> Person:
    person, index = Person(code), HeaderIndex(study.root, code)
    with _collecting_errors(person.problems):
        person.subject = study.subject(code)
        person.is_consent_known = True
    with _collecting_errors(person.problems):
        for session in study.sessions(code):
            with _collecting_errors(person.problems):
                bursts, notes = session.bursts(index), session.notes()  # both or neither
                session.require_all_files(notes)
                with errors_naming(session.folder / session.name):
                    for stored in bursts:  # a file that was copied in, or an edit to study.toml
                        stored.header.require_surface(study.surface)
                person.sessions[session.name], person.notes[session.name] = bursts, notes
        person.recordings = recordings_in(study.subject_folder(code))
        for record in photo_records(study.subject_folder(code)):
            with _collecting_errors(person.problems):
                person.photos.append(stored_photo(record))
    if keep_index:
        index.save()
    return person


@contextmanager
def _collecting_errors(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except (ThermoguiError, OSError) as error:
        problems.append(explain(error))
