"""From a hand or a face that is shown to the frames that the camera gives of it."""

from thermogui.core.frames import DEFAULT_FPS, DEFAULT_FRAMES, Burst, Origin, Source
from thermogui.simulator import sensor
from thermogui.simulator.faces.scene import FaceScene, Sitting
from thermogui.simulator.scene import Presentation, Scene


def simulated_source() -> Source:
    return Source("Simulator", Origin.SIMULATED, sensor.CALIBRATION, {"noise_k": sensor.NOISE_K})


Shown = Presentation | Sitting


def scene_of(shown: Shown) -> sensor.Exposed:
    return FaceScene(shown) if isinstance(shown, Sitting) else Scene(shown)


def render_burst(presentation: Shown, frames: int = DEFAULT_FRAMES, fps: float = DEFAULT_FPS) -> Burst:
    """Render a whole burst at once, without waiting for the clock."""
    scene, source = scene_of(presentation), simulated_source()
    return Burst.of([scene.frame(index / fps, index + 1, source) for index in range(frames)])
