"""A person's recordings and snapshots. They are measured, and never enrolled.

recordings/<name>.unfinished   while it is taken, or after a kill until the study is next written to
recordings/<name>.h5           never changed
recordings/<name>.json         its checksum, and what is said about it later
"""

import hashlib
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin, now
from thermogui.files.disk.atomic import make_private_folder, sync_folder
from thermogui.files.disk.journalled import finish_commit
from thermogui.files.disk.sharing import passing_over_damage, remove_file, rename
from thermogui.files.recording_file import copy_scrubbed, open_recording_file, read_texts
from thermogui.files.regions import Region, scrubbed_regions
from thermogui.study.inventory import Inventory, file_sha256, require_sha256
from thermogui.study.records import Correction, read_json, write_json

FOLDER = "recordings"
UNFINISHED = ".unfinished"
_FRAMES_REMEMBERED = 64
_FILE = re.compile(r"(\d{4}-\d\d-\d\d)_(\d\d)(\d\d)(\d\d)_[0-9a-f]{6}\.(h5|json|unfinished)")


class RecordingNotes(BaseModel):
    """The record beside a recording."""

    sha256: str = ""
    regions: list[Region] | None = None
    """In place of those that it was recorded with."""
    correction: Correction | None = None


@dataclass(frozen=True)
class StoredRecording:
    """A recording in a study, by its file."""

    path: Path

    @property
    def subject(self) -> str:
        return self.path.parent.parent.name

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def title(self) -> str:
        return _FILE.sub(r"\1 \2:\3:\4", self.path.name)

    @property
    def day(self) -> date:
        return date.fromisoformat(self.name[:10])

    @property
    def key(self) -> str:
        """What an erasure knows it by."""
        return hashlib.sha256(self.name.encode()).hexdigest()

    @property
    def is_finished(self) -> bool:
        return self.path.suffix != UNFINISHED

    @property
    def notes_path(self) -> Path:
        return self.path.with_suffix(".json")

    def notes(self) -> RecordingNotes:
        return read_json(self.notes_path, RecordingNotes) if self.notes_path.exists() else RecordingNotes()

    def texts(self) -> list[str]:
        """Return what people typed for it, as far as that can be read."""
        texts = []
        with passing_over_damage():
            texts += [region.name for region in self.notes().regions or ()]
        with passing_over_damage():
            texts += read_texts(self.path)
        return texts

    def frame_checksums(self) -> list[str]:
        """Return those of the first frame and of others up to the end, as far as they can be read."""
        checksums = []
        with passing_over_damage():
            for still in open_recording_file(self.path).sequence().sample_runs(_FRAMES_REMEMBERED, 1):
                checksums += still.frame_digests
        return checksums

    def annotate(self, regions: list[Region], correction: Correction | None) -> None:
        if not self.path.exists():
            raise ThermoguiError(f"{self.subject} no longer has that recording.")
        notes = self.notes().model_copy(update={"regions": regions, "correction": correction})
        with self._inventory.changing(self.notes_path):
            write_json(self.notes_path, notes)

    def finish(self) -> "StoredRecording":
        """Give a recording that has ended, in good order or not, its checksum and its lasting name."""
        finished = StoredRecording(self.path.with_suffix(".h5"))
        finish_commit(self.path)
        notes = self.notes().model_copy(update={"sha256": file_sha256(self.path)})
        with self._inventory.changing(finished.path, self.notes_path):
            write_json(self.notes_path, notes)
            rename(self.path, finished.path)
            sync_folder(self.path.parent)
        return finished

    def verify(self, origin: Origin, sha256: str | None) -> None:
        """Raise where it is damaged. `sha256` is the file's, where that has just been read."""
        if sha256 is None or sha256 != self.notes().sha256:
            self._require_unchanged()
        if (held := open_recording_file(self.path).origin) is not origin:
            raise ThermoguiError(f"{self.path}: holds {held} frames in a {origin} study.")

    def copy_scrubbed(
        self, out: Path, scrub: Callable[[str], str], *, keeps_operator: bool
    ) -> RecordingNotes:
        """Write a copy whose markers and regions are scrubbed, and return the notes that belong to it."""
        self._require_unchanged()  # or the damage would get a checksum of its own
        size = self.path.stat().st_size
        try:
            copy_scrubbed(self.path, out, scrub, keeps_operator=keeps_operator)
        finally:
            if self.path.stat().st_size != size:  # another station records it, so the copy may be torn
                raise ThermoguiError(f"Stop the recording of {self.subject} first.")
        notes = self.notes()
        regions = None if notes.regions is None else scrubbed_regions(notes.regions, scrub)
        return notes.model_copy(update={"sha256": file_sha256(out), "regions": regions})

    def copy_to(self, subject_folder: Path, scrub: Callable[[str], str]) -> None:
        """Copy it into a study that is being exported, without its operator."""
        copy = StoredRecording(subject_folder / FOLDER / f"{self.name}.h5")
        make_private_folder(copy.path.parent)
        write_json(copy.notes_path, self.copy_scrubbed(copy.path, scrub, keeps_operator=False))

    def _require_unchanged(self) -> None:
        if sha256 := self.notes().sha256:
            require_sha256(self.path, sha256)

    @property
    def _inventory(self) -> Inventory:
        return Inventory.of_subject(self.path.parent.parent)


def new_recording(subject_folder: Path) -> StoredRecording:
    return StoredRecording(
        subject_folder / FOLDER / f"{now():%Y-%m-%d_%H%M%S}_{secrets.token_hex(3)}{UNFINISHED}"
    )


def recordings_in(subject_folder: Path) -> list[StoredRecording]:
    return [StoredRecording(path) for path in files_of(subject_folder) if path.suffix != ".json"]


def recording_files(subject_folder: Path) -> list[Path]:
    """Return the files that the inventory lists. An unfinished one may be changing."""
    return [path for path in files_of(subject_folder) if path.suffix != UNFINISHED]


def finish_interrupted(subject_folder: Path) -> None:
    """Finish what a killed station was recording. On a full disk it stays as it is, and still opens."""
    for stored in recordings_in(subject_folder):
        if not stored.is_finished:
            with suppress(ThermoguiError, OSError):
                stored.finish()


# These two are safe to repeat after a kill at any point.


def move_recordings(source: Path, target: Path, name: str | None = None) -> None:
    """Give one of a person's recordings, or else all, to another."""
    files = files_of(source, name)
    arriving = [target / FOLDER / path.name for path in files if path.suffix != UNFINISHED]
    with Inventory.of_subject(source).changing(*files), Inventory.of_subject(target).changing(*arriving):
        for path in files:
            make_private_folder(target / FOLDER)
            rename(path, target / FOLDER / path.name)
            sync_folder(target / FOLDER)


def remove_recording(subject_folder: Path, name: str) -> None:
    files = files_of(subject_folder, name)
    with Inventory.of_subject(subject_folder).changing(*files):
        for path in files:
            remove_file(path)


def files_of(subject_folder: Path, name: str | None = None) -> list[Path]:
    entries = (subject_folder / FOLDER).glob("*")
    return sorted(path for path in entries if _FILE.fullmatch(path.name) and name in (None, path.stem))
