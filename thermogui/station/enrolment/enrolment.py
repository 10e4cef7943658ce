"""One person's session: recording consent, saving bursts and photos, and enrolling the good ones."""

import calendar
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date

from thermogui.core.arrays import Points
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, now
from thermogui.core.rejection import Rejection
from thermogui.files.photos import Photo
from thermogui.files.session_file import CaptureConditions
from thermogui.station.enrolment.gate import AlreadyStoredError, CheckedBurst, Gate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.faces import sample_photo
from thermogui.study import names, photos
from thermogui.study.catalogue import read_catalogue, read_person
from thermogui.study.folder import Study
from thermogui.study.photos import StoredPhoto
from thermogui.study.protocol import Answer
from thermogui.study.records import Consent, Rest
from thermogui.study.sessions import StoredBurst


@dataclass(frozen=True)
class Intake:
    """Who is being enrolled. Made before anything is written, so that a mistake here changes nothing."""

    code: str
    consent: str
    name: str = ""
    session: str | None = None
    consent_until: date | None = None
    """Otherwise as long as the protocol says, from a person's first consent."""
    given_by: str = ""
    answers: Mapping[str, Answer] = field(default_factory=dict)
    purpose: str | None = None
    """Of a consent that was given under an earlier protocol."""

    def __post_init__(self) -> None:
        names.subject_code(self.code)
        if self.session is not None:
            names.session_name(self.session)
        require_consent_note(self.consent)
        if self.consent_until and self.consent_until < now().date():
            raise ThermoguiError(f"Consent that ended on {self.consent_until} allows nothing to be added.")


