"""A protocol in words, as the operator and the person will meet it."""

from datetime import timedelta

from thermogui.core.frames import Trait
from thermogui.core.words import counted
from thermogui.station.devices.factory import Acquisition
from thermogui.study.catalogue import Catalogue
from thermogui.study.protocol import Protocol, Question
from thermogui.study.roster import progress_of

_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}


def preview(protocol: Protocol, trait: Trait, acquisition: Acquisition) -> dict[str, list[str]]:
    """Return lines under their headings. `trait` is the window's, for a protocol that names none."""
    months = protocol.consent.months
    lasts = f"Valid for {counted(months, 'month')} from when it is first given." if months else "No end date."
    return {
        "Each visit": _visit(protocol, trait, acquisition),
        counted(protocol.visits, "visit"): _schedule(protocol),
        "Consent": [protocol.consent.purpose, lasts],
        "Questions": [*map(_question, protocol.questions), "The room's temperature, which is always asked"],
    }


def consequences(catalogue: Catalogue, old: Protocol, new: Protocol) -> list[str]:
    """Say what a change of protocol means for those who are in the study."""
    people, lines = catalogue.people.values(), []
    if asked := sum(not person.subject.consent_to(new.consent.purpose) for person in people):
        lines.append(f"Its purpose is new to {counted(asked, 'person')}, whose consent must be asked again.")
    changes = (progress_of(person, old).visits - progress_of(person, new).visits for person in people)
    if lost := sum(max(0, change) for change in changes):
        lines.append(f"By its rules {counted(lost, 'complete visit')} will be incomplete. No burst is lost.")
    return lines


def _visit(protocol: Protocol, trait: Trait, acquisition: Acquisition) -> list[str]:
    steps = protocol.steps(trait)
    rest = timedelta(minutes=protocol.acclimatisation_min)
    stages = [f"Rest for {_in_words(rest)}"] if rest else []
    stages += [f"{step}: {counted(protocol.presentations, 'burst')}" for step in steps]
    lines = [f"{number}. {stage}" for number, stage in enumerate(stages, 1)]
    bursts = len(steps) * protocol.presentations
    exposure = timedelta(seconds=bursts * acquisition.frames / acquisition.fps)
    lines.append(f"The camera needs at least {_in_words(exposure)} for {counted(bursts, 'burst')}.")
    if not protocol.traits:
        lines.append("It names no trait, so a visit is for the one that the window is set to.")
    return lines


def _schedule(protocol: Protocol) -> list[str]:
    lines = ["Visit 1: at any time"]
    for before, days in enumerate(protocol.spacing_days, 1):
        when = f"from {_in_words(timedelta(days=days))}" if days else "at any time"
        lines.append(f"Visit {before + 1}: {when} after visit {before}")
    if protocol.photos:
        lines.append(f"Each person also needs {counted(protocol.photos, 'photo')}.")
    return lines


def _question(question: Question) -> str:
    if question.choices:
        answer = " / ".join(question.choices)
    elif question.kind == "number":
        within = f" from {question.limits[0]:g} to {question.limits[1]:g}" if question.limits else ""
        answer = f"a number{within} {question.unit}".strip()
    else:
        answer = "any text"
    remarks = {"required": question.required, "asked once": question.once, "exported": question.share}
    holding = ", ".join(remark for remark, holds in remarks.items() if holds)
    return f"{question.label}: {answer}" + (f"  ({holding})" if holding else "")


def _in_words(span: timedelta) -> str:
    """Use the largest unit that the span holds a whole number of, or so many that rounding is harmless."""
    for name, unit in _UNITS.items():
        if span >= 5 * unit or (span >= unit and not span % unit):
            return counted(round(span / unit), name)
    return counted(max(1, round(span.total_seconds())), "second")
