"""What the window remembers between starts, and where its own studies live."""

import getpass
from contextlib import suppress
from pathlib import Path
from threading import RLock

import platformdirs
from pydantic import BaseModel, Field

from thermogui.core.frames import (
    DEFAULT_FPS,
    DEFAULT_FRAMES,
    DEFAULT_TRAIT,
    FASTEST_FPS,
    MAX_FRAMES,
    SLOWEST_FPS,
    Origin,
    Trait,
)
from thermogui.files.disk.sharing import passing_over_damage
from thermogui.files.disk.user_folder import user_folder
from thermogui.study.records import read_json, write_json

_LOCK = RLock()  # several threads rewrite the file, each with a change of its own


class Preferences(BaseModel):
    """One user's settings. None of them is about a person in a study."""

    camera: str | None = None
    real_camera: str | None = None
    """The last real one, which a real study gets back after a simulated one."""
    producer: Path | None = None
    study: Path | None = None
    """The last real study."""
    simulated_study: Path | None = None
    """The last simulated study."""
    operator: str | None = None
    weights: Path | None = None
    """The folder of the face network's weights, where they do not come from the hub."""
    recordings: Path | None = None
    """The folder for recordings that go to a file."""
    trait: Trait = DEFAULT_TRAIT
    is_light: bool = False
    shows_next_steps: bool = True
    layout: dict[str, str] = {}
    """What Qt saved of each part of the window."""
    frames: int = Field(default=DEFAULT_FRAMES, ge=1, le=MAX_FRAMES)
    fps: float = Field(default=DEFAULT_FPS, ge=SLOWEST_FPS, le=FASTEST_FPS)


def load_preferences() -> Preferences:
    try:
        return _stored()
    except OSError:  # nothing here is worth refusing to start for
        return Preferences()


def remember(**changes: object) -> None:
    with _LOCK, suppress(OSError):
        _path().parent.mkdir(parents=True, exist_ok=True)
        write_json(_path(), _stored().model_copy(update=changes))


def remember_layout(name: str, state: str) -> None:
    with _LOCK, suppress(OSError):
        remember(layout=_stored().layout | {name: state})


def own_study(origin: Origin) -> Path:
    """Return the study that frames go to when the user has named none."""
    name = "demo-study" if origin is Origin.SIMULATED else "study"
    return user_folder() / name


def _stored() -> Preferences:
    with passing_over_damage():
        return read_json(_path(), Preferences)
    return Preferences()


def _path() -> Path:
    return platformdirs.user_config_path("thermogui", appauthor=False) / "preferences.json"


def last_operator() -> str:
    return load_preferences().operator or login_name()


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return ""
