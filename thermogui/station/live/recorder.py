"""Recording a camera to a file, for as long as a plan says."""

import math
import shutil
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from thermogui.cameras.feed import Feed
from thermogui.cameras.reel import Backlog, Item, time_of
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.events import MAX_TEXT_BYTES, Event, EventKind
from thermogui.core.frames import Frame, now
from thermogui.core.words import counted
from thermogui.files.limits import MAX_RECORDING_FRAMES
from thermogui.files.recording_file import RecordingWriter
from thermogui.files.regions import Region
from thermogui.files.session_file import CaptureConditions
from thermogui.station.live.plan import RecordingPlan, TriggerWatch, clock, roughly

SPARE_BYTES = 100 * 2**20
"""Visits and recordings leave this much of the disk free, so that the study and the system can go on."""
_COMMIT_S = 0.4
_COMMIT_BYTES = 32 * 2**20
_SAME_TIME_S = 1e-6
_LITTLE_LEFT_S = 300
_BEHIND_ITEMS = 10
_USUAL_COMPRESSION = 2.0


@dataclass(frozen=True)
class RecorderStatus:
    """How far a recording has come."""

    is_waiting: bool = True
    """For the first frame, or for the trigger."""
    frames: int = 0
    elapsed_s: float = 0.0
    """Since the start, without the seconds from before it."""
    lost: int = 0
    markers: int = 0
    disk_left_s: float | None = None


@dataclass(frozen=True)
class Recorded:
    """What is safe on disk. Without frames there is no file."""

    path: Path
    frames: int = 0
    duration_s: float = 0.0
    lost: int = 0
    fault: str | None = None
    """Why it ended early."""

    def in_words(self, place: object = None) -> str:
        lost = f" It lost {counted(self.lost, 'frame')}." if self.lost else ""
        extent = f"{self.frames:,} frames over {self.duration_s:.1f} s" if self.frames > 1 else "1 frame"
        saved = f"Saved {extent} to {place or self.path}.{lost}" if self.frames else "Nothing was recorded."
        return f"{self.fault.rstrip('.')}. {saved}" if self.fault else saved


