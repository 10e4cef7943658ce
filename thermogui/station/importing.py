"""Bringing a folder of recordings or photos into a study."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import NEUTRAL, Origin, Side, Trait
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.files.photos import read_photo
from thermogui.files.reading import Reading
from thermogui.files.session_file import BurstHeader, Circumstances, describe
from thermogui.files.takes import Recording, Take
from thermogui.station.assembling import open_group
from thermogui.station.catalogue import read_person
from thermogui.station.columns import Role
from thermogui.station.enrolment import Enrolment, Intake, consent_for, judge
from thermogui.station.metadata import Facts, Metadata, read_metadata
from thermogui.station.patterns import Group, find_groups
from thermogui.station.recogniser import Recogniser
from thermogui.station.studies import Tell, adding_to, existing_study
from thermogui.station.traits import sample_photo
from thermogui.station.weights import face_locator
from thermogui.study import photos
from thermogui.study.folder import Study
from thermogui.study.sessions import Session

_DEFAULT_SESSION = "imported"
_ARL_RANGES_M = {"r1": 2.5, "r2": 5.0, "r3": 7.5}
_NEUTRAL_WORDS = ("b", "baseline", "n", NEUTRAL)
_LATER_PART = re.compile(r"\+\d+$")


class Fate(StrEnum):
    ENROLLED = "enrolled"
    REJECTED = "rejected"
    """Not enrolled. A burst is stored with its verdict, and a photo is not."""
    SKIPPED = "skipped"
    REFUSED = "refused"


@dataclass(frozen=True)
class ImportPlan:
    folder: Path
    pattern: str
    consent: str
    reading: Reading = field(default_factory=Reading)
    trait: Trait = Trait.PALM
    is_photos: bool = False
    metadata: Path | None = None
    consent_until: date | None = None
    is_dry_run: bool = False
    unmatched: list[Path] = field(default_factory=list)
    """The import fills it with the files that the pattern leaves out."""
    columns: Mapping[str, Role] = field(default_factory=dict)
    """The roles that the user chose for the metadata table's columns, by heading."""


@dataclass(frozen=True)
class Imported:
    path: Path
    fate: Fate
    subject: str
    session: str
    detail: str = ""


def import_folder(target: Path | Study, plan: ImportPlan, job: Job, tell: Tell) -> Iterator[Imported]:
    """Yield the fate of each presentation. A refused file changes nothing, and does not stop the rest.

    `target` is a study's folder, or a study that is already held for writing.
    """
    Intake("anyone", plan.consent, consent_until=plan.consent_until)
    groups, others = find_groups(plan.folder, plan.pattern)
    metadata = read_metadata(plan.metadata, plan.columns) if plan.metadata else Metadata()
    if metadata.columns:
        tell(metadata.columns.describe())
    plan.unmatched[:] = others
    if plan.is_photos or plan.trait is Trait.FACE:
        face_locator(job)
    with ExitStack() as stack:
        importer = _Importer(target, plan, tell, stack)
        used = set()
        for group in job.each("Importing", groups):
            subject, session = place_of(group)
            used.add(subject)
            if reason := metadata.lack_of_consent(subject):
                yield Imported(group.paths[0], Fate.SKIPPED, subject, session, reason)
                continue
            try:
                facts = metadata.about(subject, session)
                importer.check(intake := importer.intake_for(subject, session, facts))
                yield from (importer.add_photos if plan.is_photos else importer.add_frames)(
                    group, intake, facts
                )
            except _StoringError as error:
                raise ThermoguiError(f"{error} Nothing is lost: run the import again to go on.") from error
            except (ThermoguiError, OSError) as error:
                for path in group.paths:
                    yield Imported(
                        path, Fate.REFUSED, subject, session, explain(error).removeprefix(f"{path}: ")
                    )
        for line in metadata.mismatches(used):
            tell(line)
        for code in importer.codes():
            if reason := metadata.refusal(code):
                tell(f"{code} is already in the study, and needs erasing unless they consent: {reason}.")


def place_of(group: Group) -> tuple[str, str]:
    """The subject's code and the session's name."""
    return group.fields["subject"], _LATER_PART.sub("", group.fields.get("session", _DEFAULT_SESSION))


class _StoringError(Exception):
    """The study's fault and not the file's, so that going on would be pointless."""


