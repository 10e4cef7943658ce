"""A camera's stream as the station uses it: always the newest frame, and whole bursts on demand."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from threading import Condition, Event, Lock, Thread
from typing import Self

from thermogui.cameras.bursts import BurstBuilder, is_frozen
from thermogui.cameras.camera import PROCEED, SHUTTER, Adjusted, Camera, CameraInfo, Gap, Outage, Prompt
from thermogui.cameras.host import OTHER_BACK_END, CameraProcess, Message, Refusal
from thermogui.cameras.reel import Reel
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst, Frame

_LIVE_S = 1.0
_SILENT_S = 1.2
_HUNG_S = 10.0
_OPENING_S = 25.0
_CLOSING_S = 10.0  # to put the camera back
_AFTER_FAULT_S = 3.0  # a driver can take far longer to let go of a dead camera
_SHUTTER_IDLE_S, _SHUTTER_IN_USE_S = 180.0, 600.0
_RETRY_S = 1.0
_RETAKES_S = 8.0
PACKET_LOSS = (
    "Packets are being lost. Give the camera a gigabit port of its own, and check GevSCPSPacketSize."
)
FROZEN = "The picture is frozen: the camera repeats one frame."
SETTLING = "The camera is adjusting itself. One moment."

Ask = Callable[[str], None]
"""Puts a request to the operator, and returns once it has been carried out."""
_OnFrame = Callable[[Frame], None]


@dataclass(frozen=True)
class FeedStatus:
    """A snapshot of the stream: its newest frame, its rate and any problem."""

    info: CameraInfo | None = None
    frame: Frame | None = None
    """The newest; None while there is no signal, so that nothing can show a frozen picture."""
    problem: str | None = None
    has_failed: bool = False
    """The connection is down, and not merely quiet."""
    prompt: str | None = None
    is_preview: bool = False
    fps: float = 0.0
    lost: int = 0
    incomplete: int = 0
    held: int = 0
    connected_s: float | None = None
    """On the monotonic clock. The camera has been warming up for at least this long."""
    arrived_s: float = 0.0
    """When `frame` came, on the monotonic clock."""

    def is_live(self, arrived_s: float) -> bool:
        """Return whether a frame that came at `arrived_s` still shows the present, at this camera's rate."""
        return time.monotonic() - arrived_s < _LIVE_S + (self.info.interval_s if self.info else 0.0)


@dataclass(frozen=True, eq=False)
class _Adjustment:
    control: str
    value: object
    done: Future[CameraInfo]


