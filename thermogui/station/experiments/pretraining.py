"""The earlier stages of cpdcnn, which train on the people of other studies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.face.paper.cpdcnn import CoupledMatcher, PretrainingStage
from thermogui.recognition.matcher import Matcher, Template
from thermogui.station.matching.methods import Method
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Person, read_catalogue
from thermogui.study.folder import Study, open_study
from thermogui.study.photos import StoredPhoto

Stages = Mapping[str, Path]
"""The study to pretrain on, by the name of the stage."""


@dataclass
class EarlierStages:
    """The templates of other studies, for a matcher that is pretrained."""

    templates: dict[str, list[list[Template]]] = field(default_factory=dict)
    codes: set[str] = field(default_factory=set)
    """Of the people in the study at hand who are in one of those too, by their code or by their pictures."""

    def of(self, matcher: Matcher[Any]) -> Mapping[str, list[list[Template]]]:
        return self.templates if isinstance(matcher, CoupledMatcher) else {}

    def run_notes(self, matcher: Matcher[Any]) -> str:
        stages = ", ".join(f"{stage} stage on {len(own)} people" for stage, own in self.of(matcher).items())
        return "; ".join(filter(None, [matcher.run_notes, stages]))


def stages_of(trait: Trait, methods: Iterable[Method]) -> list[str]:
    """Return the stages on which any of these methods can be pretrained."""
    table = TRAITS[trait].methods
    names = [method.partition(":")[0] for method in methods if isinstance(method, str)]
    kinds = [table[name][0] for name in names if name in table]
    return list(PretrainingStage) if CoupledMatcher in kinds else []


def earlier_stages(study: Study, roots: Stages, matchers: Sequence[Matcher[Any]], job: Job) -> EarlierStages:
    stages = EarlierStages()
    if not roots:
        return stages
    if not (coupled := [matcher for matcher in matchers if isinstance(matcher, CoupledMatcher)]):
        raise ThermoguiError("Only cpdcnn has a visible and a thermal stage.")
    identifiers: set[str] = set()
    for stage, root in roots.items():
        other = open_study(root)
        cache = TemplateCache(other, coupled)
        people = read_catalogue(other).consenting()
        items = [stored for person in people for stored in person.enrolled(StoredPhoto.trait)]
        if stage == PretrainingStage.VISIBLE:
            items = [stored for stored in items if isinstance(stored, StoredPhoto)]
        own: dict[str, list[Template]] = {}
        for stored, templates in zip(items, cache.each(items, job), strict=True):
            own.setdefault(stored.subject, []).extend((templates or {}).values())
        stages.templates[stage] = list(own.values())
        identifiers.update(*map(_identifiers, people))
    for matcher in coupled:
        matcher.earlier_people(stages.templates)  # which refuses too few, before any long work
    here = read_catalogue(study).people.values()
    stages.codes = {person.code for person in here if _identifiers(person) & identifiers}
    return stages


def _identifiers(person: Person) -> set[str]:
    bursts = {stored.header.sha256 for stored in person.bursts()}
    photos = {photo.path.stem for photo in person.photos}
    return {f"code {person.code.casefold()}", *bursts, *photos}
