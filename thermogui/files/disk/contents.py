"""The files under a folder."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.files.disk.litter import is_litter


def files_under(folder: Path) -> Iterator[Path]:
    """Yield every file but litter, at any depth and in order. A link is yielded, and not followed.

    A folder that cannot be listed is an error, since a copy would otherwise lack it without a word.
    """
    for path in sorted(folder.iterdir()):
        if not is_litter(path.name):
            yield from files_under(path) if path.is_dir() and not path.is_symlink() else [path]


def require_no_link(path: Path) -> None:
    if path.is_symlink():
        raise ThermoguiError(f"{path}: is a link, which a copy would leave out. Put what it leads to there.")


def is_newer(path: Path, moment: datetime) -> bool:
    """Say whether a file may have been written after that moment. FAT rounds its times by two seconds."""
    return path.stat().st_mtime > moment.timestamp() - 2
