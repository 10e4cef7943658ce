"""What training on faces needs beyond palms: earlier stages on other studies, and strangers among pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.face.cross_spectral import CrossSpectralMatcher
from thermogui.face.paper.cpdcnn import CoupledMatcher
from thermogui.face.sample import by_modality
from thermogui.recognition.matcher import Matcher, PretrainingStage, Template, Training
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.study.catalogue import Person, read_catalogue
from thermogui.study.folder import Study, open_study

MIN_PAIRS = 20
"""To calibrate a threshold for photos."""
_FOLDS, _PROBES_EACH = 4, 6


@dataclass
class EarlierStages:
    templates: dict[PretrainingStage, list[list[Template]]] = field(default_factory=dict)
    codes: set[str] = field(default_factory=set)
    """Of the people in the study at hand who are in one of those too, by their code or by their pictures."""

    @property
    def run_notes(self) -> str:
        return ", ".join(f"{stage} stage on {len(people)} people" for stage, people in self.templates.items())

    def of(self, matcher: Matcher[Any]) -> Mapping[PretrainingStage, list[list[Template]]]:
        return self.templates if isinstance(matcher, CoupledMatcher) else {}


def earlier_stages(
    study: Study, roots: Mapping[PretrainingStage, Path], matchers: Sequence[Matcher[Any]], job: Job
) -> EarlierStages:
    stages = EarlierStages()
    if not roots:
        return stages
    if not (coupled := [matcher for matcher in matchers if isinstance(matcher, CoupledMatcher)]):
        raise ThermoguiError("Only cpdcnn has a visible and a thermal stage.")
    marks: set[str] = set()
    for stage, root in roots.items():
        other = open_study(root)
        cache = TemplateCache(other, coupled)
        people = read_catalogue(other).consenting()
        items = [
            s
            for p in people
            for s in (p.photos if stage is PretrainingStage.VISIBLE else p.enrolled(Trait.FACE))
        ]
        own: dict[str, list[Template]] = {}
        for stored, templates in zip(items, cache.each(items, job), strict=True):
            own.setdefault(stored.subject, []).extend((templates or {}).values())
        stages.templates[stage] = list(own.values())
        marks.update(*map(_marks, people))
    stages.codes = {person.code for person in read_catalogue(study).people.values() if _marks(person) & marks}
    return stages


def pairs_among(people: Mapping[str, Sequence[Template]]) -> list[str]:
    return sorted(code for code, templates in people.items() if all(by_modality(templates)))


def impostor_scores(
    matcher: Matcher[Any],
    people: Mapping[str, Sequence[Template]],
    strangers: set[str],
    refit: Training | None,
    job: Job,
) -> tuple[Vector, int, str]:
    """Thermal faces against other people's photos, by a model that has not seen the former.

    With `refit` the matcher is fitted anew without each quarter of the strangers. Also returns how many
    people probed, and their usual camera.
    """
    photos, frames = ({code: by_modality(own)[side] for code, own in people.items()} for side in (0, 1))
    camera = mode([str(one["camera"]) for code in strangers for one in frames[code]] or [""])
    probes = {
        code: kept
        for code in sorted(strangers)
        if (kept := [t for t in frames[code] if t["camera"] == camera])
    }
    if len(probes) < MIN_PAIRS:
        raise ThermoguiError(
            f"That needs {MIN_PAIRS} people with a photo and a thermal face from one camera"
            f"{'' if refit else ', beside as many to train on'}. There are {len(probes)}."
        )
    scores, folds = [], _FOLDS if refit else 1
    for fold in job.each("Calibrating", [list(probes)[start::folds] for start in range(folds)]):
        if refit:
            classes = [own for code, own in people.items() if code not in fold]
            matcher = matcher.with_model(matcher.fit(replace(refit, classes=classes)))
        # As at the desk, where the default method seeks only those with no thermal face among the photos.
        is_default = isinstance(matcher, CrossSpectralMatcher)
        known = [
            code for code in people if photos[code] and (code in fold or not (frames[code] and is_default))
        ]
        references = [one for code in known for one in matcher.references(photos[code])]
        owners = np.repeat(known, [len(photos[code]) for code in known])
        for code in fold:
            others = [one for one, owner in zip(references, owners, strict=True) if owner != code]
            scores.append(matcher.scores(probes[code][:_PROBES_EACH], others).ravel())
    return np.concatenate(scores), len(probes), camera


def _marks(person: Person) -> set[str]:
    digests = {stored.header.sha256 for stored in person.bursts()} | {
        photo.path.stem for photo in person.photos
    }
    return {f"code {person.code.casefold()}", *digests}
