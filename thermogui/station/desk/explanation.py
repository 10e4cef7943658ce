"""What the desk goes by, and why it decided as it did, for the operator."""

from dataclasses import dataclass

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

_MAX_CANDIDATES = 3


@dataclass(frozen=True, eq=False)
class CandidateExplanation:
    """One candidate's score, with a picture of the reference that gave it."""

    code: str
    score: float
    roi_preview: Image
    agreement: Vector | None
    """A cosine for each cell of a grid over the preview, where the method can say."""
    age: str
    is_photo: bool


@dataclass(frozen=True, eq=False)
class Explanation:
    """An attempt, with pictures of its probe and its best candidates."""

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
    for candidate in attempt.decision.candidates[:_MAX_CANDIDATES]:
        person = catalogue.people.get(candidate.subject)
        enrolled = person.enrolled(probe.trait) if person else []
        stored = next((one for one in enrolled if one.key == candidate.key), None)
        if stored is None or (preview := _roi_preview(study, stored)) is None:
            continue
        agreement, kind = None, matcher.template_kind
        if isinstance(matcher, Explaining) and (templates := TemplateCache(study, [matcher]).of(stored)):
            agreement = matcher.agreement(probe.templates[kind], templates[kind])
        age, is_photo = _age(stored), isinstance(stored, StoredPhoto)
        shown = CandidateExplanation(candidate.subject, candidate.score, preview, agreement, age, is_photo)
        candidates.append(shown)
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
    if decision.outcome is Outcome.UNSURE and margin >= 0:
        note += " That lead is too small for a name."
    side = "above" if margin >= 0 else "below"
    return (
        f"{against}The best score is {abs(margin):.2g} {side} the threshold of {decision.threshold:.3g}, "
        f"which is set so that at most 1 stranger in 100 gets a name.{lead}{note} {decision.basis}"
    )


def describe_method(recogniser: Recogniser, trait: Trait, catalogue: Catalogue) -> str:
    """Describe what the desk's method was trained and calibrated on."""
    if trait not in recogniser.searches:
        return "Not loaded yet."
    search = recogniser.searches[trait][-1]
    basis = search.threshold(None).basis
    if not search.searches_photos:
        return f"The desk uses the {search.method} method. {basis}"
    pairs = {p.code for p in catalogue.consenting() if p.photos and len(p.enrolled(trait)) > len(p.photos)}
    if search.trained:
        calibrated_on = search.calibration.people if search.calibration else ()
        learnt = f"trained on {len(search.trained.people)} people"
        if newer := pairs - {*search.trained.people, *calibrated_on}:
            learnt += f"; {len(newer)} pair(s) of a photo and a thermal face were added since"
    else:
        learnt = f"adapted to {len(pairs)} pair(s) of a photo and a thermal face"
    if not search.calibration:
        basis += f" Training on {TRAITS[trait].calibrator.min_people} or more pairs calibrates it."
    return f"Against photos: {search.method}, {learnt}. {basis}"


def _roi_preview(study: Study, stored: Stored) -> Image | None:
    cache = ArrayCache(study.root, "portraits-v1")
    if cached := cache.get(stored.subject, stored.key):
        return cached["portrait"]
    if isinstance(sample := sample_stored(stored), Rejection):
        return None
    preview = _preview_of(sample)
    cache.put(stored.subject, stored.key, {"portrait": preview})
    return preview


def _preview_of(sample: Sample) -> Image:
    return (255 * TRAITS[sample.trait].preview(sample)).astype(np.uint8)


def _age(stored: Stored) -> str:
    made = stored.facts.added_at if isinstance(stored, StoredPhoto) else stored.header.started_at
    if made is None:
        return "undated"
    days = (now() - made).days
    return "under a day old" if days < 1 else f"{days} day(s) old"
