"""A copy of a study for other researchers: without names, and with only the answers that may be shared."""

import secrets
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from thermogui.core.ahead import map_ahead
from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.files import session_file
from thermogui.files.disk.atomic import make_private_folder
from thermogui.files.disk.contents import require_no_link
from thermogui.files.disk.staging import staged_folder
from thermogui.files.regions import scrubbed_regions
from thermogui.study import records, subjects
from thermogui.study.cache import HeaderIndex
from thermogui.study.erasure import redaction
from thermogui.study.folder import Study, require_room_for_study
from thermogui.study.inventory import file_sha256
from thermogui.study.migration import migrate
from thermogui.study.protocol import Answer
from thermogui.study.recordings import recordings_in
from thermogui.study.records import Consent, Recognition, SessionNotes, Subject
from thermogui.study.sessions import MAY_BE_ANOTHERS, Session


@dataclass(frozen=True)
class Exported:
    """What an export did."""

    codes: dict[str, str]
    """The new code of each person, by their old one."""
    withheld: list[str]
    """The keys of the answers that were left out."""
    problems: list[str] = field(default_factory=list)
    """One line for each burst that could not be read."""


def answer_keys(study: Study) -> list[str]:
    notes = (session.notes() for code in study.codes() for session in study.sessions(code))
    return sorted({key for one in notes for key in one.answers})


class Anonymiser:
    """Decides who and what may leave a study, and under which codes. Every export for others goes by it."""

    def __init__(self, study: Study, *, recode: bool = False, share: Collection[str] = ()) -> None:
        """`share` adds answers to those that the protocol shares."""
        for folder in (study.root / subjects.FOLDER).glob("*"):
            require_no_link(folder)
        keys, protocol = answer_keys(study), study.manifest.protocol
        if unknown := set(share) - {*keys, *(question.key for question in protocol.questions)}:
            raise ThermoguiError(
                f"No question has the key {min(unknown)!r}. Keys: {', '.join(keys) or 'none'}."
            )
        self._study = study
        self._shared = {*share, *protocol.shared_keys}
        self._choices = {choice for question in protocol.questions for choice in question.choices}
        everyone = {code: study.subject(code) for code in study.codes()}
        self.people = {code: subject for code, subject in everyone.items() if not subject.has_expired}
        names = {one for subject in everyone.values() for one in _name_spellings(subject)}
        self.codes = _new_codes(self.people, names, recode)
        self._hidden = names | redaction.code_spellings(c for c in everyone if self.codes.get(c) != c)
        self.withheld = [key for key in keys if key not in self._shared]

    def scrub(self, text: str) -> str:
        return redaction.replaced(text, redaction.find_any(text, self._hidden), lambda _: redaction.ERASED)

    def sessions(self, code: str) -> dict[Session, str]:
        """Return a person's sessions with their names outside, numbered if any could name someone."""
        sessions, is_recoded = self._study.sessions(code), self.codes[code] != code
        leaks = any(self.scrub(one.name) != one.name or (is_recoded and code in one.name) for one in sessions)
        return {one: f"visit{n}" if leaks and one.is_visit else one.name for n, one in enumerate(sessions, 1)}

    def answers(self, given: Mapping[str, Answer]) -> dict[str, Answer]:
        return {
            key: self.scrub(answer) if isinstance(answer, str) and answer not in self._choices else answer
            for key, answer in given.items()
            if key in self._shared
        }


