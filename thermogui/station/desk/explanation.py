"""What the desk goes by, and why it decided as it did, for the operator."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.core.frames import Trait, now
from thermogui.core.rejection import Rejection
from thermogui.recognition.decision import Decision, Outcome
from thermogui.recognition.matcher import Explaining
from thermogui.recognition.trait import Sample
from thermogui.station.desk.desk import Attempt
from thermogui.station.matching.galleries import PHOTOS
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.matching.template_cache import TemplateCache, sample_stored
from thermogui.station.samples.traits import TRAITS
from thermogui.study.cache import ArrayCache
from thermogui.study.catalogue import Catalogue, Stored
from thermogui.study.folder import Study
from thermogui.study.photos import StoredPhoto

_SHOWN = 3


@dataclass(frozen=True, eq=False)
class CandidateExplanation:
    code: str
    score: float
    roi_preview: Image
    agreement: Vector | None
    """A cosine for each cell of a grid over the portrait, where the method can say."""
    age: str
    is_photo: bool


@dataclass(frozen=True, eq=False)
class Explanation:
    attempt: Attempt
    roi_preview: Image | None
    candidates: list[CandidateExplanation]


def explain_attempt(
    study: Study, catalogue: Catalogue, recogniser: Recogniser, attempt: Attempt
) -> Explanation:
    if (probe := attempt.probe) is None:
        return Explanation(attempt, None, [])
    matcher = recogniser.searches[probe.trait][-1 if attempt.decision.gallery == PHOTOS else 0].matcher
    candidates = []
    for candidate in attempt.decision.candidates[:_SHOWN]:
        person = catalogue.people.get(candidate.subject)
        stored = (
            next((s for s in person.enrolled(probe.trait) if s.key == candidate.key), None)
            if person
            else None
        )
        if stored is None or (roi_preview := _roi_preview(study, stored)) is None:
            continue
        agreement, kind = None, matcher.template_kind
        if isinstance(matcher, Explaining) and (templates := TemplateCache(study, [matcher]).of(stored)):
            agreement = matcher.agreement(probe.templates[kind], templates[kind])
        is_photo = isinstance(stored, StoredPhoto)
        candidates.append(
            CandidateExplanation(
                candidate.subject, candidate.score, roi_preview, agreement, _age(stored), is_photo
            )
        )
    return Explanation(attempt, _preview_of(probe.sample), candidates)


def reasons_in_words(decision: Decision) -> str:
    if not decision.candidates:
        return ""
    best, *others = decision.candidates
    lead = f" It leads the next person by {best.score - others[0].score:.2g}." if others else ""
    against = "Against photos. " if decision.gallery == PHOTOS else ""
    if decision.threshold is None:
        return f"{against}These are candidates, not a name.{lead} {decision.basis}"
    margin = best.score - decision.threshold
    note = " The two hands together were enough." if decision.is_combined else ""
    note += (
        " That lead is too small for a name." if decision.outcome is Outcome.UNSURE and margin >= 0 else ""
    )
    side = "above" if margin >= 0 else "below"
    return (
        f"{against}The best score is {abs(margin):.2g} {side} the threshold of {decision.threshold:.3g}, "
        f"which is set so that at most 1 stranger in 100 gets a name.{lead}{note} {decision.basis}"
    )


def describe_method(recogniser: Recogniser, trait: Trait, catalogue: Catalogue) -> str:
    """What the desk's method has learnt from and is calibrated on."""
    if trait not in recogniser.searches:
        return "Not loaded yet."
    search = recogniser.searches[trait][-1]
    basis = search.threshold(None).basis
    if not search.searches_photos:
        return f"Now {search.method}. {basis}"
    pairs = {p.code for p in catalogue.consenting() if p.photos and len(p.enrolled(trait)) > len(p.photos)}
    if search.trained:
        newer = len(
            pairs - {*search.trained.people, *(search.calibration.people if search.calibration else ())}
        )
        learnt = f"trained on {len(search.trained.people)} people" + (
            f"; {newer} pair(s) are newer" if newer else ""
        )
    else:
        learnt = f"adapted to {len(pairs)} pair(s) of a photo and a thermal face"
    advice = (
        f" Training on {TRAITS[trait].calibrator.min_people} or more pairs calibrates it."
        if not search.calibration
        else ""
    )
    return f"Against photos: {search.method}, {learnt}. {basis}{advice}"


def _roi_preview(study: Study, stored: Stored) -> Image | None:
    cache = ArrayCache(study.root, "portraits-v1")
    if cached := cache.get(stored.subject, stored.key):
        return cached["portrait"]
    if isinstance(sample := sample_stored(stored), Rejection):
        return None
    cache.put(stored.subject, stored.key, {"portrait": (roi_preview := _preview_of(sample))})
    return roi_preview


def _preview_of(sample: Sample) -> Image:
    return (255 * TRAITS[sample.trait].preview(sample)).astype(np.uint8)


def _age(stored: Stored) -> str:
    made: datetime | None = (
        stored.facts.added_at if isinstance(stored, StoredPhoto) else stored.header.started_at
    )
    if made is None:
        return "undated"
    days = max(0, (now() - made).days)
    return "under a day old" if days < 1 else f"{days} day(s) old"
