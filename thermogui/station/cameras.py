"""The table of cameras: from what a user types to a `Camera`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from thermogui.cameras.camera import Camera
from thermogui.cameras.replay import ReplayCamera
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_FPS, DEFAULT_FRAMES, MAX_FRAMES, Origin
from thermogui.files.recording import Reading
from thermogui.simulator.camera import SimulatedCamera
from thermogui.simulator.scene import Presentation

SIMULATOR = "simulator"
FIRST_DEMO_PERSON = "demo-1"
SLOWEST_FPS, FASTEST_FPS = 1.0, 60.0


@dataclass(frozen=True)
class Acquisition:
    """How bursts are taken."""

    frames: int = DEFAULT_FRAMES
    fps: float = DEFAULT_FPS
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        if not 1 <= self.frames <= MAX_FRAMES:
            raise ThermoguiError(f"A burst has 1 to {MAX_FRAMES} frames, not {self.frames}.")
        if not SLOWEST_FPS <= self.fps <= FASTEST_FPS:
            raise ThermoguiError(
                f"The frame rate must be {SLOWEST_FPS:g} to {FASTEST_FPS:g}, not {self.fps:g}."
            )


@dataclass(frozen=True)
class CameraChoice:
    spec: str
    camera: Camera
    origin: Origin
    is_simulator: bool = False
    replays: int | None = None
    """How many presentations a replay holds; None for anything live."""
    notes: tuple[str, ...] = ()


def choose_camera(spec: str, acquisition: Acquisition) -> CameraChoice:
    """Checks what it can, and touches no hardware."""
    kind, _, argument = spec.partition(":")
    if kind not in _CAMERAS:
        raise ThermoguiError(f"No camera is called {spec!r}. Use simulator or replay:PATH.")
    return _CAMERAS[kind](spec, argument, acquisition)


def _simulator(spec: str, argument: str, acquisition: Acquisition) -> CameraChoice:
    if argument:
        raise ThermoguiError(f"There is no simulator called {argument!r}.")
    camera = SimulatedCamera(Presentation(FIRST_DEMO_PERSON, number=-1), acquisition.fps)
    return CameraChoice(spec, camera, Origin.SIMULATED, is_simulator=True)


def _replay(spec: str, argument: str, acquisition: Acquisition) -> CameraChoice:
    if not argument:
        raise ThermoguiError("Name the file or folder to replay, as replay:PATH.")
    camera = ReplayCamera(Path(argument).expanduser(), acquisition.reading, acquisition.fps)
    return CameraChoice(spec, camera, camera.origin, replays=camera.presentations, notes=camera.notes)


_CAMERAS: dict[str, Callable[[str, str, Acquisition], CameraChoice]] = {
    SIMULATOR: _simulator,
    "replay": _replay,
}
