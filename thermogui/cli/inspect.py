"""The command that describes files."""

from pathlib import Path

import numpy as np
from typer import Exit

from thermogui.cli import options
from thermogui.cli.output import emit, print_error, print_note
from thermogui.cli.trait_options import SurfaceChoice, TraitChoice
from thermogui.cli.weights import load_weights_for
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import DEFAULT_TRAIT, Burst, Frame
from thermogui.core.plausibility import notes_on
from thermogui.core.words import counted
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.files.sequence import FrameSequence
from thermogui.recognition.reduction import plain_frame
from thermogui.station.review.applied import applied_to
from thermogui.station.review.inspection import Inspection, inspect_sequence, range_c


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

    has_failed = False
    for path in files:
        try:
            recording = open_recording(path, read_options)
            sequence = recording.sequence(burst)
            inspection = inspect_sequence(sequence, trait, surface)
            first = sequence.first_burst()
            frame = plain_frame(first.frame(0))
            notes = recording.file_notes + notes_on(frame)
        except (ThermoguiError, OSError) as error:  # a bad file fails the command, but the rest go on
            print_error(explain(error))
            has_failed = True
            continue
        for note in notes:
            print_note(f"{path}: {note}.")
        emit(json, *_describe(path, sequence, first, frame, notes, inspection))
    if has_failed:
        raise Exit(1)


def _describe(
    path: Path,
    sequence: FrameSequence,
    first: Burst,
    frame: Frame,
    notes: tuple[str, ...],
    inspection: Inspection,
) -> tuple[dict[str, object], str]:
    """Return what `inspect` prints for a file: the JSON keys, and the line of text.

    `frame` is the first one, as a plain frame.
    """
    objects = applied_to(first.source)
    height, width = first.counts.shape[-2:]
    found_c = range_c(frame)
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
    parts = [counted(sequence.frames, f"{first.source.origin} frame") + f" of {width}x{height}"]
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
