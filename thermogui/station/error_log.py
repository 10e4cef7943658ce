"""Errors that nothing expected: a file of them for a bug report, and messages for the window."""

import platform
import traceback
from pathlib import Path
from queue import SimpleQueue

from thermogui import __version__
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import now
from thermogui.files.disk.sharing import open_to_append
from thermogui.files.disk.user_folder import user_folder

_MAX_BYTES = 2**20
unseen = SimpleQueue[str]()
"""What the window has yet to put in a dialog."""


def is_expected(error: BaseException) -> bool:
    return isinstance(error, ThermoguiError | OSError)


def report(error: BaseException | None) -> None:
    """Log an error, and queue a message for the window. Any thread may call it."""
    if error:
        path = log_error(error)
        where = f"The details are in {path}, which holds no names. Please send it with a bug report."
        details = where if path else ""
        unseen.put(f"{explain(error)[:300]}\n\nAll that was reported as saved is safe. {details}")


def reported(error: BaseException, unless: str | None = None) -> str:
    """Return the error in one line. An unexpected one is also reported, `unless` that text tells of it."""
    cause = explain(error)
    if not is_expected(error) and (unless is None or cause not in unless):
        report(error)
    return cause


def log_path() -> Path:
    return user_folder() / "errors.log"


def log_error(error: BaseException) -> Path | None:
    """Log only the error's type and where in the code it arose: a message or a path could hold a name."""
    versions = f"thermogui {__version__}, Python {platform.python_version()}, {platform.system()}"
    lines = [f"{now():%Y-%m-%d %H:%M:%S} {versions}"]
    cause: BaseException | None = error
    while cause and len(lines) < 200:
        for place in traceback.extract_tb(cause.__traceback__):
            lines.append(f"  {'/'.join(Path(place.filename).parts[-2:])}:{place.lineno} in {place.name}")
        lines.append(type(cause).__qualname__)
        cause = cause.__cause__
    path = log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open_to_append(path) as file:
            if file.tell() > _MAX_BYTES:
                file.truncate(0)
            file.write(("\n".join(lines) + "\n\n").encode())
    except OSError:
        return None
    return path
