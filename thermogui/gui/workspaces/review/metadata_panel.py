"""What is known of a burst, a file or a photo, in words."""

from collections.abc import Mapping
from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from thermogui.gui.widgets.builders import frame, label
from thermogui.station.review.sequence import ReviewSequence
from thermogui.station.samples.stokes import calibration_in_words
from thermogui.study.catalogue import Person
from thermogui.study.photos import StoredPhoto
from thermogui.study.records import Rest
from thermogui.study.sessions import StoredBurst

_MAX_EVENTS = 30


def sequence_metadata(reviewed: ReviewSequence, person: Person | None) -> dict[str, str]:
    first = reviewed.sequence.read(0, 1)
    facts = {"File": reviewed.title}
    if (stored := reviewed.stored) and person:
        header = stored.header
        room_c = stored.header.room_temperature_c
        answers = person.notes[stored.session.name].answers if stored.session.name in person.notes else {}
        range_m = f"{header.range_m:g} m" if header.range_m else ""
        shows = header.side, header.trait.in_words(header.surface), range_m, header.expression
        facts = _about(person) | {
            "Session": f"{stored.session.name}, burst {stored.number}",
            "Shows" if header.accepted else "Asked for": ", ".join(part for part in shows if part),
            "Quality": quality_text(stored),
            "Saved": _time(header.saved_at),
            "Operator": header.operator,
            "Room": "" if room_c is None else f"{room_c:.1f} °C",
            **({"Rest": _rest_text(stored.rest)} if stored.rest else {}),
            "Answers": _listing(answers),
        }
    elif person:
        facts = _about(person)
    height, width = first.counts.shape[-2:]
    rate = f", {1 / reviewed.interval_s:.2f} FPS" if reviewed.interval_s else ""
    if reviewed.interval_s and reviewed.interval_s > 1:
        rate = f", {reviewed.interval_s:.1f} s apart"
    facts |= {
        "Taken": _time(first.started_at),
        "Origin": first.source.origin,
        "Camera": first.source.camera,
        "Frames": f"{reviewed.sequence.frames} of {width}x{height}{rate}",
        "Scale": str(first.source.calibration or "uncalibrated"),
    }
    if polarimetry := first.source.polarimetry:
        angles = ", ".join(f"{angle:g}°" for angle in polarimetry.angles_deg)
        facts["Scale"] = calibration_in_words(polarimetry, first)
        facts["Analysers"] = f"{polarimetry.layout} {angles}"
    facts["Settings"] = _listing(first.source.settings)
    if events := reviewed.sequence.events:
        lines = [f"{event.time_s:.1f} s  {event}" for event in events[:_MAX_EVENTS]]
        facts["Events"] = "\n".join([*lines, "…"] if len(events) > _MAX_EVENTS else lines)
    if reviewed.sequence.has_photo:
        facts["Photo"] = "inside the file; see Actions"
    if reviewed.notes:
        facts["Notes"] = "\n".join(f"It {note}." for note in reviewed.notes)
    return facts


def photo_metadata(photo: StoredPhoto, person: Person) -> dict[str, str]:
    return _about(person) | {"Added": _time(photo.facts.added_at), "Origin": photo.facts.origin}


def quality_text(stored: StoredBurst) -> str:
    if stored.exclusion:
        return f"✗ {stored.exclusion}"
    if stored.header.rejection and not stored.is_accepted:
        return f"✗ {stored.header.rejection.replace('_', ' ')}"
    return "✓ enrolled"


def metadata_sheet(facts: dict[str, str]) -> QWidget:
    form = QFormLayout(verticalSpacing=7, horizontalSpacing=12)
    form.setContentsMargins(0, 8, 0, 0)
    for title, text in facts.items():
        value = label(wrap=True)
        value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        value.setText(text or "\N{EN DASH}")
        form.addRow(label(title, "muted"), value)
    return frame(form, "sheet")


def _about(person: Person) -> dict[str, str]:
    subject = person.subject
    until = f", until {subject.consent_until}" if subject.consent_until else ""
    return {
        "Code": person.code,
        "Name": subject.name,
        "Consent": "; ".join(c.note for c in subject.consents) + until,
    }


def _rest_text(rest: Rest) -> str:
    outcome = "✗ skipped" if rest.is_skipped else "✓ full"
    return f"{outcome}: {rest.rested_min:g} of {round(rest.asked_min, 1):g} min"


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S %z}" if moment else ""


def _listing(values: Mapping[str, object]) -> str:
    return "\n".join(_entry(key, value) for key, value in values.items())


def _entry(key: str, value: object) -> str:
    if key == "lossy" and value is True:
        return "stored with lossy compression"
    return f"{key} {value:g}" if isinstance(value, float) else f"{key} {value}"
