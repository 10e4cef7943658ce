"""Bringing a folder of recordings or photos into a study."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from functools import partial
from pathlib import Path
from unicodedata import normalize

from thermogui.core.ahead import map_ahead
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import DEFAULT_TRAIT, NEUTRAL, Burst, Origin, Side, Trait
from thermogui.core.jobs import Job, Tell
from thermogui.core.rejection import Rejection
from thermogui.files.photos import read_photo
from thermogui.files.read_options import ReadOptions
from thermogui.files.sequence import PART_FRAMES, FrameSequence, Recording
from thermogui.files.session_file import BurstHeader, CaptureConditions
from thermogui.station.enrolment.corrections import keeping_corrections
from thermogui.station.enrolment.enrolment import Enrolment, Intake, consent_for
from thermogui.station.enrolment.gate import BystanderError, CheckedBurst, Holder, check_quality
from thermogui.station.importing.columns import Role
from thermogui.station.importing.file_groups import open_group
from thermogui.station.importing.history import ImportHistory
from thermogui.station.importing.mending import Rereading
from thermogui.station.importing.patterns import Group, find_groups
from thermogui.station.importing.subject_table import Metadata, SubjectRow, read_metadata
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.faces import sample_photo
from thermogui.station.samples.traits import TRAITS
from thermogui.study import photos
from thermogui.study.erasure.erasures import Erasure
from thermogui.study.folder import Study
from thermogui.study.opening import adding_to, existing_study, surface_of
from thermogui.study.photos import StoredPhoto
from thermogui.study.sessions import Session

_DEFAULT_SESSION = "imported"
_ARL_RANGES_M = {"r1": 2.5, "r2": 5.0, "r3": 7.5}
_NEUTRAL_WORDS = ("b", "baseline", "n", NEUTRAL)
_LATER_PART = re.compile(r"\+\d+$")
_MAX_BYTES_AHEAD = 32 * 2**20  # of one presentation, since several wait in memory


class ImportStatus(StrEnum):
    """What became of a presentation in an import."""

    ENROLLED = "enrolled"
    REJECTED = "rejected"
    """Not enrolled. A burst is stored with its rejection, and a photo is not."""
    SKIPPED = "skipped"
    REFUSED = "refused"


class Permission(StrEnum):
    """What an import does only when it is told to."""

    BRING_BACK = "bring-back"
    """Store people, bursts and photos that were erased from the study."""
    REPLACE = "replace"
    """Take this import's scale and hand for stored frames, even where they seem worse."""


@dataclass(frozen=True)
class ImportPlan:
    """What to import, and how to read it."""

    folder: Path
    pattern: str
    consent: str
    read_options: ReadOptions = field(default_factory=ReadOptions)
    trait: Trait = DEFAULT_TRAIT
    is_photos: bool = False
    metadata: Path | None = None
    consent_until: date | None = None
    is_dry_run: bool = False
    unmatched: list[Path] = field(default_factory=list)
    """The import fills it with the files that the pattern leaves out."""
    columns: Mapping[str, Role] = field(default_factory=dict)
    """The roles that the user chose for the metadata table's columns, by heading."""
    allowed: Collection[Permission] = ()


@dataclass(frozen=True)
class Imported:
    """One line of an import's report."""

    path: Path
    status: ImportStatus
    subject: str
    session: str
    detail: str = ""
    needs: Permission | None = None
    """What would have let a skipped file in."""

    @property
    def facts(self) -> dict[str, object]:
        place = {"file": str(self.path), "subject": self.subject, "session": self.session}
        return {**place, "fate": str(self.status), "detail": self.detail}


def import_folder(target: Path | Study, plan: ImportPlan, job: Job, tell: Tell) -> Iterator[Imported]:
    """Yield what became of each presentation. A refused file changes nothing, and does not stop the rest.

    `target` is a study's folder, or a study that is already held for writing.
    """
    Intake("anyone", plan.consent, consent_until=plan.consent_until)  # raises where the consent is not valid
    groups, others = find_groups(plan.folder, plan.pattern)
    metadata = read_metadata(plan.metadata, plan.columns) if plan.metadata else Metadata()
    if metadata.columns:
        tell(metadata.columns.describe())
    plan.unmatched[:] = others
    TRAITS[StoredPhoto.trait if plan.is_photos else plan.trait].prepare(job)
    with ExitStack() as stack:
        importer = _Importer(target, plan, metadata, tell, stack)
        used = set()
        ahead = stack.enter_context(closing(map_ahead(importer.prepare, groups)))
        for group, prepared in zip(job.each("Importing", groups), ahead, strict=True):
            subject, session = place_of(group)
            used.add(subject)
            if reason := metadata.lack_of_consent(subject):
                yield Imported(group.paths[0], ImportStatus.SKIPPED, subject, session, reason)
                continue
            try:
                yield from importer.add(group, prepared)
            except _StoringError as error:
                raise ThermoguiError(f"{error} Nothing is lost: run the import again to go on.") from error
            except (ThermoguiError, OSError) as error:
                for path in group.paths:
                    reason = explain(error).removeprefix(f"{path}: ")
                    yield Imported(path, ImportStatus.REFUSED, subject, session, reason)
        for line in metadata.mismatches(used):
            tell(line)
        for code in importer.history.subjects:
            if reason := metadata.refusal(code):
                tell(f"{code} is already in the study, and needs erasing unless they consent: {reason}.")


