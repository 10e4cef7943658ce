"""Progress reports and cancellation for long work."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from thermogui.core.errors import CancelledError

_Item = TypeVar("_Item")
Tell = Callable[[str], None]
"""Takes a line that the user should see, and that is no fault."""
BUILDING_TEMPLATES = "Building templates"
"""The stage that reads stored pixels anew, as after an upgrade. It counts only what it builds."""


@dataclass(frozen=True)
class Progress:
    """How far a job is through its current stage."""

    stage: str = ""
    done: int = 0
    total: int = 0


class Job:
    """The progress of long work. The worker writes it, and any thread may read it or cancel."""

    def __init__(self, on_progress: Callable[["Job"], None] | None = None) -> None:
        self.progress = Progress()
        self.losses: tuple[float, ...] = ()
        """One an epoch, of the network that is training or last was."""
        self.outlook = ""
        """How long its training is expected to take, in words."""
        self._on_progress = on_progress
        self._cancelled = Event()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def report(self, stage: str, done: int, total: int) -> None:
        if self.is_cancelled:
            raise CancelledError("Cancelled.")
        self.progress = Progress(stage, done, total)
        if self._on_progress:
            self._on_progress(self)

    def each(self, stage: str, items: Sequence[_Item]) -> Iterator[_Item]:
        for done, item in enumerate(items):
            self.report(stage, done, len(items))
            yield item
