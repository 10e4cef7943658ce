"""Templates of stored bursts and photos: from the cache, or rebuilt from the pixels."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, Protocol

import numpy as np

from thermogui.core.ahead import map_ahead
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst
from thermogui.core.jobs import BUILDING_TEMPLATES, Job
from thermogui.core.rejection import Rejection
from thermogui.recognition.matcher import Template
from thermogui.recognition.trait import Hints, Sample
from thermogui.station.samples.faces import sample_photo
from thermogui.station.samples.traits import TRAITS, sample_burst
from thermogui.study.cache import ArrayCache
from thermogui.study.catalogue import Stored
from thermogui.study.folder import Study
from thermogui.study.photos import StoredPhoto

_LOADING = "Loading templates"
Templates = dict[str, Template]
"""By kind."""


class TemplateMaker(Protocol):
    """As much of a `Matcher` as the cache needs."""

    @property
    def template_kind(self) -> str: ...

    def template(self, sample: Any) -> Template: ...


class TemplateCache:
    """Reads and checks a burst once, however many methods want it."""

    def __init__(
        self, study: Study, matchers: Sequence[TemplateMaker], *, single_frame: bool = False
    ) -> None:
        self._study = study
        self._matchers = {matcher.template_kind: matcher for matcher in matchers}
        suffix = "-single" if single_frame else ""
        self._caches = {kind: ArrayCache(study.root, kind + suffix) for kind in self._matchers}
        self._single_frame = single_frame
        self.problems: list[str] = []
        """One line for each that could not be used."""

    def of_sample(self, stored: Stored, sample: Sample, ready: Templates | None = None) -> Templates:
        """Make and keep a sample's templates. Those that are `ready` are only kept."""
        templates = {
            kind: ready[kind] if ready and kind in ready else matcher.template(sample)
            for kind, matcher in self._matchers.items()
        }
        for kind, template in templates.items():
            self._caches[kind].put(stored.subject, stored.key, template)
        return templates

    def of(self, stored: Stored) -> Templates | None:
        """Return the templates of a burst or photo, or None where it gives none."""
        if not stored.is_accepted:
            return None
        found = {kind: cache.get(stored.subject, stored.key) for kind, cache in self._caches.items()}
        if all(found.values()):
            return {kind: template for kind, template in found.items() if template}
        try:
            sample = sample_stored(stored, single_frame=self._single_frame)
        except (ThermoguiError, OSError) as error:
            self.problems.append(explain(error))
            return None
        if not isinstance(sample, Rejection):
            return self.of_sample(stored, sample)
        if not self._single_frame:  # an earlier release accepted it
            self.problems.append(
                f"{stored.path}: one presentation no longer passes the quality check ({sample})."
            )
        return None

    def each(self, items: Sequence[Stored], job: Job) -> Iterator[Templates | None]:
        """Yield each item's templates in order, with only a few in memory at a time."""
        lacking = [self._lacks(stored) for stored in items]
        stage, counted = (BUILDING_TEMPLATES, lacking) if any(lacking) else (_LOADING, [True] * len(items))
        done, total = 0, sum(counted)
        with closing(map_ahead(self.of, items)) as made:
            for counts in counted:
                job.report(stage, done, total)
                done += counts
                yield next(made)

    def _lacks(self, stored: Stored) -> bool:
        return stored.is_accepted and not all(
            cache.has(stored.subject, stored.key) for cache in self._caches.values()
        )


def sample_stored(stored: Stored, *, single_frame: bool = False) -> Sample | Rejection:
    if isinstance(stored, StoredPhoto):
        return sample_photo(stored.load(), np.array(stored.facts.points))
    burst = stored.load()
    landmarks = None if stored.landmarks is None else np.array(stored.landmarks)
    trait = stored.header.trait
    if single_frame:  # at random, and the same every time; but an operator's landmarks are on the key frame
        count = len(burst)
        index = int(burst.digest, 16) % count if landmarks is None else TRAITS[trait].key_frame(count)
        burst = Burst.of([burst.frame(index)])
    return sample_burst(burst, trait, Hints(landmarks=landmarks))
