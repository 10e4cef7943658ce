"""The camera's stream in one line, for the status bar."""

import time

from thermogui.station.app.station import Station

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
