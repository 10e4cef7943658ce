"""The seam that every source of live frames plugs into."""

from dataclasses import dataclass
from typing import Protocol

from thermogui.core.frames import Frame, Source


@dataclass(frozen=True)
class CameraInfo:
    source: Source
    interval_s: float
    """The time to expect between frames."""


@dataclass(frozen=True)
class Gap:
    """Frames that should have come before the next one, and did not."""

    lost: int = 0
    incomplete: int = 0


class Camera(Protocol):
    """A device, or something that acts as one.

    It is made in the parent process and pickled to a child, so making it must touch no hardware. There,
    one thread calls `open`, then `read` and `adjust` in any order, then `close`, even after a failure.
    A `ThermoguiError` from `adjust` refuses that one change; from `open` or `read` it ends the child.
    """

    def open(self) -> CameraInfo: ...

    def read(self, timeout_s: float) -> Frame | Gap | None:
        """The next frame, or news of missing ones; None once the time is up."""

    def adjust(self, control: str, value: object) -> CameraInfo:
        """Change a setting or run a command. Every frame read afterwards shows the change."""

    def close(self) -> None: ...