def place_of(group: Group) -> tuple[str, str]:
    """Return the subject's code and the session's name."""
    code = group.fields["subject"]
    session = _LATER_PART.sub("", group.fields.get("session", _DEFAULT_SESSION))
    return normalize("NFC", code), normalize("NFC", session)  # macOS splits accents off


class _StoringError(Exception):
    """The study's fault and not the file's, so that going on would be pointless."""


@dataclass(frozen=True)
class _Prepared:
    """A presentation that was read and checked before its turn."""

    recording: Recording
    first_parts: dict[FrameSequence, CheckedBurst]


class _Importer:
    """Creates the study, and takes its lock, only once there is something to put in it."""

    def __init__(
        self, target: Path | Study, plan: ImportPlan, metadata: Metadata, tell: Tell, stack: ExitStack
    ) -> None:
        self._plan = plan
        self._metadata = metadata
        self._tell = tell
        self._stack = stack
        self._is_held = isinstance(target, Study)
        self._root = target.root if isinstance(target, Study) else target
        self._study = target if isinstance(target, Study) else existing_study(target, None)
        self._origin: Origin | None = self._study.origin if self._study else None
        self._enrolment: Enrolment | None = None
        self._told: set[str] = set()
        self.history = ImportHistory(self._study)
        self._gate = self.history.gate

    def prepare(self, group: Group) -> _Prepared | None:
        """Do the slow work that changes nothing, on any thread. What is large or faulty is left to `add`."""
        code, session = place_of(group)
        if (
            self._plan.is_photos
            or self._metadata.lack_of_consent(code)
            or self.history.erasure_of_person(code)
        ):
            return None
        with suppress(ThermoguiError, OSError):
            if sum(path.stat().st_size for path in group.paths) > _MAX_BYTES_AHEAD:
                return None
            recording, row = self._open(group), self._metadata.about(code, session)
            if sum(sequence.frames for sequence in recording.sequences) > PART_FRAMES:
                return None
            first_parts = {}
            for sequence in recording.sequences:
                burst = next(_dated_parts(sequence, row))
                if not self._gate.holder_of(burst.digest, code):
                    checked = check_quality(burst, self._conditions(sequence, group, row))
                    first_parts[sequence] = checked if self._plan.is_dry_run else checked.with_templates()
            return _Prepared(recording, first_parts)
        return None

    def add(self, group: Group, prepared: _Prepared | None) -> Iterator[Imported]:
        code, session = place_of(group)
        row = self._metadata.about(code, session)
        blank = Imported(group.paths[0], ImportStatus.SKIPPED, code, session)
        if skipped := self._skip_if_erased(blank, self.history.erasure_of_person(code)):
            yield skipped
        elif self._plan.is_photos:
            for path in group.paths:
                yield self._add_photo(replace(blank, path=path, session=photos.FOLDER), group, row)
        else:
            prepared = prepared or _Prepared(self._open(group), {})
            self._require_origin(prepared.recording.origin)
            self._tell_notes(prepared.recording)
            item = replace(blank, path=prepared.recording.path)
            for sequence in prepared.recording.sequences:
                yield self._add_sequence(item, prepared, sequence, group, row)

    def _add_photo(self, item: Imported, group: Group, row: SubjectRow) -> Imported:
        photo = read_photo(item.path)
        self._require_origin(photo.origin)
        if owner := self._gate.photo_owners.get(photos.name_of(photo)):
            return _already_there(item, owner)
        if skipped := self._skip_if_erased(item, self.history.erasures.of_content(photo.digest)):
            return skipped
        intake = self._intake_for(group, row)
        if isinstance(sample := sample_photo(photo), Rejection):
            return replace(item, status=ImportStatus.REJECTED, detail=sample.advice)
        if self._plan.is_dry_run:
            self._gate.photo_owners[photos.name_of(photo)] = item.subject
        else:
            with _storing():
                self._enrolment_for(intake).save_photo(photo, sample.found.landmarks, _expression(group))
        self.history.record_place(*place_of(group))
        return replace(item, status=ImportStatus.ENROLLED)

    def _open(self, group: Group) -> Recording:
        camera = group.fields.get("camera", self._plan.read_options.camera)
        recording = open_group(group, replace(self._plan.read_options, camera=camera))
        for sequence in recording.sequences:  # all of it, before any of it is stored
            if sequence.conditions:
                sequence.conditions.require_surface(surface_of(self._study))
            for _ in sequence.parts():
                pass
        return recording

    def _tell_notes(self, recording: Recording) -> None:
        for note in recording.notes:
            if (kind := re.sub(r"[-\d.,]", "", note)) not in self._told:  # whatever its figures
                self._told.add(kind)
                self._tell(f"{recording.path} (and any like it): {note}.")

    def _add_sequence(
        self, item: Imported, prepared: _Prepared, sequence: FrameSequence, group: Group, row: SubjectRow
    ) -> Imported:
        """Store a recording, a long one in parts. Only the first good part is enrolled, to count once."""
        asked = self._conditions(sequence, group, row)
        rejections: list[Rejection | None] = []
        is_changed = is_correcting = False
        for burst in _dated_parts(sequence, row):
            checked = prepared.first_parts.pop(sequence, None)
            is_continuation = None in rejections
            holder = self._gate.holder_of(burst.digest, item.subject)
            if holder and holder.code != item.subject:
                return _already_there(item, holder.code)
            if holder is None or _is_other_hand(holder, asked):
                if skipped := self._skip_if_erased_or_moved(item, burst):
                    return skipped
                intake = self._intake_for(group, row)
                is_changed = True
                try:
                    admitted = self._gate.admit(
                        intake.code, burst, asked, is_continuation=is_continuation, checked=checked
                    )
                except BystanderError:
                    rejections.append(Rejection.SEVERAL_FACES)
                    continue
                self._store(intake, admitted, _exclusion_beside(prepared.recording, sequence))
                self.history.record_place(*place_of(group))
                header = admitted.header
            elif holder.stored and (rereading := Rereading.of(holder.stored, burst)).differs(asked):
                header = check_quality(burst, asked, is_continuation=is_continuation).header
                if not (is_correcting or self._may_correct(rereading, header)):
                    detail = "Already in the study, with another scale, hand or trait."
                    return replace(item, detail=detail, needs=Permission.REPLACE)
                self._correct(rereading, header)
                is_changed = is_correcting = True
            else:
                header = holder.header
            rejections.append(header.rejection)
        if holder and (is_correcting or not is_changed):
            self._update_from_table(holder, group, row)
        if not is_changed:
            return _already_there(item, item.subject)
        return _outcome(item, rejections, is_correcting)

    def _store(self, intake: Intake, admitted: CheckedBurst, exclusion: str | None) -> None:
        if not self._plan.is_dry_run:
            with _storing():
                enrolment = self._enrolment_for(intake)
                stored = enrolment.store(admitted)
                if exclusion:
                    enrolment.exclude(stored, self.history.redact(exclusion, []))
        self._gate.record(intake.code, admitted.header)  # an excluded one too is imported only once

    def _may_correct(self, rereading: Rereading, header: BurstHeader) -> bool:
        is_stated = bool(self._plan.read_options.unit or self._plan.read_options.scale)
        return Permission.REPLACE in self._plan.allowed or rereading.is_better(header, is_stated=is_stated)

    def _correct(self, rereading: Rereading, header: BurstHeader) -> None:
        self._gate.record(rereading.stored.subject, header)
        if not self._plan.is_dry_run:
            with _storing():
                rereading.apply(self._held_study(), header)

    def _update_from_table(self, holder: Holder, group: Group, row: SubjectRow) -> None:
        """Let a table add a name and answers to a session that was imported without them."""
        is_in_place = holder.stored and holder.stored.session.name == place_of(group)[1]
        if self._plan.metadata and is_in_place and not self.history.subjects[holder.code].has_expired:
            intake = self._intake_for(group, row, is_stored=True)
            if not self._plan.is_dry_run:
                with _storing():
                    self._enrolment_for(intake).begin()

    def _skip_if_erased_or_moved(self, item: Imported, burst: Burst) -> Imported | None:
        """Skip a burst with frames that are somebody else's, or that were erased, whole or one by one."""
        if owner := self._gate.other_owner(burst, item.subject):
            return _already_there(item, owner)
        return self._skip_if_erased(item, self.history.erasures.of_burst(burst))

    def _skip_if_erased(self, item: Imported, erasure: Erasure | None) -> Imported | None:
        if erasure is None or Permission.BRING_BACK in self._plan.allowed:
            return None
        detail = f"Erased from the study on {erasure.at:%Y-%m-%d}."
        return replace(item, detail=detail, needs=Permission.BRING_BACK)

    def _intake_for(self, group: Group, row: SubjectRow, *, is_stored: bool = False) -> Intake:
        """Return who is to be enrolled, or raise why the study cannot take them."""
        code, session = place_of(group)
        self.history.require_place(code, session)
        redact = partial(self.history.redact, returning=[row.name])
        answers = {key: redact(a) if isinstance(a, str) else a for key, a in row.answers.items()}
        for question in self._study.manifest.protocol.questions if self._study else ():
            for key in {question.key, question.label.casefold().replace(" ", "_")} & answers.keys():
                text = answers.pop(key)
                answer = question.parse(str(row.answers[key] if question.choices else text))
                if answer is not None:
                    answers[question.key] = answer
        until = self.history.consent_end(code, row.consent_until or self._plan.consent_until)
        consent = redact(row.consent or self._plan.consent)
        intake = Intake(code, consent, row.name, session, until, answers=answers)
        if self._study:
            intake = keeping_corrections(self._study, intake, is_same_person=is_stored)
            if is_stored:  # the same import again is no consent to a protocol that came since
                intake = replace(intake, purpose=self.history.purpose_of(code, intake.consent))
            consent_for(self._study, intake)
        return intake

    def _conditions(self, sequence: FrameSequence, group: Group, row: SubjectRow) -> CaptureConditions:
        known = sequence.conditions or CaptureConditions(
            trait=self._plan.trait, surface=surface_of(self._study)
        )
        side = group.fields.get("side")
        range_text = group.fields.get("range", "").lower()
        given = {
            "trait": None if self._plan.trait is DEFAULT_TRAIT else self._plan.trait,  # or a file's own
            "side": side and (Side.LEFT if side[0] in "lL" else Side.RIGHT),
            "range_m": _ARL_RANGES_M.get(range_text) or (float(range_text) if range_text else None),
            "expression": _expression(group) or None,
            "operator": row.operator or None,
            "room_temperature_c": row.room_temperature_c,
        }
        return known.model_copy(update={name: value for name, value in given.items() if value is not None})

    def _require_origin(self, origin: Origin) -> None:
        if self._origin not in (None, origin):
            raise ThermoguiError(f"holds {origin} frames, and {self._root} is a {self._origin} study.")
        self._origin = origin

    def _held_study(self) -> Study:
        if not self._is_held:
            assert self._origin
            self._study = self._stack.enter_context(adding_to(self._root, self._origin, self._tell))
            self._is_held = True
        assert self._study
        return self._study

    def _enrolment_for(self, intake: Intake) -> Enrolment:
        study = self._held_study()
        if self._enrolment is None:
            self._stack.callback(self._close_session)
        if self._enrolment is None or self._enrolment.intake != intake:
            self._close_session()
            self._enrolment = Enrolment(study, Recogniser(study), intake, self._gate)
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


