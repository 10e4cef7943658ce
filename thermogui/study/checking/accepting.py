"""Accepting changes that someone made to a study's files on purpose. Call it inside `study.writing()`."""

from contextlib import suppress

from thermogui.core.errors import ThermoguiError
from thermogui.files.disk.sharing import remove_file, rename
from thermogui.study import cache, inventory, photos, subjects
from thermogui.study.checking.integrity import verified_headers, verify
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study
from thermogui.study.inventory import Inventory, file_sha256
from thermogui.study.migration import rebuild_inventory
from thermogui.study.models import drop_models
from thermogui.study.records import SUBJECT_FILE
from thermogui.study.sessions import Session


def accept_changes(study: Study) -> int:
    """Take the study as it now stands, and return how many changes that settles.

    Frames whose bytes have changed stay damaged, and conflict copies stay copies.
    """
    root, before = study.root, verify(study)
    if not (root / inventory.FOLDER).is_dir():
        rebuild_inventory(root)
    codes = study.codes()
    folders = [root / subjects.FOLDER / code for code in sorted({*codes, *inventory.listed_codes(root)})]
    written = {sha for code in codes for session in study.sessions(code) for sha in _checksums_of(session)}
    records = {file_sha256(path) for folder in folders if (path := folder / SUBJECT_FILE).exists()}
    for folder in folders:
        listing = Inventory.of_subject(folder)
        changed = [path for path in before.damaged if path == listing.path or path.is_relative_to(folder)]
        if not changed:
            continue
        if not (folder.exists() or folder.is_symlink() or records.intersection(listing.checksums().values())):
            study.erase(folder.name)  # deleted, and not merely renamed
            continue
        if any(path == folder or path.suffix != ".json" for path in changed):  # its frames may have changed
            drop_models(root, folder.name)
            cache.forget(root, folder.name)
        if folder.name in codes:
            for session in study.sessions(folder.name):
                with suppress(ThermoguiError):  # notes that cannot be read stay damaged
                    _update_checksums(session, written)
            for record in photos.photo_records(folder):
                if not record.with_suffix(".png").exists():
                    remove_file(record)
        listing.rebuild(subjects.data_files(folder) if folder.name in codes else [])
    Inventory.of_desk(root).rebuild(DeskLog(root).files())
    study.reload_manifest()
    return len(before.damaged.keys() - verify(study).damaged.keys())


def _checksums_of(session: Session) -> list[str]:
    with suppress(ThermoguiError):
        return session.notes().sha256
    return []


def _update_checksums(session: Session, written: set[str]) -> None:
    """Note the checksums of the files that are there, unless one has changed since it was saved."""
    parts = [path for path in session.files() if path.suffix == ".h5" and path.parent == session.folder]
    checksums = list(map(file_sha256, parts))
    if set(checksums) <= written or not session.notes().sha256:
        for part in parts:  # or damage would get a checksum of its own
            verified_headers(part)
        for number, path in enumerate(parts, 1):  # a part may be missing from the middle
            if path != session.packed_path(number):
                rename(path, session.packed_path(number))
        with session.changing_notes() as notes:
            notes.sha256 = checksums
