"""Pictures of the last probe, and of the references that it was most like."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.core.frames import now
from thermogui.core.rejection import Rejection
from thermogui.core.words import counted
from thermogui.recognition.matcher import Explaining
from thermogui.recognition.trait import Sample
from thermogui.station.desk.status import Attempt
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
    """An attempt, with pictures of its probe and the best candidates, the one in question first."""

    attempt: Attempt
    roi_preview: Image | None
    candidates: list[CandidateExplanation]


def explain_attempt(
    study: Study, catalogue: Catalogue, recogniser: Recogniser, attempt: Attempt
) -> Explanation:
    if (probe := attempt.probe) is None:
        return Explanation(attempt, None, [])
    decision, candidates = attempt.decision, []
    in_question = [decision.in_question] if decision.in_question else []
    for candidate in list(dict.fromkeys([*in_question, *decision.candidates]))[:_MAX_CANDIDATES]:
        person = catalogue.people.get(candidate.subject)
        finding = decision.turn[-1].findings.get(candidate.subject)
        if person is None or finding is None:
            continue
        enrolled = person.enrolled(probe.part.trait)
        stored = next((one for one in enrolled if one.key == finding.reference.key), None)
        if stored is None or (preview := _roi_preview(study, stored)) is None:
            continue
        matcher = recogniser.matcher_of(stored)
        agreement, kind = None, matcher.template_kind
        if isinstance(matcher, Explaining) and (templates := TemplateCache(study, [matcher]).of(stored)):
            agreement = matcher.agreement(probe.template(matcher), templates[kind])
        age, is_photo = _age(stored), isinstance(stored, StoredPhoto)
        shown = CandidateExplanation(candidate.subject, candidate.score, preview, agreement, age, is_photo)
        candidates.append(shown)
    return Explanation(attempt, _preview_of(probe.sample), candidates)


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
    return "under a day old" if days < 1 else f"{counted(days, 'day')} old"
