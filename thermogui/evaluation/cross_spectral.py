"""The face paper's protocol: train on some people, and seek the others' faces among their photos."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Protocol, runtime_checkable

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.core.words import counted
from thermogui.evaluation.best_bursts import best_bursts, trial_of
from thermogui.evaluation.metrics import Trial
from thermogui.evaluation.rounds import Rounds
from thermogui.evaluation.scenarios import PHOTO, Item, PhotoScenario, Split
from thermogui.recognition.matcher import Matcher, Template, Training, chosen_by

TRAINING_SHARE = 25 / 60  # as in the face paper
_PEOPLE_DRAWN, _PROBES_DRAWN = 10, 16


@runtime_checkable
class Embedding(Protocol):
    """A matcher that puts photos and thermal faces into one space, which a report can draw."""

    def embedded(self, photos: Sequence[Template], probes: Sequence[Template]) -> Vector: ...


@runtime_checkable
class Separable(Protocol):
    """A matcher that learns the same of the heat with polarisation as without, so one fit serves for both."""

    def polar_and_thermal_scores(
        self, probes: Sequence[Template], references: Sequence[Template]
    ) -> tuple[Vector, Vector]:
        """Return `scores`, and what they would be if the probes had no polarisation."""


@dataclass(frozen=True, eq=False)
class Embedded:
    """Some test people's faces in a method's own space. Each person's first row is their photo."""

    owners: list[str]
    rows: Vector


