"""Commands that read files, and change nothing."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from thermogui.cli import options
from thermogui.cli.output import answer, complain, tell
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst, Trait
from thermogui.files.recording import Reading, open_recording
from thermogui.recognition.decision import Decision
from thermogui.station.inspection import inspect_burst
from thermogui.station.recogniser import Recogniser
from thermogui.study.folder import Study
from thermogui.study.verification import verify


def inspect(
    files: options.Files,
    trait: options.TraitChoice = Trait.PALM,
    burst: options.BurstNumber = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    json: options.Json = False,
) -> None:
    """Describe files: their size, their temperatures, and the palm in them."""
    for path, frames, notes in _each_burst(files, burst, Reading(unit, scale)):
        found = inspect_burst(frames)
        count, *_, height, width = frames.counts.shape
        low, mean, high = [round(value, 3) for value in found.range_c] if found.range_c else [None] * 3
        palm, rejection, polarimetry = found.palm, found.rejection, frames.source.polarimetry
        keys = {
            "file": str(path),
            "frames": count,
            "height": height,
            "width": width,
            "interval_s": frames.interval_s,
            "min_c": low,
            "mean_c": mean,
            "max_c": high,
            "accepted": rejection is None,
            "reasons": [rejection] if rejection else [],
            "advice": rejection.advice if rejection else None,
            "side": palm.side if palm else None,
            "circle": {name: round(value, 1) for name, value in vars(palm.circle).items()} if palm else None,
            "angle_deg": round(palm.angle_deg, 1) if palm else None,
            "origin": frames.source.origin,
            "notes": notes,
            "polarimetry": polarimetry
            and {
                "layout": polarimetry.layout,
                "angles_deg": polarimetry.angles_deg,
                "calibrated": polarimetry.blackbodies is not None,
            },
        }
        parts = [f"{count} {frames.source.origin} frame(s) of {width}x{height}"]
        parts += [f"polarimetric ({polarimetry.layout})"] if polarimetry else []
        parts += [f"{frames.interval_s:.3f} s apart"] if frames.interval_s else []
        parts += [
            f"{low:.2f} / {mean:.2f} / {high:.2f} C (min / mean / max)" if found.range_c else "uncalibrated"
        ]
        parts += [f"{palm.side} palm of radius {palm.circle.radius:.0f} px"] if palm else []
        verdict = f"Rejected: {rejection.advice}" if rejection else "Accepted."
        answer(json, keys, f"{path}: {', '.join(parts)}. {verdict}")


def identify(
    study: options.StudyPath,
    files: options.Files,
    trait: options.TraitChoice = Trait.PALM,
    method: Annotated[str | None, Option(metavar="NAME", help="[default: the desk's]")] = None,
    burst: options.BurstNumber = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    json: options.Json = False,
) -> None:
    """Search a study for the person in each file."""
    reading = Reading(unit, scale)
    recogniser = Recogniser(Study(study))
    for problem in recogniser.load(method):
        tell(f"Left out of the search: {problem}")
    if not recogniser.gallery.subjects:
        tell(f"Nobody is enrolled in {study}.")
    for path, frames, notes in _each_burst(files, burst, reading):
        decision = recogniser.identify(frames)
        keys = {
            "file": str(path),
            "outcome": decision.outcome,
            "subject": decision.subject,
            "candidates": [{"subject": c.subject, "score": round(c.score, 3)} for c in decision.candidates],
            "threshold": None if decision.threshold is None else round(decision.threshold, 3),
            "threshold_basis": decision.basis,
            "reasons": [decision.rejection] if decision.rejection else [],
            "notes": notes,
        }
        answer(json, keys, f"{path}: {in_words(decision)}")


def check(study: options.StudyPath, json: options.Json = False) -> None:
    """Verify every file of a study. Exits non-zero where one is damaged."""
    found = verify(Study(study))
    counts = {"subjects": found.subjects, "sessions": found.sessions, "bursts": found.bursts}
    summary = ", ".join(f"{count} {name}" for name, count in counts.items())
    verdict = f"{len(found.damaged)} damaged" if found.damaged else "all sound"
    answer(json, {**counts, "damaged": list(map(str, found.damaged))}, f"{summary}: {verdict}.")
    for cause in found.damaged.values():
        complain(cause)
    if found.damaged:
        raise Exit(1)


def in_words(decision: Decision) -> str:
    if decision.rejection:
        return f"rejected. {decision.rejection.advice}"
    outcome = f"match: {decision.subject}" if decision.subject else decision.outcome.replace("_", " ")
    if not decision.candidates:
        return outcome
    ranked = ", ".join(f"{candidate.subject} {candidate.score:#.3g}" for candidate in decision.candidates[:3])
    bar = "no threshold yet" if decision.threshold is None else f"threshold {decision.threshold:#.3g}"
    return f"{outcome} ({bar}; {ranked})"


def _each_burst(
    paths: list[Path], number: int | None, reading: Reading
) -> Iterator[tuple[Path, Burst, tuple[str, ...]]]:
    """A bad file gets its line and spoils the exit status, but not the other files."""
    has_failed = False
    for path in paths:
        try:
            recording = open_recording(path, reading)
            burst = recording.take(number).load()
        except (ThermoguiError, OSError) as error:
            complain(explain(error))
            has_failed = True
            continue
        for note in recording.notes:
            tell(f"{path}: {note}.")
        yield path, burst, recording.notes
    if has_failed:
        raise Exit(1)
