"""Two bursts, or frames of any two files, laid over each other."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Frame, Trait
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.core.rejection import Rejection
from thermogui.imaging.registration import motion_between, warp
from thermogui.recognition.evidence import findings_of
from thermogui.recognition.gallery import Gallery
from thermogui.recognition.matcher import Calibrated, Matcher, Reference
from thermogui.recognition.query import SearchQuery
from thermogui.recognition.trait import Sample
from thermogui.station.matching.template_cache import sample_stored
from thermogui.station.review.sequence import ReviewSequence
from thermogui.station.samples.traits import TRAITS, sample_burst
from thermogui.study.catalogue import Person
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst

_SIDE_PX = 320


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two pictures, and what can be said of their difference."""

    titles: tuple[str, str]
    first: Image
    second: Image
    difference: Image | None
    """The second less the first. Of aligned ones, NaN outside the skin that both show."""
    are_calibrated: tuple[bool, bool]
    summary: str


def compare(study: Study, first: StoredBurst, second: StoredBurst) -> Comparison:
    """Align and score two bursts by the default method, with the object parameters as recorded."""
    if (first.header.trait, first.header.side) != (second.header.trait, second.header.side):
        raise ThermoguiError("Choose two bursts of the same hand, or two of a face.")
    one, other = ReviewSequence.of_stored(first), ReviewSequence.of_stored(second)
    is_calibrated = bool(one.source.calibration and other.source.calibration)
    return _aligned(
        (one.title, other.title), _sample(first), _sample(second), is_calibrated, study.manifest.desk.fpir
    )


def compare_frames(
    first: tuple[ReviewSequence, int], second: tuple[ReviewSequence, int], trait: Trait | None, fpir: float
) -> Comparison:
    """Compare a frame of each, aligned on this trait if both show it well, and otherwise pixel by pixel."""
    (title, one), (other_title, other) = _frame_of(*first), _frame_of(*second)
    titles, before, after = (title, other_title), one.values(), other.values()
    are_calibrated = bool(one.source.calibration), bool(other.source.calibration)
    if len(set(are_calibrated)) > 1:
        return Comparison(
            titles, before, after, None, are_calibrated, "No difference: only one has temperatures."
        )
    unaligned = ""
    if trait:
        sample, other_sample = (sample_burst(Burst.of([frame]), trait) for frame in (one, other))
        if isinstance(sample, Rejection) or isinstance(other_sample, Rejection):
            unaligned = f"Not aligned: they do not both show a usable {TRAITS[trait].advice.noun}.\n"
        elif sample.found.side != other_sample.found.side:
            unaligned = "Not aligned: one is a left hand, and one a right.\n"
        else:
            return _aligned(titles, sample, other_sample, are_calibrated[0], fpir)
    if before.shape != after.shape:
        return Comparison(
            titles, before, after, None, are_calibrated, f"{unaligned}No difference: their sizes differ."
        )
    return Comparison(titles, before, after, after - before, are_calibrated, f"{unaligned}Pixel by pixel.")


def _frame_of(reviewed: ReviewSequence, index: int) -> tuple[str, Frame]:
    reviewed.require_frame(index)
    title = reviewed.path.name if reviewed.path and reviewed.title == str(reviewed.path) else reviewed.title
    return title + (f", frame {index + 1}" if reviewed.sequence.frames > 1 else ""), reviewed.frame(index)


def _aligned(
    titles: tuple[str, str], one: Sample, other: Sample, is_calibrated: bool, fpir: float
) -> Comparison:
    pipeline = TRAITS[one.trait]
    before, skin, middle = pipeline.align(one, _SIDE_PX)
    after, other_skin, _ = pipeline.align(other, _SIDE_PX)
    if (motion := motion_between(after, before, middle, 85, np.zeros(2))) is not None:
        after, other_skin = (warp(image, motion, (_SIDE_PX, _SIDE_PX)) for image in (after, other_skin))
    both = cv2.erode((np.minimum(skin, other_skin) > 0.5).astype(np.uint8), np.ones((5, 5), np.uint8))
    zero = ZERO_CELSIUS_K if is_calibrated else 0

    difference = np.where(both > 0, after - before, np.nan)
    score, needed = _score(pipeline.burst_matcher, one, other), -math.log(fpir)
    summary = f"Aligned. Score {score:.3g}\nWith nobody else enrolled, a name needs {needed:.3g}"
    return Comparison(
        titles, before - zero, after - zero, difference, (is_calibrated, is_calibrated), summary
    )


def _score(matcher: Matcher[Any], known: Sample, probe: Sample) -> float:
    """Return the log-likelihood ratio that the desk would give, with only this one burst enrolled."""
    assert isinstance(matcher, Calibrated)
    gallery, calibration = Gallery(matcher), matcher.calibration
    gallery.add(Reference("known", "key"), matcher.template(known))
    comparison = gallery.compare(matcher.template(probe), None)
    return findings_of(gallery, comparison, calibration, SearchQuery())["known"].log_ratio


def _sample(stored: StoredBurst) -> Sample:
    if isinstance(sample := sample_stored(stored), Rejection):
        burst = f"Burst {stored.number} of {stored.session.name}"
        raise ThermoguiError(f"{burst} cannot be aligned. {sample.advice}")
    return sample


def comparable_with(stored: StoredBurst, person: Person) -> list[StoredBurst]:
    """Return the person's other accepted bursts of the same hand or face, those of other sessions first."""
    accepted = (other for other in person.bursts(stored.header.trait) if other.is_accepted)
    alike = (
        other for other in accepted if other.header.side == stored.header.side and other.key != stored.key
    )
    return sorted(alike, key=lambda other: other.session == stored.session)
