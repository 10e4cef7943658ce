"""What may still mention a person once they are erased, for the operator to judge."""

from collections.abc import Iterator

from thermogui.study.catalogue import Catalogue, Person, read_catalogue
from thermogui.study.checking.integrity import conflict_copies
from thermogui.study.desk_log import DeskLog
from thermogui.study.erasure import redaction
from thermogui.study.folder import Study
from thermogui.study.records import Subject
from thermogui.study.sessions import IN_DOUBT, UNDONE


def possible_mentions(study: Study, code: str, subject: Subject, checksums: set[str]) -> list[str]:
    """Return a line for each place with part of the name, the code or the same frames, or in doubt."""
    spellings = redaction.parts_of(*subject.names) | redaction.spellings_of(*subject.names)
    spellings |= redaction.code_spellings([code, *(alias.code for alias in subject.aliases)])
    catalogue = read_catalogue(study)
    people, lines = catalogue.people.values(), texts_with(study, catalogue, spellings)
    for stored in (stored for person in people for stored in person.bursts()):
        place = f"{stored.subject}, {stored.session.name}, burst {stored.number}"
        if stored.header.sha256 in checksums:
            lines.append(f"{place}: has the same frames as one of theirs")
        elif stored.exclusion == UNDONE:
            lines.append(f"{place}: was undone, and may show them")
        elif stored.exclusion == IN_DOUBT:
            lines.append(f"{place}: was in doubt, and may show them")
    lines += [problem for person in people for problem in person.problems]
    lines += [f"{path}: a conflict copy" for path in conflict_copies(study)]
    if not subject.consents:
        lines.append("Any free text: their record was missing or damaged, so their name could not be sought")
    return list(dict.fromkeys(lines))


def texts_with(study: Study, catalogue: Catalogue, spellings: set[str]) -> list[str]:
    """Return a line for each free text in the study that holds one of these."""
    people = catalogue.people.values()
    texts = [*(text for person in people for text in _texts_about(person)), *_texts_of_the_study(study)]
    found = (f"{place}: {text[:60]!r}" for place, text in texts if redaction.find_any(text, spellings))
    return list(dict.fromkeys(found))


def _texts_about(person: Person) -> Iterator[tuple[str, str]]:
    for consent in person.subject.consents:
        yield from ((f"{person.code}, consent", text) for text in (consent.note, consent.given_by))
    for session, notes in person.notes.items():
        place = f"{person.code}, {session}"
        yield f"{person.code}, session name", session
        yield from ((f"{place}, operator", stored.header.operator) for stored in person.sessions[session])
        yield from ((f"{place}, {key}", text) for key, text in notes.answers.items() if isinstance(text, str))
        yield from ((f"{place}, burst {number} excluded", text) for number, text in notes.excluded.items())
        yield from ((f"{place}, region", one.name) for each in notes.measurements.values() for one in each)
    for kept in person.recordings:
        yield from ((f"{person.code}, recording {kept.title}", text) for text in kept.texts())


def _texts_of_the_study(study: Study) -> Iterator[tuple[str, str]]:
    protocol = study.manifest.protocol
    choices = (choice for question in protocol.questions for choice in question.choices)
    yield from (("The protocol", text) for text in (protocol.title, protocol.consent.purpose, *choices))
    for entry in DeskLog(study.root).entries():
        if entry.about:  # only an operator's entries hold free text
            yield "The desk's log, operator", entry.operator
            yield f"The desk's log, {entry.at:%Y-%m-%d %H:%M}", entry.reason
