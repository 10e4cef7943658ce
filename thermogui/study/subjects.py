"""The people's folders in a study, and the files in each that are data."""

import re
from datetime import datetime
from pathlib import Path

from thermogui.core.ordering import natural
from thermogui.files.disk.atomic import make_private_folder
from thermogui.files.disk.contents import files_under
from thermogui.files.disk.litter import entries_of
from thermogui.files.disk.sharing import passing_over_damage
from thermogui.study import photos, recordings
from thermogui.study.conflicts import is_named_as_a_copy, originals_of
from thermogui.study.inventory import Inventory, listed_codes
from thermogui.study.records import SUBJECT_FILE, Subject, read_json, write_json
from thermogui.study.sessions import sessions_in

FOLDER = "subjects"
_PHOTO_NAME = re.compile("[0-9a-f]{32}")


def codes_in(root: Path) -> list[str]:
    names = _folder_names(root)
    return sorted(names - _copies_among(root, names).keys(), key=natural)


def copied_folders(root: Path, code: str | None = None) -> list[Path]:
    """Return the conflict copies of one person's folder, or of anyone's."""
    copies = _copies_among(root, _folder_names(root))
    return [root / FOLDER / name for name in sorted(copies) if code in (None, copies[name])]


def data_files(folder: Path) -> list[Path]:
    files = [folder / SUBJECT_FILE, *(path for session in sessions_in(folder) for path in session.files())]
    return [
        path
        for path in (*files, *photos.photo_files(folder), *recordings.recording_files(folder))
        if path.exists()
    ]


def copied_files(folder: Path, data: list[Path]) -> list[Path]:
    """Return the files of our kinds that are not among `data`. A scanned form, say, is the user's own."""
    files = files_under(folder) if folder.is_dir() else ()
    recorded = (stored.path for stored in recordings.recordings_in(folder))  # with any that is unfinished
    return sorted({path for path in files if is_our_kind(path, folder)} - {*data, *recorded})


def is_our_kind(path: Path, folder: Path) -> bool:
    is_record = path.parent == folder and path.suffix in (".json", ".jsonl")
    is_record |= path.parent == folder / recordings.FOLDER and path.suffix in (".json", recordings.UNFINISHED)
    return is_record or path.suffix == ".h5" or bool(_PHOTO_NAME.match(path.name))


def readable_subject(folder: Path) -> Subject:
    """Return the person's record, or an empty one where it is missing or damaged."""
    with passing_over_damage():
        return read_json(folder / SUBJECT_FILE, Subject)
    return Subject()


def write_subject(folder: Path, subject: Subject) -> None:
    with Inventory.of_subject(folder).changing(folder / SUBJECT_FILE):
        make_private_folder(folder.parent)
        make_private_folder(folder)
        write_json(folder / SUBJECT_FILE, subject)


def content_checksums(folder: Path) -> list[str]:
    """Return the checksums of the person's bursts, photos and recordings, as far as they can be read."""
    checksums = [record.stem for record in photos.photo_records(folder)]
    checksums += [stored.key for stored in recordings.recordings_in(folder)]
    for session in sessions_in(folder):
        with passing_over_damage():
            checksums += [stored.header.sha256 for stored in session.bursts()]
    return checksums


def frame_checksums(folder: Path) -> list[str]:
    """Return the checksums of some frames of each recording, and of each burst's first."""
    checksums = [one for stored in recordings.recordings_in(folder) for one in stored.frame_checksums()]
    for session in sessions_in(folder):
        with passing_over_damage():
            checksums += filter(None, (stored.header.first_frame_sha256 for stored in session.bursts()))
    return checksums


def _folder_names(root: Path) -> set[str]:
    return {entry.name for entry in entries_of(root / FOLDER) if entry.is_dir() and not entry.is_symlink()}


def _copies_among(root: Path, names: set[str]) -> dict[str, str]:
    """Return the original of each folder that thermogui did not make, and that is a copy of someone's.

    A name alone does not prove that, since P1-2 may be another person, brought from another study.
    """

    def consented_at(name: str) -> set[datetime]:
        return {consent.recorded_at for consent in readable_subject(root / FOLDER / name).consents}

    listed, copies = listed_codes(root) & names, {}
    for name in names - listed:
        if Inventory.of_subject(root / FOLDER / name).exists:  # it is being made
            continue
        similar = originals_of(name, names)[::-1]
        if not (similar or listed or is_named_as_a_copy(name)):
            continue
        times = consented_at(name)
        if same := next((other for other in (*similar, *listed) if times & consented_at(other)), None):
            copies[name] = same
        elif is_named_as_a_copy(name) or (listed.intersection(similar) and not times):
            copies[name] = similar[0] if similar else ""
    return copies
