"""Which study and which camera the window opens with."""

from dataclasses import dataclass
from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Origin
from thermogui.station.devices.factory import SIMULATOR, Acquisition, CameraChoice, choose_camera
from thermogui.station.preferences import load_preferences, own_study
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

    @property
    def is_demo(self) -> bool:
        return self.root == own_study(Origin.SIMULATED)


def resolve_setup(root: Path | None, camera_spec: str | None, acquisition: Acquisition) -> Setup:
    """Fill in what the user left open, so that simulated and real frames never meet. Writes nothing."""
    preferences = load_preferences()
    is_remembered = camera_spec is None
    if camera_spec is None and root is None:
        camera_spec = preferences.camera or (None if preferences.study else SIMULATOR)
    elif camera_spec is None and root is not None:
        camera_spec = SIMULATOR if _is_simulated(root) else preferences.camera

    camera, notes = None, []
    try:
        camera = choose_camera(camera_spec, acquisition) if camera_spec else None
    except (ThermoguiError, OSError) as error:
        if not is_remembered:
            raise
        notes.append(explain(error))  # the window must still open, or nobody could choose another
    if is_remembered and root and camera and camera.is_simulator and not _is_simulated(root):
        camera = None
    origin = camera.origin if camera else Origin.REAL
    if root is None and origin is Origin.REAL and preferences.study:
        if is_study(preferences.study):
            root = preferences.study
        else:  # an unplugged disk, perhaps, whose place must not be taken by an empty study
            notes.append(f"The last study, {preferences.study}, is not there.")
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
    return Setup(root, origin, camera, acquisition, (*notes, *(camera.notes if camera else ())))


def _is_simulated(root: Path) -> bool:
    study = existing_study(root, None)
    return study is not None and study.origin is Origin.SIMULATED
