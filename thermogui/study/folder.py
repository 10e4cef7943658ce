"""A study on disk. Anyone may read it at any time; one station at a time may write."""

import os
import platform
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Origin, Surface, now
from thermogui.files.disk.atomic import PARTIAL_SUFFIX, make_private_folder, write_text
from thermogui.files.disk.litter import entries_of
from thermogui.files.disk.outputs import require_outside_studies
from thermogui.files.disk.sharing import open_to_append, read_bytes, remove_file
from thermogui.files.disk.staging import clear_abandoned
from thermogui.files.session_file import BurstHeader
from thermogui.study import cache, inventory, journal, names, recordings, records, subjects
from thermogui.study.erasure import erasures
from thermogui.study.erasure.erasures import Erasure, Erasures
from thermogui.study.journal import BurstAddress, Change
from thermogui.study.migration import migrate
from thermogui.study.models import drop_models
from thermogui.study.photos import StoredPhoto
from thermogui.study.recordings import StoredRecording
from thermogui.study.records import MANIFEST, SUBJECT_FILE, Consent, Manifest, Subject
from thermogui.study.sessions import Session, StoredBurst, sessions_in

_SAME_VISIT = timedelta(hours=1)


class HeldError(ThermoguiError):
    """Another station is writing to the study."""


class Study:
    """A study folder: its manifest, its people, and the changes that can be made to them."""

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
        # As format 1, which the migration completes, so that a kill never leaves half a study.
        records.write_manifest(root / MANIFEST, Manifest(format_version=1, origin=origin))
        migrate(root, secrets.token_hex(16))
        return cls(root)

    @property
    def id(self) -> str:
        return self.manifest.id or records.read_study_id(self.root)

    @property
    def origin(self) -> Origin:
        return self.manifest.origin

    @property
    def surface(self) -> Surface:
        return self.manifest.protocol.surface

    @property
    def purpose(self) -> str:
        return self.manifest.protocol.consent.purpose

    def require_origin(self, origin: Origin) -> None:
        if origin is not self.origin:
            raise ThermoguiError(f"{self.root} is a {self.origin} study, and cannot take {origin} frames.")

    def require_present(self) -> None:
        """Refuse a study that has gone, or a write could land in the place of an unplugged disk."""
        if not is_study(self.root):
            raise ThermoguiError(f"{self.root}: the study is no longer there. Put its disk or folder back.")

    @contextmanager
    def changing_manifest(self) -> Iterator[Manifest]:
        """Yield study.toml as it is on disk, and then save it. `manifest` is replaced, and never changed."""
        manifest = records.read_manifest(self.root / MANIFEST)
        yield manifest
        records.write_manifest(self.root / MANIFEST, manifest)
        self.manifest = manifest

    def reload_manifest(self) -> None:
        self.manifest = records.read_manifest(self.root / MANIFEST)

    def erasures(self) -> Erasures:
        """Return this study's erasures, with any made on this computer in a copy of it."""
        elsewhere = (erasure for erasure in erasures.on_this_computer() if self.id.startswith(erasure.study))
        return Erasures([*erasures.in_study(self.root), *elsewhere])

    def codes(self) -> list[str]:
        """Return the subject codes, without anyone whose erasure has begun."""
        change = journal.unfinished(self.root)
        being_erased = change.code if change and change.kind == "erase" else None
        return [code for code in subjects.codes_in(self.root) if code != being_erased]

    def require_subject(self, code: str) -> Path:
        if code not in self.codes():  # exactly, even where the file system ignores case
            raise ThermoguiError(f"{self.root} holds nobody with the code {code[:40]!r}.")
        return self.subject_folder(code)

    def subject_folder(self, code: str) -> Path:
        folder = self.root / subjects.FOLDER / names.subject_code(code)
        if folder.is_symlink() or folder.parent.is_symlink():
            raise ThermoguiError(f"{folder}: is a link, and could lead out of the study.")
        return folder

    def subject(self, code: str) -> Subject:
        return records.read_json(self.subject_folder(code) / SUBJECT_FILE, Subject)

    def sessions(self, code: str) -> list[Session]:
        return sessions_in(self.subject_folder(code))

    def session(self, code: str, name: str | None) -> Session:
        """Return a session to add to, new or not. Without a name it is the person's next visit."""
        people = self.root / subjects.FOLDER
        others = os.listdir(people) if people.is_dir() else []  # noqa: PTH208
        folder = self.subject_folder(names.subject_code(code, others))
        taken = sessions_in(folder)
        return Session(folder, names.session_name(name or _next_visit(taken), (s.name for s in taken)))

    def known_subject(self, code: str, name: str) -> Subject:
        """Return the person's record, or a new one. Refuse another name: that is likely another person."""
        subject = self.subject(code) if (self.subject_folder(code) / SUBJECT_FILE).exists() else Subject()
        if name and subject.name and name.casefold() != subject.name.casefold():
            raise ThermoguiError(f"{code} is already the code of someone with another name.")
        return subject

    def record_consent(self, code: str, name: str, consent: Consent) -> None:
        """Add a consent. A stated end replaces the one before; consent without one never lifts an end."""
        self.finish_change_of(code)
        subject = self.known_subject(code, name)
        before = subject.model_copy(deep=True)
        subject.name = subject.name or name
        subject.consent_until = consent.until or subject.consent_until
        is_repeat = any(
            (one.note, one.purpose) == (consent.note, consent.purpose) for one in subject.consents
        )
        if not is_repeat or subject.consent_until != before.consent_until:
            subject.consents.append(consent)
        if subject != before:
            subjects.write_subject(self.subject_folder(code), subject)

    # Each of the removals takes `repeating`, an earlier erasure that a restore carries out again.

    def erase(self, code: str, repeating: Erasure | None = None) -> None:
        """Remove a person for good. Their folder may have been deleted by hand already."""
        self.subject_folder(code)  # refuses a bad code or a link
        earlier = self.finish_change()
        if earlier and (earlier.kind, earlier.code) == ("erase", code):
            return
        erasure = repeating or journal.erasure_of_person(self.root, code)
        self._carry_out(Change(kind="erase", code=code, erasure=erasure))

    def is_on_record(self, code: str) -> bool:
        return code in self.codes() or code in inventory.listed_codes(self.root)

    def discard_if_empty(self, code: str) -> None:
        """Remove a newcomer of whom nothing was stored. That is no erasure, and touches nothing else."""
        folder = self.subject_folder(code)
        has_frames = any(path.suffix != ".json" for path in subjects.data_files(folder))
        if not (has_frames or recordings.recordings_in(folder)):
            journal.remove_folder(self.root, code)
            cache.forget_person(self.root, code)

    def remove_photo(self, photo: StoredPhoto, repeating: Erasure | None = None) -> None:
        """Remove one photo for good, with all that was made from it."""
        drop_models(self.root, photo.subject)
        photo.remove()
        cache.forget(self.root, photo.subject)
        erasures.record(self.root, repeating or journal.erasure_in(self.root, [photo.path.stem]))
        self.reload_manifest()

    def delete_burst(self, stored: StoredBurst, repeating: Erasure | None = None) -> None:
        """Remove one burst for good, with all that was made from it."""
        self.finish_change()
        erasure = repeating or journal.erasure_in(self.root, [stored.header.sha256])
        address = self._address_of(stored)
        self._carry_out(Change(kind="delete burst", code=stored.subject, burst=address, erasure=erasure))

    def delete_recording(self, stored: StoredRecording, repeating: Erasure | None = None) -> None:
        self._require_recording(stored)
        erasure = repeating or journal.erasure_in(self.root, [stored.key], frames=stored.frame_checksums())
        self._carry_out(Change(kind="recording", code=stored.subject, recording=stored.name, erasure=erasure))

    def move_recording(self, stored: StoredRecording, to: str) -> None:
        self._require_recording(stored)
        self._names_after_move(stored.subject, [], to)  # refuses a wrong code
        self._carry_out(Change(kind="recording", code=stored.subject, to=to, recording=stored.name))

    def move_burst(self, stored: StoredBurst, to: str) -> Session:
        """Give one burst to its owner. It joins their session of the same hour, if they have one."""
        self.finish_change()
        address, source = self._address_of(stored), stored.session
        sessions = self._names_after_move(stored.subject, [source.name], to)
        for session in self.sessions(to):
            if session.is_visit == source.is_visit and any(_same_visit(stored, b) for b in session.bursts()):
                sessions = {source.name: session.name}
        change = Change(kind="move burst", code=stored.subject, to=to, sessions=sessions, burst=address)
        self._carry_out(change)
        return Session(self.subject_folder(to), sessions[source.name])

    def replace_burst(self, stored: StoredBurst, burst: Burst, header: BurstHeader) -> None:
        """Store the same counts with another scale or verdict, under the same number."""
        self.finish_change()
        address = self._address_of(stored)
        stored.session.close()
        stored.session.stage_replacement(stored.number, burst, header)
        self._carry_out(Change(kind="replace burst", code=stored.subject, burst=address))

    def move_session(self, code: str, name: str, to: str) -> Session:
        """Give a session to another person. If they have one of that name, it becomes their next visit."""
        self.finish_change()
        if name not in (session.name for session in sessions_in(self.require_subject(code))):
            raise ThermoguiError(f"{code} has no session {name!r}.")
        sessions = self._names_after_move(code, [name], to)
        self._carry_out(Change(kind="move", code=code, to=to, sessions=sessions))
        return Session(self.subject_folder(to), sessions[name])

    def merge(self, code: str, into: str) -> None:
        self.finish_change()
        sessions = [session.name for session in sessions_in(self.require_subject(code))]
        self.subject(code)  # refuses a damaged record
        renamed = self._names_after_move(code, sessions, into)
        self._carry_out(Change(kind="merge", code=code, to=into, sessions=renamed))

    def finish_change(self) -> Change | None:
        """Finish and return a change that failed halfway. The next is planned only after that."""
        if change := journal.unfinished(self.root):
            journal.finish(self.root)
            self.reload_manifest()
        return change

    def finish_change_of(self, code: str) -> None:
        """Finish a change to this person, which would later take along what is stored from now on."""
        if (change := journal.unfinished(self.root)) and code in (change.code, change.to):
            self.finish_change()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the study against other writers, and finish what a killed one left."""
        lock = FileLock(self.root / ".lock", mode=0o600, thread_local=False)
        holder = self.root / ".holder"
        try:
            with open_to_append(Path(lock.lock_file)):  # or a virus scanner could pass for a station
                lock.acquire(blocking=False)
        except Timeout:
            who = "another station"
            with suppress(OSError):
                who = read_bytes(holder).decode() or who
            raise HeldError(f"{self.root} is open for writing by {who}. Close that first.") from None
        try:
            with suppress(OSError):  # a full disk must not stand in the way of an erasure
                who = f"process {os.getpid()} on {platform.node()}, since {now():%Y-%m-%d %H:%M}"
                write_text(holder, who)
            self._recover()
            yield
        finally:
            with suppress(OSError):
                remove_file(holder)
            lock.release()

    def _address_of(self, stored: StoredBurst) -> BurstAddress:
        session, header = stored.session, stored.header
        self._require_no_copies(stored.subject)
        if not any((b.number, b.header.sha256) == (stored.number, header.sha256) for b in session.bursts()):
            raise ThermoguiError(f"{stored.subject} no longer has that burst.")
        session.require_undamaged()
        return BurstAddress(
            session=session.name, number=stored.number, sha256=header.sha256, saved_at=header.saved_at
        )

    def _require_recording(self, stored: StoredRecording) -> None:
        self.finish_change()
        self._require_no_copies(stored.subject)
        if not stored.path.exists():
            raise ThermoguiError(f"{stored.subject} no longer has that recording.")

    def _require_no_copies(self, code: str) -> None:
        """Refuse conflict copies, which would keep frames under the wrong code, out of erasure's reach."""
        folder = self.require_subject(code)
        copies = subjects.copied_files(folder, subjects.data_files(folder))
        copies += subjects.copied_folders(self.root, code)
        if copies:
            raise ThermoguiError(f"{copies[0]}: is a conflict copy. Delete it first.")

    def _names_after_move(self, code: str, sessions: list[str], to: str) -> dict[str, str]:
        if self.require_subject(to) == self.subject_folder(code):
            raise ThermoguiError(f"This already belongs to {code}. Name another person.")
        self._require_no_copies(code)
        self._require_no_copies(to)
        self.subject(to)  # refuses a damaged record
        taken, after = self.sessions(to), {}
        for name in sessions:
            taken.append(_with_free_name(Session(self.subject_folder(to), name), taken))
            after[name] = taken[-1].name
        return after

    def _carry_out(self, change: Change) -> None:
        journal.carry_out(self.root, change)
        self.reload_manifest()

    def _recover(self) -> None:
        clear_abandoned()
        cache.remove_outdated(self.root)
        inventory.settle_all(self.root)
        journal.finish(self.root)
        with suppress(OSError):  # a full disk must not stand in the way of an erasure
            # The new id begins with the one from its path, by which earlier erasures and rescues know it.
            migrate(self.root, self.id + secrets.token_hex(12))
        self.reload_manifest()
        erasures.copy_to_this_computer(self.root)
        for folder, inner, files in os.walk(self.root / subjects.FOLDER):
            for partial in (name for name in files if name.endswith(PARTIAL_SUFFIX)):
                remove_file(Path(folder, partial))
            if recordings.FOLDER in inner:
                recordings.finish_interrupted(Path(folder))
            if any(name.endswith(".open") for name in inner) and Path(folder).name in self.codes():
                for session in sessions_in(Path(folder)):
                    # A damaged burst stays where it is, for `check` to report, and so do all on a full disk.
                    with suppress(ThermoguiError, OSError):
                        session.close()