class Enrolment:
    """Adds to one session, inside `study.writing()`. Nothing is written before `begin` or the first save."""

    def __init__(
        self, study: Study, recogniser: Recogniser, intake: Intake, gate: Gate | None = None
    ) -> None:
        """Check the intake. A caller who has the catalogue passes a `gate`, to spare reading the study."""
        self.study = study
        self._recogniser = recogniser
        self.intake = intake
        self.session = study.session(intake.code, intake.session)
        self.session.require_readable()  # now, and not once a burst has been taken
        self.rest: Rest | None = None
        """The acclimatisation that the next burst ends."""
        self._has_begun = False
        self._consent = consent_for(study, intake)
        self._gate = gate or Gate(read_catalogue(study).people.values())

    def begin(self) -> None:
        """Record the consent, name and answers once and for all, so that no burst undoes a correction."""
        self._record_intake()
        self._has_begun = True

    def save(self, burst: Burst, conditions: CaptureConditions) -> StoredBurst:
        """Store a burst with the result of its quality check, if the gate admits it."""
        return self.store(self.admit(burst, conditions))

    def admit(self, burst: Burst, conditions: CaptureConditions) -> CheckedBurst:
        """Check a burst. A hand is taken to show the study's surface."""
        asked = conditions.model_copy(update={"surface": self.study.surface})
        return self._gate.admit(self.intake.code, burst, asked)

    def store(self, admitted: CheckedBurst) -> StoredBurst:
        self.study.require_origin(admitted.burst.source.origin)
        with self._all_or_nothing():
            self._record_intake()
            if self.rest:  # first, so that no kill leaves a burst without it
                with self.session.changing_notes() as notes:
                    notes.record_rest(self.rest.ended())
            stored = self.session.add(admitted.burst, admitted.header)
        self.rest = None
        self._gate.record(stored.subject, stored.header)
        if admitted.sample:
            self._recogniser.enrol(stored, admitted.sample, admitted.templates)
        return stored

    def save_photo(
        self, photo: Photo, landmarks: Points | None = None, expression: str = ""
    ) -> StoredPhoto | Rejection:
        """Store and enrol a photo. A rejected one is not kept, since it may show other people.

        `landmarks` are those that an operator placed.
        """
        self.study.require_origin(photo.origin)
        if owner := self._gate.photo_owners.get(photos.name_of(photo)):
            raise AlreadyStoredError(f"This photo is already stored for {owner}.")
        if isinstance(sample := sample_photo(photo, landmarks), Rejection):
            return sample
        with self._all_or_nothing():
            self._record_consent()
            stored = photos.add_photo(self.session.folder, photo, sample.found.landmarks, expression)
        self._gate.photo_owners[photos.name_of(photo)] = stored.subject
        self._recogniser.enrol(stored, sample)
        return stored

    def exclude(self, stored: StoredBurst, reason: str) -> None:
        """Keep the frames on record, and stop them counting."""
        self.session.exclude(stored.number, reason)
        self._recogniser.forget(stored.subject, stored.key)
        self._gate.release(stored.subject, stored.header)

    def delete(self, stored: StoredBurst) -> None:
        """Remove frames that may be somebody else's, and so must not stay under this code."""
        self.study.delete_burst(stored)
        self._recogniser.forget(stored.subject, stored.key)
        self._gate.release(stored.subject, stored.header)
        self._reopen_unused_rest()

    def include(self, stored: StoredBurst) -> None:
        self.session.exclude(stored.number, None)
        self._recogniser.reload_person(read_person(self.study, stored.subject))
        self._gate.record(stored.subject, stored.header)

    def close(self) -> None:
        self.session.close()

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Leave no new person or session behind if what was to go into it cannot be stored."""
        is_new_person, is_new_session = not self.session.folder.exists(), not self.session.files()
        try:
            yield
        except BaseException:
            with suppress(OSError, ThermoguiError):
                if is_new_person:
                    self.study.discard_if_empty(self.intake.code)
                elif is_new_session:
                    self.session.discard_if_empty()
            raise

    def _reopen_unused_rest(self) -> None:
        """Let the last rest run on if no burst is left that ended it."""
        with self.session.changing_notes() as notes:
            if notes.rests and all(stored.rest != notes.rests[-1] for stored in self.session.bursts()):
                self.rest = notes.rests[-1].model_copy(update={"rested_min": None})
                notes.record_rest(self.rest)

    def _record_intake(self) -> None:
        self._record_consent()
        if not self._has_begun:
            with self.session.changing_notes() as notes:
                notes.answers |= self.intake.answers

    def _record_consent(self) -> None:
        self.study.require_present()
        if self._has_begun:
            self.study.finish_change_of(self.intake.code)
            return
        self.study.record_consent(self.intake.code, self.intake.name.strip(), self._consent)
        if self._consent.until:
            self._recogniser.set_consent_end(self.intake.code, self._consent.until)


def intake_on_record(study: Study, code: str, session: str | None = None) -> Intake:
    """Return an intake that adds nothing to what is known of a person."""
    return Intake(code, consent_on_record(study, code).note, session=session)


def consent_on_record(study: Study, code: str) -> Consent:
    """Return a person's consent to the study's present purpose. One to another purpose allows nothing new."""
    consent = study.subject(code).consent_to(study.purpose)
    if consent is None:
        raise ThermoguiError(
            f"No consent of {code} to this protocol's purpose is on record. Ask for it first."
        )
    return consent


def require_consent_note(note: str) -> None:
    if not note.strip():
        raise ThermoguiError("Say how consent was given, for example 'signed form, 2026-03-01'.")


def consent_for(study: Study, intake: Intake) -> Consent:
    subject = study.known_subject(intake.code, intake.name.strip())
    purpose = study.purpose if intake.purpose is None else intake.purpose
    if subject.has_expired and not intake.consent_until:
        ended = subject.consent_until
        raise ThermoguiError(f"The consent of {intake.code} ended on {ended}. Give a new end date.")
    until = intake.consent_until or subject.consent_until or usual_consent_end(study)
    note, given_by = intake.consent.strip(), intake.given_by.strip()
    return Consent(note=note, recorded_at=now(), given_by=given_by, purpose=purpose, until=until)


def usual_consent_end(study: Study) -> date | None:
    if (months := study.manifest.protocol.consent.months) is None:
        return None
    today = now().date()
    year, month = divmod(12 * today.year + today.month - 1 + months, 12)
    return date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))
