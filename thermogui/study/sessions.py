"""One session's files in a subject's folder.

<name>.h5           packed when the session closed, and changed only by a correction to one burst
<name>+2.h5, ...    bursts added after that
<name>.open/        while it is open, each burst is a finished file of its own, named with its checksum
<name>.json         what is said about it later
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, takewhile
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Side, Trait
from thermogui.core.ordering import natural
from thermogui.files import session_file
from thermogui.files.disk.atomic import PARTIAL_SUFFIX, known_as, make_private_folder, sync_folder
from thermogui.files.disk.sharing import InUseError, remove_file, remove_tree, rename
from thermogui.files.session_file import BurstHeader
from thermogui.study.conflicts import conflict_copies
from thermogui.study.inventory import Inventory, file_sha256, require_sha256
from thermogui.study.records import FiveLandmarks, Rest, SessionNotes, landmarks_tag, read_json, write_json

DESK_SESSION = "desk {:%Y-%m-%d}"
"""Names the session of the probes that were added as templates on one day."""
UNDONE = "undone"
"""The exclusion that format 1 gave a burst which may well be somebody else's."""
IN_DOUBT = "may show somebody else"
"""The exclusion of a burst that a visit warned of, until the operator says whose it is."""
MAY_BE_ANOTHERS = (UNDONE, IN_DOUBT)
_DESK_NAME = re.compile(r"desk \d{4}-\d\d-\d\d( \(\d+\))?")
_SESSION_ENTRY = re.compile(r"(?P<name>[^.+][^+]*)(?:\+(?P<part>\d+))?\.(?:h5|open|json)")
_LOOSE_FILE = re.compile(r"\d+(-[0-9a-f]{16})?\.h5")


@dataclass(frozen=True)
class StoredBurst:
    """A burst in a study: its header and its notes, without its frames."""

    session: "Session"
    number: int
    header: BurstHeader
    path: Path
    exclusion: str | None = None
    landmarks: FiveLandmarks | None = None
    """Of a face, where an operator has placed them."""
    rest: Rest | None = None
    """The acclimatisation that came before it."""

    @property
    def subject(self) -> str:
        return self.session.subject

    @property
    def trait(self) -> Trait:
        return self.header.trait

    @property
    def side(self) -> Side | None:
        return self.header.side

    @property
    def camera(self) -> str:
        return self.header.camera

    @property
    def key(self) -> str:
        return self.header.sha256 + landmarks_tag(self.landmarks)

    @property
    def is_accepted(self) -> bool:
        return self.header.accepted or self.landmarks is not None

    @property
    def is_enrolled(self) -> bool:
        return self.is_accepted and self.exclusion is None

    def load(self) -> Burst:
        path = self.path
        if not path.exists():  # packed since it was listed
            path = next((b.path for b in self.session.bursts() if b.number == self.number), path)
        return session_file.read_burst(path, self.number)


