"""What is known of a burst, a file or a photo, in words."""

from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from thermogui.gui.widgets.builders import frame, label
from thermogui.station.review.sequence import ReviewSequence
from thermogui.station.samples.stokes import calibration_in_words
from thermogui.study.catalogue import Person
from thermogui.study.photos import StoredPhoto
from thermogui.study.sessions import StoredBurst


def facts_of(reviewed: ReviewSequence, person: Person | None) -> dict[str, str]:
    first, facts = reviewed.sequence.read(0, 1), {"File": reviewed.title}
    if (stored := reviewed.stored) and person:
        header = stored.header
        room_c = stored.header.room_temperature_c
        answers = person.notes[stored.session.name].answers if stored.session.name in person.notes else {}
        range_m = f"{header.range_m:g} m" if header.range_m else ""
        facts = _about(person) | {
            "Session": f"{stored.session.name}, burst {stored.number}",
            "Shows": ", ".join(filter(None, [header.side, header.trait, range_m, header.expression])),
            "Quality": verdict_of(stored),
            "Saved": _time(header.saved_at),
            "Operator": header.operator,
            "Room": "" if room_c is None else f"{room_c:.1f} °C",
            "Answers": "\n".join(
                f"{k} {v}" if isinstance(v, str) else f"{k} {v:g}" for k, v in answers.items()
            ),
        }
    height, width = first.counts.shape[-2:]
    facts |= {
        "Taken": _time(first.started_at),
        "Origin": first.source.origin,
        "Camera": first.source.camera,
        "Frames": f"{reviewed.sequence.frames} of {width}x{height}"
        + (f", {1 / s:.2f} FPS" if (s := reviewed.interval_s) else ""),
        "Scale": str(first.source.calibration or "uncalibrated"),
    }
    if polarimetry := first.source.polarimetry:
        angles = ", ".join(f"{angle:g}°" for angle in polarimetry.angles_deg)
        facts |= {
            "Scale": calibration_in_words(polarimetry, first),
            "Analysers": f"{polarimetry.layout} {angles}",
        }
    settings = first.source.settings.items()
    facts["Settings"] = "\n".join(f"{k} {v:g}" if isinstance(v, float) else f"{k} {v}" for k, v in settings)
    return facts | ({"Notes": "; ".join(reviewed.notes)} if reviewed.notes else {})


def photo_facts(photo: StoredPhoto, person: Person) -> dict[str, str]:
    return _about(person) | {"Added": _time(photo.facts.added_at), "Origin": photo.facts.origin}


def verdict_of(stored: StoredBurst) -> str:
    if stored.exclusion:
        return f"✗ {stored.exclusion}"
    return (
        f"✗ {rejection.replace('_', ' ')}"
        if (rejection := stored.header.rejection) and not stored.is_accepted
        else "✓ enrolled"
    )


def sheet_of(facts: dict[str, str]) -> QWidget:
    form = QFormLayout(verticalSpacing=7, horizontalSpacing=12)
    form.setContentsMargins(0, 8, 0, 0)
    for title, text in facts.items():
        value = label(text or "\N{EN DASH}", wrap=True)
        value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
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


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S %z}" if moment else ""
