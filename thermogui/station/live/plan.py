"""When a recording starts and ends, and which frames it takes."""

import math
from dataclasses import dataclass

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import FASTEST_FPS, MAX_FRAMES, SLOWEST_FPS, Frame
from thermogui.core.words import counted
from thermogui.files.limits import MAX_RECORDING_FRAMES
from thermogui.files.regions import Region
from thermogui.recognition.reduction import plain_frame
from thermogui.station.live.measurer import Measurer, require_in_frame

_TIME_LAPSE_CAMERA_FPS = 2.0
MAX_BEFORE_S = 10.0
LONGEST_INTERVAL_S = 86_400.0
LONGEST_S = 366 * 86_400.0


@dataclass(frozen=True)
class Trigger:
    """Starts a recording once a region's mean is above, or below, a temperature."""

    region: Region
    is_above: bool
    celsius: float

    def __post_init__(self) -> None:
        if not math.isfinite(self.celsius):
            raise ThermoguiError("The trigger needs a temperature.")

    def __str__(self) -> str:
        return f"{self.region.name} is {'above' if self.is_above else 'below'} {self.celsius:g} °C"


@dataclass(frozen=True)
class RecordingPlan:
    """What to record. Without `seconds` or `frames` it goes on until it is stopped."""

    seconds: float | None = None
    frames: int | None = None
    fps: float | None = None
    """At most. None takes every frame."""
    before_s: float = 0.0
    """How much to keep from before the start. `seconds` and `frames` do not count it."""
    trigger: Trigger | None = None

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 < self.seconds <= LONGEST_S:
            raise ThermoguiError(
                f"A recording lasts more than 0 seconds and up to a year, not {self.seconds:g}."
            )
        if self.fps is not None and not 1 / LONGEST_INTERVAL_S <= self.fps <= FASTEST_FPS:
            raise ThermoguiError(
                f"The frame rate must be from one a day to {FASTEST_FPS:g}, not {self.fps:g}."
            )
        frames = (self.seconds or 0) * (self.fps or 0) if self.frames is None else self.frames
        if frames > MAX_RECORDING_FRAMES or (self.frames is not None and frames < 1):
            raise ThermoguiError(f"A recording has 1 to {MAX_RECORDING_FRAMES:,} frames, not {frames:,.0f}.")
        if not 0 <= self.before_s <= MAX_BEFORE_S:
            raise ThermoguiError(f"0 to {MAX_BEFORE_S:g} s can be kept from before, not {self.before_s:g}.")

    @property
    def fits_a_burst(self) -> bool:
        is_quick = self.fps is None or self.fps >= SLOWEST_FPS
        is_short = self.frames is not None and self.frames <= MAX_FRAMES
        return is_quick and is_short and not (self.seconds or self.before_s or self.trigger)

    @property
    def camera_fps(self) -> float | None:
        """Return the rate to run a camera at. For a time-lapse, which no camera gives, it is a multiple."""
        if self.fps is None or self.fps >= SLOWEST_FPS:
            return self.fps
        return self.fps * math.ceil(_TIME_LAPSE_CAMERA_FPS / self.fps)

    def __str__(self) -> str:
        length = ""
        if self.seconds:
            length = f"{self.seconds:g} s" if self.seconds < 60 else clock(self.seconds)
        ends = [length, counted(self.frames, "frame") if self.frames else ""]
        rate = ""
        if self.fps:
            rate = f"{self.fps:g} a second" if self.fps > 1 else f"every {1 / self.fps:.4g} s"
        parts = [
            "for " + " or ".join(filter(None, ends)) if any(ends) else "until stopped",
            rate,
            f"{self.before_s:g} s from before" if self.before_s else "",
            f"when {self.trigger}" if self.trigger else "",
        ]
        return ", ".join(filter(None, parts))


class TriggerWatch:
    """Tests frames against a trigger, in their order."""

    def __init__(self, trigger: Trigger) -> None:
        self._trigger = trigger
        self._measurer = Measurer()

    def is_met(self, raw: Frame) -> bool:
        trigger, frame = self._trigger, plain_frame(raw)
        if frame.source.calibration is None:
            raise ThermoguiError("This camera gives no temperatures, so none can start a recording.")
        require_in_frame([trigger.region], frame.counts.shape)
        if raw.fault:
            return False
        mean_c = self._measurer.measure(frame, [trigger.region])[0].statistics.mean
        return mean_c > trigger.celsius if trigger.is_above else mean_c < trigger.celsius


def clock(seconds: float) -> str:
    """Return a duration as 1:05, or as 2:01:05."""
    minutes, rest = divmod(int(seconds + 1e-6), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{rest:02d}" if minutes >= 60 else f"{minutes}:{rest:02d}"


def roughly(seconds: float) -> str:
    """Return a duration in the largest unit that it has two of."""
    units = (("days", 86_400), ("h", 3600), ("min", 60))
    name, length_s = next((unit for unit in units if seconds >= 2 * unit[1]), ("s", 1))
    return f"{seconds // length_s:,.0f} {name}"