class Feed:
    """Keeps one camera streaming, and reconnects to that same camera whenever it is lost."""

    def __init__(self, camera: Camera, ask: Ask | None = None, *, is_recorded: bool = False) -> None:
        """Start streaming. Without `ask`, whoever watches `status.prompt` must answer it.

        With `is_recorded`, its first recording starts with its very first frame.
        """
        self._ask = ask
        self.status = FeedStatus()
        self.reel = Reel()
        """Every frame, for recording."""
        if is_recorded:
            self.reel.begin()
        self._is_in_use = False
        self._camera = camera
        self._shuttered_s = 0.0
        self._changed = Condition()
        self._closing = Event()
        self._burst_lock = Lock()
        self._burst: tuple[BurstBuilder, SimpleQueue[Frame | Gap]] | None = None
        self._adjustments: deque[_Adjustment] = deque()
        self._is_adjusting = False
        self._previous: Frame | None = None
        self._is_frozen = False
        self._timestamps_s: deque[float] = deque(maxlen=12)
        self._thread = Thread(target=self._supervise, name="feed")
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    @property
    def burst_progress(self) -> float | None:
        return burst[0].progress if (burst := self._burst) else None

    def set_in_use(self, is_in_use: bool) -> None:
        """Say whether somebody is in the picture, which puts off a shutter correction."""
        self._is_in_use = is_in_use

    def next_status(self, seen: FeedStatus | None, timeout_s: float) -> FeedStatus:
        with self._changed:
            self._changed.wait_for(lambda: self.status is not seen, timeout_s)
            return self.status

    @property
    def notes(self) -> tuple[str, ...]:
        return self.status.info.notes if self.status.info else ()

    def wait_until_live(self) -> Frame:
        """Return the first frame, or raise the reason why none came."""
        deadline_s = time.monotonic() + _OPENING_S + _HUNG_S
        status = self.status
        while not status.frame:
            if status.has_failed or time.monotonic() > deadline_s:
                raise ThermoguiError(status.problem or "The camera sent no frame.")
            if status.problem not in (None, SETTLING):
                deadline_s = min(deadline_s, time.monotonic() + _RETAKES_S)
            status = self.next_status(status, 0.2)
        return status.frame

    def adjust(self, control: str, value: object) -> Future[CameraInfo]:
        """Queue a change of setting. It is made between bursts, never inside one."""
        adjustment = _Adjustment(control, value, Future())
        with self._changed:
            if self.status.has_failed:
                adjustment.done.set_exception(ThermoguiError(self.status.problem))
            else:
                self._adjustments.append(adjustment)
        return adjustment.done

    def take_burst(self, frames: int, on_frame: _OnFrame | None = None) -> Burst:
        """Return that many fresh frames without a fault. It blocks, and retakes for a while if need be.

        `on_frame` sees each as it comes, on this thread, including any that a retake then discards.
        """
        readings = SimpleQueue[Frame | Gap]()
        with self._burst_lock:
            with self._changed:
                self._changed.wait_for(lambda: not self._adjustments or self.status.has_failed)
                builder = BurstBuilder(frames, self._previous)
                self._burst = builder, readings
            try:
                return self._collect(builder, readings, on_frame)
            finally:
                self._burst = None

    def _collect(
        self, builder: BurstBuilder, readings: SimpleQueue[Frame | Gap], on_frame: _OnFrame | None
    ) -> Burst:
        interval_s = self.status.info.interval_s if self.status.info else 0.0
        incomplete = self.status.incomplete
        patience_s = _RETAKES_S + 3 * builder.length * interval_s
        deadline_s = time.monotonic() + patience_s
        while not self.status.has_failed and time.monotonic() < deadline_s:
            if prompt := self.status.prompt:  # a person may take as long as they like
                if self._ask:
                    self._ask(prompt)
                    self.adjust(PROCEED, prompt).result()
                deadline_s = time.monotonic() + patience_s
            try:
                reading = readings.get(timeout=0.1)
            except Empty:
                continue
            if isinstance(reading, Frame) and reading.clip:  # a recording always comes round again
                deadline_s += interval_s
            if isinstance(reading, Gap) and reading.held:  # the camera sets the limit to that
                deadline_s = max(deadline_s, time.monotonic() + patience_s)
            if on_frame and isinstance(reading, Frame):
                on_frame(reading)
            if burst := builder.offer(reading):
                return burst
        cause = self.status.problem or (PACKET_LOSS if self.status.incomplete > incomplete else "")
        raise ThermoguiError(f"No usable burst: {builder.fault or 'the signal was lost'}. {cause}".strip())

    def _supervise(self) -> None:
        while not self._closing.is_set():
            process = None
            try:
                process = CameraProcess(self._camera, self.status.info)
                self._stream(process)
            except Exception as error:
                self._fail(explain(error))
            if process:
                process.close(_CLOSING_S if self._closing.is_set() else _AFTER_FAULT_S)
            self._closing.wait(_RETRY_S)
        self._fail("The camera is closed.")

    def _stream(self, process: CameraProcess) -> None:
        heard_s = seen_s = time.monotonic()
        is_open, when_seen = False, self.status
        while not self._closing.is_set():
            if is_open:
                self._correct_when_due()
                self._send_adjustment(process)
            message, now_s = process.receive(0.05), time.monotonic()
            if message is not None:
                if not is_open:
                    self._shuttered_s = now_s
                    self.status = replace(self.status, connected_s=now_s)
                heard_s, is_open = now_s, True
                self._handle(message)
            is_new_frame = isinstance(message, Frame) and not self._is_frozen
            if is_new_frame or isinstance(message, Prompt | CameraInfo):
                seen_s, when_seen = now_s, self.status
            interval_s = self.status.info.interval_s if self.status.info else 0.0
            is_busy = not is_open or self._is_adjusting  # and so sends nothing
            if now_s - heard_s > (_OPENING_S if is_busy else _HUNG_S + 2 * interval_s):
                raise ThermoguiError(f"The camera's driver stopped answering. {OTHER_BACK_END}")
            if is_open and now_s - seen_s > _SILENT_S + 2 * interval_s:
                is_heard = now_s - heard_s < _SILENT_S + 2 * interval_s
                if self.status.incomplete > when_seen.incomplete:
                    problem = PACKET_LOSS
                elif is_heard and self._is_frozen:
                    problem = FROZEN
                elif is_busy or (is_heard and self.status.held > when_seen.held):
                    problem = SETTLING
                else:
                    problem = "No frames arrive. Check the camera's cable."
                if problem != self.status.problem:
                    if problem != SETTLING:
                        self.reel.offer(Outage(problem))
                    self._publish(replace(self.status, frame=None, problem=problem, fps=0.0))

    def _correct_when_due(self) -> None:
        """Run the shutter correction when due. The camera's own timer is off: it could fire in a burst."""
        info, now_s = self.status.info, time.monotonic()
        if now_s - self._shuttered_s > (_SHUTTER_IN_USE_S if self._is_in_use else _SHUTTER_IDLE_S):
            self._shuttered_s = now_s
            if info and any(control.key == SHUTTER for control in info.controls):
                self.adjust(SHUTTER, None)

    def _send_adjustment(self, process: CameraProcess) -> None:
        with self._changed:
            allowed = (item for item in self._adjustments if not self._burst or item.control == PROCEED)
            if not self._is_adjusting and (adjustment := next(allowed, None)):
                self._adjustments.remove(adjustment)
                self._adjustments.appendleft(adjustment)
                self._is_adjusting = True
                process.adjust(adjustment.control, adjustment.value)

    def _handle(self, message: Message) -> None:
        status = self.status
        if isinstance(message, Frame | Gap) and (burst := self._burst):
            burst[1].put(message)
        match message:
            case Frame():
                self._handle_frame(message)
            case Prompt(request, preview):
                if preview:
                    now_s = time.monotonic()
                    status = replace(status, frame=preview, arrived_s=now_s, is_preview=True, problem=None)
                self._publish(replace(status, prompt=request))
            case Gap(lost, incomplete, _, held):
                self.reel.offer(message)
                status = replace(status, lost=status.lost + lost, incomplete=status.incomplete + incomplete)
                self._publish(replace(status, held=status.held + held))
            case CameraInfo():
                self._publish(replace(status, info=message, prompt=None, problem=None, has_failed=False))
        if isinstance(message, CameraInfo | Refusal) and self._is_adjusting:
            with self._changed:
                adjustment = self._adjustments.popleft()
                self._is_adjusting = False
                self._changed.notify_all()
            if isinstance(message, Refusal):
                adjustment.done.set_exception(ThermoguiError(message.cause))
            else:
                self.reel.offer(Adjusted(adjustment.control, adjustment.value))
                adjustment.done.set_result(message)

    def _handle_frame(self, frame: Frame) -> None:
        previous, self._previous = self._previous, frame
        self._is_frozen = is_frozen(previous, frame)
        if not self._is_frozen:
            self.reel.offer(frame)
            status = replace(self.status, frame=frame, arrived_s=time.monotonic(), is_preview=False)
            self._publish(replace(status, problem=None, fps=self._measure_rate(frame)))

    def _measure_rate(self, frame: Frame) -> float:
        times_s = self._timestamps_s
        time_s = time.monotonic() if frame.clip else frame.timestamp_s
        if times_s and time_s <= times_s[-1]:
            times_s.clear()
        times_s.append(time_s)
        return (len(times_s) - 1) / (times_s[-1] - times_s[0]) if len(times_s) > 1 else 0.0

    def _fail(self, problem: str) -> None:
        self.reel.offer(Outage(problem))
        with self._changed:
            waiting = self._adjustments
            self._adjustments = deque()
            self._is_adjusting = False
            self._timestamps_s.clear()
            failed = replace(self.status, frame=None, prompt=None, problem=problem, has_failed=True, fps=0.0)
            self._publish(failed)
        for adjustment in waiting:
            adjustment.done.set_exception(ThermoguiError(problem))

    def _publish(self, status: FeedStatus) -> None:
        with self._changed:
            self.status = status
            self._changed.notify_all()