class _Importer:
    """Creates the study, and takes its lock, only once there is something to put in it."""

    def __init__(self, target: Path | Study, plan: ImportPlan, tell: Tell, stack: ExitStack) -> None:
        self._plan = plan
        self._tell = tell
        self._stack = stack
        self._is_held = isinstance(target, Study)
        self._root, self._study = (
            (target.root, target) if isinstance(target, Study) else (target, existing_study(target, None))
        )
        self._origin: Origin | None = self._study.origin if self._study else None
        self._enrolment: Enrolment | None = None
        self._known: tuple[str, dict[str, BurstHeader]] = "", {}
        self._photos: set[tuple[str, str]] = set()
        self._told: set[str] = set()

    def codes(self) -> list[str]:
        return self._study.codes() if self._study else []

    def intake_for(self, subject: str, session: str, facts: Facts) -> Intake:
        answers = dict(facts.answers)
        for question in self._study.manifest.protocol.questions if self._study else ():
            for key in {question.key, question.label.casefold().replace(" ", "_")} & answers.keys():
                if (answer := question.parse(str(answers.pop(key)))) is not None:
                    answers[question.key] = answer
        until = facts.consent_until or self._plan.consent_until
        return Intake(
            subject, facts.consent or self._plan.consent, facts.name, session, until, answers=answers
        )

    def check(self, intake: Intake) -> None:
        if self._study:
            self._study.session(intake.code, intake.session)
            consent_for(self._study, intake)

    def add_photos(self, group: Group, intake: Intake, facts: Facts) -> Iterator[Imported]:
        for path in group.paths:
            photo = read_photo(path)
            self._require_origin(photo.origin)
            is_known = self._study and photos.has_photo(self._study.subject_folder(intake.code), photo)
            if is_known or (intake.code, photo.digest) in self._photos:
                yield Imported(path, Fate.SKIPPED, intake.code, photos.FOLDER, "Already in the study.")
                continue
            if isinstance(sample := sample_photo(photo), Rejection):
                yield Imported(path, Fate.REJECTED, intake.code, photos.FOLDER, sample.advice)
                continue
            self._photos.add((intake.code, photo.digest))
            if not self._plan.is_dry_run:
                with _storing():
                    self._enrolment_for(intake).save_photo(photo, sample.face.points, _expression(group))
            yield Imported(path, Fate.ENROLLED, intake.code, photos.FOLDER)

    def add_frames(self, group: Group, intake: Intake, facts: Facts) -> Iterator[Imported]:
        recording = open_group(
            group, replace(self._plan.reading, camera=group.fields.get("camera", self._plan.reading.camera))
        )
        for take in recording.takes:  # all of it, before any of it is stored
            for _ in take.parts():
                pass
        self._require_origin(recording.origin)
        for note in sorted(set(recording.notes) - self._told):
            self._told.add(note)
            self._tell(f"{recording.path} (and any like it): {note}.")
        for take in recording.takes:
            fate, detail = self._add(recording, take, intake, self._circumstances(take, group, facts), facts)
            yield Imported(recording.path, fate, intake.code, intake.session or "", detail)

    def _add(
        self, recording: Recording, take: Take, intake: Intake, circumstances: Circumstances, facts: Facts
    ) -> tuple[Fate, str]:
        """A long recording is stored in parts. The first good one is enrolled, so that it counts once."""
        known = self._known_of(intake.code)
        is_new = False
        verdicts = []
        for burst in take.parts():
            if (header := known.get(burst.digest)) is None:
                burst = replace(burst, started_at=burst.started_at or facts.taken_at)
                is_new = True
                if None in verdicts:
                    header = describe(burst, circumstances, Rejection.CONTINUATION)
                    sample = None
                else:
                    header, sample = judge(burst, circumstances)
                known[burst.digest] = header
                if not self._plan.is_dry_run:
                    with _storing():
                        stored = self._enrolment_for(intake).store(burst, header, sample)
                        if reason := _exclusion_beside(recording, take):
                            self._enrolment_for(intake).exclude(stored, reason)
            verdicts.append(header.rejection)
        if not is_new:
            if self._plan.metadata and not self._plan.is_dry_run:
                with _storing():
                    self._enrolment_for(intake).begin()
            return Fate.SKIPPED, "Already in the study."
        return (Fate.REJECTED, verdicts[0].advice) if verdicts[0] and all(verdicts) else (Fate.ENROLLED, "")

    def _circumstances(self, take: Take, group: Group, facts: Facts) -> Circumstances:
        known = take.circumstances or Circumstances(trait=self._plan.trait)
        side = group.fields.get("side")
        range_text = group.fields.get("range", "").lower()
        given = {
            "trait": Trait.FACE if self._plan.trait is Trait.FACE else None,
            "side": side and (Side.LEFT if side[0] in "lL" else Side.RIGHT),
            "range_m": _ARL_RANGES_M.get(range_text) or (float(range_text) if range_text else None),
            "expression": _expression(group) or None,
            "operator": facts.operator or None,
            "room_temperature_c": facts.room_temperature_c,
        }
        return known.model_copy(update={name: value for name, value in given.items() if value is not None})

    def _known_of(self, code: str) -> dict[str, BurstHeader]:
        if self._known[0] != code:
            exists = self._study and self._study.subject_folder(code).is_dir()
            bursts = (
                read_person(self._study, code, keep_index=False).bursts() if self._study and exists else ()
            )
            self._known = code, {stored.header.sha256: stored.header for stored in bursts}
        return self._known[1]

    def _require_origin(self, origin: Origin) -> None:
        if self._origin not in (None, origin):
            raise ThermoguiError(f"holds {origin} frames, and {self._root} is a {self._origin} study.")
        self._origin = origin

    def _enrolment_for(self, intake: Intake) -> Enrolment:
        if self._enrolment is None:
            assert self._origin
            if not self._is_held:
                self._study = self._stack.enter_context(adding_to(self._root, self._origin, self._tell))
            self._stack.callback(self._close_session)
        assert self._study
        if self._enrolment is None or self._enrolment.intake != intake:
            self._close_session()
            self._enrolment = Enrolment(self._study, Recogniser(self._study), intake)
        return self._enrolment

    def _close_session(self) -> None:
        if self._enrolment:
            self._enrolment.close()


@contextmanager
def _storing() -> Iterator[None]:
    try:
        yield
    except (ThermoguiError, OSError) as error:
        raise _StoringError(explain(error)) from error


def _expression(group: Group) -> str:
    word = group.fields.get("expression", "")
    return NEUTRAL if word.casefold() in _NEUTRAL_WORDS else word


def _exclusion_beside(recording: Recording, take: Take) -> str | None:
    """A session file from another study keeps its exclusions in the file beside it."""
    with suppress(ThermoguiError, OSError):
        if take.circumstances:
            return (
                Session(recording.path.parent, _LATER_PART.sub("", recording.path.stem))
                .notes()
                .excluded.get(take.number)
            )
    return None
