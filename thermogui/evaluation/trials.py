"""Running one method over the splits. It is fitted on each split's gallery, and never sees a probe before."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector
from thermogui.core.frames import DEFAULT_TRAIT, Side
from thermogui.evaluation.metrics import Trial
from thermogui.evaluation.rounds import Rounds
from thermogui.evaluation.scenarios import Hand, Item, Scenario, draw_gallery, people_of, probes_of
from thermogui.recognition.asking import Enrolled
from thermogui.recognition.calibration import Calibration
from thermogui.recognition.decision import decide
from thermogui.recognition.evidence import Evidence, Part, findings_of
from thermogui.recognition.gallery import Gallery
from thermogui.recognition.matcher import (
    Calibrated,
    ClosedSet,
    Matcher,
    Pairwise,
    Reference,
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
        self._rounds = Rounds(matcher, training.job, is_foreign=is_foreign)
        self._matcher = matcher
        self._items = items
        self._templates = templates
        self._training = training
        self._pairwise_lock = Lock()
        self._people = people_of(items)
        self._pairwise: dict[tuple[str, int, int], Vector] = {}
        self._groups: dict[tuple[str, int], list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            if item.is_acquired:
                self._groups[item.side, item.session].append(index)

    def run(
        self, title: str, scenarios: Sequence[Scenario], seeds: Sequence[int]
    ) -> dict[Scenario, list[Trial]]:
        trials: dict[Scenario, list[Trial]] = {scenario: [] for scenario in scenarios}
        rounds = list(product(seeds, dict.fromkeys(scenario.enrolled for scenario in scenarios)))

        def play(which: tuple[int, tuple[int, ...]]) -> dict[Scenario, Trial]:
            seed, sessions = which
            return self._round([one for one in scenarios if one.enrolled == sessions], seed, seed == seeds[0])

        for made in self._rounds.play(title, play, rounds):
            for scenario, trial in made.items():
                trials[scenario].append(trial)
        return trials

    def _round(self, scenarios: Sequence[Scenario], seed: int, is_first: bool) -> dict[Scenario, Trial]:
        """Fit on one split's gallery, and try the scenarios that share it."""
        gallery = draw_gallery(self._items, scenarios[0].enrolled, seed)
        classes = [[self._templates[index] for index in indices] for indices in gallery.values()]
        people = [subject for subject, _ in gallery]
        model = self._matcher.fit(replace(self._training, classes=classes, seed=seed, people=people))
        matcher = self._matcher.with_model(model)
        made = [matcher.references(templates) for templates in classes]
        is_pairwise = not model and all(ours is given for ours, given in zip(made, classes, strict=True))
        references = None if is_pairwise else dict(zip(gallery, made, strict=True))
        trials = {}
        for scenario in scenarios:
            probes = probes_of(self._items, scenario, gallery)
            trial = self._trial(matcher, gallery, references, probes)
            if is_first and isinstance(matcher, Calibrated):
                trial = replace(trial, named=self._named(matcher, matcher.calibration, gallery, probes))
            trials[scenario] = trial
        return trials

    def _trial(
        self,
        matcher: Matcher[Any],
        gallery: dict[Hand, list[int]],
        references: dict[Hand, Sequence[Template]] | None,
        probes: list[int],
    ) -> Trial:
        columns = {hand: column for column, hand in enumerate(gallery)}
        scores = np.full((len(probes), len(gallery)), np.nan, np.float32)
        closed_set = scores.copy() if isinstance(matcher, ClosedSet) else None
        nearest = np.zeros(scores.shape, np.int32)
        # In one order in every process, since a user's matcher may draw at random.
        for side in sorted({self._items[probe].side for probe in probes}):
            rows = [row for row, probe in enumerate(probes) if self._items[probe].side == side]
            hands = [hand for hand in gallery if hand[1] == side]
            enrolled = np.concatenate([gallery[hand] for hand in hands])
            side_probes = [probes[row] for row in rows]
            if references is None:
                table = self._once_a_pair(matcher.scores, side_probes, enrolled.tolist())
            else:
                known = [one for hand in hands for one in references[hand]]
                if isinstance(matcher, Pairwise):
                    cues = self._once_a_pair(matcher.cues, side_probes, enrolled.tolist())
                    table = matcher.scores_from(cues, known)
                elif isinstance(matcher, ClosedSet) and closed_set is not None:
                    both = self._in_batches(partial(_side_by_side, matcher), side_probes, known)
                    table, closed_set[rows] = np.hsplit(both, [len(known)])
                else:
                    table = self._in_batches(matcher.scores, side_probes, known)
            owners = np.array([self._items[index].subject for index in enrolled])
            for hand in hands:
                own = owners == hand[0]
                scores[rows, columns[hand]] = table[:, own].max(axis=1)
                nearest[rows, columns[hand]] = enrolled[own][table[:, own].argmax(axis=1)]
        mates = np.array([columns[self._items[probe].hand] for probe in probes], np.intp)
        hand_people = np.array([self._people[subject] for subject, _ in gallery])
        if closed_set is not None:
            closed_set[np.isnan(scores)] = np.nan
        return Trial(
            scores,
            mates,
            hand_people,
            np.array(probes, np.intp),
            nearest,
            None,
            closed_set,
            chosen_by(matcher),
        )

    def _named(
        self, matcher: Matcher[Any], calibration: Calibration, hands: dict[Hand, list[int]], probes: list[int]
    ) -> NDArray[np.bool_]:
        """Decide on each probe alone as the desk would, and again with its person left out."""
        gallery, sides = Gallery(matcher), {side: Side(side) if side else None for _, side in hands}
        for (subject, side), indices in hands.items():
            for index in indices:
                gallery.add(Reference(subject, str(index), sides[side]), self._templates[index])
        named, part = np.zeros((2, len(probes)), bool), Part(DEFAULT_TRAIT)
        for place, probe in enumerate(probes):
            self._rounds.report()
            subject, side = self._items[probe].hand
            comparison = gallery.compare(self._templates[probe], sides[side])
            for row, query in enumerate((SearchQuery(), SearchQuery(without_people=[subject]))):
                found = findings_of(gallery, comparison, calibration, query)
                people = {code for code, _ in hands}.difference(query.without_people)
                name = decide([Evidence(part, found)], {part: Enrolled(people, None)}, query).subject
                named[row, place] = name is not None if query.without_people else name == subject
        return named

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
            with self._pairwise_lock:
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