def open_study(root: Path, *, migrates: bool = False) -> Study:
    """Open a study for reading, after finishing any interrupted erasure or correction if possible."""
    study = Study(root)
    clear_abandoned()
    cache.remove_outdated(root)
    if journal.unfinished(root) or (migrates and study.manifest.format_version < records.FORMAT_VERSION):
        with suppress(HeldError, OSError), study.writing():
            pass  # taking the lock is what recovers and migrates
    return study


def _next_visit(taken: list[Session]) -> str:
    used = {session.name.casefold() for session in taken}
    first = 1 + sum(session.is_visit for session in taken)
    return next(f"visit{number}" for number in count(first) if f"visit{number}" not in used)


def _with_free_name(session: Session, taken: list[Session]) -> Session:
    used = {other.name.casefold() for other in taken}
    if session.name.casefold() not in used:
        return session
    if session.is_visit:
        return Session(session.folder, _next_visit(taken))
    day = session.name.partition(" (")[0]
    return Session(session.folder, next(f"{day} ({n})" for n in count(2) if f"{day} ({n})" not in used))


def _same_visit(one: StoredBurst, other: StoredBurst) -> bool:
    first, second = one.header.started_at, other.header.started_at
    return abs(first - second) < _SAME_VISIT if first and second else one.session.name == other.session.name


def is_study(root: Path) -> bool:
    return (root / MANIFEST).is_file()


def require_room_for_study(root: Path) -> None:
    require_outside_studies(root)
    if root.exists() and (not root.is_dir() or entries_of(root)):
        raise ThermoguiError(f"{root}: exists and is not a study. Name a study, or a new or empty folder.")
