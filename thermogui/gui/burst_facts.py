"""What is stored with a burst, in words."""

from datetime import datetime

from thermogui.station.polarised import calibration_in_words
from thermogui.station.station import Reviewed
from thermogui.study.records import Subject
from thermogui.study.sessions import StoredBurst


def facts_of(reviewed: Reviewed, subject: Subject) -> dict[str, str]:
    stored, burst, header = reviewed.stored, reviewed.burst, reviewed.stored.header
    calibration, room_c = burst.source.calibration, header.room_temperature_c
    count, *_, height, width = burst.counts.shape
    facts = {
        "Code": stored.session.subject,
        "Name": subject.name,
        "Consent": "; ".join(consent.note for consent in subject.consents),
        "Session": f"{stored.session.name}, burst {stored.number}",
        "Hand": header.side or "",
        "Quality": verdict_of(stored),
        "Taken": _time(header.started_at),
        "Saved": _time(header.saved_at),
        "Operator": header.operator,
        "Room": "" if room_c is None else f"{room_c:.1f} °C",
        "Origin": header.origin,
        "Camera": header.camera,
        "Frames": f"{count} of {width}x{height}" + (f", {1 / s:.2f} FPS" if (s := burst.interval_s) else ""),
        "Scale": f"{calibration.kelvin_per_count:g} K a count" if calibration else "uncalibrated",
    }
    if polarimetry := burst.source.polarimetry:
        angles = ", ".join(f"{angle:g}°" for angle in polarimetry.angles_deg)
        facts |= {
            "Scale": calibration_in_words(polarimetry, burst),
            "Analysers": f"{polarimetry.layout} {angles}",
        }
    settings = burst.source.settings.items()
    facts["Settings"] = "\n".join(f"{k} {v:g}" if isinstance(v, float) else f"{k} {v}" for k, v in settings)
    return facts


def verdict_of(stored: StoredBurst) -> str:
    if rejection := stored.header.rejection:
        return f"✗ {rejection.replace('_', ' ')}"
    return f"✗ {stored.exclusion}" if stored.exclusion else "✓ enrolled"


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S %z}" if moment else ""
