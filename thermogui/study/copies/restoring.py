"""Making a study from a backup, without those who were erased since."""

from dataclasses import dataclass, replace
from pathlib import Path

from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.files.disk.atomic import known_as
from thermogui.files.disk.staging import staged_folder
from thermogui.study import subjects
from thermogui.study.checking.integrity import verify
from thermogui.study.copies.backup import unpack
from thermogui.study.erasure import erasures
from thermogui.study.erasure.erasures import Erasure, Erasures
from thermogui.study.folder import Study, is_study, require_room_for_study
from thermogui.study.photos import photo_records, stored_photo
from thermogui.study.recordings import recordings_in
from thermogui.study.records import Subject


@dataclass(frozen=True)
class Restored:
    """How many people came back, and what did not."""

    people: int
    erased_people: int = 0
    erased_items: int = 0
    """Bursts, recordings and photos in the folders of those who came back."""
    faults: int = 0
    """Files that were damaged, missing or changed already when the backup was made."""

    @property
    def warning(self) -> str:
        if not self.faults:
            return ""
        return f"The study had {counted(self.faults, 'faulty file')} when it was backed up. Check it."

    @property
    def left_out(self) -> str:
        if not (self.erased_people or self.erased_items):
            return ""
        items = counted(self.erased_items, "burst or photo")
        return (
            f"Left out {counted(self.erased_people, 'person')}, and {items} of others, "
            "that were erased after this backup was made."
        )


def restore(backup: Path, root: Path, job: Job, *, bring_back: bool = False) -> Restored:
    """Make a study from a backup. It appears only once it is verified and later erasures are repeated."""
    if is_study(root):
        raise ThermoguiError(f"{root}: is a study already. Restore into a new folder.")
    require_room_for_study(root)
    with staged_folder(root) as folder, errors_naming(backup), known_as(folder, root):
        known = unpack(backup, folder, job)
        study = Study(folder)
        missed = _erasures_since(study)
        if bring_back or not missed:
            restored = Restored(len(study.codes()))
        else:
            with study.writing():
                restored = _repeat(study, Erasures(missed))
        restored = replace(restored, faults=len(verify(study, known=known).damaged))
    if bring_back:
        for erasure in missed:
            erasures.forget_on_this_computer(erasure)
    return restored


def _erasures_since(study: Study) -> list[Erasure]:
    """Return the erasures from this study that this computer knows of, and the backup does not."""
    known = {erasure.id for erasure in erasures.in_study(study.root)}
    unknown = Erasures(erasure for erasure in erasures.on_this_computer() if erasure.id not in known)
    ids = [study.id]
    if study.manifest.id is None:  # format 1
        ids = [one for code in study.codes() for one in unknown.studies_of(_record_of(study, code))]
    return [erasure for erasure in unknown.all if any(one.startswith(erasure.study) for one in ids)]


def _record_of(study: Study, code: str) -> Subject:
    return subjects.readable_subject(study.subject_folder(code))


def _repeat(study: Study, missed: Erasures) -> Restored:
    people = items = 0
    for code in study.codes():
        if erasure := missed.of_person(code, _record_of(study, code)):
            study.erase(code, erasure)
            people += 1
            continue
        for session in study.sessions(code):
            for stored in session.bursts():
                erasure = missed.of_content(stored.header.sha256)
                if erasure and stored.header.saved_at <= erasure.at:
                    study.delete_burst(stored, erasure)
                    session.discard_if_empty()  # its answers were then somebody else's too
                    items += 1
        for photo in map(stored_photo, photo_records(study.subject_folder(code))):
            erasure = missed.of_content(photo.path.stem)
            if erasure and photo.facts.added_at <= erasure.at:
                study.remove_photo(photo, erasure)
                items += 1
        for kept in recordings_in(study.subject_folder(code)):
            if erasure := missed.of_content(kept.key):
                study.delete_recording(kept, erasure)
                items += 1
    for erasure in missed.all:
        erasures.record(study.root, erasure)
    return Restored(len(study.codes()), people, items)
