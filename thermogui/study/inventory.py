"""What thermogui last wrote into a folder, so that `check` notices what was changed by anything else.

inventory/subjects/<code>.json   the checksum of each of a person's files
inventory/desk.json              the same for the desk's log and probes

Files that are about to change are first named in <same name>.changing, so a kill raises no false alarm.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import RootModel

from thermogui.core.errors import ThermoguiError
from thermogui.files.disk.atomic import make_private_folder
from thermogui.files.disk.sharing import open_to_read, passing_over_damage, remove_file
from thermogui.study.records import read_json, write_json

FOLDER = "inventory"
_Checksums = RootModel[dict[str, str]]
_Names = RootModel[list[str]]


@dataclass(frozen=True)
class Inventory:
    """The checksums of one folder's files. `home` is the study's folder of inventories."""

    folder: Path
    home: Path
    name: str

    @classmethod
    def of_subject(cls, folder: Path) -> "Inventory":
        return cls(folder, folder.parent.parent / FOLDER, f"subjects/{folder.name}")

    @classmethod
    def of_desk(cls, root: Path) -> "Inventory":
        return cls(root / "desk", root / FOLDER, "desk")

    @property
    def path(self) -> Path:
        return self.home / f"{self.name}.json"

    @property
    def exists(self) -> bool:
        return self.path.exists() or self._pending_path.exists()

    def checksums(self) -> dict[Path, str]:
        try:
            return {self.folder / name: sha for name, sha in read_json(self.path, _Checksums).root.items()}
        except FileNotFoundError:
            return {}

    def pending(self) -> set[Path]:
        """Return the files that are being changed, or were when a station was killed."""
        try:
            return {self.folder / name for name in read_json(self._pending_path, _Names).root}
        except FileNotFoundError:
            return set()

    def differences(self, files: Iterable[Path], known: Mapping[Path, str] | None = None) -> list[Path]:
        """Return those of `files`, and of the listed ones, that are not as thermogui left them.

        `known` has the checksums of files that have just been read.
        """
        listed = self.checksums()
        found = {path: (known or {}).get(path) or _checksum(path) for path in sorted({*files, *listed})}
        suspects = [path for path, checksum in found.items() if checksum != listed.get(path)]
        # A station may be writing meanwhile, so each is looked at again.
        settled = (path for path in suspects if path not in self.pending())
        return [path for path in settled if _checksum(path) != self.checksums().get(path)]

    @contextmanager
    def changing(self, *paths: Path) -> Iterator[None]:
        """List these files as they are afterwards. One that differed before stays for `check` to report."""
        try:
            listed, pending = self.checksums(), self.pending()
            is_usable = self.home.is_dir()
        except ThermoguiError:  # a damaged inventory is for `check` to report, and must not cost a burst
            is_usable = False
        if not is_usable:
            yield
            return
        pending |= {path for path in paths if _checksum(path) == listed.get(path)}
        make_private_folder(self.path.parent)
        write_json(self._pending_path, _Names(sorted(map(self._name_of, pending))))
        try:
            yield
        finally:
            with suppress(OSError):  # the change is made, and the next writer will list it
                self.settle()

    def settle(self) -> None:
        """List the pending files as they are now."""
        checksums = self.checksums() | {path: _checksum(path) for path in self.pending()}
        self._write({path: sha for path, sha in checksums.items() if sha})

    def rebuild(self, files: Iterable[Path], known: Mapping[Path, str] | None = None) -> None:
        """List exactly these files, as they are now. `known` is as in `differences`."""
        make_private_folder(self.path.parent)
        self._write({path: sha for path in files if (sha := (known or {}).get(path) or _checksum(path))})

    def remove(self) -> None:
        remove_file(self.path)
        remove_file(self._pending_path)

    @property
    def _pending_path(self) -> Path:
        return self.home / f"{self.name}.changing"

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _write(self, checksums: dict[Path, str]) -> None:
        if checksums or self.name == "desk":
            write_json(self.path, _Checksums({self._name_of(p): checksums[p] for p in sorted(checksums)}))
        else:
            remove_file(self.path)
        remove_file(self._pending_path)


def listed_codes(root: Path) -> set[str]:
    return {path.stem for path in (root / FOLDER / "subjects").glob("[!.]*.json")}


def listed_checksums(root: Path) -> dict[Path, str]:
    """Return what the people's inventories say, as far as they can be read."""
    checksums: dict[Path, str] = {}
    for code in listed_codes(root):
        with passing_over_damage():
            checksums |= Inventory.of_subject(root / "subjects" / code).checksums()
    return checksums


def settle_all(root: Path) -> None:
    """Finish the listing that a killed station had begun."""
    for pending in list((root / FOLDER).rglob("[!.]*.changing")):
        if pending.parent == root / FOLDER:
            inventory = Inventory.of_desk(root)
        else:
            inventory = Inventory.of_subject(root / "subjects" / pending.stem)
        with suppress(OSError, ThermoguiError):
            inventory.settle()


def file_sha256(path: Path) -> str:
    with open_to_read(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def require_sha256(path: Path, expected: str) -> None:
    if file_sha256(path) != expected:
        raise ThermoguiError(f"{path}: has changed since it was saved.")


def _checksum(path: Path) -> str | None:
    try:
        return file_sha256(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