class Splitter:
    """Divides those with a photo and a thermal face into people to train on and people to test."""

    def __init__(self, items: Sequence[Item], never_tested: set[str], training_people: int | None) -> None:
        self.items = items
        self._never_tested = never_tested
        self.photos: dict[str, list[int]] = defaultdict(list)
        self.frames: dict[str, list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            if item.is_acquired:
                (self.photos if item.session == PHOTO else self.frames)[item.subject].append(index)
        self._paired = [code for code in self.photos if code in self.frames]
        wanted = round(TRAINING_SHARE * len(self._paired)) if training_people is None else training_people
        self._training = max(wanted, len(never_tested & set(self._paired)))

    @property
    def is_possible(self) -> bool:
        return len(self._paired) - self._training >= 2

    @property
    def note(self) -> str:
        pairs = len(self._paired)
        known = len(self._never_tested & set(self._paired))
        if not self.is_possible:
            return (
                f"Matching against photos needs two people to test who each have a photo and a thermal face. "
                f"The study has {counted(pairs, 'such person')}, "
                f"of whom {min(pairs, self._training)} would be trained on."
            )
        earlier = (
            f" Never tested, for being in a pretraining study: {counted(known, 'person')}." if known else ""
        )
        tested = pairs - self._training
        trained = counted(self._training, "person")
        return f"Each split trains on {trained}, and tests on {tested} others.{earlier}"

    def draw(self, seed: int) -> tuple[list[str], list[str]]:
        """Return the people to train on, and those to test."""
        order = np.random.default_rng(seed).permutation(len(self._paired))
        shuffled = [self._paired[index] for index in order]
        shuffled.sort(key=lambda code: code not in self._never_tested)  # those go first, and so train
        return shuffled[: self._training], shuffled[self._training :]

    def split(self, number: int, seed: int) -> Split:
        training, testing = self.draw(seed)
        probes = [index for code in testing for index in self.frames[code]]
        learnt = [index for code in training for index in self.photos[code] + self.frames[code]]
        return Split(PhotoScenario(False), number, list(map(self.gallery_of, testing)), probes, learnt)

    def gallery_of(self, code: str) -> list[int]:
        return [index for index in self.photos[code] if self.items[index].is_neutral] or self.photos[code]


class Trials:
    """Runs a matcher on each split. It sees no test person; with nobody to train on, only their photos."""

    def __init__(
        self,
        matcher: Matcher[Any],
        splitter: Splitter,
        templates: Sequence[Template],
        unpolarised: Sequence[Template],
        shared: Training,
        *,
        is_foreign: bool = False,
    ) -> None:
        self._matcher = matcher
        self._splitter = splitter
        self._templates, self._unpolarised = templates, unpolarised
        self._shared = shared
        self._rounds = Rounds([matcher], shared.job, is_foreign=is_foreign)
        self._is_polar = [len(a) > len(b) for a, b in zip(templates, unpolarised, strict=True)]
        is_all_polar = all(self._is_polar[index] for own in splitter.frames.values() for index in own)
        self._is_fitted_once = is_all_polar and isinstance(matcher, Separable)
        self.embedding: Embedded | None = None

    def of(self, title: str, seeds: Sequence[int]) -> dict[PhotoScenario, list[Trial]]:
        kinds = (True,) if self._is_fitted_once else (True, False)  # with polarisation, and without
        rounds = [(polar, seed) for polar in kinds for seed in seeds if self._probes(polar, seed)]
        played = self._rounds.play(title, lambda one: self._round(*one, is_first=one == rounds[0]), rounds)
        trials: dict[PhotoScenario, list[Trial]] = defaultdict(list)
        for case, trial in chain.from_iterable(played):
            trials[case].append(trial)
        return {case: trials[case] for case in sorted(trials, key=lambda case: not case.is_polar)}

    def _round(self, polar: bool, seed: int, *, is_first: bool) -> list[tuple[PhotoScenario, Trial]]:
        splitter, templates = self._splitter, self._templates if polar else self._unpolarised
        training, testing = splitter.draw(seed)
        galleries, probes = [splitter.gallery_of(code) for code in testing], self._probes(polar, seed)
        # With no pairs there are still the enrolled photos.
        learnt = [splitter.photos[code] + self._frames(code, polar) for code in training] or galleries
        classes = [[templates[index] for index in own] for own in learnt]
        model = self._matcher.fit(replace(self._shared, classes=classes, seed=seed))
        matcher = self._matcher.with_model(model)
        references = [one for own in galleries for one in matcher.references([templates[i] for i in own])]
        shown = [templates[index] for index in probes]
        if self._is_fitted_once and isinstance(matcher, Separable):
            with_polarisation, without = matcher.polar_and_thermal_scores(shown, references)
            tables = {True: with_polarisation, False: without}
        else:
            tables = {polar: matcher.scores(shown, references)}
        if is_first and isinstance(matcher, Embedding):
            photos = [own[0] for own in galleries[:_PEOPLE_DRAWN]]
            faces = [i for code in testing[:_PEOPLE_DRAWN] for i in self._frames(code, polar)[:_PROBES_DRAWN]]
            points = matcher.embedded([templates[i] for i in photos], [templates[i] for i in faces])
            self.embedding = Embedded([splitter.items[index].subject for index in photos + faces], points)
        wholes = {
            kind: self._trial(one, galleries, probes, chosen_by(matcher)) for kind, one in tables.items()
        }
        return [pair for kind, whole in wholes.items() for pair in self._by_case(whole, kind)]

    def _frames(self, code: str, polar: bool) -> list[int]:
        return [index for index in self._splitter.frames[code] if self._is_polar[index] or not polar]

    def _probes(self, polar: bool, seed: int) -> list[int]:
        _, testing = self._splitter.draw(seed)
        return [index for code in testing for index in self._frames(code, polar)]

    def _by_case(self, whole: Trial, is_polar: bool) -> Iterator[tuple[PhotoScenario, Trial]]:
        items = self._splitter.items
        ranges_m = sorted({item.range_m for item in items if item.range_m})
        cases = [PhotoScenario(is_polar), PhotoScenario(is_polar, has_expression=True)]
        for case in cases + [PhotoScenario(is_polar, False, range_m) for range_m in ranges_m]:
            if (rows := np.flatnonzero([case.covers(items[index]) for index in whole.probes])).size:
                yield case, whole.with_probes(rows)

    def _trial(self, scores: Vector, galleries: list[list[int]], probes: list[int], chosen: str) -> Trial:
        best = best_bursts(np.nan_to_num(scores).astype(np.float32), galleries)
        return replace(trial_of(self._splitter.items, galleries, probes, *best), chosen=chosen)
