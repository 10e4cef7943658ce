"""A whole study as one zip file, with a checksum of everything in it."""

import hashlib
import shutil
import zipfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from thermogui.core.ahead import map_ahead
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.files.disk.atomic import make_private_folder, replacing
from thermogui.files.disk.contents import files_under, require_no_link
from thermogui.files.disk.sharing import open_to_read
from thermogui.files.disk.staging import staged_file
from thermogui.files.limits import unpacked_bytes
from thermogui.study import cache
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study
from thermogui.study.inventory import file_sha256

CHECKSUMS = "SHA256SUMS"
_BLOCK_BYTES = 2**20
# Ours are not compressed. This leaves room for one that was zipped again.
_MAX_GROWTH, _SPARE_BYTES = 10, 64 * 2**20


@dataclass(frozen=True)
class Backup:
    """What to tell the user of a finished backup."""

    summary: str
    damaged: list[str]


def back_up(study: Study, out: Path, job: Job) -> Backup:
    """Copy a study, inside `study.writing()`, and read the copy back."""
    study.finish_change()  # a copy would hold half of it, and not its journal
    files = {path.relative_to(study.root).as_posix(): path for path in files_under(study.root)}
    files = {name: path for name, path in files.items() if name.partition("/")[0] != cache.FOLDER}
    for path in files.values():
        require_no_link(path)
    known: dict[Path, str] = {}
    with staged_file(out) as partial:
        # Sessions are compressed already.
        with (
            zipfile.ZipFile(partial, "w") as archive,
            closing(map_ahead(file_sha256, files.values())) as sums,
        ):
            for name in job.each("Copying", list(files)):
                add_file(archive, files[name], name)
                known[files[name]] = next(sums)
            archive.writestr(CHECKSUMS, "".join(f"{known[path]}  {name}\n" for name, path in files.items()))
        unpack(partial, None, job)
    found = verify(study, known=known)  # not cancellable, as the backup is there by now
    damaged = [f"Copied as it is, damaged: {cause}" for cause in found.damaged.values()]
    return Backup(f"Saved and verified {counted(len(files), 'file')} in {out}.", damaged)


def add_file(archive: zipfile.ZipFile, path: Path, name: str | Path) -> None:
    """Add a file in large blocks. `archive.write` takes 8 kB at a time."""
    with open_to_read(path) as file:
        entry = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
        entry.compress_type = archive.compression
        with archive.open(entry, "w") as copy:
            shutil.copyfileobj(file, copy, _BLOCK_BYTES)


def unpack(backup: Path, folder: Path | None, job: Job) -> None:
    """Verify every file, and unless `folder` is None write it there."""
    with open_to_read(backup) as file, zipfile.ZipFile(file) as archive:
        if CHECKSUMS not in archive.namelist():
            raise ValueError("not a backup of a study")
        _require_modest_size(archive, backup.stat().st_size)
        checksums = {line[66:]: line[:64] for line in archive.read(CHECKSUMS).decode().splitlines()}
        if differing := checksums.keys() ^ (set(archive.namelist()) - {CHECKSUMS}):
            raise ValueError(f"damaged: {min(differing)} is missing, or has no checksum")
        if folder and unpacked_bytes(archive) > shutil.disk_usage(folder).free:
            raise ValueError("the disk has no room for it")
        for name in job.each("Verifying", list(checksums)):
            parts = PurePosixPath(name).parts
            if any(part.startswith((".", "/")) or Path(part).name != part for part in parts):
                raise ValueError(f"{name} would lie outside the study")
            with archive.open(name) as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() != checksums[name]:  # type: ignore[call-overload]
                    raise ValueError(f"damaged: {name} does not match its checksum")
            if folder:
                for depth in range(1, len(parts)):
                    make_private_folder(folder.joinpath(*parts[:depth]))
                with replacing(folder / name) as part, part.open("wb") as copy, archive.open(name) as stream:
                    shutil.copyfileobj(stream, copy, _BLOCK_BYTES)


def _require_modest_size(archive: zipfile.ZipFile, packed_bytes: int) -> None:
    if unpacked_bytes(archive) > _MAX_GROWTH * packed_bytes + _SPARE_BYTES:
        raise ValueError(f"a backup may unpack to {_MAX_GROWTH} times its size, plus {_SPARE_BYTES >> 20} MB")
    if archive.getinfo(CHECKSUMS).file_size > _SPARE_BYTES:
        raise ValueError(f"a backup's {CHECKSUMS} may be up to {_SPARE_BYTES >> 20} MB")