class Recorder:
    """Takes one recording, on a thread of its own. A feed serves one at a time."""

    def __init__(
        self,
        feed: Feed,
        path: Path,
        plan: RecordingPlan,
        conditions: CaptureConditions,
        regions: tuple[Region, ...] = (),
        prepare: Callable[[], object] = lambda: None,
    ) -> None:
        """Start at once. `prepare` runs just before the file is made, and may refuse that."""
        self.plan = plan
        self.status = RecorderStatus()
        self.regions = regions
        """Stored with the recording, whenever they are replaced."""
        self._feed, self._path, self._conditions, self._prepare = feed, path, conditions, prepare
        self._watch = TriggerWatch(plan.trigger) if plan.trigger else None
        self._is_stopping = False
        self._recorded = Recorded(path)
        self._markers = 0
        before = feed.reel.begin()
        self._worker = ThreadPoolExecutor(1, "recorder")
        self.done: Future[Recorded] = self._worker.submit(self._record, before)

    def mark(self, name: str) -> str:
        """Drop a marker at this moment, and return its name."""
        if self.status.is_waiting or self.done.done():
            raise ThermoguiError("A marker needs a recording that is under way.")
        name = " ".join(name.split()) or f"marker {self._markers + 1}"
        if len(name.encode(errors="replace")) > MAX_TEXT_BYTES:
            raise ThermoguiError(f"A marker's name may be up to {MAX_TEXT_BYTES} bytes long.")
        self._markers += 1
        self._feed.reel.mark(name)
        return name

    def progress(self) -> str:
        status, seconds = self.status, self.plan.seconds
        parts = [clock(status.elapsed_s) + (f" of {clock(seconds)}" if seconds else "")]
        parts.append(counted(status.frames, "frame") + (f", {status.lost:,} lost" if status.lost else ""))
        if (left_s := status.disk_left_s) is not None:
            is_short = left_s < (seconds - status.elapsed_s if seconds else _LITTLE_LEFT_S)
            parts.append(f"DISK FULL in {roughly(left_s)}" if is_short else f"{roughly(left_s)} of disk left")
        return ", ".join(parts)

    def stop(self) -> None:
        """End it with the frames that have come so far."""
        self._is_stopping = True

    def close(self) -> None:
        self.stop()
        self._worker.shutdown()

    def _record(self, before: list[Item]) -> Recorded:
        try:
            if start := self._await_start(before):
                self._prepare()
                require_room(self._path.parent)
                self._write(*start)
        except (ThermoguiError, OSError) as error:
            return replace(self._recorded, fault=explain(error))
        finally:
            self._feed.reel.end()
        return self._recorded

    def _await_start(self, before: list[Item]) -> tuple[Backlog, Frame] | None:
        """Return the seconds before the start, and the frame that starts it. None if it is stopped first."""
        reel, kept = self._feed.reel, Backlog()
        for old in before:
            kept.add(old)
        while not self._is_stopping or (reel.waiting and not self._watch):
            if (item := reel.take(0.1)) is None:
                continue
            if isinstance(item, Frame):
                kept.keep_from(item.timestamp_s - self.plan.before_s - _SAME_TIME_S)
                # Finding a hand or a face can take longer than a frame.
                if not self._watch or (reel.waiting < _BEHIND_ITEMS and self._watch.is_met(item)):
                    return kept, item
            kept.add(item)
        return None

    def _write(self, before: Backlog, start: Frame) -> None:
        reel, plan = self._feed.reel, self.plan
        first = next((item for item in before.items if isinstance(item, Frame)), start)
        started_at = now() - timedelta(seconds=reel.now_s - first.timestamp_s)
        with closing(
            RecordingWriter(self._path, start.source.origin, started_at, self._conditions)
        ) as writer:
            take = _Take(writer, plan, first.timestamp_s, start.timestamp_s)
            if first is not start or plan.trigger:
                before.add(Event(EventKind.START, start.timestamp_s, str(plan.trigger or "")))
            before.add(start)
            stored_regions: tuple[Region, ...] = ()
            committed_s, committed_bytes = -math.inf, 0
            is_last = False
            while not is_last:
                if before.items:
                    take.add([before.pop()])
                elif self._is_stopping:
                    take.add(reel.end())
                    is_last = True
                elif item := reel.take(0.1):
                    take.add([item])
                elif self._feed.status.frame is None:  # without a signal, only the computer has a clock
                    take.pass_time(reel.now_s)
                is_last |= take.is_complete
                is_due = time.monotonic() - committed_s > _COMMIT_S and take.has_news
                is_due |= writer.size_bytes - committed_bytes > _COMMIT_BYTES
                if writer.frames and (is_due or is_last):
                    if self.regions != stored_regions:
                        stored_regions = self.regions
                        writer.set_regions(stored_regions)
                    committed_s, committed_bytes = time.monotonic(), writer.size_bytes
                    self._commit(writer, take, is_last)
                self.status = replace(self.status, elapsed_s=take.elapsed_s)

    def _commit(self, writer: RecordingWriter, take: "_Take", is_last: bool) -> None:
        room_bytes = shutil.disk_usage(self._path.parent).free - SPARE_BYTES
        writer.commit(is_finished=is_last or room_bytes <= 0)
        take.has_news = False
        self._recorded = Recorded(self._path, writer.frames, take.duration_s, take.lost)
        left_s = None
        if writer.frames > 1:
            frames_left = max(room_bytes, 0) / (writer.size_bytes / writer.frames)
            left_s = frames_left * take.duration_s / (writer.frames - 1)
        self.status = RecorderStatus(False, writer.frames, take.elapsed_s, take.lost, take.markers, left_s)
        if room_bytes <= 0 and not is_last:
            raise ThermoguiError("The disk is nearly full, so the recording was stopped.")
        if writer.frames == MAX_RECORDING_FRAMES:
            raise ThermoguiError(f"A recording holds up to {MAX_RECORDING_FRAMES:,} frames.")


