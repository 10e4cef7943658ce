"""A camera in a child process, where a driver that hangs, crashes or holds the GIL harms nothing else."""

import multiprocessing
import signal
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from thermogui.cameras.camera import Camera, CameraInfo, Gap
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Frame

_READ_SLICE_S = 0.05


@dataclass(frozen=True)
class Refusal:
    """The answer to an adjustment that the camera did not take."""

    cause: str


Message = Frame | Gap | CameraInfo | Refusal


class CameraProcess:
    """Sends a `CameraInfo` once open, then frames and gaps, and one answer to each adjustment."""

    def __init__(self, camera: Camera) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(camera, child_end), name="camera", daemon=True)
        self._process.start()
        child_end.close()

    def receive(self, timeout_s: float) -> Message | None:
        try:
            message: Message | ThermoguiError | None = (
                self._pipe.recv() if self._pipe.poll(timeout_s) else None
            )
        except (EOFError, OSError):
            raise ThermoguiError("The camera's driver crashed.") from None
        if isinstance(message, ThermoguiError):
            raise message
        return message

    def adjust(self, control: str, value: object) -> None:
        with suppress(OSError):  # a dead child shows in the next `receive`
            self._pipe.send((control, value))

    def close(self, patience_s: float) -> None:
        """Let the child put the camera back as it found it, and end it if that takes too long."""
        self._pipe.close()
        self._process.join(patience_s)
        self._process.kill()
        self._process.join()
        self._process.close()


def _serve(camera: Camera, pipe: "Connection[Any, Any]") -> None:
    # Ctrl+C reaches the whole group. The parent closes the pipe, as its death does, and that ends the child.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        pipe.send(camera.open())
        while True:
            if pipe.poll():
                pipe.send(_adjusted(camera, *pipe.recv()))
            elif (reading := camera.read(_READ_SLICE_S)) is not None:
                pipe.send(reading)
    except Exception as error:
        with suppress(OSError):
            pipe.send(ThermoguiError(explain(error)))
    finally:
        camera.close()


def _adjusted(camera: Camera, control: str, value: object) -> CameraInfo | Refusal:
    try:
        return camera.adjust(control, value)
    except ThermoguiError as error:
        return Refusal(str(error))
