"""Reading every byte of a study, to find what is damaged or missing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.files import session_file
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study
from thermogui.study.models import verify_model_file
from thermogui.study.photos import photo_records, stored_photo
from thermogui.study.records import SUBJECT_FILE
from thermogui.study.sessions import Session, file_sha256, require_unchanged


@dataclass
class Findings:
    subjects: int = 0
    sessions: int = 0
    bursts: int = 0
    photos: int = 0
    damaged: dict[Path, str] = field(default_factory=dict)
    """One line for each file, which starts with its path."""

    @contextmanager
    def blaming(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (ThermoguiError, OSError) as error:
            self.damaged[path] = explain(error)


def verify(study: Study) -> Findings:
    findings = Findings()
    for code in study.codes():
        folder = study.root / "subjects" / code
        if not any(folder.glob("[!.]*")):
            continue  # a kill between making the folder and writing into it
        findings.subjects += 1
        with findings.blaming(folder / SUBJECT_FILE):
            study.subject(code)
        with findings.blaming(folder):
            for session in study.sessions(code):
                _verify_session(study, session, findings)
        for record in photo_records(folder):
            with findings.blaming(record):
                photo = stored_photo(record)
                findings.photos += 1
                with findings.blaming(photo.path):
                    photo.load()
    for path in DeskLog(study.root).probes():
        with findings.blaming(path):
            session_file.read_burst(path, 1)
    for path in sorted((study.root / "models").glob("[!.]*")):
        with findings.blaming(path):
            verify_model_file(path)
    return findings


def _verify_session(study: Study, session: Session, findings: Findings) -> None:
    checksums: dict[Path, str] = {}
    with findings.blaming(session.notes_path):
        checksums = {session.packed_path(part): sha for part, sha in enumerate(session.notes().sha256, 1)}
    numbers = set()
    paths = dict.fromkeys([*checksums, *session.packed_files(), *session.loose_files()])
    for path in paths:
        with findings.blaming(path):
            if path in checksums and file_sha256(path) != checksums[path]:
                raise ThermoguiError(f"{path}: has changed since it was saved.")
            if path.parent != session.folder:
                require_unchanged(path)
            for number in session_file.read_headers(path):
                if (origin := session_file.read_burst(path, number).source.origin) is not study.origin:
                    raise ThermoguiError(f"{path}: holds {origin} frames in a {study.origin} study.")
                numbers.add(number)
    findings.sessions += bool(paths)
    findings.bursts += len(numbers)
