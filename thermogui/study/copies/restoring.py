"""Making a study from a backup, without those who were erased since."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.jobs import Job
from thermogui.files.disk.staging import staged_folder
from thermogui.study import subjects
from thermogui.study.copies.backup import unpack
from thermogui.study.erasure import erasures
from thermogui.study.erasure.erasures import Erasure, Erasures
from thermogui.study.folder import Study, is_study, require_room_for_study
from thermogui.study.photos import photo_records, stored_photo


@dataclass(frozen=True)
class Restored:
    """How many people came back, and what did not."""

    people: int
    erased_people: int = 0
    erased_items: int = 0
    """Bursts and photos in the folders of those who came back."""

    @property
    def left_out(self) -> str:
        if not (self.erased_people or self.erased_items):
            return ""
        return (
            f"Left out {self.erased_people} person(s), and {self.erased_items} burst(s) or photo(s) of "
            "others, that were erased after this backup was made."
        )


def restore(backup: Path, root: Path, job: Job, *, bring_back: bool = False) -> Restored:
    """The study appears only once all of it has matched its checksums, and the erasures are repeated."""
    if is_study(root):
        raise ThermoguiError(f"{root}: is a study already. Restore into a new folder.")
    require_room_for_study(root)
    with staged_folder(root) as folder, errors_naming(backup):
        unpack(backup, folder, job)
        study = Study(folder)
        erased_people, missed = _erased_since(study)
        if bring_back or not missed:
            restored = Restored(len(study.codes()))
        else:
            with study.writing():
                restored = _repeat(study, erased_people, missed)
    for erasure in missed if bring_back else ():
        erasures.forget_on_this_computer(erasure)
    return restored


def _erased_since(study: Study) -> tuple[list[str], list[Erasure]]:
    """Return the codes of those erased, and this computer's erasures from this study that it lacks."""
    known = {erasure.id for erasure in erasures.in_study(study.root)}
    unknown = Erasures(erasure for erasure in erasures.on_this_computer() if erasure.id not in known)
    people, ids = [], {study.id}
    for code in study.codes() if unknown.all else ():
        folder = study.subject_folder(code)
        if erasure := unknown.of_person(code, subjects.readable_subject(folder), _contents_of(folder)):
            people.append(code)
            ids.add(erasure.study)  # which is how a backup of format 1, without an id, is known
    return people, [erasure for erasure in unknown.all if erasure.study in ids]


def _contents_of(folder: Path) -> Iterator[str]:
    yield from subjects.content_checksums(folder)  # read only if they are needed


def _repeat(study: Study, erased_people: list[str], missed: list[Erasure]) -> Restored:
    for code in erased_people:
        study.erase(code)
    since, items = Erasures(missed), 0

    def is_erased(checksum: str, stored_at: datetime) -> bool:
        erasure = since.of_content(checksum)
        return erasure is not None and stored_at <= erasure.at

    for code in study.codes():
        bursts = [stored for session in study.sessions(code) for stored in session.bursts()]
        for stored in (b for b in bursts if is_erased(b.header.sha256, b.header.saved_at)):
            study.delete_burst(stored)
            items += 1
        for photo in map(stored_photo, photo_records(study.subject_folder(code))):
            if is_erased(photo.path.stem, photo.facts.added_at):
                study.remove_photo(photo)
                items += 1
    for erasure in missed:
        erasures.record(study.root, erasure)
    return Restored(len(study.codes()), len(erased_people), items)
