"""The command that describes files."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from typer import Exit

from thermogui.cli import options
from thermogui.cli.output import emit, print_error, print_note
from thermogui.cli.progress import load_weights_for
from thermogui.cli.trait_options import SurfaceChoice, TraitChoice
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import DEFAULT_TRAIT, Surface
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.files.sequence import FrameSequence
from thermogui.recognition.reduction import plain_frame
from thermogui.station.review.inspection import Inspection, inspect_burst, range_c
from thermogui.station.review.sequence import ReviewSequence, applied_to
from thermogui.station.samples.runs import first_accepted


def inspect(
    files: options.Files,
    trait: TraitChoice = DEFAULT_TRAIT,
    surface: SurfaceChoice = None,
    burst: options.BurstNumber = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    contrast: options.Contrast = False,
    false_colour: options.FalseColour = False,
    frame_axis: options.FrameAxisChoice = None,
    json: options.Json = False,
) -> None:
    """Describe files: their size, their temperatures, and the palm or the face in them."""
    load_weights_for(trait)
    read_options = ReadOptions(
        unit, scale, takes_colour=false_colour, is_contrast=contrast, frame_axis=frame_axis
    )

    def examine(_: Path, sequence: FrameSequence) -> Inspection:
        shown = surface or (sequence.conditions.surface if sequence.conditions else Surface.PALM)
        return first_accepted(
            sequence, lambda part: inspect_burst(part, trait, shown), lambda one: one.rejection
        )

    for path, sequence, notes, inspection in _each(files, burst, read_options, examine):
        emit(json, *_describe(path, sequence, notes, inspection))


def _describe(
    path: Path, sequence: FrameSequence, notes: tuple[str, ...], inspection: Inspection
) -> tuple[dict[str, object], str]:
    """Return what `inspect` prints for a file: the JSON keys, and the line of text."""
    first = sequence.first_burst()
    frame, objects = plain_frame(first.frame(0)), applied_to(first.source)
    height, width = first.counts.shape[-2:]
    found_c = range_c(first)
    interval_s = sequence.interval_s or first.interval_s
    low, mean, high = [round(value, 3) for value in found_c] if found_c else [None] * 3
    found, rejection = inspection.found, inspection.rejection
    keys: dict[str, object] = {
        "file": str(path),
        "frames": sequence.frames,
        "height": height,
        "width": width,
        "interval_s": interval_s,
        "min_c": low,
        "mean_c": mean,
        "max_c": high,
        "unknown_pixels": int(np.isnan(frame.values()).sum()),
        "object_parameters": vars(objects) if objects else None,
        "has_photo": sequence.has_photo,
        "accepted": rejection is None,
        "reasons": [rejection] if rejection else [],
        "advice": rejection.advice if rejection else None,
        **dict.fromkeys(["side", "surface", "circle", "angle_deg", "face"]),
        **(found.facts if found else {}),
        "camera": first.source.camera,
        "origin": first.source.origin,
        "notes": notes,
        "polarimetry": None,
    }
    parts = [f"{sequence.frames} {first.source.origin} frame(s) of {width}x{height}"]
    if polarimetry := first.source.polarimetry:
        keys["polarimetry"] = {
            "layout": polarimetry.layout,
            "angles_deg": polarimetry.angles_deg,
            "calibrated": polarimetry.blackbodies is not None,
        }
        parts.append(f"polarimetric ({polarimetry.layout})")
    if interval_s:
        parts.append(f"{interval_s:.3f} s apart")
    if found_c:
        parts.append(f"{low:.2f} / {mean:.2f} / {high:.2f} C (min / mean / max)")
    else:
        parts.append("no known temperature" if frame.source.calibration else "uncalibrated")
    if sequence.has_photo:
        parts.append("a visible photo inside")
    if found:
        parts.append(found.phrase)
    outcome = f"Rejected: {rejection.advice}" if rejection else "Accepted."
    recorded = f" Recorded with {objects}." if objects else ""
    return keys, f"{path}: {', '.join(parts)}. {outcome}{recorded}"


def _each(
    paths: list[Path],
    number: int | None,
    read_options: ReadOptions,
    examine: Callable[[Path, FrameSequence], Inspection],
) -> Iterator[tuple[Path, FrameSequence, tuple[str, ...], Inspection]]:
    """Examine each file. A bad one gets its error line and fails the command, but the rest go on."""
    has_failed = False
    for path in paths:
        try:
            recording = open_recording(path, read_options)
            sequence = recording.sequence(number)
            found = examine(path, sequence)
            notes = ReviewSequence.of(str(path), sequence, recording.file_notes).notes
        except (ThermoguiError, OSError) as error:
            print_error(explain(error))
            has_failed = True
            continue
        for note in notes:
            print_note(f"{path}: {note}.")
        yield path, sequence, notes, found
    if has_failed:
        raise Exit(1)
