"""Which study and which camera the window opens with."""

from dataclasses import dataclass
from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Origin
from thermogui.station.devices.factory import SIMULATOR, Acquisition, CameraChoice, choose_camera
from thermogui.station.preferences import load_preferences, own_study, remember
from thermogui.study.folder import is_study
from thermogui.study.opening import existing_study, surface_of


@dataclass(frozen=True)
class Setup:
    """The study, camera and acquisition settings that a station opens with."""

    root: Path
    origin: Origin
    camera: CameraChoice | None
    acquisition: Acquisition
    notes: tuple[str, ...]
    is_stand_in: bool = False
    """The last real study or camera could not be had. It may be back, so this is not remembered."""

    @property
    def is_demo(self) -> bool:
        return self.root.resolve() == own_study(Origin.SIMULATED).resolve()


def resolve_setup(root: Path | None, camera_spec: str | None, acquisition: Acquisition) -> Setup:
    """Fill in what the user left open, so that simulated and real frames never meet. Writes nothing."""
    preferences = load_preferences()
    is_remembered = camera_spec is None
    if camera_spec is None and root is None:
        camera_spec = preferences.camera or (None if preferences.study else SIMULATOR)
    elif camera_spec is None and root is not None:
        camera_spec = SIMULATOR if _is_simulated(root) else preferences.real_camera or preferences.camera

    camera, notes = None, []
    try:
        camera = choose_camera(camera_spec, acquisition) if camera_spec else None
    except (ThermoguiError, OSError) as error:
        if not is_remembered:
            raise
        notes.append(explain(error))  # the window must still open, or nobody could choose another
    if is_remembered and root and camera and camera.origin is Origin.SIMULATED and not _is_simulated(root):
        camera = None
    origin = camera.origin if camera else Origin.REAL
    last = preferences.study if origin is Origin.REAL else preferences.simulated_study
    if root is None and last and last != own_study(origin).resolve():
        if why_not := _why_not(last, origin):
            notes.append(why_not)
        else:
            root = last
    root = root or own_study(origin)
    study = existing_study(root, origin)
    try:
        if camera:
            camera.require_surface(surface_of(study))
    except ThermoguiError as error:
        if not is_remembered:
            raise
        camera = None
        notes.append(explain(error))
    is_stand_in = bool(notes) and origin is Origin.REAL
    return Setup(root, origin, camera, acquisition, (*notes, *(camera.notes if camera else ())), is_stand_in)


def remember_setup(setup: Setup) -> None:
    """Make the next start return to this study and camera."""
    root, camera = setup.root.resolve(), setup.camera
    if setup.origin is Origin.REAL:
        remember(study=root)
    else:
        remember(simulated_study=root)
    if camera and camera.replays is not None:  # a replay is for this once
        return
    remember(camera=camera.spec if camera else None)
    if camera and setup.origin is Origin.REAL:
        remember(real_camera=camera.spec, producer=setup.acquisition.producer)


def _why_not(last: Path, origin: Origin) -> str | None:
    """Say why the last study cannot be opened again, if it cannot."""
    if not is_study(last):  # an unplugged disk, perhaps, whose place must not be taken by an empty study
        return f"The last study, {last}, is not there."
    try:
        existing_study(last, origin)
    except (ThermoguiError, OSError) as error:
        return f"The last study was not opened. {explain(error)}"
    return None


def _is_simulated(root: Path) -> bool:
    study = existing_study(root, None)
    return study is not None and study.origin is Origin.SIMULATED