class _Take:
    """Picks the frames that a plan wants, and writes them on a clock that starts with the first."""

    def __init__(self, writer: RecordingWriter, plan: RecordingPlan, first_s: float, start_s: float) -> None:
        self._writer, self._plan, self._first_s, self._start_s = writer, plan, first_s, start_s
        self._seen_s = self._due_s = first_s
        self._counted = 0
        self.lost = self.markers = 0
        self.duration_s = self.elapsed_s = 0.0
        self.is_complete = self.has_news = False

    def pass_time(self, time_s: float) -> None:
        self.elapsed_s = max(self.elapsed_s, time_s - self._start_s)
        self.is_complete |= self.elapsed_s > (self._plan.seconds or math.inf) - _SAME_TIME_S

    def add(self, items: Iterable[Item]) -> None:
        for item in items:
            if self.is_complete:
                return
            time_s = round(max(time_of(item) - self._first_s, 0), 6)
            if isinstance(item, Event):
                self._writer.add_event(replace(item, time_s=time_s))
                self.lost += item.frames
                self.markers += item.kind is EventKind.MARKER
                self.has_news = True
                continue
            self.pass_time(item.timestamp_s)
            if self._is_wanted(item) and not self.is_complete:
                exposures_s = tuple(exposed_s - self._first_s for exposed_s in item.exposures_s)
                self._writer.add(replace(item, timestamp_s=time_s, exposures_s=exposures_s))
                self._counted += item.timestamp_s >= self._start_s
                self.duration_s, self.has_news = time_s, True
                is_full = self._writer.frames == MAX_RECORDING_FRAMES
                self.is_complete = is_full or self._counted == self._plan.frames

    def _is_wanted(self, frame: Frame) -> bool:
        """Return whether this frame is the nearest to its due time. A time-lapse waits for a sound one."""
        time_s, fps = frame.timestamp_s, self._plan.fps
        step_s, self._seen_s = time_s - self._seen_s, time_s
        if fps is None:
            return True
        is_passed_over = frame.fault and fps * step_s < 0.5 and time_s > self._start_s
        if time_s != self._start_s and (time_s < self._due_s - min(step_s, 1 / fps) / 2 or is_passed_over):
            return False
        is_in_step = time_s != self._start_s and time_s < self._due_s + 0.5 / fps
        self._due_s = (self._due_s if is_in_step else time_s) + 1 / fps
        return True


def require_room(folder: Path) -> None:
    if (free := shutil.disk_usage(folder).free) < SPARE_BYTES:
        raise ThermoguiError(
            f"{folder}: the disk has {free >> 20} MB free, and needs {SPARE_BYTES >> 20} MB."
        )


def disk_left_s(folder: Path, frame: Frame, fps: float) -> float:
    """Estimate for how long such frames could be recorded."""
    room_bytes = max(shutil.disk_usage(folder).free - SPARE_BYTES, 0)
    return room_bytes * _USUAL_COMPRESSION / (frame.counts.nbytes * fps)


def save_snapshot(
    frame: Frame, path: Path, conditions: CaptureConditions, regions: tuple[Region, ...]
) -> Recorded:
    """Save one frame, as a recording."""
    with closing(RecordingWriter(path, frame.source.origin, now(), conditions)) as writer:
        exposures_s = tuple(exposed_s - frame.timestamp_s for exposed_s in frame.exposures_s)
        writer.add(replace(frame, timestamp_s=0.0, exposures_s=exposures_s))
        writer.set_regions(regions)
        writer.commit(is_finished=True)
    return Recorded(path, 1)
