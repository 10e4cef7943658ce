"""Changes that touch many files: erasing, moving and merging people, sessions, bursts and recordings.

Each is written down before it starts, and every step can be repeated. So whoever next writes to the study
finishes one that was interrupted.
"""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel

from thermogui.core.errors import ThermoguiError
from thermogui.files.disk.atomic import NO_ROOM, PARTIAL_SUFFIX, make_private_folder, sync_folder
from thermogui.files.disk.contents import files_under
from thermogui.files.disk.sharing import InUseError, remove_file, remove_tree, rename, require_movable
from thermogui.study import cache, names, photos, recordings, subjects
from thermogui.study.conflicts import originals_of
from thermogui.study.desk_log import DeskLog
from thermogui.study.erasure import erasures
from thermogui.study.erasure.erasures import Erasure
from thermogui.study.erasure.mentions import erase_mentions, erase_probes
from thermogui.study.inventory import Inventory, listed_codes
from thermogui.study.models import drop_models
from thermogui.study.records import SUBJECT_FILE, Alias, Subject, read_json, read_study_id, write_json
from thermogui.study.sessions import Session

JOURNAL = ".unfinished.json"
_MAX_MEMBERS = 8
_SPARE_BYTES = 2**18


class BurstAddress(BaseModel):
    """One burst of the person whom a change is about."""

    session: str
    number: int
    sha256: str
    saved_at: AwareDatetime


class Change(BaseModel):
    """What is to be done to the person with this code."""

    kind: Literal["erase", "move", "merge", "delete burst", "move burst", "replace burst", "recording"]
    code: str
    to: str = ""
    sessions: dict[str, str] = {}
    """Each one's name after the move, by its name before."""
    burst: BurstAddress | None = None
    recording: str = ""
    """The name of one that goes `to` someone else, or else is deleted."""
    erasure: Erasure | None = None


def carry_out(root: Path, change: Change) -> None:
    def make_room() -> None:
        cache.clear(root)
        if change.kind == "erase":  # their record goes only once the journal can stand in for it
            folder = root / subjects.FOLDER / change.code
            for path in (*folder.rglob("*.h5"), *folder.rglob("*.png")):
                remove_file(path)

    if change.kind != "erase":
        # A correction that could not be finished would hold up every later writer.
        _require_room(root, change)
        for path in _files_that_change(root, change):
            require_movable(path)
    _retry_on_full_disk(lambda: write_json(root / JOURNAL, change), make_room)
    finish(root)


def unfinished(root: Path) -> Change | None:
    try:
        return read_json(root / JOURNAL, Change)
    except FileNotFoundError:
        return None


def finish(root: Path) -> None:
    if (change := unfinished(root)) is None:
        return
    try:
        _retry_on_full_disk(lambda: _STEPS[change.kind](root, change), lambda: cache.clear(root))
    except InUseError as error:
        what = "erasure" if change.kind == "erase" else "correction"
        cause = f"{error.strerror} The {what} has begun, and is finished when the study is next opened."
        raise InUseError(error.errno, cause, error.filename) from error
    swept = _folder(root, change.code) if change.burst or change.recording else root
    for partial in list(swept.rglob(f".*{PARTIAL_SUFFIX}")):
        remove_file(partial)
    remove_file(root / JOURNAL)
    sync_folder(root)


def erasure_of_person(root: Path, code: str) -> Erasure:
    folder = _folder(root, code)
    contents, frames = subjects.content_checksums(folder), subjects.frame_checksums(folder)
    return erasure_in(root, contents, code, subjects.readable_subject(folder), frames)


def erasure_in(
    root: Path,
    contents: list[str],
    code: str = "",
    subject: Subject | None = None,
    frames: Iterable[str] = (),
) -> Erasure:
    members = [subjects.readable_subject(_folder(root, c)) for c in subjects.codes_in(root)[:_MAX_MEMBERS]]
    return erasures.erasure_of(read_study_id(root), contents, code, subject, members, frames)


def remove_folder(root: Path, code: str) -> None:
    """Delete a person's files, with their inventory and any conflict copies of either."""
    for folder in (*subjects.copied_folders(root, code), _folder(root, code)):
        if folder.exists():
            remove_tree(folder)
            sync_folder(folder.parent)
    people = {code, *subjects.codes_in(root)}
    copies = (name for name in listed_codes(root) - people if originals_of(name, people)[-1:] == [code])
    for name in (*copies, code):
        Inventory.of_subject(root / subjects.FOLDER / name).remove()


