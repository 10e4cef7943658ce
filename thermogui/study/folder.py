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
from thermogui.files.litter import entries_of
from thermogui.files.outputs import require_outside_studies
from thermogui.study import cache, changes, names, records
from thermogui.study.changes import Change
from thermogui.study.models import drop_models
from thermogui.study.photos import StoredPhoto
from thermogui.study.records import MANIFEST, SUBJECT_FILE, Consent, Manifest, Subject
from thermogui.study.sessions import Session, sessions_in
from thermogui.study.staging import clear_abandoned


class HeldError(ThermoguiError):
    """Another station is writing to the study."""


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

    def require_present(self) -> None:
        """Or a write could land in the empty place of an unplugged disk."""
        if not is_study(self.root):
            raise ThermoguiError(f"{self.root}: the study is no longer there. Put its disk or folder back.")

    def save_manifest(self) -> None:
        records.write_manifest(self.root / MANIFEST, self.manifest)

    def codes(self) -> list[str]:
        """Without anyone whose erasure has begun."""
        going = change.code if (change := changes.unfinished(self.root)) and change.kind == "erase" else None
        folders = (folder for folder in (self.root / "subjects").glob("[!.]*") if folder.name != going)
        return sorted((f.name for f in folders if f.is_dir() and not f.is_symlink()), key=natural)

    def require_subject(self, code: str) -> Path:
        if code not in self.codes():  # exactly, even where the file system ignores case
            raise ThermoguiError(f"{self.root} holds nobody with the code {code[:40]!r}.")
        return self.subject_folder(code)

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
        others = os.listdir(subjects) if (subjects := self.root / "subjects").is_dir() else []  # noqa: PTH208
        folder = self.subject_folder(names.subject_code(code, others))
        taken = [session.name for session in sessions_in(folder)]
        return Session(folder, names.session_name(name or _next_visit(taken), taken))

    def known_subject(self, code: str, name: str) -> Subject:
        """The person's record, or a new one. Another name under a known code is likely another person."""
        subject = self.subject(code) if (self.subject_folder(code) / SUBJECT_FILE).exists() else Subject()
        if name and subject.name and name.casefold() != subject.name.casefold():
            raise ThermoguiError(f"{code} is already the code of someone with another name.")
        return subject

    def record_consent(self, code: str, name: str, consent: Consent) -> None:
        """An end that is stated replaces the one before. Consent without one never lifts an end."""
        subject = self.known_subject(code, name)
        before = subject.model_copy(deep=True)
        subject.name = subject.name or name
        subject.consent_until = consent.until or subject.consent_until
        if (consent.note, consent.until) not in ((other.note, other.until) for other in subject.consents):
            subject.consents.append(consent)
        if subject != before:
            folder = self.subject_folder(code)
            make_private_folder(folder.parent)
            make_private_folder(folder)
            records.write_json(folder / SUBJECT_FILE, subject)

    def erase(self, code: str) -> None:
        self.require_subject(code)
        self._carry_out(Change(kind="erase", code=code))

    def remove_photo(self, photo: StoredPhoto) -> None:
        """With all that was made from it."""
        drop_models(self.root, photo.subject)
        photo.remove()
        cache.forget(self.root, photo.subject)
        self.manifest = records.read_manifest(self.root / MANIFEST)

    def move_session(self, code: str, name: str, to: str) -> Session:
        """Where the other person has a session of that name, it becomes their next visit."""
        if name not in (session.name for session in sessions_in(self.require_subject(code))):
            raise ThermoguiError(f"{code} has no session {name!r}.")
        sessions = self._names_after_move(code, [name], to)
        self._carry_out(Change(kind="move", code=code, to=to, sessions=sessions))
        return Session(self.subject_folder(to), sessions[name])

    def merge(self, code: str, into: str) -> None:
        sessions = [session.name for session in sessions_in(self.require_subject(code))]
        self.subject(code)
        self._carry_out(
            Change(kind="merge", code=code, to=into, sessions=self._names_after_move(code, sessions, into))
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the study against other writers, and finish what a killed one left."""
        lock = FileLock(self.root / ".lock", mode=0o600, thread_local=False)
        holder = self.root / ".holder"
        try:
            lock.acquire(blocking=False)
        except Timeout:
            who = holder.read_text(encoding="utf-8") if holder.exists() else ""
            raise HeldError(
                f"{self.root} is open for writing by {who or 'another station'}. Close that first."
            ) from None
        try:
            with suppress(OSError):  # a full disk must not stand in the way of an erasure
                write_text(
                    holder, f"process {os.getpid()} on {platform.node()}, since {now():%Y-%m-%d %H:%M}"
                )
            self._recover()
            yield
        finally:
            with suppress(OSError):
                holder.unlink()
            lock.release()

    def _names_after_move(self, code: str, sessions: list[str], to: str) -> dict[str, str]:
        if self.require_subject(to) == self.subject_folder(code):
            raise ThermoguiError(f"That is {code} already. Name another person.")
        self.subject(to)
        taken = [session.name for session in self.sessions(to)]
        after = {}
        for name in sessions:
            after[name] = _next_visit(taken) if name.casefold() in map(str.casefold, taken) else name
            taken.append(after[name])
        return after

    def _carry_out(self, change: Change) -> None:
        changes.carry_out(self.root, change)
        self.manifest = records.read_manifest(self.root / MANIFEST)

    def _recover(self) -> None:
        clear_abandoned()
        changes.finish(self.root)
        self.manifest = records.read_manifest(self.root / MANIFEST)
        for folder, inner, files in os.walk(self.root / "subjects"):
            for partial in (name for name in files if name.endswith(PARTIAL_SUFFIX)):
                Path(folder, partial).unlink(missing_ok=True)
            for name in (
                name for name in inner if name.endswith(".open") and Path(folder).name != "subjects"
            ):
                # A damaged burst stays where it is, for `check` to report, and so do all on a full disk.
                with suppress(ThermoguiError, OSError):
                    Session(self.subject_folder(Path(folder).name), name.removesuffix(".open")).close()


def open_study(root: Path) -> Study:
    """For reading. An interrupted erasure or correction is finished first, where that can be done."""
    study = Study(root)
    clear_abandoned()
    if changes.unfinished(root):
        with suppress(HeldError, OSError), study.writing():
            pass
    return study


def _next_visit(taken: list[str]) -> str:
    used = {other.casefold() for other in taken}
    return next(name for k in range(len(taken) + 1, 2 * len(taken) + 2) if (name := f"visit{k}") not in used)


def is_study(root: Path) -> bool:
    return (root / MANIFEST).is_file()


def require_room_for_study(root: Path) -> None:
    require_outside_studies(root)
    if root.exists() and (not root.is_dir() or entries_of(root)):
        raise ThermoguiError(f"{root}: exists and is not a study. Name a study, or a new or empty folder.")
