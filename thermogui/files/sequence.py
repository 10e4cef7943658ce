"""What any file of thermal frames looks like once it is open."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.events import Event
from thermogui.core.frames import MAX_FRAMES, Burst, Origin
from thermogui.core.plausibility import notes_on
from thermogui.files.limits import MAX_UNPACKED_BYTES

if TYPE_CHECKING:  # these are slow to load, and only our own files need them
    from thermogui.files.regions import Region
    from thermogui.files.session_file import CaptureConditions

PART_FRAMES = 100
_PART_PIXELS = PART_FRAMES * 1280 * 1024  # larger frames come in shorter parts


@dataclass(frozen=True, eq=False)
class FrameSequence:
    """One presentation in a file. Its frames are read on demand."""

    number: int
    frames: int
    read: Callable[[int, int], Burst]
    """From a first frame up to another, with no change of calibration between them."""
    interval_s: float | None = None
    """The median, where it is known without reading the frames."""
    changes: tuple[int, ...] = ()
    """The frames at which the calibration or the size changes."""
    conditions: "CaptureConditions | None" = None
    """Only our own files have them."""
    is_burst: bool = False
    """Whether it is one of a session file's bursts, which is never cut into parts."""
    pixels: int = 1
    """Of one frame, where that is known without reading it."""
    has_photo: bool = False
    """Whether `read_photo` finds a visible photo inside its file."""
    times_s: Vector | None = None
    """Of every frame, where they are known without reading the frames."""
    events: tuple[Event, ...] = ()
    regions: tuple["Region", ...] = ()
    """Those that were measured while it was recorded."""

    def load(self) -> Burst:
        if self.frames > MAX_FRAMES or self.changes:
            raise ThermoguiError(f"This takes up to {MAX_FRAMES} frames, all with one calibration.")
        if 4 * self.frames * self.pixels > MAX_UNPACKED_BYTES:
            raise ThermoguiError(f"This takes up to {MAX_UNPACKED_BYTES >> 30} GB of frames.")
        return self.read(0, self.frames)

    def first_burst(self) -> Burst:
        """Read enough to describe it: one of our own bursts whole, and otherwise the first frame."""
        return self.read(0, self.frames if self.is_burst else 1)

    def parts(self, longest: int = PART_FRAMES) -> Iterator[Burst]:
        """Yield all the frames, with few of them in memory at a time."""
        step = MAX_FRAMES if self.is_burst else self._few(longest)
        for first, last in pairwise((0, *self.changes, self.frames)):
            for start in range(first, last, step):
                yield self.read(start, min(start + step, last))

    def sample_runs(self, most: int, frames: int) -> Iterator[Burst]:
        """Yield a short sequence whole, and of a long one some short runs from start to end."""
        frames = self._few(frames)
        if self.is_burst or (self.frames <= frames and not self.changes):
            yield self.read(0, self.frames)
            return
        for start in range(0, self.frames, max(frames, self.frames // most)):
            later_changes = (change for change in self.changes if change > start)
            yield self.read(start, min(start + frames, self.frames, *later_changes))

    def _few(self, frames: int) -> int:
        return max(1, min(frames, _PART_PIXELS // self.pixels))


@dataclass(frozen=True)
class Recording:
    """An open file of thermal frames."""

    path: Path
    origin: Origin
    sequences: tuple[FrameSequence, ...]
    file_notes: tuple[str, ...] = ()
    """What was assumed or noticed in reading it, for the user to know."""

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Return the file's notes, and those on its first frame. A session's bursts are not read for this."""
        first = self.sequences[0]
        return self.file_notes + (() if first.is_burst else notes_on(first.read(0, 1).frame(0)))

    def sequence(self, number: int | None = None) -> FrameSequence:
        """Return the sequence of this number, or else the first."""
        for sequence in self.sequences:
            if number in (None, sequence.number):
                return sequence
        numbers = ", ".join(str(sequence.number) for sequence in self.sequences)
        raise ThermoguiError(f"{self.path}: has no burst {number}, only {numbers}.")


def sequence_of(burst: Burst) -> FrameSequence:
    return FrameSequence(1, len(burst), burst.cut, burst.interval_s, times_s=burst.timestamps_s)
