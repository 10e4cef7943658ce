"""The folder in which thermogui keeps what belongs to this computer, and to no study."""

from pathlib import Path

import platformdirs


def user_folder() -> Path:
    return platformdirs.user_data_path("thermogui", appauthor=False)


def make_user_folder(name: str) -> Path:
    """Return a folder inside it that only this user can open."""
    folder = user_folder() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
