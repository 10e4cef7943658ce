"""The camera logic that both back ends share: set up, stream, adjust, and put back."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from thermogui.cameras.camera import SHUTTER, CameraInfo, Gap
from thermogui.cameras.genicam.controls import KNOBS, Controls
from thermogui.cameras.genicam.device import Buffer, Device, Incomplete
from thermogui.cameras.genicam.families import FREE_RUNNING, RECORDED, family_of
from thermogui.cameras.genicam.pixels import decode, is_byte_swapped
from thermogui.cameras.genicam.rates import set_rate
from thermogui.cameras.genicam.settings import Settings
from thermogui.cameras.genicam.timeline import Timeline
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Frame, Origin, Setting, Source
from thermogui.core.radiometry import LinearRadiometry

_PACKET_SIZE = "GevSCPSPacketSize"
_ETHERNET_BYTES, _SAFE_PACKET_BYTES = 1500, 1400
_PROBE_AFTER_S = 1.5
_LONGEST_PAUSE_S = 6.0  # frames may pause for seconds after a change of format or range


@dataclass(frozen=True)
class CameraConfig:
    """What the user asks of a camera beyond the defaults."""

    fps: float
    calibration: LinearRadiometry | None = None
    """For a camera that does not say what its counts mean."""
    controls: Mapping[str, float] = field(default_factory=dict)
    nodes: Mapping[str, Setting] = field(default_factory=dict)
    defaults: Mapping[str, float] = field(default_factory=dict)
    """Like `controls`, for a camera that has them."""


class GenICamCamera:
    """A `Camera` over either back end."""

    def __init__(self, device: Device, config: CameraConfig) -> None:
        self._device, self._config = device, config
        self._settings: Settings | None = None
        self._ready: deque[Frame | Gap] = deque()
        self._notes: list[str] = []
        self._is_swapped = False
        self._settled_s = 0.0

    def open(self, previous: CameraInfo | None) -> CameraInfo:
        self._found = self._device.open(previous.identity if previous else None)
        settings = self._settings = Settings(self._device, previous.originals if previous else {})
        self._family = family_of(self._device.node)
        settings.prefer({**FREE_RUNNING, **self._family.setup})
        set_rate(settings, self._family, self._config.fps)
        self._controls = Controls(settings)
        self._adjusted = dict(previous.adjusted if previous else {})
        defaults = {key: value for key, value in self._config.defaults.items() if self._controls.has(key)}
        for key, value in {**self._controls.defaults(), **defaults, **self._config.controls}.items():
            self._controls.apply(key, value)
        for name, setting in self._config.nodes.items():
            settings.set(name, setting)
        for key, value in self._adjusted.items():
            self._controls.apply(key, value)
        self._start(settings)
        return self.adjust(SHUTTER, None) if self._controls.has(SHUTTER) else self._read_back(settings)

    def read(self, timeout_s: float) -> Frame | Gap | None:
        if not self._ready:
            fetched = self._device.fetch(timeout_s)
            if isinstance(fetched, Buffer):
                self._accept(fetched)
            elif isinstance(fetched, Incomplete):
                self._heard_s = time.monotonic()
                self._ready.append(self._timeline.incomplete())
            else:
                self._check_silence()
        return self._ready.popleft() if self._ready else None

    def adjust(self, control: str, value: object) -> CameraInfo:
        assert self._settings
        self._controls.apply(control, value)
        if isinstance(value, int | float) and control != "focus":
            self._adjusted[control] = value
        self._ready.clear()
        self._heard_s = time.monotonic()
        self._settled_s = max(self._settled_s, self._heard_s + KNOBS[control].settle_s)
        return self._read_back(self._settings)

    def close(self) -> None:
        if self._settings:
            with suppress(ThermoguiError):
                self._device.stop()
            self._settings.restore()
        with suppress(ThermoguiError):
            self._device.close()

    def _start(self, settings: Settings) -> None:
        """Stream, with smaller packets if the camera's own never arrive."""
        self._timeline = Timeline(1 / self._config.fps)
        self._device.start()
        size = int(settings.read([_PACKET_SIZE]).get(_PACKET_SIZE, 0))
        if size > _ETHERNET_BYTES and not self._delivers():
            cause = f"Packets of {size} bytes are too large for this network."
            if _PACKET_SIZE in self._config.nodes:
                advice = f"Turn on jumbo frames, or set {_PACKET_SIZE} to {_SAFE_PACKET_BYTES}."
                raise ThermoguiError(f"{cause} {advice}")
            remedy = f"Using {_SAFE_PACKET_BYTES}; turn on jumbo frames to keep the larger."
            self._notes.append(f"{cause} {remedy}")
            self._device.stop()
            settings.set(_PACKET_SIZE, _SAFE_PACKET_BYTES)
            self._device.start()
        self._heard_s = self._probed_s = time.monotonic()

    def _delivers(self) -> bool:
        deadline_s = time.monotonic() + _LONGEST_PAUSE_S
        while time.monotonic() < deadline_s:
            if isinstance(self._device.fetch(0.1), Buffer):
                return True
        return False

    def _read_back(self, settings: Settings) -> CameraInfo:
        """Read the settings back. The calibration follows what the camera reports, not what it was told."""
        name, family, given = self._found.name, self._family, self._config.calibration
        knobs = (knob.node for knob in KNOBS.values())
        nodes = dict.fromkeys([*RECORDED, *FREE_RUNNING, *family.setup, *knobs, *self._config.nodes])
        state = settings.read(nodes)
        scale = family.kelvin_per_count(state)
        self._stated_scale = None if scale is None else LinearRadiometry(scale)
        if given and self._stated_scale and given != self._stated_scale:
            raise ThermoguiError(f"{name} states its scale, {scale:g} K a count. Leave yours out.")
        recorded = {"family": family.name, **state}
        self._source = Source(name, Origin.REAL, self._stated_scale or given, recorded)
        info = CameraInfo(self._source, 1 / self._config.fps, self._controls.describe(), tuple(self._notes))
        originals, adjusted = dict(settings.originals), dict(self._adjusted)
        return replace(info, identity=self._found.identity, originals=originals, adjusted=adjusted)

    def _accept(self, buffer: Buffer) -> None:
        now_s = self._heard_s = time.monotonic()
        arrival = self._timeline.arrive(buffer.frame_id, buffer.timestamp_s, now_s)
        if arrival.gap:
            self._ready.append(arrival.gap)
        if not arrival.is_wanted:
            return
        counts = decode(buffer, self._family.sensor_rows)
        source = self._source
        if self._stated_scale and counts.itemsize == 1:  # converted on the way, so no longer temperatures
            source = replace(source, calibration=None)
        elif self._stated_scale and self._stated_scale.kelvin_per_count in (0.01, 0.1):
            if (is_swapped := is_byte_swapped(counts)) is not None:
                self._is_swapped = is_swapped
            counts = counts.byteswap() if self._is_swapped else counts
        frame = Frame(counts, source, arrival.timestamp_s, arrival.frame_id)
        if now_s < self._settled_s:  # fit to look at, and not to keep
            breach = Gap(breach="the camera was settling")
            self._ready.extend([breach, frame, breach])
        else:
            self._ready.append(frame)

    def _check_silence(self) -> None:
        """Probe a camera that sends nothing, since a dead one still claims to be acquiring."""
        name, now_s = self._found.name, time.monotonic()
        if now_s - max(self._heard_s, self._probed_s) < _PROBE_AFTER_S + 1 / self._config.fps:
            return
        self._probed_s = now_s
        try:
            self._device.node("Width")
        except ThermoguiError:
            self._settings = None  # restoring a camera that is gone would only wait for timeouts
            raise ThermoguiError(f"{name} stopped answering. Check its cable and power.") from None
        if now_s - self._heard_s > _LONGEST_PAUSE_S:
            raise ThermoguiError(
                f"{name} answers, but its frames do not arrive. Let thermogui receive UDP "
                f"through the firewall. If packets are too large, set {_PACKET_SIZE} to "
                f"{_SAFE_PACKET_BYTES} in a rig file."
            )
