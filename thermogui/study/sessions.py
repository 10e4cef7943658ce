"""One session's files in a subject's folder.

<name>.h5           packed when the session closed, and never changed
<name>+2.h5, ...    bursts added after that
<name>.open/        while it is open, each burst is a finished file of its own, named with its checksum
<name>.json         what is said about it later
"""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst
from thermogui.core.ordering import natural
from thermogui.files import session_file
from thermogui.files.atomic import make_private_folder, sync_folder
from thermogui.files.session_file import BurstHeader
from thermogui.study.records import FivePoints, SessionNotes, points_tag, read_json, write_json

_SESSION_ENTRY = re.compile(r"(?!subject\.json$)([^.+][^+]*)(?:\+\d+)?\.(?:h5|open|json)")


@dataclass(frozen=True)
class StoredBurst:
    session: "Session"
    number: int
    header: BurstHeader
    path: Path
    exclusion: str | None = None
    points: FivePoints | None = None
    """Of a face, where an operator has placed them."""

    @property
    def subject(self) -> str:
        return self.session.subject

    @property
    def key(self) -> str:
        return self.header.sha256 + points_tag(self.points)

    @property
    def is_accepted(self) -> bool:
        return self.header.accepted or self.points is not None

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
    folder: Path
    name: str

    @property
    def subject(self) -> str:
        return self.folder.name

    @property
    def notes_path(self) -> Path:
        return self.folder / f"{self.name}.json"

    def packed_path(self, part: int) -> Path:
        return self.folder / (f"{self.name}.h5" if part == 1 else f"{self.name}+{part}.h5")

    def packed_files(self) -> list[Path]:
        return list(takewhile(Path.exists, map(self.packed_path, count(1))))

    def loose_files(self) -> list[Path]:
        return sorted(self._open_folder.glob("[0-9]*.h5"), key=natural)

    def notes(self) -> SessionNotes:
        return read_json(self.notes_path, SessionNotes) if self.notes_path.exists() else SessionNotes()

    @contextmanager
    def changing_notes(self) -> Iterator[SessionNotes]:
        before = self.notes()
        yield (notes := before.model_copy(deep=True))
        if notes != before:
            write_json(self.notes_path, notes)

    def bursts(
        self, read_headers: Callable[[Path], dict[int, BurstHeader]] = session_file.read_headers
    ) -> list[StoredBurst]:
        notes = self.notes()
        # A kill can leave a burst both loose and packed; the packed one counts.
        found = {
            number: StoredBurst(
                self, number, header, path, notes.excluded.get(number), notes.points.get(number)
            )
            for path in (*self.loose_files(), *self.packed_files())
            for number, header in read_headers(path).items()
        }
        return [found[number] for number in sorted(found)]

    def add(self, burst: Burst, header: BurstHeader) -> StoredBurst:
        """Once this returns, the burst survives a kill."""
        newest = (self.loose_files() or self.packed_files())[-1:]
        number = 1 + max((number for path in newest for number in session_file.read_headers(path)), default=0)
        make_private_folder(self._open_folder)
        path = self._open_folder / f"{number:04d}.h5"
        session_file.write_burst(path, number, burst, header)
        return StoredBurst(
            self, number, header, path.rename(path.with_stem(f"{path.stem}-{_short_sha256(path)}"))
        )

    def exclude(self, number: int, reason: str | None) -> None:
        """None lets the burst count again."""
        with self.changing_notes() as notes:
            notes.excluded.pop(number, None)
            if reason is not None:
                notes.excluded[number] = reason

    def move_to(self, other: "Session") -> None:
        """Safe to repeat after a kill at any point. The first part goes last, as the others hang on it."""
        parts = [
            int(path.stem.rpartition("+")[2])
            for path in self.folder.glob("*+*.h5")
            if path.stem.startswith(f"{self.name}+")
        ]
        moves = [(self.packed_path(part), other.packed_path(part)) for part in (*parts, 1)]
        for before, after in (
            *moves,
            (self._open_folder, other._open_folder),
            (self.notes_path, other.notes_path),
        ):
            if before.exists():
                before.rename(after)
        for folder in (other.folder, self.folder):
            if folder.exists():
                sync_folder(folder)

    def close(self) -> None:
        """Pack the loose bursts. Safe to repeat after a kill at any point."""
        if not self._open_folder.exists():
            return
        packed, loose = self.packed_files(), set(self.loose_files())
        if waiting := [stored.path for stored in self.bursts() if stored.path in loose]:
            for path in waiting:  # or the damage would get a checksum of its own
                require_unchanged(path)
            packed.append(self.packed_path(len(packed) + 1))
            session_file.pack(packed[-1], waiting)
        with self.changing_notes() as notes:
            notes.sha256 += map(file_sha256, packed[len(notes.sha256) :])
        shutil.rmtree(self._open_folder)

    @property
    def _open_folder(self) -> Path:
        return self.folder / f"{self.name}.open"


def sessions_in(folder: Path) -> list[Session]:
    names = {match[1] for entry in folder.glob("*") if (match := _SESSION_ENTRY.fullmatch(entry.name))}
    return [Session(folder, name) for name in sorted(names, key=natural)]


def require_unchanged(loose: Path) -> None:
    if (stated := loose.stem.partition("-")[2]) and stated != _short_sha256(loose):
        raise ThermoguiError(f"{loose}: has changed since it was saved.")


def _short_sha256(path: Path) -> str:
    return file_sha256(path)[:16]


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
