"""A file of the errors that nothing expected, for a bug report."""

import platform
import traceback
from pathlib import Path

import platformdirs

from thermogui import __version__
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now

_MOST_BYTES = 2**20


def is_expected(error: BaseException) -> bool:
    return isinstance(error, ThermoguiError | OSError)


def log_error(error: BaseException) -> Path | None:
    """Only its kind and where in the code it arose: a message or a path could hold a name."""
    lines = [
        f"{now():%Y-%m-%d %H:%M:%S} thermogui {__version__}, Python {platform.python_version()}, "
        f"{platform.system()}"
    ]
    cause: BaseException | None = error
    while cause and len(lines) < 200:
        for place in traceback.extract_tb(cause.__traceback__):
            lines.append(f"  {'/'.join(Path(place.filename).parts[-2:])}:{place.lineno} in {place.name}")
        lines.append(type(cause).__qualname__)
        cause = cause.__cause__
    path = platformdirs.user_data_path("thermogui", appauthor=False) / "errors.log"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(
            "w" if path.exists() and path.stat().st_size > _MOST_BYTES else "a", encoding="utf-8"
        ) as file:
            file.write("\n".join(lines) + "\n\n")
    except OSError:
        return None
    return path
