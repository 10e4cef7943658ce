"""Bringing a study of an earlier format up to date. Call it while holding the study for writing."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from thermogui.files.disk.atomic import make_private_folder, sync_folder
from thermogui.files.disk.sharing import remove_tree, rename
from thermogui.study import inventory, subjects
from thermogui.study.conflicts import originals_of
from thermogui.study.desk_log import DeskLog
from thermogui.study.inventory import Inventory, file_sha256
from thermogui.study.records import FORMAT_VERSION, MANIFEST, read_manifest, write_manifest


def migrate(root: Path, study_id: str, known: Mapping[Path, str] | None = None) -> None:
    """Add format 2's inventory and id. The manifest changes last, so a kill leaves format 1 whole.

    `known` has the checksums of files that have just been read.
    """
    manifest = read_manifest(root / MANIFEST)
    if manifest.format_version < FORMAT_VERSION:
        rebuild_inventory(root, known)
        manifest.id = study_id
        manifest.format_version = FORMAT_VERSION
        write_manifest(root / MANIFEST, manifest)


def rebuild_inventory(root: Path, known: Mapping[Path, str] | None = None) -> None:
    """List the study as it stands. The inventory appears whole, since half of one would hide people."""
    hidden = root / f".{inventory.FOLDER}"
    remove_tree(hidden)
    if (root / inventory.FOLDER).exists():
        rename(root / inventory.FOLDER, hidden)
        remove_tree(hidden)
    try:
        make_private_folder(hidden)
        replace(Inventory.of_desk(root), home=hidden).rebuild(DeskLog(root).files())
        for code in subjects.codes_in(root):
            folder = root / subjects.FOLDER / code
            replace(Inventory.of_subject(folder), home=hidden).rebuild(_without_duplicates(folder), known)
        rename(hidden, root / inventory.FOLDER)
        sync_folder(root)
    finally:
        with suppress(OSError):
            remove_tree(hidden)


def _without_duplicates(folder: Path) -> list[Path]:
    """Leave out a session such as `visit1 (1)` where its frames are those of `visit1`, byte for byte."""
    files = subjects.data_files(folder)
    packed = {path.stem: path for path in files if path.suffix == ".h5"}
    duplicates = {
        name
        for name, path in packed.items()
        if any(file_sha256(path) == file_sha256(packed[other]) for other in originals_of(name, packed))
    }
    return [path for path in files if path.stem not in duplicates]
