"""A last place for a burst that its study could not take: rescued/<study>/<code>/<day>/."""

import hashlib
from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst, Origin, now
from thermogui.files import session_file
from thermogui.files.atomic import make_private_folder
from thermogui.files.session_file import Circumstances, describe
from thermogui.station.preferences import own_study
from thermogui.study import names


def rescue(root: Path, code: str, burst: Burst, circumstances: Circumstances) -> str:
    """Returns a line that tells the user where it is."""
    folder = rescue_folder(root, code)
    path = folder / f"{now():%Y-%m-%d}" / f"{burst.digest[:12]}.h5"
    try:
        path.parents[4].mkdir(parents=True, exist_ok=True)
        for parent in reversed(path.parents[:4]):
            make_private_folder(parent)
        session_file.write_burst(path, 1, burst, describe(burst, circumstances, None))
    except OSError as error:
        raise ThermoguiError(f"The last burst could be saved nowhere. {explain(error)}") from error
    return (
        f"The last burst is in {folder.parent} for now. "
        "Import that folder with the pattern {subject}/{session}/*.h5, and then delete it."
    )


def rescue_folder(root: Path, code: str) -> Path:
    """By the study's path, since the same code is someone else in another study."""
    study = hashlib.sha256(bytes(root.resolve())).hexdigest()[:8]
    return own_study(Origin.REAL).with_name("rescued") / study / names.subject_code(code)