def export_without_names(
    study: Study, root: Path, job: Job, *, recode: bool = False, share: Collection[str] = ()
) -> Exported:
    """Write a study of those whose consent holds.

    Left out are names, consent notes, operators, photos, the desk's log, models and past runs.
    """
    require_room_for_study(root)
    anonymiser = Anonymiser(study, recode=recode, share=share)
    with staged_folder(root) as folder:
        blank = {"format_version": 1, "id": None, "recognition": Recognition()}
        records.write_manifest(folder / records.MANIFEST, study.manifest.model_copy(update=blank))
        make_private_folder(folder / subjects.FOLDER)
        copies: dict[Session, Session] = {}
        for code, subject in anonymiser.people.items():
            target = folder / subjects.FOLDER / anonymiser.codes[code]
            subjects.write_subject(target, _without_name(subject, anonymiser.scrub))
            copies |= {session: Session(target, name) for session, name in anonymiser.sessions(code).items()}
        known = _copy_sessions(study, copies, anonymiser, job)
        recordings = [one for code in anonymiser.people for one in recordings_in(study.subject_folder(code))]
        for stored in job.each("Exporting recordings", recordings):
            stored.copy_to(folder / subjects.FOLDER / anonymiser.codes[stored.subject], anonymiser.scrub)
        job.report("Finishing", 0, 1)  # which raises if it was cancelled during the last file
        migrate(folder, secrets.token_hex(16), known)  # which gives it an inventory and an id of its own
    return Exported(anonymiser.codes, anonymiser.withheld)


def _name_spellings(subject: Subject) -> set[str]:
    return redaction.spellings_of(*subject.names) | redaction.parts_of(*subject.names)


def _new_codes(people: dict[str, Subject], names: set[str], recode: bool) -> dict[str, str]:
    numbered = (f"X{number:04d}" for number in range(1, 2 * len(people) + 1))
    free = (code for code in numbered if code not in people)
    codes = {}
    for code in secrets.SystemRandom().sample(list(people), len(people)):  # the alphabet would hint at names
        needs_new = recode or _reveals_name(code, people[code]) or redaction.find_any(code, names)
        codes[code] = next(free) if needs_new else code
    return codes


def _reveals_name(code: str, subject: Subject) -> bool:
    """Return whether a code may be a name. One without a digit likely is, from an imported folder."""
    plain = " ".join(word.spelling for word in redaction.words_in(code))
    return any(word in plain for word in _name_spellings(subject)) or not any(map(str.isdigit, code))


def _without_name(subject: Subject, scrub: Callable[[str], str]) -> Subject:
    consents = []
    for one in subject.consents:
        day = one.recorded_at.replace(hour=0, minute=0, second=0, microsecond=0)  # the moment identifies them
        purpose = scrub(one.purpose)
        consents.append(Consent(note="on record", recorded_at=day, purpose=purpose, until=one.until))
    return Subject(consents=consents, consent_until=subject.consent_until)


def _copy_sessions(
    study: Study, copies: dict[Session, Session], anonymiser: Anonymiser, job: Job
) -> dict[Path, str]:
    """Copy each session that has a burst to share, and return the checksums of the new files of frames."""

    def bursts_to_share(session: Session) -> dict[int, Path]:
        stored = session.bursts(HeaderIndex(study.root, session.subject))
        if bursts := {one.number: one.path for one in stored if one.exclusion not in MAY_BE_ANOTHERS}:
            session.require_undamaged()
        return bursts

    notes = {}
    with closing(map_ahead(bursts_to_share, copies)) as shared:
        for session, bursts in zip(job.each("Exporting", list(copies)), shared, strict=True):
            if bursts:
                session_file.write_without_operator(copies[session].packed_path(1), bursts)
                notes[copies[session]] = _shared_notes(session, bursts, anonymiser)
    paths = [copy.packed_path(1) for copy in notes]
    with closing(map_ahead(file_sha256, paths)) as checksums:
        known = dict(zip(job.each("Checksums", paths), checksums, strict=True))
    for copy, own in notes.items():
        own.sha256 = [known[copy.packed_path(1)]]
        records.write_json(copy.notes_path, own)
    return known


def _shared_notes(session: Session, bursts: Collection[int], anonymiser: Anonymiser) -> SessionNotes:
    notes = session.notes()
    notes.excluded = {number: "excluded" for number in notes.excluded if number in bursts}
    notes.answers = anonymiser.answers(notes.answers)
    notes.corrected_answers = []
    notes.measurements = {
        number: scrubbed_regions(each, anonymiser.scrub) for number, each in notes.measurements.items()
    }
    return notes
