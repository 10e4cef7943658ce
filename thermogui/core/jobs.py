"""How long work says where it is, and learns that it should stop."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from thermogui.core.errors import ThermoguiError

_Item = TypeVar("_Item")
Tell = Callable[[str], None]
"""Takes a line that the user should see, and that is no fault."""


class CancelledError(ThermoguiError):
    pass


@dataclass(frozen=True)
class Progress:
    stage: str = ""
    done: int = 0
    total: int = 0


class Job:
    """Written by the worker, and read or cancelled from any thread."""

    def __init__(self, on_progress: Callable[["Job"], None] | None = None) -> None:
        self.progress = Progress()
        self.losses: tuple[float, ...] = ()
        """One an epoch, of the network that is training or last was."""
        self._on_progress = on_progress
        self._cancelled = Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def report(self, stage: str, done: int, total: int) -> None:
        if self._cancelled.is_set():
            raise CancelledError(
                "Cancelled. Starting it again goes on from the templates and epochs that are done."
            )
        self.progress = Progress(stage, done, total)
        if self._on_progress:
            self._on_progress(self)

    def each(self, stage: str, items: Sequence[_Item]) -> Iterator[_Item]:
        for done, item in enumerate(items):
            self.report(stage, done, len(items))
            yield item
