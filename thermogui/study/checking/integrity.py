"""Reading every byte of a study, to find what is damaged, missing, changed or copied."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from thermogui.core.ahead import map_ahead
from thermogui.core.errors import ThermoguiError, errors_naming, explain
from thermogui.core.jobs import Job
from thermogui.files import session_file
from thermogui.files.disk.litter import entries_of
from thermogui.files.disk.sharing import InUseError
from thermogui.files.session_file import BurstHeader
from thermogui.study import inventory, models, runs, subjects
from thermogui.study.cache import HeaderIndex
from thermogui.study.conflicts import originals_of
from thermogui.study.desk_log import DeskLog
from thermogui.study.erasure import erasures
from thermogui.study.folder import Study
from thermogui.study.inventory import Inventory, file_sha256, require_sha256
from thermogui.study.journal import unfinished
from thermogui.study.photos import photo_records, stored_photo
from thermogui.study.recordings import recordings_in
from thermogui.study.records import FORMAT_VERSION, MANIFEST, SUBJECT_FILE, read_json
from thermogui.study.sessions import Session, require_unchanged

_MODEL_FILE = re.compile(r"[a-z0-9-]+\.(safetensors|threshold\.json)")


@dataclass
class IntegrityReport:
    """What a study holds, and what is wrong with it."""

    subjects: int = 0
    sessions: int = 0
    bursts: int = 0
    photos: int = 0
    damaged: dict[Path, str] = field(default_factory=dict)
    """One line for each file or folder, which starts with its path."""
    changed: set[Path] = field(default_factory=set)
    """Those of `damaged` that someone may have changed on purpose, and that accepting would settle."""
    remedies: dict[Path, str] = field(default_factory=dict)

    @contextmanager
    def noting_damage(self, path: Path, remedy: str = "Restore a backup from before that.") -> Iterator[None]:
        """List this file as damaged if the block fails, and go on."""
        try:
            yield
        except InUseError:  # which is no damage
            raise
        except (ThermoguiError, OSError) as error:
            self.damaged[path] = f"{explain(error).rstrip('.')}."
            self.remedies[path] = remedy

    def note_change(self, path: Path, what: str) -> None:
        self.damaged[path] = f"{path}: {what}."
        self.changed.add(path)

    def lines(self, if_meant: str) -> list[str]:
        """Say what is wrong with each file, and what to do. `if_meant` says how to accept a change."""
        return [
            f"{cause} {if_meant if path in self.changed else self.remedies[path]}"
            for path, cause in self.damaged.items()
        ]


def verify(
    study: Study, job: Job | None = None, *, deep: bool = False, known: Mapping[Path, str] | None = None
) -> IntegrityReport:
    """Compare every file with its checksum. Pixels are also unpacked where it has none, or if `deep`.

    `known` has the checksums of files that have just been read.
    """
    report, log, job = IntegrityReport(), DeskLog(study.root), job or Job()
    checksums = dict(known or {})
    folders = [study.root / subjects.FOLDER / code for code in study.codes()]
    unhashed = {
        folder: [path for path in folder.rglob("*.h5") if path not in checksums] for folder in folders
    }
    with closing(map_ahead(_checksum_if_readable, chain(*unhashed.values()))) as hashed:
        for folder in job.each("Checking", folders):
            for _ in unhashed[folder]:
                job.report("Checking", job.progress.done, len(folders))  # so that it can be cancelled
                checksums |= next(hashed)
            if entries_of(folder):  # else a kill came between making the folder and writing into it
                with report.noting_damage(folder):
                    _verify_subject(study, folder, report, checksums, deep)
    for path in log.probes():
        with report.noting_damage(path):
            session_file.read_burst(path, 1)
    for path in models.model_files(study.root):
        with report.noting_damage(path, "Train again, or restore a backup."):
            models.verify_model_file(path)
    for path in runs.run_files(study.root):
        with report.noting_damage(path, "Delete it, or restore a backup."):
            runs.load_run(path)
    for path in (study.root / erasures.FOLDER).glob(erasures.FILES):
        with report.noting_damage(path):
            read_json(path, erasures.Erasure)
    if study.manifest.format_version == FORMAT_VERSION:
        _compare_with_inventory(study, report, checksums)
    for path in conflict_copies(study):
        report.damaged[path] = f"{path}: is a conflict copy, and is not used."
        report.remedies[path] = "Delete it, or put it in the original's place."
        report.changed.discard(path)
    return report


def conflict_copies(study: Study) -> list[Path]:
    root = study.root
    copies = subjects.copied_folders(root)
    for code in study.codes():
        folder = root / subjects.FOLDER / code
        copies += subjects.copied_files(folder, subjects.data_files(folder))
    copies += subjects.copied_files(DeskLog(root).folder, DeskLog(root).files())
    copies += [path for path in models.model_files(root) if not _MODEL_FILE.fullmatch(path.name)]
    ours = {Path(MANIFEST).stem, subjects.FOLDER, DeskLog(root).folder.name, models.FOLDER, runs.FOLDER}
    lookalikes = (path for path in entries_of(root) if originals_of(path.stem, ours))
    return copies + [path for path in lookalikes if path.is_dir() or path.suffix == ".toml"]


def _checksum_if_readable(path: Path) -> dict[Path, str]:
    with suppress(OSError):  # which the file's own reader explains
        return {path: file_sha256(path)}
    return {}


def _verify_subject(
    study: Study, folder: Path, report: IntegrityReport, known: Mapping[Path, str], deep: bool
) -> None:
    report.subjects += 1
    with report.noting_damage(folder / SUBJECT_FILE):
        study.subject(folder.name)
    index = HeaderIndex(study.root, folder.name)
    for session in study.sessions(folder.name):
        _verify_session(study, session, report, known, None if deep else index)
    for stored in recordings_in(folder):
        if stored.is_finished:  # or else it may be growing
            with report.noting_damage(stored.path):
                stored.verify(study.origin, known.get(stored.path))
    for record in photo_records(folder):
        with report.noting_damage(record):
            photo = stored_photo(record)
            report.photos += 1
            with report.noting_damage(photo.path):
                photo.require_unchanged()
                if deep:
                    photo.load()


def _verify_session(
    study: Study,
    session: Session,
    report: IntegrityReport,
    known: Mapping[Path, str],
    index: HeaderIndex | None,
) -> None:
    """Verify one session. The `index` stands in for a file that matches its checksum; others are unpacked."""
    checksums: dict[Path, str] = {}
    with report.noting_damage(session.notes_path):
        checksums = {session.packed_path(part): sha for part, sha in enumerate(session.notes().sha256, 1)}
    numbers = set()
    paths = dict.fromkeys([*checksums, *session.packed_files(), *session.loose_files()])
    for path in paths:
        with report.noting_damage(path):
            if path in checksums and known.get(path) != checksums[path]:
                require_sha256(path, checksums[path])  # again, as a station may be writing
            if path.parent != session.folder:
                require_unchanged(path)
            headers = index(path) if index and path in checksums else verified_headers(path)
            for number, header in headers.items():
                with errors_naming(path):
                    header.require_surface(study.surface)
                if header.origin is not study.origin:
                    raise ThermoguiError(f"{path}: holds {header.origin} frames in a {study.origin} study.")
                numbers.add(number)
    if paths:
        report.sessions += 1
    report.bursts += len(numbers)


def verified_headers(path: Path) -> dict[int, BurstHeader]:
    """Return a session file's headers, after unpacking each burst and comparing it with its checksum."""
    headers = session_file.read_headers(path)
    for number in headers:
        session_file.read_burst(path, number)
    return headers


