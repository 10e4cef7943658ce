"""What a file's presentation shows, in numbers."""

from dataclasses import dataclass

from thermogui.core.arrays import known
from thermogui.core.frames import Burst, Frame, Surface, Trait
from thermogui.core.rejection import Rejection
from thermogui.files.sequence import FrameSequence
from thermogui.recognition.reduction import plain_frame
from thermogui.recognition.trait import Description
from thermogui.station.samples.runs import first_accepted
from thermogui.station.samples.traits import TRAITS, sample_burst


@dataclass(frozen=True)
class Inspection:
    """The quality check's result. What it rejects may still have been found."""

    found: Description | None
    rejection: Rejection | None


def range_c(frame: Frame) -> tuple[float, float, float] | None:
    """Return the lowest, mean and highest known temperature of a plain frame, or None without any."""
    values = known(frame.values())
    if not (frame.source.calibration and values.size):
        return None
    return float(values.min()), float(values.mean(dtype=float)), float(values.max())


def inspect_sequence(sequence: FrameSequence, trait: Trait, surface: Surface | None) -> Inspection:
    """Inspect a file's first accepted frames. A `surface` of None is as the file says, or else a palm."""
    shown = surface or (sequence.conditions.surface if sequence.conditions else Surface.PALM)
    return first_accepted(sequence, lambda part: inspect_burst(part, trait, shown), lambda one: one.rejection)


def inspect_burst(burst: Burst, trait: Trait, surface: Surface = Surface.PALM) -> Inspection:
    pipeline, sample = TRAITS[trait].showing(surface), sample_burst(burst, trait)
    if not isinstance(sample, Rejection):
        return Inspection(pipeline.describe(sample.found), None)
    if sample.is_absence:
        return Inspection(None, sample)
    found = pipeline.locate(plain_frame(burst.frame(pipeline.key_frame(len(burst))))).found
    return Inspection(pipeline.describe(found) if found else None, sample)
