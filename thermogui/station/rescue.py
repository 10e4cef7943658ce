"""A last place for a burst that its study could not take."""

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst, Origin, now
from thermogui.files import session_file
from thermogui.files.atomic import make_private_folder
from thermogui.files.session_file import Circumstances, describe
from thermogui.station.preferences import own_study


def rescue(burst: Burst, circumstances: Circumstances, code: str) -> str:
    """Returns a line that tells the user where it is."""
    folder = own_study(Origin.REAL).with_name("rescued")
    path = folder / code / f"{now():%Y-%m-%d}" / f"{burst.digest[:12]}.h5"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        for parent in reversed(path.parents[:3]):
            make_private_folder(parent)
        session_file.write_burst(path, 1, burst, describe(burst, circumstances, None))
    except OSError as error:
        raise ThermoguiError(f"The last burst could be saved nowhere. {explain(error)}") from error
    return (
        f"The last burst is in {path}. "
        f"Import it with the pattern {{subject}}/{{session}}/*.h5, and delete it there."
    )
