"""Files that file managers and network drives leave in any folder. They are never data."""

from pathlib import Path

_NAMES = {
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "icon\r",
    "__macosx",
    "@eadir",
    "$recycle.bin",
    "system volume information",
    "lost+found",
}


def is_litter(name: str) -> bool:
    """Say whether a file or folder of this name is to be passed over. Hidden ones are, too."""
    return name.startswith(".") or name.casefold() in _NAMES


def entries_of(folder: Path) -> list[Path]:
    """List a folder without its litter, in order. A missing folder is empty."""
    return sorted(entry for entry in folder.glob("*") if not is_litter(entry.name))
