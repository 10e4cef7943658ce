"""The state of the station and its camera, in words for the operator."""

import time

from thermogui.core.frames import Origin
from thermogui.station.app.station import Station
from thermogui.station.live.prompts import Tone

_WARM_UP_MIN = 30


def stream_health(station: Station) -> str:
    if station.live is None:
        return " No camera"
    status = station.live.feed.status
    name = status.info.source.camera if status.info else "Camera"
    losses = f"{status.lost} lost  ·  {status.incomplete} incomplete"
    if status.frame is None:
        return f" {name}  ·  no signal  ·  {losses}"
    *_, height, width = status.frame.counts.shape
    polarimetry = status.frame.source.polarimetry
    rate = "sweeps a second" if status.frame.exposures_s or status.is_preview else "FPS"
    parts = [name, f"{width}x{height}", f"{status.fps:.2f} {rate}", losses]
    is_calibrated = status.frame.source.calibration or (polarimetry and polarimetry.blackbodies)
    if not is_calibrated and not status.is_preview:
        parts.append("uncalibrated")
    if status.connected_s and station.setup.camera and station.setup.camera.device:
        minutes = int((time.monotonic() - status.connected_s) // 60)
        is_warm = minutes >= _WARM_UP_MIN
        parts.append(f"on for {minutes} min" if is_warm else f"warming up, {minutes} of {_WARM_UP_MIN} min")
    return " " + "  ·  ".join(parts)


def no_picture_text(station: Station) -> str:
    """Say why there is no picture."""
    if station.open_study.why_read_only:
        return "No camera\nThis window only reads the study."
    if station.live is None:
        return "No camera\nChoose one in the Camera menu."
    problem = station.live.feed.status.problem or station.live.analyser.problem
    return f"No signal\n{problem}" if problem else "Connecting to the camera…"


def banner(station: Station) -> tuple[str, Tone]:
    """Warn that the study is only read, or that its frames are not from a real, live camera."""
    setup = station.setup
    if why := station.open_study.why_read_only:
        return f"READ ONLY  ·  {setup.origin.capitalize()} study. {why}", Tone.CAUTION
    if setup.camera and setup.camera.replays is not None:
        tone = Tone.SIMULATED if setup.origin is Origin.SIMULATED else Tone.REPLAY
        return f"REPLAY  ·  Recorded {setup.origin} frames, not a live camera.", tone
    if setup.origin is Origin.SIMULATED:
        return "SIMULATOR  ·  No real camera is in use. Every person here is simulated.", Tone.SIMULATED
    return "", Tone.NEUTRAL
