"""A last place for a burst that its study could not take: rescued/<study>/<code>/<day>/."""

from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst, now
from thermogui.files import session_file
from thermogui.files.disk.atomic import make_private_folder
from thermogui.files.disk.user_folder import user_folder
from thermogui.files.session_file import CaptureConditions, describe
from thermogui.study import names
from thermogui.study.folder import Study


def rescue(study: Study, code: str, burst: Burst, conditions: CaptureConditions) -> str:
    """Save a burst outside the study, and return a line that tells the user where it is."""
    folder = rescue_folder(study, code)
    path = folder / f"{now():%Y-%m-%d}" / f"{burst.digest[:12]}.h5"
    try:
        path.parents[4].mkdir(parents=True, exist_ok=True)
        for parent in reversed(path.parents[:4]):
            make_private_folder(parent)
        session_file.write_burst(path, 1, burst, describe(burst, conditions, None))
    except OSError as error:
        raise ThermoguiError(f"The last burst could not be saved anywhere. {explain(error)}") from error
    return (
        f"The last burst is in {folder.parent} for now. "
        "Import that folder with the pattern {subject}/{session}/*.h5, and then delete it."
    )


def rescue_folder(study: Study, code: str) -> Path:
    """Return a person's folder of rescued bursts. It goes by the study's id, which survives a move."""
    # Each study has its own, since the same code is someone else in another.
    return user_folder() / "rescued" / study.id[:8] / names.subject_code(code)
