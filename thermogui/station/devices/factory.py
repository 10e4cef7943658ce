"""The table of cameras: from what a user types to a `Camera`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from ipaddress import IPv4Address
from pathlib import Path

from thermogui.cameras.camera import Camera
from thermogui.cameras.genicam.camera import GenICamCamera
from thermogui.cameras.genicam.camera_setup import CameraConfig
from thermogui.cameras.genicam.device import Device
from thermogui.cameras.genicam.gentl import GenTLDevice, find_producers
from thermogui.cameras.genicam.gige import GigEDevice
from thermogui.cameras.polarimeter.calibrated import BEHIND_A_POLARISER
from thermogui.cameras.replay import ReplayCamera
from thermogui.cameras.rig_file import PolarimeterSection, RigFile, read_rig_file
from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.frames import (
    DEFAULT_FPS,
    DEFAULT_FRAMES,
    FASTEST_FPS,
    MAX_FRAMES,
    SLOWEST_FPS,
    Burst,
    Origin,
    Surface,
)
from thermogui.core.radiometry import LinearRadiometry
from thermogui.core.unit import Unit
from thermogui.files.read_options import ReadOptions
from thermogui.files.session_file import CaptureConditions
from thermogui.simulator.camera import SimulatedCamera
from thermogui.simulator.filters import MOSAIC_DEG, SWEEP_DEG
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.polarimeter import FilteredCamera
from thermogui.simulator.scene import Presentation
from thermogui.station.devices.forms import CAMERA_FORMS
from thermogui.station.devices.polarimeters import assemble, make_stage

SIMULATOR = "simulator"
FIRST_DEMO_PERSON = "demo-1"

POLARIMETRIC_SIMULATOR = "simulator:polarimetric"
_SIMULATED_RIGS = {
    POLARIMETRIC_SIMULATOR: PolarimeterSection(
        kind="simulated", angles_deg=SWEEP_DEG, settle_s=0.01, camera_fps=12.5
    ),
    "simulator:microgrid": PolarimeterSection(kind="microgrid", angles_deg=MOSAIC_DEG),
}
_FIRST_HAND = Presentation(FIRST_DEMO_PERSON, visit=Visit(session=999))  # not the visit that was enrolled


@dataclass(frozen=True)
class Acquisition:
    """How bursts are taken."""

    frames: int = DEFAULT_FRAMES
    fps: float = DEFAULT_FPS
    read_options: ReadOptions = field(default_factory=ReadOptions)
    producer: Path | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.frames <= MAX_FRAMES:
            raise ThermoguiError(f"A burst has 1 to {MAX_FRAMES} frames, not {self.frames}.")
        if not SLOWEST_FPS <= self.fps <= FASTEST_FPS:
            raise ThermoguiError(
                f"The frame rate must be {SLOWEST_FPS:g} to {FASTEST_FPS:g}, not {self.fps:g}."
            )


@dataclass(frozen=True)
class CameraChoice:
    """A camera that is chosen but not yet open, and what is known about it."""

    spec: str
    camera: Camera
    origin: Origin
    is_simulator: bool = False
    replays: int | None = None
    """How many presentations a replay holds; None for anything live."""
    device: Device | None = None
    """The back end, where the camera is a GenICam one."""
    is_polarimeter: bool = False
    calibration_file: Path | None = None
    notes: tuple[str, ...] = ()
    recorded: tuple[CaptureConditions, ...] = ()
    """What a replay's session files and recordings say of their frames."""
    recorded_bursts: Callable[[], Iterable[Burst]] = tuple
    """Reads a replay's frames. Anything live has none."""

    def require_surface(self, surface: Surface) -> None:
        with errors_naming(Path(self.spec)):
            for conditions in self.recorded:
                conditions.require_surface(surface)


def choose_camera(spec: str, acquisition: Acquisition) -> CameraChoice:
    """Make the camera that a spec names. Check what can be checked without touching hardware."""
    if spec in _SIMULATED_RIGS:
        rig = RigFile(camera=SIMULATOR, polarimeter=_SIMULATED_RIGS[spec])
        return _from_rig(spec, rig, acquisition, None)
    if spec.partition(":")[0] in _CAMERAS:
        return _from_rig(spec, RigFile(camera=spec), acquisition, None)
    path = Path(spec).expanduser()
    if path.suffix.lower() != ".toml":
        raise ThermoguiError(f"No camera is called {spec!r}. Use {CAMERA_FORMS}.")
    rig = read_rig_file(path)
    kind, _, argument = rig.camera.partition(":")
    if kind not in _CAMERAS:
        raise ThermoguiError(
            f"{path}: camera must be genicam, gige, simulator or replay, not {rig.camera!r}."
        )
    if kind == "replay":
        rig.camera = f"replay:{path.parent / Path(argument).expanduser()}"
    return _from_rig(str(path.resolve()), rig, acquisition, path.resolve().with_suffix(".calibration.h5"))


