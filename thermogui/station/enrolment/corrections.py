"""Putting a person's name or answers right. Call these inside `study.writing()`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from thermogui.core.errors import ThermoguiError
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.leftovers import texts_with
from thermogui.study import subjects
from thermogui.study.catalogue import Person, read_catalogue
from thermogui.study.erasure import redaction
from thermogui.study.erasure.mentions import replace_name
from thermogui.study.folder import Study
from thermogui.study.protocol import Answer, Protocol, Question, as_number
from thermogui.study.sessions import Session, is_visit

_Answers = dict[Session, dict[str, Answer]]


@dataclass(frozen=True)
class Corrected:
    """What a correction did. It holds no name but in `mentions`."""

    summary: str
    mentions: list[str]
    """A line for each place that may still hold the old name, or part of it."""


def correct(
    study: Study, code: str, name: str | None, answers: Mapping[str, str], session: str | None = None
) -> Corrected:
    """Change a name unless it is None, and answers as they would be typed. An empty text removes either.

    If anything is refused, nothing is changed.
    """
    study.finish_change()
    study.require_subject(code)
    is_renamed = name is not None and name.strip() != study.subject(code).name
    changes = _changed_answers(study, code, answers, session)
    for visit, corrected in changes.items():
        with visit.changing_notes() as notes:
            changed = {key for key in answers if notes.answers.get(key) != corrected.get(key)}
            notes.answers, notes.corrected_answers = corrected, sorted({*notes.corrected_answers, *changed})
    mentions = _rename(study, code, name.strip()) if name is not None and is_renamed else []
    done = ["the name"] if is_renamed else []
    done += [f"the answers of {', '.join(visit.name for visit in changes)}"] if changes else []
    summary = f"corrected {' and '.join(done)}" if done else "that is on record already"
    return Corrected(f"{code}: {summary}.", mentions)


def keeping_corrections(study: Study, intake: Intake, *, is_same_person: bool) -> Intake:
    """Leave out of an intake from a table what has been corrected since.

    Unless it `is_same_person` for sure, another name stays, and is refused as somebody else's.
    """
    session = study.session(intake.code, intake.session)
    corrected, subject = session.notes().corrected_answers, subjects.readable_subject(session.folder)
    intake = replace(
        intake, answers={key: one for key, one in intake.answers.items() if key not in corrected}
    )
    if not subject.is_name_corrected or (subject.name and not is_same_person):
        return intake
    # The table's note of consent may hold the old name too.
    note = subject.consents[-1].note if is_same_person and subject.consents else intake.consent
    return replace(intake, name="", consent=note)


def visits_of(person: Person) -> list[str]:
    """Return the names of the sessions that can have answers."""
    return [name for name in person.notes if is_visit(name)]


def questions_for(person: Person, protocol: Protocol) -> list[Question]:
    """Return the protocol's questions, and one for each other answer, such as an import brings."""
    asked = {question.key for question in protocol.questions}
    others = {key for notes in person.notes.values() for key in notes.answers} - asked
    return [*protocol.questions, *(Question.model_construct(key=key, label=key) for key in sorted(others))]


def _rename(study: Study, code: str, name: str) -> list[str]:
    old = study.subject(code).name
    others = [subjects.readable_subject(study.subject_folder(one)) for one in study.codes() if one != code]
    in_use = [name, *(one for subject in others for one in subject.names)]
    # First, since afterwards neither an erasure nor an export would know the old name for a name.
    replace_name(study.root, code, old, in_use)
    subject = study.subject(code)
    subject.name, subject.is_name_corrected = name, True
    for alias in subject.aliases:
        if old and alias.name.casefold() == old.casefold():
            alias.name = name
    subjects.write_subject(study.subject_folder(code), subject)
    dropped = _ways_to_write(old) - _ways_to_write(*in_use)
    return texts_with(study, read_catalogue(study), dropped) if dropped else []


def _ways_to_write(*names: str) -> set[str]:
    return redaction.spellings_of(*names) | redaction.parts_of(*names)


def _changed_answers(study: Study, code: str, typed: Mapping[str, str], session: str | None) -> _Answers:
    """Return all the answers of each visit that changes."""
    if not typed:
        return {}
    before = {visit: visit.notes().answers for visit in study.sessions(code) if visit.is_visit}
    after = {visit: dict(answers) for visit, answers in before.items()}
    if not before:
        raise ThermoguiError(f"{code} has no visit, and answers belong to one.")
    chosen = next((visit for visit in before if visit.name == session), None)
    if session is not None and chosen is None:
        raise ThermoguiError(f"{code} has no visit {session[:40]!r}. Theirs are {_listed(before)}.")
    questions = {question.key: question for question in study.manifest.protocol.questions}
    for key, text in typed.items():
        question = questions.get(key)
        answer = question.parse(text) if question else _parse_unasked(study, key, text, before)
        for visit in _visits_meant(key, question, before, chosen):
            if answer is None:
                after[visit].pop(key, None)
            else:
                after[visit][key] = answer
    return {visit: answers for visit, answers in after.items() if answers != before[visit]}


def _visits_meant(
    key: str, question: Question | None, answers: _Answers, chosen: Session | None
) -> list[Session]:
    """Return where an answer changes. One that is asked once changes wherever it was carried over."""
    given = {visit: own[key] for visit, own in answers.items() if key in own}
    is_once = bool(question and question.once)
    if chosen:
        is_carried_over = is_once and chosen in given
        return [visit for visit in given if given[visit] == given[chosen]] if is_carried_over else [chosen]
    is_of_the_person = (is_once or question is None) and len(set(given.values())) <= 1
    if len(answers) > 1 and not is_of_the_person:
        raise ThermoguiError(f"Say which session's {key} is meant: {_listed(answers)}.")
    return list(given or answers)


def _parse_unasked(study: Study, key: str, text: str, own: _Answers) -> Answer | None:
    """Parse an answer that came with an import or from a script. It is a number if the others are."""
    known = [answers[key] for answers in own.values() if key in answers]
    if not any(isinstance(answer, float) for answer in known):
        catalogue = read_catalogue(study)
        everyone = (notes for person in catalogue.people.values() for notes in person.notes.values())
        if not (known := [notes.answers[key] for notes in everyone if key in notes.answers]):
            asked = (question.key for question in study.manifest.protocol.questions)
            keys = ", ".join(dict.fromkeys([*asked, *catalogue.answer_keys]))
            raise ThermoguiError(f"No question has the key {key[:40]!r}. Keys: {keys or 'none'}.")
    if not (text := text.strip()):
        return None
    number = as_number(text) if any(isinstance(answer, float) for answer in known) else None
    if number is None and all(isinstance(answer, float) for answer in known):
        raise ThermoguiError(f"{key} must be a number, not {text[:40]!r}.")
    return text if number is None else number


def _listed(answers: _Answers) -> str:
    return ", ".join(visit.name for visit in answers)
