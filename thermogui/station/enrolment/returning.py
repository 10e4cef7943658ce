"""What still stands when a known person comes back."""

from dataclasses import dataclass
from datetime import date

from thermogui.core.words import counted
from thermogui.station.enrolment.waiting_room import OpenVisit, open_visit
from thermogui.study.catalogue import Person
from thermogui.study.protocol import Answer, Protocol, answer_text
from thermogui.study.roster import progress_of


@dataclass(frozen=True)
class Returning:
    """What the form for a new visit starts from."""

    summary: str
    consent_note: str
    consent_until: date | None
    answers: dict[str, str]
    incomplete: OpenVisit | None
    """A visit with some bursts, which the operator may go on with."""


def returning(person: Person, protocol: Protocol, *, is_at_camera: bool = False) -> Returning:
    """Carry over consent that still holds, the answers asked only once, and all of a visit that goes on."""
    subject, progress = person.subject, progress_of(person, protocol)
    summary = f"{person.label}: {counted(progress.visits, 'complete visit')}."
    visit = open_visit(person, protocol)
    if is_at_camera:
        summary += " At the camera now."
    elif visit and visit.is_current and visit.notes.is_unfinished:
        summary += " In the waiting room."
    elif progress.due_at:
        summary += f" Due from {progress.due_at:%Y-%m-%d %H:%M}."
    consent = subject.consent_to(protocol.consent.purpose)
    if subject.has_expired:
        summary += " Their consent has ended: give a new date."
    if consent is None:
        summary += " They have not consented to this purpose: ask them."
    once = {question.key for question in protocol.questions if question.once}
    answers: dict[str, Answer] = {}
    for notes in person.notes.values():
        answers |= {key: one for key, one in notes.answers.items() if key in once}
    if visit and visit.is_current:
        answers |= visit.notes.answers
    texts = {key: answer_text(one) for key, one in answers.items()}
    note = consent.note if consent and not subject.has_expired else ""
    return Returning(
        summary, note, subject.consent_until, texts, visit if visit and visit.has_bursts else None
    )
