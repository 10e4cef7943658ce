"""Two bursts of a hand or a face, laid over each other."""

from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import Framing
from thermogui.face.sample import FaceSample
from thermogui.face.thermal_matcher import ThermalMatcher
from thermogui.imaging.registration import motion_between, upright_motion, warp
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.palm.segmentation import filled
from thermogui.recognition.matcher import Training
from thermogui.station.matching.template_cache import TemplateCache, sample_stored
from thermogui.station.review.sequence import ReviewSequence
from thermogui.station.samples.traits import Sample
from thermogui.study.catalogue import Catalogue
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst

_SIDE_PX = 320
_FACE = Framing(_SIDE_PX, 84, 130)
_PALM_RADIUS_PX, _PALM_LEVEL_PX = 58, 215
_PEOPLE_TO_ADAPT_TO = 40


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Image
    second: Image
    difference: Image
    """The second less the first; NaN outside the skin that both show."""
    is_calibrated: bool
    score: float
    needed: float
    """What a name would need, with only this one template enrolled."""


def compare(study: Study, catalogue: Catalogue, first: StoredBurst, second: StoredBurst) -> Comparison:
    """By the default method, with the object parameters as recorded."""
    if (first.header.trait, first.header.side) != (second.header.trait, second.header.side):
        raise ThermoguiError("Choose two bursts of the same hand, or two of a face.")
    one, other = (_sample(stored) for stored in (first, second))
    is_calibrated = all(ReviewSequence.of_stored(stored).source.calibration for stored in (first, second))
    before, skin = _upright(one)
    after, other_skin = _upright(other)
    middle = np.array([_SIDE_PX / 2, 165 if isinstance(one, FaceSample) else _PALM_LEVEL_PX - 20])
    if (motion := motion_between(after, before, middle, 85, np.zeros(2))) is not None:
        after, other_skin = (warp(image, motion, (_SIDE_PX, _SIDE_PX)) for image in (after, other_skin))
    both = cv2.erode((np.minimum(skin, other_skin) > 0.5).astype(np.uint8), np.ones((5, 5), np.uint8))
    zero = ZERO_CELSIUS_K if is_calibrated else 0

    matcher: LineCodeMatcher | ThermalMatcher = LineCodeMatcher()
    if first.header.trait is Trait.FACE:
        cache = TemplateCache(study, [matcher := ThermalMatcher()])
        firsts = (
            next((s for s in person.bursts(Trait.FACE) if s.is_enrolled), None)
            for person in catalogue.consenting()
        )
        made = (cache.of(stored) for stored in list(filter(None, firsts))[:_PEOPLE_TO_ADAPT_TO] or [first])
        matcher = matcher.with_model(
            matcher.fit(Training([list(templates.values()) for templates in made if templates]))
        )
    known, probe = (matcher.template(sample) for sample in (one, other))  # type: ignore[arg-type]
    score = float(matcher.scores([probe], matcher.references([known]))[0, 0])
    difference = np.where(both > 0, after - before, np.nan)
    return Comparison(
        before - zero, after - zero, difference, is_calibrated, score, matcher.default_threshold(0.01)
    )


def _sample(stored: StoredBurst) -> Sample:
    if isinstance(sample := sample_stored(stored), Rejection):
        raise ThermoguiError(
            f"Burst {stored.number} of {stored.session.name} cannot be registered. {sample.advice}"
        )
    return sample


def _upright(sample: Sample) -> tuple[Image, Image]:
    """The picture, and where its skin is."""
    if isinstance(sample, FaceSample):
        crop = _FACE.crop(sample.planes[0], sample.face)
        return crop, (_FACE.normalised(crop) > 0.03).astype(np.float32)
    circle = sample.palm.circle
    place = np.array([_SIDE_PX / 2, _PALM_LEVEL_PX])
    motion = upright_motion(circle.centre, sample.palm.right * circle.radius / _PALM_RADIUS_PX, place)
    mask = filled(sample.palm.outline, sample.temperature_k.shape).astype(np.float32)
    return warp(sample.temperature_k, motion, (_SIDE_PX, _SIDE_PX)), warp(mask, motion, (_SIDE_PX, _SIDE_PX))
