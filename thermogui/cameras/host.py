"""A camera in a child process, where a driver that hangs, crashes or holds the GIL harms nothing else."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeAlias, TypeVar

from thermogui.cameras.camera import Camera, CameraInfo, Gap, Prompt
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Frame

OTHER_BACK_END = "If it is a vendor's GenTL producer, --camera gige does without it."
_READ_SLICE_S = 0.05
_ANSWER_S = 25.0
_Answer = TypeVar("_Answer")
_Pipe: TypeAlias = "Connection[Any, Any]"


@dataclass(frozen=True)
class Refusal:
    """The answer to an adjustment that the camera did not take."""

    cause: str


Message = Frame | Gap | Prompt | CameraInfo | Refusal


class _Child(Generic[_Answer]):
    def __init__(self, work: Callable[[_Pipe], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_end = context.Pipe()
        self._process = context.Process(target=_run, args=(work, child_end), name="camera", daemon=True)
        self._process.start()
        child_end.close()
        # A child that freezes halfway through a message would hold its reader for ever.
        self._reader = ThreadPoolExecutor(1, "camera messages")
        self._arriving: Future[_Answer | ThermoguiError] | None = None

    def receive(self, timeout_s: float) -> _Answer | None:
        try:
            if not self._arriving and self._pipe.poll(timeout_s):
                self._arriving = self._reader.submit(self._pipe.recv)
            if not self._arriving or wait([self._arriving], timeout_s).not_done:
                return None
            arrived, self._arriving = self._arriving, None
            message = arrived.result()
        except (EOFError, OSError):
            raise ThermoguiError(f"The camera's driver crashed. {OTHER_BACK_END}") from None
        if isinstance(message, ThermoguiError):
            raise message
        return message

    def close(self, patience_s: float) -> None:
        """Let the child put the camera back as it found it, and end it if that takes too long."""
        if self._arriving and wait([self._arriving], patience_s).not_done:
            self._process.kill()
        self._reader.shutdown()
        self._pipe.close()
        self._process.join(patience_s)
        self._process.kill()
        self._process.join()
        self._process.close()


class CameraProcess(_Child[Message]):
    """Runs a camera. It sends a `CameraInfo` once open, then frames, gaps and answers to adjustments."""

    def __init__(self, camera: Camera, previous: CameraInfo | None) -> None:
        super().__init__(partial(_serve, camera, previous))
        # A large value and a large frame could each block the other, if one thread did both.
        self._sender = ThreadPoolExecutor(1, "camera commands")

    def adjust(self, control: str, value: object) -> None:
        self._sender.submit(self._pipe.send, (control, value))  # a dead child shows in the next `receive`

    def close(self, patience_s: float) -> None:
        super().close(patience_s)
        self._sender.shutdown()


def in_child(question: Callable[[], _Answer]) -> _Answer:
    """Return the result of one call to a driver, made in a process of its own."""
    child = _Child[_Answer](partial(_answer, question))
    try:
        if (answer := child.receive(_ANSWER_S)) is None:
            raise ThermoguiError(f"The camera's driver did not answer. {OTHER_BACK_END}")
        return answer
    finally:
        child.close(patience_s=2)


def _run(work: Callable[[_Pipe], None], pipe: _Pipe) -> None:
    # Ctrl+C and a shutdown reach the whole group. The parent then closes the pipe, as its death does, and
    # that ends the child in good order.
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.SIG_IGN)
    # Drivers print as they please, and faults travel through the pipe.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        os.dup2(nowhere, descriptor)
    work(pipe)


def _answer(question: Callable[[], object], pipe: _Pipe) -> None:
    with _reporting(pipe):
        pipe.send(question())


def _serve(camera: Camera, previous: CameraInfo | None, pipe: _Pipe) -> None:
    with closing(camera), _reporting(pipe):
        pipe.send(camera.open(previous))
        while True:
            if pipe.poll():
                pipe.send(_adjusted(camera, *pipe.recv()))
            elif (reading := camera.read(_READ_SLICE_S)) is not None:
                pipe.send(reading)


@contextmanager
def _reporting(pipe: _Pipe) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        with suppress(OSError):
            pipe.send(ThermoguiError(explain(error)))


def _adjusted(camera: Camera, control: str, value: object) -> CameraInfo | Refusal:
    try:
        return camera.adjust(control, value)
    except ThermoguiError as error:
        return Refusal(str(error))