def _erase(root: Path, change: Change) -> None:
    """Erase a person. The steps that free disk space come before those that need some."""
    if change.erasure is None:  # as format 1 wrote it
        change.erasure = erasure_of_person(root, change.code)
        write_json(root / JOURNAL, change)
    remove_folder(root, change.code)
    cache.forget(root, change.code)
    erase_probes(root, change.code)
    erasures.record(root, change.erasure)
    drop_models(root, change.code)
    erase_mentions(root, change.code, change.erasure)


def _move(root: Path, change: Change) -> None:
    drop_models(root, change.code)
    for before, after in change.sessions.items():
        Session(_folder(root, change.code), before).move_to(Session(_folder(root, change.to), after))
    cache.forget(root, change.code)


def _merge(root: Path, change: Change) -> None:
    _move(root, change)
    source, target = _folder(root, change.code), _folder(root, change.to)
    photos.move_photos(source, target)
    recordings.move_recordings(source, target)
    if (source / SUBJECT_FILE).exists():
        duplicate, kept = (read_json(folder / SUBJECT_FILE, Subject) for folder in (source, target))
        kept.name = kept.name or duplicate.name
        aliases = [Alias(code=change.code, name=duplicate.name), *duplicate.aliases]
        kept.aliases += [alias for alias in aliases if alias not in kept.aliases]
        kept.consents += [consent for consent in duplicate.consents if consent not in kept.consents]
        # The frames of each were given for only so long, so the earlier end holds for all.
        kept.consent_until = min(filter(None, (kept.consent_until, duplicate.consent_until)), default=None)
        subjects.write_subject(target, kept)
        for own_file in set(files_under(source)) - {source / SUBJECT_FILE}:  # such as a scanned form
            make_private_folder(target / change.code)
            name = "-".join(own_file.relative_to(source).parts)
            while os.path.lexists(target / change.code / name):  # a code can be merged more than once
                name = f"{change.code}-{name}"
            rename(own_file, target / change.code / name)
    DeskLog(root).rewrite(lambda entry: entry.recoded(change.code, change.to))
    remove_folder(root, change.code)


def _change_burst(root: Path, change: Change) -> None:
    assert change.burst
    address = change.burst
    session = Session(_folder(root, change.code), names.session_name(address.session))
    cache.forget_burst(root, change.code, address.sha256, address.saved_at)
    drop_models(root, change.code, since=address.saved_at)
    if change.kind == "replace burst":
        session.apply_replacement()
        return
    if change.kind == "move burst":
        target = Session(_folder(root, change.to), names.session_name(change.sessions[address.session]))
        session.copy_burst(address.number, target)
    session.remove_burst(address.number)
    if change.erasure:
        erasures.record(root, change.erasure)


def _change_recording(root: Path, change: Change) -> None:
    if change.to:
        recordings.move_recordings(_folder(root, change.code), _folder(root, change.to), change.recording)
    else:
        recordings.remove_recording(_folder(root, change.code), change.recording)
    if change.erasure:
        erasures.record(root, change.erasure)


_STEPS: dict[str, Callable[[Path, Change], None]] = {
    "erase": _erase,
    "move": _move,
    "merge": _merge,
    "delete burst": _change_burst,
    "move burst": _change_burst,
    "replace burst": _change_burst,
    "recording": _change_recording,
}


def _folder(root: Path, code: str) -> Path:
    folder = root / subjects.FOLDER / code
    if folder.resolve().parent != (root / subjects.FOLDER).resolve():
        raise ThermoguiError(f"{root / JOURNAL}: names a folder outside the study.")
    return folder


def _files_that_change(root: Path, change: Change) -> list[Path]:
    folder = _folder(root, change.code)
    if change.kind == "merge":
        return list(files_under(folder))
    if change.recording:
        return recordings.files_of(folder, change.recording)
    sessions = [change.burst.session] if change.burst else list(change.sessions)
    return [path for name in sessions for path in Session(folder, name).files()]


def _require_room(root: Path, change: Change) -> None:
    rewritten = _files_that_change(root, change) if change.burst else []
    if shutil.disk_usage(root).free < _SPARE_BYTES + 3 * sum(path.stat().st_size for path in rewritten):
        raise ThermoguiError(f"{root}: the disk has no room for this change. Nothing was changed.")


def _retry_on_full_disk(work: Callable[[], None], make_room: Callable[[], None]) -> None:
    try:
        work()
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        make_room()
        work()