def _compare_with_inventory(study: Study, report: IntegrityReport, known: Mapping[Path, str]) -> None:
    root = study.root
    if not (root / inventory.FOLDER).is_dir():
        report.note_change(root / inventory.FOLDER, "is missing, so changes to the study cannot be noticed")
        return
    codes = study.codes()
    change = unfinished(root)
    under_way = change.code if change else None
    for code in sorted(inventory.listed_codes(root) - {*codes, under_way}, key=str):
        folder = root / subjects.FOLDER / code
        report.note_change(folder, "is a link, and is not followed" if folder.is_symlink() else "is missing")
    folders = [root / subjects.FOLDER / code for code in codes]
    listings = [(Inventory.of_desk(root), DeskLog(root).files())]
    listings += [(Inventory.of_subject(folder), subjects.data_files(folder)) for folder in folders]
    for listing, files in listings:
        with report.noting_damage(listing.path):
            for path in listing.differences(files, known):
                if path not in report.damaged or _is_whole_or_gone(path, root):
                    how = "changed" if path in listing.checksums() else "added"
                    what = f"was {how} outside thermogui" if path.exists() else "is missing"
                    report.note_change(path, what)
        if listing.path in report.damaged:
            report.changed.add(listing.path)


def _is_whole_or_gone(path: Path, root: Path) -> bool:
    """Say whether frames or a photo that failed their check were only deleted or swapped."""
    if not path.exists():
        return path.suffix in (".h5", ".png")
    is_session = path.suffix == ".h5" and path.parent.parent == root / subjects.FOLDER
    return is_session and file_sha256(path) in inventory.listed_checksums(root).values()
