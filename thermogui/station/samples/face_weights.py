"""The pretrained network that faces need. Palms need none."""

import os
from functools import cache
from pathlib import Path
from threading import Lock

from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.face.locate import Locator
from thermogui.learning.dinov2 import ON_THE_HUB, Backbone
from thermogui.learning.hub import WEIGHTS_FILE, fetch, verified

FOLDER_VARIABLE = "THERMOGUI_WEIGHTS"
_OFFLINE = "name its folder with `thermogui weights --folder FOLDER`. Palms work without it"
_LOADING = Lock()


def weights_file(job: Job) -> Path:
    """Return the weights' file, from the folder that the user has named or else from the hub."""
    from thermogui.station.preferences import load_preferences  # slow to load, and palms do without

    if folder := os.environ.get(FOLDER_VARIABLE) or load_preferences().weights:
        return _file_in(Path(folder))
    return fetch(ON_THE_HUB, job, _OFFLINE)


def use_folder(folder: Path | None) -> None:
    """Take the weights from a folder from now on, or with None from the hub again."""
    from thermogui.station.preferences import remember

    if folder:
        _locator(_file_in(folder))
    remember(weights=folder and folder.resolve())


def face_locator(job: Job | None = None) -> Locator:
    with _LOADING:
        return _locator(weights_file(job or Job()))


@cache
def _locator(path: Path) -> Locator:
    return Locator(Backbone(path))


def _file_in(folder: Path) -> Path:
    if not (path := folder.expanduser() / WEIGHTS_FILE).is_file():
        raise ThermoguiError(
            f"{folder}: holds no {WEIGHTS_FILE}. Put {ON_THE_HUB.url} there. Palms work without it."
        )
    return verified(path, ON_THE_HUB)
