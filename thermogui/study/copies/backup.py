"""A whole study as one zip file, with a checksum of everything in it."""

import hashlib
import os
import shutil
import zipfile
from contextlib import closing
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path, PurePosixPath

from thermogui.core.ahead import map_ahead
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.files.disk.atomic import make_private_folder, replacing
from thermogui.files.disk.contents import files_under, require_no_link
from thermogui.files.disk.sharing import open_to_change, open_to_read
from thermogui.files.disk.staging import staged_file
from thermogui.files.limits import unpacked_bytes
from thermogui.study import cache
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study
from thermogui.study.inventory import file_sha256, listed_checksums

CHECKSUMS = "SHA256SUMS"
_BLOCK_BYTES = 2**20
# Ours are not compressed. This leaves room for one that was zipped again.
_MAX_GROWTH, _SPARE_BYTES = 10, 64 * 2**20


@dataclass(frozen=True)
class Backup:
    """What to tell the user of a finished backup."""

    summary: str
    damaged: list[str]


@dataclass(frozen=True)
class _Member:
    """Where a file's bytes lie in the zip file."""

    start: int
    size: int


def back_up(study: Study, out: Path, job: Job) -> Backup:
    """Copy a study, inside `study.writing()`, and read the copy back."""
    study.finish_change()  # a copy would hold half of it, and not its journal
    files = {path.relative_to(study.root).as_posix(): path for path in files_under(study.root)}
    files = {name: path for name, path in files.items() if name.partition("/")[0] != cache.FOLDER}
    for path in files.values():
        require_no_link(path)
    with staged_file(out) as partial:
        known = _write(partial, files, job)
        listed = listed_checksums(study.root)
        for path, checksum in known.items():
            # A copy that is as the inventory says needs no second reading of its original.
            if checksum != listed.get(path) and checksum != file_sha256(path):
                raise ThermoguiError(f"The copy of {path} reads back wrongly. Nothing was saved.")
    found = verify(study, known=known)  # not cancellable, as the backup is there by now
    damaged = [f"The backup has this fault of the study too: {cause}" for cause in found.damaged.values()]
    return Backup(f"Saved and verified {counted(len(files), 'file')} in {out}.", damaged)


def add_file(archive: zipfile.ZipFile, path: Path, name: str | Path) -> None:
    """Add a file in large blocks. `archive.write` takes 8 kB at a time."""
    with open_to_read(path) as file:
        entry = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
        entry.compress_type = archive.compression
        with archive.open(entry, "w") as copy:
            shutil.copyfileobj(file, copy, _BLOCK_BYTES)


def unpack(backup: Path, folder: Path, job: Job) -> dict[Path, str]:
    """Write and verify every file, and return the checksums. After an error the folder is of no use."""
    with open_to_read(backup) as file, zipfile.ZipFile(file) as archive:
        checksums = _checksums_in(archive, backup.stat().st_size)
        if unpacked_bytes(archive) > shutil.disk_usage(folder).free:
            raise ValueError("the disk has no room for it")
        paths = (_extract(archive, name, folder) for name in job.each("Restoring", list(checksums)))
        with closing(map_ahead(file_sha256, paths)) as found:
            for name, checksum in zip(checksums, found, strict=True):
                if checksum != checksums[name]:
                    raise ValueError(f"damaged: {name} does not match its checksum")
    return {folder / name: checksum for name, checksum in checksums.items()}


def _write(out: Path, files: dict[str, Path], job: Job) -> dict[Path, str]:
    """Write the zip file, and return the checksum of each copy, which is read back while the next is made."""
    # Not compressed, since sessions are already.
    with out.open("r+b") as stream, zipfile.ZipFile(stream, "w") as archive:

        def copy(name: str) -> _Member:
            add_file(archive, files[name], name)
            stream.flush()
            size = archive.filelist[-1].file_size
            return _Member(stream.tell() - size, size)

        members = map(copy, job.each("Copying", list(files)))
        with closing(map_ahead(lambda member: _read_back(out, member), members)) as found:
            checksums = dict(zip(files, found, strict=True))
        archive.writestr(CHECKSUMS, "".join(f"{checksum}  {name}\n" for name, checksum in checksums.items()))
    try:
        _require_restorable(out, archive.infolist(), checksums)
    except (ValueError, zipfile.BadZipFile) as error:
        raise ThermoguiError(
            f"The backup reads back wrongly ({explain(error)}). Nothing was saved."
        ) from error
    return {files[name]: checksum for name, checksum in checksums.items()}


def _read_back(out: Path, member: _Member) -> str:
    digest = hashlib.sha256()
    with open_to_change(out) as file:  # Windows syncs no file that is open only for reading
        file.seek(member.start)
        for done in range(0, member.size, _BLOCK_BYTES):
            digest.update(file.read(min(_BLOCK_BYTES, member.size - done)))
        if member.size > _BLOCK_BYTES:  # so that the disk works meanwhile, and the last sync is short
            os.fsync(file.fileno())
    return digest.hexdigest()


def _require_restorable(out: Path, written: list[zipfile.ZipInfo], checksums: dict[str, str]) -> None:
    """Read back all that lies around the files' bytes: the directory, each header and the checksums."""
    facts = attrgetter("header_offset", "file_size", "compress_size", "CRC")
    with open_to_read(out) as file, zipfile.ZipFile(file) as archive:
        if list(map(facts, archive.infolist())) != list(map(facts, written)):
            raise ValueError("its directory differs")
        for entry in archive.infolist():
            archive.open(entry).close()  # which compares its header with the directory
        if _checksums_in(archive, out.stat().st_size) != checksums:
            raise ValueError(f"its {CHECKSUMS} differs")


def _checksums_in(archive: zipfile.ZipFile, packed_bytes: int) -> dict[str, str]:
    """Return each file's checksum by its name, unless this is no backup that is safe to unpack."""
    if CHECKSUMS not in archive.namelist():
        raise ValueError("not a backup of a study")
    _require_modest_size(archive, packed_bytes)
    checksums = {line[66:]: line[:64] for line in archive.read(CHECKSUMS).decode().splitlines()}
    if differing := checksums.keys() ^ (set(archive.namelist()) - {CHECKSUMS}):
        raise ValueError(f"damaged: {min(differing)} is missing, or has no checksum")
    for name in checksums:
        if any(part.startswith((".", "/")) or Path(part).name != part for part in PurePosixPath(name).parts):
            raise ValueError(f"{name} would lie outside the study")
    return checksums


def _extract(archive: zipfile.ZipFile, name: str, folder: Path) -> Path:
    for parent in reversed(PurePosixPath(name).parents):
        make_private_folder(folder / parent)
    with replacing(folder / name) as partial, partial.open("r+b") as copy, archive.open(name) as stream:
        shutil.copyfileobj(stream, copy, _BLOCK_BYTES)
    return folder / name


def _require_modest_size(archive: zipfile.ZipFile, packed_bytes: int) -> None:
    if unpacked_bytes(archive) > _MAX_GROWTH * packed_bytes + _SPARE_BYTES:
        raise ValueError(f"a backup may unpack to {_MAX_GROWTH} times its size, plus {_SPARE_BYTES >> 20} MB")
    if archive.getinfo(CHECKSUMS).file_size > _SPARE_BYTES:
        raise ValueError(f"a backup's {CHECKSUMS} may be up to {_SPARE_BYTES >> 20} MB")
