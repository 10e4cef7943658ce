"""Aligning and comparing presentations, and Stokes images. None of it needs a study."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from thermogui.api.arguments import AnyMethod, AnyPath, choice_of, method_of, read_options_of, tell
from thermogui.api.bursts import RejectedError, StudyBurst
from thermogui.api.recordings import Recording, open_file, recording_of
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.rejection import Rejection
from thermogui.core.threads import one_blas_thread
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.files.sequence import FrameSequence
from thermogui.polarimetry.stokes import Stokes
from thermogui.recognition.matcher import Training
from thermogui.recognition.trait import DEFAULT_METHOD, Sample
from thermogui.station.importing.stokes_files import layout_of, options_for_stokes, stokes_of
from thermogui.station.matching.aligned import AlignedSample, Aligner
from thermogui.station.matching.methods import matcher_for, remembers_people, seeks_photos
from thermogui.station.samples.runs import first_accepted
from thermogui.station.samples.traits import TRAITS, sample_burst

Shown = AnyPath | Recording | StudyBurst


@one_blas_thread()
def align(shown: Shown, *, trait: str = "palm") -> AlignedSample:
    """Check and align a presentation. One that fails the check raises `RejectedError`, which says why."""
    return AlignedSample(Aligner(keeps_picture=True).template(_sample_of(shown, trait)))


@one_blas_thread()
def compare(
    probe: Shown, reference: Shown, *, trait: str = "palm", method: AnyMethod = DEFAULT_METHOD
) -> float:
    """Return a method's raw score, as an evaluation has them; higher is more alike."""
    one, other = _sample_of(probe, trait), _sample_of(reference, trait)
    if one.trait is not other.trait:
        raise ThermoguiError(f"A {one.trait} cannot be compared with a {other.trait}.")
    chosen = method_of(method)
    matcher = TRAITS[one.trait].burst_matcher if chosen == DEFAULT_METHOD else matcher_for(one.trait, chosen)
    if remembers_people(matcher) or (chosen != DEFAULT_METHOD and seeks_photos(one.trait, chosen)):
        raise ThermoguiError("That method must be fitted on a study. Use its `evaluate` or `identify`.")
    matcher = matcher.with_model(matcher.fit(Training([])))
    return float(matcher.scores([matcher.template(one)], matcher.references([matcher.template(other)]))[0, 0])


@one_blas_thread()
def stokes(
    *images: AnyPath | Recording | ArrayLike,
    angles: Sequence[float] | None = None,
    mosaic: Sequence[float] | None = None,
    ready_made: bool = False,
    linear: bool = False,
    register: bool = False,
    unit: str | None = None,
    scale: float | None = None,
) -> Stokes:
    """Compute Stokes images as the command does. An array holds radiance, unless given a unit or a scale."""
    if not images:
        raise ThermoguiError("Give a file or an array for each angle, or one that holds all.")
    layout = layout_of(angles, mosaic, is_ready_made=ready_made)
    stated = read_options_of(unit, scale).unit
    of_files = options_for_stokes(stated, scale, is_linear=linear or ready_made)
    of_arrays = options_for_stokes(stated, scale, is_linear=not (unit or scale))
    bursts = []
    for image in images:
        if isinstance(image, str | PathLike):
            bursts.append(sequences_of(image, of_files)[0].load())
        else:
            recording = image if isinstance(image, Recording) else recording_of(image, of_arrays)
            bursts.append(recording._sequence.load())
    return stokes_of(bursts, layout, register=register)[0]


def sequences_of(shown: Shown, read_options: ReadOptions) -> Sequence[FrameSequence]:
    """Return each presentation in it. Only a session file has several."""
    if isinstance(shown, StudyBurst):
        shown = shown.open()
    if isinstance(shown, Recording):
        return [shown._sequence]
    recording = open_recording(_path_of(shown), read_options)
    for note in recording.notes:
        tell(f"{shown}: {note}.")
    return recording.sequences


def _sample_of(shown: Shown, trait: str) -> Sample:
    """Check it. A study's burst knows its own trait."""
    if isinstance(shown, StudyBurst):
        return shown._sample()
    recording = shown if isinstance(shown, Recording) else open_file(_path_of(shown))
    check = partial(sample_burst, trait=choice_of(Trait, trait))
    sample = first_accepted(recording._sequence, check, _rejection_in)
    if isinstance(sample, Rejection):
        raise RejectedError.of(recording._reviewed.title, sample)
    return sample


def _rejection_in(sample: Sample | Rejection) -> Rejection | None:
    return sample if isinstance(sample, Rejection) else None


def _path_of(shown: object) -> Path:
    if not isinstance(shown, str | PathLike):
        kinds = "a path, a Recording or a study's burst"
        raise ThermoguiError(f"Give {kinds}, not a {type(shown).__name__}. `open_array` takes an array.")
    return Path(shown)
