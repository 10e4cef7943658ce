"""A camera's frames and events in order, on a clock that never goes back, for whoever records them."""

import time
from collections import deque
from dataclasses import replace
from threading import Condition

from thermogui.cameras.camera import SHUTTER, Adjusted, Gap, Outage
from thermogui.core.events import Event, EventKind
from thermogui.core.frames import Frame

MAX_WAITING_BYTES = 400 * 2**20
"""Thirteen seconds of 640x480 at 50 Hz. Frames beyond it are dropped, and marked as lost."""
TOO_SLOW = "the disk or the computer was too slow"
_CLOCKS_AGREE_S = 1.0
_SHORTEST_STEP_S = 0.001

Item = Frame | Event


def time_of(item: Item) -> float:
    return item.timestamp_s if isinstance(item, Frame) else item.time_s


class Backlog:
    """The latest items, in limited memory."""

    def __init__(self) -> None:
        self.items = deque[Item]()
        self.bytes = 0

    def add(self, item: Item) -> None:
        self.items.append(item)
        self.bytes += item.counts.nbytes if isinstance(item, Frame) else 0

    def pop(self) -> Item:
        item = self.items.popleft()
        self.bytes -= item.counts.nbytes if isinstance(item, Frame) else 0
        return item

    def keep_from(self, time_s: float) -> None:
        """Drop what is older, and enough to leave room for the frames that come while it is written."""
        while self.items and (time_of(self.items[0]) < time_s or self.bytes > 0.8 * MAX_WAITING_BYTES):
            self.pop()


class Reel:
    """Keeps the last `keep_s` seconds, and between `begin` and `end` all that has not been taken.

    Its times follow the camera's clock. Where that restarts or jumps, the computer's bridges the gap.
    """

    def __init__(self) -> None:
        self.keep_s = 0.0
        self.newest: Frame | None = None
        self._changed = Condition()
        self._waiting = Backlog()
        self._is_recording = False
        self._camera_s = self._arrived_s = 0.0
        self._is_interrupted = False
        self._since_frame: set[EventKind] = set()
        self._lost: dict[str, int] = {}

    @property
    def now_s(self) -> float:
        with self._changed:
            return self.newest.timestamp_s + time.monotonic() - self._arrived_s if self.newest else 0.0

    @property
    def waiting(self) -> int:
        return len(self._waiting.items)

    def begin(self) -> list[Item]:
        """Start to keep everything for `take`, unless it has, and return what was kept of the time before."""
        with self._changed:
            if self._is_recording:
                return []
            before, self._waiting, self._is_recording = self._waiting, Backlog(), True
            self._lost = {}
            return list(before.items)

    def take(self, timeout_s: float) -> Item | None:
        with self._changed:
            return self._waiting.pop() if self._changed.wait_for(lambda: self.waiting, timeout_s) else None

    def end(self) -> list[Item]:
        """Stop keeping everything, and return what has not been taken."""
        with self._changed:
            self._note_losses(self.now_s)
            rest, self._waiting, self._is_recording = self._waiting, Backlog(), False
            return list(rest.items)

    def mark(self, text: str) -> None:
        with self._changed:
            self._put(Event(EventKind.MARKER, self.now_s, text))

    def offer(self, reading: Frame | Gap | Adjusted | Outage) -> None:
        with self._changed:
            match reading:
                case Frame():
                    self._offer_frame(reading)
                case Gap(lost, incomplete, breach, held):
                    self._is_interrupted |= breach is not None
                    self._lose(lost + incomplete, "")
                    if held:
                        self._note_once(EventKind.SHUTTER, "")
                case Adjusted(control, value):
                    if control == SHUTTER:
                        self._note_once(EventKind.SHUTTER, "")
                    elif isinstance(value, int | float):
                        self._put(Event(EventKind.SETTING, self.now_s, f"{control} {value:g}"))
                case Outage(problem):
                    self._is_interrupted = True
                    self._note_once(EventKind.NO_SIGNAL, problem)

    def _offer_frame(self, frame: Frame) -> None:
        last, now_s = self.newest, time.monotonic()
        time_s = last.timestamp_s + self._step_s(last, frame, now_s - self._arrived_s) if last else 0.0
        shift_s = time_s - frame.timestamp_s
        self._camera_s, self._arrived_s, self._is_interrupted = frame.timestamp_s, now_s, False
        # One copy of the source will do: a calibration in it can be larger than the frame.
        source = last.source if last and last.source == frame.source else frame.source
        exposures_s = tuple(exposed_s + shift_s for exposed_s in frame.exposures_s)
        self.newest = replace(frame, source=source, timestamp_s=time_s, exposures_s=exposures_s)
        if not frame.fault:
            self._since_frame.clear()
        if self._waiting.bytes + frame.counts.nbytes > MAX_WAITING_BYTES:
            self._lose(1, TOO_SLOW)
            return
        self._note_losses(time_s)
        if frame.fault and not (last and last.fault):
            self._put(Event(EventKind.UNSOUND, time_s, frame.fault))
        self._put(self.newest)
        if not self._is_recording:
            self._waiting.keep_from(time_s - self.keep_s)

    def _step_s(self, last: Frame, frame: Frame, waited_s: float) -> float:
        step_s = frame.timestamp_s - self._camera_s
        if last.clip and frame.clip and (step_s <= 0 or last.clip.number != frame.clip.number):
            step_s = frame.clip.interval_s  # a replay that has no times, or starts over, keeps its pace
        is_doubtful = self._is_interrupted and abs(step_s - waited_s) > _CLOCKS_AGREE_S
        return max(waited_s, _SHORTEST_STEP_S) if step_s <= 0 or is_doubtful else step_s

    def _lose(self, frames: int, cause: str) -> None:
        if frames:
            self._lost[cause] = self._lost.get(cause, 0) + frames

    def _note_losses(self, time_s: float) -> None:
        for cause, frames in self._lost.items():
            self._put(Event(EventKind.LOST, time_s, cause, frames))
        self._lost = {}

    def _note_once(self, kind: EventKind, text: str) -> None:
        """Note what the camera repeats for as long as it lasts."""
        if kind not in self._since_frame:
            self._since_frame.add(kind)
            self._put(Event(kind, self.now_s, text))

    def _put(self, item: Item) -> None:
        self._waiting.add(item)
        self._changed.notify_all()
