"""Running one method over the splits. It is fitted on each split's gallery, and never sees a probe before."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector
from thermogui.core.frames import DEFAULT_TRAIT, Side
from thermogui.evaluation.best_bursts import best_bursts, trial_of
from thermogui.evaluation.metrics import Trial
from thermogui.evaluation.rounds import Rounds
from thermogui.evaluation.scenarios import AnyScenario, Item, Split
from thermogui.recognition.asking import Enrolled
from thermogui.recognition.calibration import Calibration
from thermogui.recognition.decision import decide
from thermogui.recognition.evidence import Evidence, Part, findings_of
from thermogui.recognition.gallery import Comparison, Gallery
from thermogui.recognition.matcher import (
    Calibrated,
    ClosedSet,
    Matcher,
    Pairwise,
    Reference,
    Remembering,
    Template,
    Training,
    chosen_by,
)
from thermogui.recognition.query import SearchQuery

_PROBES_AT_ONCE = 128
_Compare = Callable[[Sequence[Template], Sequence[Template]], Vector]


class Trials:
    """Scores one method's probes against the gallery of each split."""

    def __init__(
        self,
        matcher: Matcher[Any],
        items: Sequence[Item],
        templates: Sequence[Template],
        training: Training,
        *,
        is_foreign: bool = False,
    ) -> None:
        """`training` is what all fits share. A foreign matcher, the user's, may be slow or draw at random."""
        self._probes_at_once = 1 if is_foreign else _PROBES_AT_ONCE  # Cancel is looked at between batches
        self._rounds = Rounds([matcher], training.job, is_foreign=is_foreign)
        self._matcher = matcher.with_memo(training.memo) if isinstance(matcher, Remembering) else matcher
        self._items = items
        self._templates = templates
        self._training = training
        self._pairwise: dict[tuple[str, int, int], Vector] = {}
        """By the side, the session that probes and the one that is enrolled."""
        self._pairwise_locks: dict[tuple[str, int, int], Lock] = {}
        self._groups: dict[tuple[str, int], list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            if item.is_acquired:
                self._groups[item.side, item.session].append(index)

    def run(
        self, title: str, splits: Sequence[Split], seeds: Sequence[int]
    ) -> dict[AnyScenario, list[Trial]]:
        """Try each scenario's first splits, one for each seed. Those with the same gallery share a fit."""
        rounds: dict[tuple[int, tuple[int, ...]], list[Split]] = defaultdict(list)
        for split in sorted(splits, key=lambda split: split.number):
            if split.number <= len(seeds):
                rounds[split.number, tuple(split.enrolled)].append(split)
        alike = list(rounds.values())
        played = self._rounds.play(title, lambda some: self._round(some, seeds[some[0].number - 1]), alike)
        trials: dict[AnyScenario, list[Trial]] = {split.scenario: [] for split in splits}
        for split, trial in zip(chain(*alike), chain(*played), strict=True):
            trials[split.scenario].append(trial)
        return trials

    def _round(self, splits: Sequence[Split], seed: int) -> list[Trial]:
        """Fit on one gallery, and try the splits that share it."""
        hands = splits[0].gallery
        classes = [[self._templates[index] for index in own] for own in hands]
        people = [self._items[own[0]].subject for own in hands]
        model = self._matcher.fit(replace(self._training, classes=classes, seed=seed, people=people))
        matcher = self._matcher.with_model(model)
        made = [matcher.references(templates) for templates in classes]
        learns_nothing = not model and all(ours is given for ours, given in zip(made, classes, strict=True))
        trials = [self._trial(matcher, split, None if learns_nothing else made) for split in splits]
        if splits[0].number > 1 or not isinstance(matcher, Calibrated):
            return trials
        gallery = Gallery(matcher)
        for index in splits[0].enrolled:
            gallery.add(self._reference(index), self._templates[index])
        named = (self._named(gallery, matcher.calibration, split) for split in splits)
        return [replace(trial, named=own) for trial, own in zip(trials, named, strict=True)]

    def _trial(
        self, matcher: Matcher[Any], split: Split, references: Sequence[Sequence[Template]] | None
    ) -> Trial:
        scores = np.full((len(split.probes), len(split.gallery)), np.nan, np.float32)
        closed_set = scores.copy() if isinstance(matcher, ClosedSet) else None
        nearest = np.zeros(scores.shape, np.intp)
        for rows, columns in self._by_side(split):
            probes, hands = [split.probes[row] for row in rows], [split.gallery[one] for one in columns]
            enrolled = list(chain(*hands))
            if references is None:
                table = self._once_a_pair(matcher.scores, probes, enrolled)
            else:
                known = [one for column in columns for one in references[column]]
                if isinstance(matcher, Pairwise):
                    table = matcher.scores_from(self._once_a_pair(matcher.cues, probes, enrolled), known)
                elif isinstance(matcher, ClosedSet) and closed_set is not None:
                    both = self._in_batches(partial(_side_by_side, matcher), probes, known)
                    table, closed_set[rows] = np.hsplit(both, [len(known)])
                else:
                    table = self._in_batches(matcher.scores, probes, known)
            cells = np.ix_(rows, columns)
            scores[cells], nearest[cells] = best_bursts(table, hands)
        if closed_set is not None:
            closed_set[np.isnan(scores)] = np.nan
        trial = trial_of(self._items, split.gallery, split.probes, scores, nearest)
        return replace(trial, closed_set=closed_set, chosen=chosen_by(matcher))

    def _by_side(self, split: Split) -> Iterator[tuple[list[int], list[int]]]:
        """Yield the rows of one side's probes, and the columns of its hands."""
        # In one order in every process, since a user's matcher may draw at random.
        for side in sorted({self._items[probe].side for probe in split.probes}):
            rows = [row for row, probe in enumerate(split.probes) if self._items[probe].side == side]
            yield rows, [n for n, own in enumerate(split.gallery) if self._items[own[0]].side == side]

    def _named(self, gallery: Gallery, calibration: Calibration, split: Split) -> NDArray[np.bool_]:
        """Decide on each probe alone as the desk would, and again with its person left out."""
        named, part = np.zeros((2, len(split.probes)), bool), Part(DEFAULT_TRAIT)
        everyone = {self._items[own[0]].subject for own in split.gallery}

        def name_for(comparison: Comparison, query: SearchQuery) -> str | None:
            evidence = Evidence(part, findings_of(gallery, comparison, calibration, query))
            people = everyone.difference(query.without_people)
            return decide([evidence], {part: Enrolled(people, None)}, query).subject

        for row, comparison in self._comparisons(gallery, split):
            self._rounds.report()
            subject = self._items[split.probes[row]].subject
            named[0, row] = name_for(comparison, SearchQuery()) == subject
            named[1, row] = name_for(comparison, SearchQuery(without_people=[subject])) is not None
        return named

    def _comparisons(self, gallery: Gallery, split: Split) -> Iterator[tuple[int, Comparison]]:
        """Yield each probe's row with its cues, which a pairwise matcher has given already."""
        for rows, columns in self._by_side(split):
            probes = [split.probes[row] for row in rows]
            side = self._reference(probes[0]).side
            if isinstance(matcher := gallery.matcher, Pairwise):
                enrolled = [index for column in columns for index in split.gallery[column]]
                known = gallery.rows_of(map(self._reference, enrolled))
                cues = self._once_a_pair(matcher.cues, probes, enrolled)
                comparisons = (Comparison(side, known, own) for own in cues)
            else:
                comparisons = (gallery.compare(self._templates[probe], side) for probe in probes)
            yield from zip(rows, comparisons, strict=True)

    def _reference(self, index: int) -> Reference:
        item = self._items[index]
        return Reference(item.subject, str(index), Side(item.side) if item.side else None)

    def _in_batches(self, compare: _Compare, probes: Sequence[int], references: Sequence[Template]) -> Vector:
        parts = []
        for start in range(0, len(probes), self._probes_at_once):
            self._rounds.report()
            batch = [self._templates[index] for index in probes[start : start + self._probes_at_once]]
            parts.append(compare(batch, references))
        return np.concatenate(parts)

    def _once_a_pair(self, compare: _Compare, probes: list[int], enrolled: list[int]) -> Vector:
        """Return probes x enrolled, for a method that learns nothing and so finds the same in every split."""
        side = self._items[probes[0]].side
        probed = self._items[probes[0]].session
        everyone = self._groups[side, probed]
        parts, columns = [], []
        for session in sorted({self._items[index].session for index in enrolled}):
            known = self._groups[side, session]
            key = (side, probed, session)
            with self._pairwise_locks.setdefault(key, Lock()):
                if key not in self._pairwise:
                    references = [self._templates[index] for index in known]
                    self._pairwise[key] = self._in_batches(compare, everyone, references)
            here = np.flatnonzero(np.isin(enrolled, known))
            places = np.searchsorted(everyone, probes), np.searchsorted(known, np.array(enrolled)[here])
            parts.append(self._pairwise[key][np.ix_(*places)])
            columns.append(here)
        return np.hstack(parts, dtype=np.float32)[:, np.argsort(np.concatenate(columns))]


def _side_by_side(matcher: ClosedSet, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
    return np.hstack(matcher.scores_and_class_scores(probes, references))
