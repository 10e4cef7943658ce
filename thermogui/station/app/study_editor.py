"""Corrections, photos and people's rights, in the window. Each takes effect at the desk at once."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakSet

from thermogui.core.arrays import Points
from thermogui.core.errors import ThermoguiError
from thermogui.core.false_alarms import checked_fpir
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job, Tell
from thermogui.core.rejection import Rejection
from thermogui.files.photos import Photo, read_photo
from thermogui.recognition.trait import Hints
from thermogui.station.app.open_study import OpenStudy
from thermogui.station.app.recording_controller import RecordingController
from thermogui.station.app.visit_controller import VisitController
from thermogui.station.desk import audit
from thermogui.station.desk.desk import Desk
from thermogui.station.desk.status import Attempt
from thermogui.station.enrolment import edits
from thermogui.station.enrolment.corrections import Corrected, correct
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.simulated import simulated_photo
from thermogui.station.live.analyser import LiveCamera
from thermogui.station.samples.faces import (
    ProposedLandmarks,
    locate_in_photo,
    propose_landmarks,
    sample_photo,
)
from thermogui.station.samples.traits import sample_burst
from thermogui.study.catalogue import Stored, read_catalogue
from thermogui.study.checking.accepting import accept_changes
from thermogui.study.checking.integrity import IntegrityReport, verify
from thermogui.study.copies import backup, exports
from thermogui.study.copies.exports import Exported
from thermogui.study.copies.personal_export import export_person
from thermogui.study.photos import StoredPhoto
from thermogui.study.protocol import Protocol
from thermogui.study.recordings import StoredRecording
from thermogui.study.records import five_landmarks
from thermogui.study.sessions import StoredBurst

if TYPE_CHECKING:
    from thermogui.station.importing.importer import Imported, ImportPlan

_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class PhotoDraft:
    """A photo that the operator has yet to confirm."""

    photo: Photo
    proposed: ProposedLandmarks


class StudyEditor:
    """Runs the window's edits, imports and exports on the storage thread."""

    def __init__(
        self,
        open_study: OpenStudy,
        live: LiveCamera | None,
        visits: VisitController,
        desk: Desk | None,
        stop_experiments: Callable[[], None],
        recordings: RecordingController | None,
    ) -> None:
        self._recordings = recordings
        self._stop_experiments = stop_experiments
        self._jobs: WeakSet[Job] = WeakSet()
        self._open_study = open_study
        self._study = open_study.study
        self._live = live
        self._visits = visits
        self._desk = desk

    def draft_photo(self, source: Path | str) -> Future[PhotoDraft]:
        """Read a photo from a file, or render the simulated person with this code, and find its face."""

        def draft() -> PhotoDraft:
            photo = read_photo(source) if isinstance(source, Path) else simulated_photo(source)
            self._study.require_origin(photo.origin)
            detection = locate_in_photo(photo, self._open_study.job)
            return PhotoDraft(photo, propose_landmarks(detection.found, photo.pixels, detection.rejection))

        return self._open_study.storage.submit(draft)

    def add_photo(self, intake: Intake, draft: PhotoDraft, placed: Points) -> Future[StoredPhoto]:
        landmarks = draft.proposed.confirmed_as(placed)

        def add() -> StoredPhoto:
            return _accepted(self._open_study.enrolment(intake).save_photo(draft.photo, landmarks))

        self._open_study.loaded(StoredPhoto.trait)  # or the desk would not seek them
        return self._open_study.changing(intake.code, add)

    def place_landmarks(self, stored: Stored, proposed: ProposedLandmarks, placed: Points) -> Future[None]:
        landmarks = proposed.confirmed_as(placed)

        def place() -> None:
            if isinstance(stored, StoredPhoto):
                _accepted(sample_photo(stored.load(), landmarks))
                stored.with_landmarks(landmarks)
                return
            _accepted(sample_burst(stored.load(), stored.header.trait, Hints(landmarks=landmarks)))
            with stored.session.changing_notes() as notes:
                notes.points[stored.number] = five_landmarks(landmarks)

        return self._edit_person(stored.subject, place)

    def exclude(self, stored: StoredBurst, reason: str | None) -> Future[None]:
        """Exclude a burst, or include it again if `reason` is None."""
        return self._edit_person(stored.subject, lambda: edits.exclude(stored, reason))

    def remove_photo(self, stored: StoredPhoto) -> Future[None]:
        return self._edit_and_reload([stored.subject], lambda: self._study.remove_photo(stored))

    def renew_consent(self, code: str, note: str, until: date | None) -> Future[None]:
        if until is None:
            raise ThermoguiError("Give the last day that the consent covers.")
        return self._edit_person(code, lambda: edits.set_consent_end(self._study, code, note, until))

    def correct(
        self, code: str, name: str | None, answers: Mapping[str, str], session: str | None
    ) -> Future[Corrected]:
        """Put a name or answers right, also during the person's visit."""

        def put_right() -> Corrected:
            try:
                return correct(self._study, code, name, answers, session)
            finally:
                if name is not None:  # the old one may have stood in anyone's notes
                    self._open_study.catalogue = read_catalogue(self._study)

        return self._open_study.changing(code, put_right)

    def move_session(self, code: str, session: str, to: str) -> Future[str]:
        """Move a session to another person. The result is its new name."""
        return self._edit_and_reload([code, to], lambda: self._study.move_session(code, session, to).name)

    def merge(self, code: str, into: str) -> Future[None]:
        return self._edit_and_reload([code, into], lambda: edits.merge(self._study, code, into))

    def move_burst(self, stored: StoredBurst, to: str) -> Future[str]:
        """Move a burst to another person. The result is the name of the session that it joined."""
        return self._edit_and_reload([stored.subject, to], lambda: self._study.move_burst(stored, to).name)

    def delete_burst(self, stored: StoredBurst) -> Future[None]:
        return self._edit_and_reload([stored.subject], lambda: self._study.delete_burst(stored))

    def move_recording(self, stored: StoredRecording, to: str) -> Future[None]:
        def move() -> None:
            self._study.move_recording(stored, to)
            self._open_study.reread(to)

        return self._open_study.changing(stored.subject, move)

    def delete_recording(self, stored: StoredRecording) -> Future[None]:
        return self._open_study.changing(stored.subject, lambda: self._study.delete_recording(stored))

    def accept_changes(self) -> Future[int]:
        return self._edit_and_reload([], lambda: accept_changes(self._study))

    def erase(self, code: str) -> Future[list[str]]:
        """Erase a person. The result is a line for each place that may still mention them."""
        return self._edit_and_reload([code], lambda: edits.erase(self._study, code))

    def import_folder(
        self, plan: "ImportPlan", job: Job, found: "list[Imported]", tell: Tell
    ) -> Future[None]:
        """Import a folder, filling `found` as it goes. `tell` is called on the storage thread."""
        from thermogui.station.importing.importer import import_folder  # which no start should wait for

        open_study = self._open_study
        self._jobs.add(job)

        def run() -> None:
            try:
                for imported in import_folder(self._study, plan, job, tell):
                    found.append(imported)
            finally:
                if not plan.is_dry_run:
                    open_study.reload()

        return open_study.changing(None, run)

    def use_protocol(self, protocol: Protocol) -> Future[None]:
        def use() -> None:
            self._require_no_visit(None)
            edits.use_protocol(self._study, protocol)
            if self._live:
                self._live.use_surface(self._study.surface)

        return self._open_study.changing(None, use)

    def set_fpir(self, fpir: float) -> Future[None]:
        """Set the share of strangers that the desk may name. A turn that is under way keeps the old one."""

        def change() -> None:
            with self._study.changing_manifest() as manifest:
                manifest.desk.fpir = checked_fpir(fpir)

        return self._open_study.changing(None, change)

    def keep_probes(self, are_kept: bool) -> Future[None]:
        def keep() -> None:
            with self._study.changing_manifest() as manifest:
                manifest.desk.keep_probes = are_kept

        return self._open_study.changing(None, keep)

    def override(self, attempt: Attempt, code: str | None, reason: str, operator: str) -> Future[None]:
        def log() -> None:
            audit.override(self._study, self._open_study.catalogue, attempt, code, reason, operator)

        return self._open_study.changing(None, log)

    def add_as_template(self, attempt: Attempt, code: str, reason: str, operator: str) -> Future[None]:
        def add() -> None:
            catalogue, recogniser = self._open_study.catalogue, self._open_study.recogniser
            audit.add_as_template(self._study, catalogue, recogniser, attempt, code, reason, operator)

        return self._open_study.changing(code, add)

    def export_person(self, code: str, out: Path) -> Future[None]:
        return self._copy(code, lambda: export_person(self._study, code, out))

    def export_without_names(
        self, out: Path, share: list[str], job: Job, *, recode: bool
    ) -> Future[Exported]:
        self._jobs.add(job)
        return self._copy(
            None, lambda: exports.export_without_names(self._study, out, job, recode=recode, share=share)
        )

    def export_crops(
        self, out: Path, trait: Trait, share: list[str], job: Job, *, recode: bool
    ) -> Future[Exported]:
        from thermogui.station.experiments.crops import export_crops  # which no start should wait for

        self._jobs.add(job)
        return self._open_study.storage.submit(
            export_crops, self._study, out, job, trait=trait, recode=recode, share=share
        )

    def back_up(self, out: Path, job: Job) -> Future[backup.Backup]:
        self._jobs.add(job)

        def back_up() -> backup.Backup:
            self._open_study.require_writable()
            return backup.back_up(self._study, out, job)

        return self._copy(None, back_up)

    def check(self, job: Job) -> Future[IntegrityReport]:
        self._jobs.add(job)
        return self._open_study.storage.submit(verify, self._study, job)

    def cancel_jobs(self) -> None:
        for job in list(self._jobs):
            job.cancel()

    def _edit_person(self, code: str, work: Callable[[], object]) -> Future[None]:
        def edit() -> None:
            self._require_no_visit(code)
            work()
            self._open_study.reread(code)
            self._open_study.recogniser.reload_person(self._open_study.catalogue.people[code])

        return self._open_study.changing(None, edit)

    def _edit_and_reload(self, codes: list[str], work: Callable[[], _Result]) -> Future[_Result]:
        """Run an edit that may remove models. The desk waits while everything is loaded again."""
        open_study = self._open_study

        def change() -> _Result:
            for code in codes:
                self._require_no_visit(code)
                self._require_no_recording(code)
            self._stop_experiments()
            open_study.ready.clear()
            if codes:
                open_study.recogniser.forget(codes[0])
            try:
                return work()
            finally:
                if self._desk:
                    self._desk.reset(forget=True)
                open_study.reload()
                open_study.ready.set()

        return open_study.changing(None, change)

    def _require_no_recording(self, code: str | None) -> None:
        if self._recordings:
            self._recordings.require_idle(code)

    def _copy(self, code: str | None, work: Callable[[], _Result]) -> Future[_Result]:
        """Copy one person's files, or everyone's, none of which may be growing meanwhile."""

        def copy() -> _Result:
            self._require_no_recording(code)
            return work()

        return self._open_study.storage.submit(copy)

    def _require_no_visit(self, code: str | None) -> None:
        if (visit := self._visits.visit) and code in (None, visit.code):
            raise ThermoguiError(f"Finish the visit of {visit.code} first.")


def _accepted(outcome: _Result | Rejection) -> _Result:
    if isinstance(outcome, Rejection):
        raise ThermoguiError(outcome.advice)
    return outcome