@dataclass(frozen=True)
class Session:
    """One session of one person. Its files need not exist yet."""

    folder: Path
    name: str

    @property
    def subject(self) -> str:
        return self.folder.name

    @property
    def is_visit(self) -> bool:
        return is_visit(self.name)

    @property
    def notes_path(self) -> Path:
        return self.folder / f"{self.name}.json"

    def packed_path(self, part: int) -> Path:
        return self.folder / (f"{self.name}.h5" if part == 1 else f"{self.name}+{part}.h5")

    def packed_files(self) -> list[Path]:
        return list(takewhile(Path.exists, map(self.packed_path, count(1))))

    def loose_files(self) -> list[Path]:
        files = self._open_folder.glob("*.h5")
        return sorted((path for path in files if _LOOSE_FILE.fullmatch(path.name)), key=natural)

    def files(self) -> list[Path]:
        """Return the session's files, with any part that comes after a missing one."""
        paths = [*map(self.packed_path, self._parts()), *self.loose_files(), self.notes_path]
        return [path for path in paths if path.exists()]

    def notes(self) -> SessionNotes:
        return read_json(self.notes_path, SessionNotes) if self.notes_path.exists() else SessionNotes()

    @contextmanager
    def changing_notes(self) -> Iterator[SessionNotes]:
        before = self.notes()
        notes = before.model_copy(deep=True)
        yield notes
        if notes != before:
            with self._inventory.changing(self.notes_path):
                write_json(self.notes_path, notes)

    def bursts(
        self, read_headers: Callable[[Path], dict[int, BurstHeader]] = session_file.read_headers
    ) -> list[StoredBurst]:
        notes, found = self.notes(), {}
        # A kill can leave a burst both loose and packed; the packed one counts.
        for path in (*self.loose_files(), *self.packed_files()):
            for number, header in read_headers(path).items():
                exclusion, landmarks = notes.excluded.get(number), notes.points.get(number)
                rest = notes.rest_before(header.saved_at)
                found[number] = StoredBurst(self, number, header, path, exclusion, landmarks, rest)
        return [found[number] for number in sorted(found)]

    def add(self, burst: Burst, header: BurstHeader) -> StoredBurst:
        """Store a burst. Once this returns, it survives a kill."""
        self.require_all_files(notes := self.notes())
        packed = (number for path in self.packed_files()[-1:] for number in session_file.read_headers(path))
        noted = chain(*notes.by_burst)  # also of bursts whose file was deleted by hand
        number = 1 + max((*map(_number_of, self.loose_files()), *packed, *noted), default=0)
        unnamed = self.folder / f".burst{PARTIAL_SUFFIX}"
        with known_as(unnamed, self.packed_path(1)):
            session_file.write_burst(unnamed, number, burst, header)
            path = self._open_folder / f"{number:04d}-{_short_sha256(unnamed)}.h5"
            with self._inventory.changing(path):
                make_private_folder(self._open_folder)
                rename(unnamed, path)
                sync_folder(self._open_folder)
        return StoredBurst(self, number, header, path)

    def exclude(self, number: int, reason: str | None) -> None:
        """Exclude a burst for this reason, or with None include it again."""
        with self.changing_notes() as notes:
            notes.excluded.pop(number, None)
            if reason is not None:
                notes.excluded[number] = reason

    def require_all_files(self, notes: SessionNotes) -> None:
        """Refuse a session that has lost a file of which its notes have the checksum."""
        for part, _ in enumerate(notes.sha256, 1):
            if not (path := self.packed_path(part)).exists():
                raise ThermoguiError(f"{path}: is missing. Put it back, or check the study and accept that.")

    def require_readable(self) -> None:
        self.require_all_files(self.notes())
        self.bursts()

    def require_undamaged(self) -> None:
        """Refuse a damaged session, since rewriting it would give the damage a checksum of its own."""
        for path in self.loose_files():
            require_unchanged(path)
        for part, sha256 in enumerate(self.notes().sha256, 1):
            require_sha256(self.packed_path(part), sha256)

    def stage_replacement(self, number: int, burst: Burst, header: BurstHeader) -> None:
        with known_as(self._replacement_path, self.packed_path(1)):
            session_file.write_burst(self._replacement_path, number, burst, header)

    # The rest is safe to repeat after a kill at any point.

    def move_to(self, other: "Session") -> None:
        moves = [(self.packed_path(part), other.packed_path(part)) for part in reversed(self._parts())]
        moves += [(self._open_folder, other._open_folder), (self.notes_path, other.notes_path)]
        arriving = [after for _, after in moves if after != other._open_folder]
        arriving += [other._open_folder / path.name for path in self.loose_files()]
        with self._inventory.changing(*self.files()), other._inventory.changing(*arriving):
            for before, after in moves:
                if before.exists():
                    rename(before, after)
            for folder in (other.folder, self.folder):
                if folder.exists():
                    sync_folder(folder)

    def close(self) -> None:
        """Pack the loose bursts."""
        if not self._open_folder.exists():
            return
        packed, loose = self.packed_files(), set(self.loose_files())
        if waiting := [stored.path for stored in self.bursts() if stored.path in loose]:
            for path in waiting:  # or the damage would get a checksum of its own
                require_unchanged(path)
            packed.append(self.packed_path(len(packed) + 1))
            with self._inventory.changing(packed[-1]):
                session_file.pack(packed[-1], waiting)
        with self.changing_notes() as notes:
            notes.sha256 += map(file_sha256, packed[len(notes.sha256) :])
        # All are packed now, so one that another program has open can wait for the next writer.
        with suppress(InUseError), self._inventory.changing(*loose):
            remove_tree(self._open_folder)

    def copy_burst(self, number: int, other: "Session") -> None:
        """Add one burst to another session, with its notes, unless it has left this one already."""
        stored = next((one for one in self.bursts() if one.number == number), None)
        if stored is None:
            return
        copies = (copy for copy in other.bursts() if copy.header == stored.header)
        copy = next(copies, None) or other.add(stored.load(), stored.header)
        with other.changing_notes() as notes:
            for theirs, ours in zip(notes.by_burst, self.notes().by_burst, strict=True):
                if number in ours and ours[number] not in MAY_BE_ANOTHERS:
                    theirs[copy.number] = ours[number]
        other.close()

    def remove_burst(self, number: int) -> None:
        """Delete one burst. Notes that then say nothing go too."""
        loose = [path for path in self.loose_files() if _number_of(path) == number]
        with self._inventory.changing(*loose):
            for path in loose:
                remove_file(path)
        self._repack(self.packed_files(), without=[number])
        with self.changing_notes() as notes:
            for by_number in notes.by_burst:
                by_number.pop(number, None)
        if not (self.bursts() or notes.answers or notes.is_unfinished):
            self.discard_if_empty()

    def apply_replacement(self) -> None:
        """Put the staged burst in the place of the one with its number. The session must be closed."""
        if self._replacement_path.exists():
            self._repack([self._replacement_path, *self.packed_files()], without=[])
            remove_file(self._replacement_path)

    def discard_if_empty(self) -> None:
        """Remove a session that holds no burst, with its answers."""
        if not (self.packed_files() or self.loose_files()):
            with suppress(OSError):
                remove_tree(self._open_folder)
            with self._inventory.changing(self.notes_path):
                remove_file(self.notes_path)

    def _repack(self, sources: list[Path], without: list[int]) -> None:
        """Make one packed file of the bursts in `sources`, or none if none stays."""
        stays = any(session_file.read_headers(path).keys() - set(without) for path in sources)
        packed = self.packed_files()
        with self._inventory.changing(*packed):
            if stays:
                session_file.pack(self.packed_path(1), sources, without=without)
            for path in reversed(packed[1:] if stays else packed):
                remove_file(path)
        with self.changing_notes() as notes:
            notes.sha256 = list(map(file_sha256, self.packed_files()))

    def _parts(self) -> list[int]:
        matches = (_SESSION_ENTRY.fullmatch(path.name) for path in self.folder.glob("*+*.h5"))
        return sorted({1, *(int(m["part"]) for m in matches if m and m["name"] == self.name)})

    @property
    def _inventory(self) -> Inventory:
        return Inventory.of_subject(self.folder)

    @property
    def _open_folder(self) -> Path:
        return self.folder / f"{self.name}.open"

    @property
    def _replacement_path(self) -> Path:
        return self.folder / f".replacement{PARTIAL_SUFFIX}"


def is_visit(session: str) -> bool:
    return not _DESK_NAME.fullmatch(session)


def sessions_in(folder: Path) -> list[Session]:
    """List a person's sessions, without a sync program's copies of them or of subject.json."""
    names = _session_names(entry.name for entry in folder.glob("*"))

    @cache
    def listed() -> set[str]:
        inventory = Inventory.of_subject(folder)
        with suppress(ThermoguiError):
            paths = (*inventory.pending(), *inventory.checksums())
            return _session_names(path.relative_to(folder).parts[0] for path in paths)
        return set()

    names -= {"subject", *conflict_copies(names, lambda name: name in listed())}
    return [Session(folder, name) for name in sorted(names, key=natural)]


def _session_names(entries: Iterable[str]) -> set[str]:
    return {match["name"] for entry in entries if (match := _SESSION_ENTRY.fullmatch(entry))}


def _number_of(loose: Path) -> int:
    return int(loose.stem.partition("-")[0])


def require_unchanged(loose: Path) -> None:
    stated = loose.stem.partition("-")[2]
    if stated and stated != _short_sha256(loose):
        raise ThermoguiError(f"{loose}: has changed since it was saved.")


def _short_sha256(path: Path) -> str:
    return file_sha256(path)[:16]