def _dated_parts(sequence: FrameSequence, row: SubjectRow) -> Iterator[Burst]:
    return (replace(part, started_at=part.started_at or row.taken_at) for part in sequence.parts())


def _is_other_hand(holder: Holder, asked: CaptureConditions) -> bool:
    """Say whether this import has just refused these frames as one hand, and now has them as the other."""
    return holder.stored is None and holder.is_wrong_hand and asked.side != holder.header.side


def _already_there(item: Imported, owner: str) -> Imported:
    where = "" if owner == item.subject else f", under {owner}"
    return replace(item, detail=f"Already in the study{where}.")


def _outcome(item: Imported, rejections: list[Rejection | None], is_corrected: bool) -> Imported:
    details = ["Corrected: it was stored with another scale, hand or trait."] if is_corrected else []
    if Rejection.SEVERAL_FACES in rejections:
        details.append("Frames with a second face are not stored.")
    if None in rejections:
        return replace(item, status=ImportStatus.ENROLLED, detail=" ".join(details))
    assert rejections[0]
    return replace(item, status=ImportStatus.REJECTED, detail=" ".join([rejections[0].advice, *details]))


def _expression(group: Group) -> str:
    word = group.fields.get("expression", "")
    return NEUTRAL if word.casefold() in _NEUTRAL_WORDS else word


def _exclusion_beside(recording: Recording, sequence: FrameSequence) -> str | None:
    """Return why another study excluded the burst, from the notes beside its session file."""
    with suppress(ThermoguiError, OSError):
        if sequence.is_burst:
            session = Session(recording.path.parent, _LATER_PART.sub("", recording.path.stem))
            return session.notes().excluded.get(sequence.number)
    return None
