"""A study on disk. Anyone may read it at any time; one station at a time may write."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin, now
from thermogui.core.ordering import natural
from thermogui.files.atomic import PARTIAL_SUFFIX, make_private_folder, write_text
from thermogui.study import names, records
from thermogui.study.records import Consent, Manifest, Subject
from thermogui.study.sessions import Session, sessions_in

MANIFEST = "study.toml"
SUBJECT_FILE = "subject.json"


class Study:
    def __init__(self, root: Path) -> None:
        if not is_study(root):
            cause = f"not a study: it has no {MANIFEST}" if root.exists() else "no such study"
            raise ThermoguiError(f"{root}: {cause}.")
        self.root = root
        self.manifest = records.read_manifest(root / MANIFEST)

    @classmethod
    def create(cls, root: Path, origin: Origin) -> "Study":
        require_room_for_study(root)
        root.parent.mkdir(parents=True, exist_ok=True)
        make_private_folder(root)
        root.chmod(0o700)
        records.write_manifest(
            root / MANIFEST, Manifest(format_version=records.FORMAT_VERSION, origin=origin)
        )
        return cls(root)

    @property
    def origin(self) -> Origin:
        return self.manifest.origin

    def require_origin(self, origin: Origin) -> None:
        if origin is not self.origin:
            raise ThermoguiError(f"{self.root} is a {self.origin} study, and cannot take {origin} frames.")

    def save_manifest(self) -> None:
        records.write_manifest(self.root / MANIFEST, self.manifest)

    def codes(self) -> list[str]:
        folders = (self.root / "subjects").glob("[!.]*")
        return sorted((f.name for f in folders if f.is_dir() and not f.is_symlink()), key=natural)

    def subject_folder(self, code: str) -> Path:
        folder = self.root / "subjects" / names.subject_code(code)
        if folder.is_symlink() or folder.parent.is_symlink():
            raise ThermoguiError(f"{folder}: is a link, and could lead out of the study.")
        return folder

    def subject(self, code: str) -> Subject:
        return records.read_json(self.subject_folder(code) / SUBJECT_FILE, Subject)

    def sessions(self, code: str) -> list[Session]:
        return sessions_in(self.subject_folder(code))

    def session(self, code: str, name: str | None) -> Session:
        """A session to add to, new or not. Without a name it is the person's next visit."""
        folder = self.subject_folder(names.subject_code(code, self.codes()))
        taken = [session.name for session in sessions_in(folder)]
        if name is None:
            used = {other.casefold() for other in taken}
            name = next(
                n for k in range(len(taken) + 1, 2 * len(taken) + 2) if (n := f"visit{k}") not in used
            )
        return Session(folder, names.session_name(name, taken))

    def known_subject(self, code: str, name: str) -> Subject:
        """The person's record, or a new one. Another name under a known code is likely another person."""
        subject = self.subject(code) if (self.subject_folder(code) / SUBJECT_FILE).exists() else Subject()
        if name and subject.name and name.casefold() != subject.name.casefold():
            raise ThermoguiError(f"{code} is already the code of someone with another name.")
        return subject

    def record_consent(self, code: str, name: str, note: str) -> None:
        subject = self.known_subject(code, name)
        before = subject.model_copy(deep=True)
        subject.name = subject.name or name
        if note not in (consent.note for consent in subject.consents):
            subject.consents.append(Consent(note=note, recorded_at=now()))
        if subject != before:
            folder = self.subject_folder(code)
            make_private_folder(folder.parent)
            make_private_folder(folder)
            records.write_json(folder / SUBJECT_FILE, subject)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the study against other writers, and finish what a killed one left."""
        lock, holder = FileLock(self.root / ".lock", mode=0o600, thread_local=False), self.root / ".holder"
        try:
            lock.acquire(blocking=False)
        except Timeout:
            who = holder.read_text(encoding="utf-8") if holder.exists() else "another station"
            raise ThermoguiError(f"{self.root} is open for writing by {who}. Close that first.") from None
        try:
            write_text(holder, f"process {os.getpid()} on {platform.node()}")
            self._recover()
            yield
        finally:
            with suppress(OSError):
                holder.unlink()
            lock.release()

    def _recover(self) -> None:
        for partial in self.root.glob(f"subjects/**/.*{PARTIAL_SUFFIX}"):
            partial.unlink()
        for folder in list(self.root.glob("subjects/*/*.open")):
            with suppress(ThermoguiError):  # a damaged burst stays where it is, for `check` to report
                Session(self.subject_folder(folder.parent.name), folder.stem).close()


def is_study(root: Path) -> bool:
    return (root / MANIFEST).is_file()


def require_room_for_study(root: Path) -> None:
    if root.exists() and (not root.is_dir() or any(root.glob("[!.]*"))):
        raise ThermoguiError(f"{root}: exists and is not a study. Name a study, or a new or empty folder.")