def _from_rig(spec: str, rig: RigFile, acquisition: Acquisition, calibration: Path | None) -> CameraChoice:
    kind, _, argument = rig.camera.partition(":")
    if (section := rig.polarimeter) is None:
        return replace(_CAMERAS[kind](argument, rig, acquisition), spec=spec)
    stage = make_stage(section)
    # Each of these would put angles on frames that were not taken at them.
    is_mismatched = section.kind == ("stokes" if kind == SIMULATOR else "simulated")
    if is_mismatched or (stage and kind == "replay"):
        raise ThermoguiError(f"{spec}: a {section.kind} polarimeter cannot use the camera {kind}.")
    fps = section.camera_fps if stage else acquisition.fps
    read_options = replace(acquisition.read_options, takes_counts=True)
    choice = _CAMERAS[kind](argument, rig, replace(acquisition, fps=fps, read_options=read_options))
    camera = choice.camera
    if choice.is_simulator:
        camera = FilteredCamera(_FIRST_HAND, fps, stage or section.angles_deg)
    camera = assemble(camera, stage, section, calibration)
    return replace(choice, spec=spec, camera=camera, is_polarimeter=True, calibration_file=calibration)


def _simulator(argument: str, rig: RigFile, acquisition: Acquisition) -> CameraChoice:
    if argument:
        raise ThermoguiError(f"There is no simulator called {argument!r}. Use {', '.join(_SIMULATED_RIGS)}.")
    camera = SimulatedCamera(_FIRST_HAND, acquisition.fps)
    return CameraChoice(rig.camera, camera, Origin.SIMULATED, is_simulator=True)


def _replay(argument: str, rig: RigFile, acquisition: Acquisition) -> CameraChoice:
    if not argument:
        raise ThermoguiError("Name the file or folder to replay, as replay:PATH.")
    scale = rig.kelvin_per_count or acquisition.read_options.scale
    read_options = replace(acquisition.read_options, scale=scale)
    camera = ReplayCamera(Path(argument).expanduser(), read_options, acquisition.fps)
    return CameraChoice(
        rig.camera,
        camera,
        camera.origin,
        replays=camera.presentations,
        notes=camera.notes,
        recorded=camera.recorded,
        recorded_bursts=camera.recorded_bursts,
    )


def _genicam(argument: str, rig: RigFile, acquisition: Acquisition) -> CameraChoice:
    producers = find_producers(rig.producer or acquisition.producer)
    return _real(GenTLDevice(argument or None, producers), rig, acquisition)


def _gige(argument: str, rig: RigFile, acquisition: Acquisition) -> CameraChoice:
    try:
        address = str(IPv4Address(argument)) if argument else None
    except ValueError:
        raise ThermoguiError(f"{argument!r} is not an IPv4 address, such as 169.254.0.2.") from None
    return _real(GigEDevice(address), rig, acquisition)


def _real(device: Device, rig: RigFile, acquisition: Acquisition) -> CameraChoice:
    read_options, calibration = acquisition.read_options, None
    if rig.kelvin_per_count:
        calibration = LinearRadiometry(rig.kelvin_per_count, rig.offset_k)
    elif read_options.scale:
        calibration = LinearRadiometry.for_unit(read_options.unit or Unit.KELVIN, read_options.scale)
    defaults = BEHIND_A_POLARISER if rig.polarimeter else {}
    config = CameraConfig(acquisition.fps, calibration, rig.controls, rig.nodes, defaults, rig.mirrored)
    return CameraChoice(rig.camera, GenICamCamera(device, config), Origin.REAL, device=device)


_CAMERAS: dict[str, Callable[[str, RigFile, Acquisition], CameraChoice]] = {
    SIMULATOR: _simulator,
    "replay": _replay,
    "genicam": _genicam,
    "gige": _gige,
}
