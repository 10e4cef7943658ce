"""The enrolled templates of one matcher, and what a probe and a cohort score against them."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from threading import Condition
from typing import Any

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.core.frames import Side
from thermogui.recognition.cohort import Cohort, drawn
from thermogui.recognition.exhaustive import Exhaustive
from thermogui.recognition.matcher import Index, Indexed, Matcher, Reference, Rows, Template
from thermogui.recognition.normalisation import CohortScores
from thermogui.recognition.query import SearchQuery

_TYPICAL_PEOPLE, _LEADING_PEOPLE = 96, 32
_PREPARED_AT_ONCE = 128
# A stranger is lucky with only one burst, but a pattern that is plain at one visit may be gone at another.
_BEST_BURSTS_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Comparison:
    """One probe's raw cues, against each row that could be among the best."""

    side: Side | None
    rows: Rows
    cues: Vector


@dataclass(frozen=True, eq=False)
class Group:
    """People who were enrolled by one camera. Its pictures are all somewhat alike, so each is a cohort."""

    best: list[Reference]
    """The best-scoring reference of each."""
    scores: CohortScores


class _Listing:
    """The rows that are searched for one side, by person. It is made anew when they change."""

    def __init__(self, people: dict[str, list[int]]) -> None:
        self.people = people

    @cached_property
    def rows(self) -> Rows:
        return self.rows_of(self.people)

    @cached_property
    def typical(self) -> set[str]:
        return set(drawn(self.people, _TYPICAL_PEOPLE))

    def rows_of(self, codes: Iterable[str]) -> Rows:
        return np.unique(np.fromiter(chain.from_iterable(self.people.get(c, ()) for c in codes), np.intp))


class Gallery:
    """A probe meets only references of its own side. One thread may enrol while others search."""

    def __init__(self, matcher: Matcher[Any], *, of_photos: bool = False, adapts: bool = False) -> None:
        """With `of_photos` only photos are searched, and the bursts are there as a cohort and to adapt to."""
        self.of_photos = of_photos
        self._matcher = matcher
        index = matcher.index() if isinstance(matcher, Indexed) else Exhaustive(matcher, adapts=adapts)
        self._index: Index = index
        self._references: dict[int, Reference] = {}
        self._smoothness: dict[int, Vector] = {}
        self._rows: dict[str, dict[str, int]] = {}  # by person and key
        self._rows_added = 0
        self._listings: dict[Side | None, _Listing] = defaultdict(lambda: _Listing({}))
        self._cohorts: dict[Side | None, Cohort] = defaultdict(Cohort)
        self._lock = Condition()
        self._searches = 0  # under way; they run beside each other, and a change waits for them

    @property
    def matcher(self) -> Matcher[Any]:
        return self._index.matcher if isinstance(self._index, Exhaustive) else self._matcher

    @property
    def subjects(self) -> dict[Side | None, set[str]]:
        """Return who can be found, by side."""
        with self._lock:
            return {side: set(listing.people) for side, listing in self._listings.items() if listing.people}

    @property
    def is_empty(self) -> bool:
        with self._lock:
            return not any(listing.people for listing in self._listings.values())

    def add(self, reference: Reference, template: Template) -> None:
        with self._changing():
            if reference.key in (own := self._rows.setdefault(reference.subject, {})):
                return
            row = own[reference.key] = self._rows_added
            self._rows_added += 1
            self._references[row] = reference
            if "smoothness" in template:
                self._smoothness[row] = template["smoothness"]
            self._index.put(row, (reference.subject, reference.side), template)
            if not reference.is_photo:
                self._cohorts[reference.side].offer(reference, template)
            elif isinstance(self._index, Exhaustive):
                self._index.expire()
            self._relist(reference.subject, reference.side)

    def remove(self, subject: str, key: str | None = None) -> None:
        """Remove one template, or without a key all of that person's."""
        with self._changing():
            own = self._rows.get(subject, {})
            for row in [own.pop(one) for one in list(own) if key in (None, one)]:
                reference = self._references.pop(row)
                self._smoothness.pop(row, None)
                self._index.drop(row)
                self._cohorts[reference.side].withdraw(reference)
                self._relist(subject, reference.side)

    def rows_of(self, references: Iterable[Reference]) -> Rows:
        """Return their rows, for a `Comparison` whose cues are known already."""
        with self._lock:
            return np.array([self._rows[one.subject][one.key] for one in references], np.intp)

    def prepare(self) -> None:
        """Do a little of what later searches would otherwise have to."""
        with self._lock:
            for side, listing in self._listings.items():
                if listing.people:
                    self._refit()
                    self._prepare_references(listing)
                    cohort = self._cohorts[side]
                    cohort.score(self._index, cohort.unscored(listing.rows)[:_PREPARED_AT_ONCE])

    def compare(self, probe: Template, side: Side | None, claimed: str | None = None) -> Comparison:
        """Score a probe. A claimed person is compared in full, however unlike them it is."""
        with self._lock:
            if not (listing := self._listings[side]).people:
                return Comparison(side, listing.rows, np.empty((0, 0)))
            self._refit()
            self._prepare_references(listing)
            rows, required = listing.rows, listing.rows_of([*listing.typical, claimed or ""])
            self._searches += 1
        try:
            return Comparison(side, *self._index.search(probe, rows, required))
        finally:
            with self._lock:
                self._searches -= 1
                self._lock.notify_all()

    def groups(
        self,
        comparison: Comparison,
        weights: Vector,
        query: SearchQuery,
        elsewhere: Collection[str] = (),
        *,
        with_cohort: bool = True,
    ) -> list[Group]:
        """Pool each person's bursts by the cues' `weights`, and add the cohort's scores.

        People who are sought `elsewhere` are left out, but may still be of the cohort.
        """
        with self._lock:
            self._prepare_references(self._listings[comparison.side])
            found = ((place, self._references.get(row)) for place, row in enumerate(comparison.rows.tolist()))
            used = {
                place: one
                for place, one in found
                if one and query.allows(one) and one.subject not in elsewhere
            }
            cohort = self._cohorts[comparison.side] if with_cohort else Cohort()
            return [
                self._group(comparison, _by_person(alike, used), cohort, weights, query)
                for places in _by_camera(used)
                for alike in self._by_smoothness(places, comparison.rows)
            ]

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            self._lock.wait_for(lambda: not self._searches)
            yield

    def _by_smoothness(self, places: list[int], rows: Rows) -> Iterator[list[int]]:
        """Set apart the pictures that are far smoother than most, as those of a camera that nobody named."""
        if not self._smoothness:
            yield places
            return
        left, smoothness = np.array(places), np.array([self._smoothness[row] for row in rows[places]])
        while len(left):
            usual = np.quantile(smoothness, 0.5, axis=0, method="lower")
            excess = np.linalg.norm(np.maximum(smoothness - usual, 0), axis=1)
            is_usual = excess <= max(1, excess.min())
            yield left[is_usual].tolist()
            left, smoothness = left[~is_usual], smoothness[~is_usual]

    def _group(
        self,
        comparison: Comparison,
        places: dict[str, list[int]],
        cohort: Cohort,
        weights: Vector,
        query: SearchQuery,
    ) -> Group:
        """Make one camera's group. `places` are those of each person's bursts in the comparison."""
        typical, totals = self._listings[comparison.side].typical, comparison.cues @ weights
        best = {code: max(own, key=lambda place: totals[place]) for code, own in places.items()}
        leading = heapq.nlargest(_LEADING_PEOPLE, best, key=lambda code: totals[best[code]])
        people = sorted(places.keys() & {*typical, *leading, query.claimed or ""})
        chosen = np.concatenate([places[code] for code in people])

        scored = zip(cohort.members, cohort.cues(self._index, comparison.rows[chosen]), strict=True)
        members = {member.subject: cues for member, cues in scored if query.allows(member)}
        cues = np.stack([comparison.cues[chosen], *members.values()])
        pooled = _pooled(cues, np.array([len(places[code]) for code in people]), weights)
        pooled[1:][np.equal.outer(np.array(list(members), str), np.array(people))] = np.nan
        scores = CohortScores(pooled[0], pooled[1:], np.array([code in typical for code in people]))
        return Group([self._references[comparison.rows[best[code]]] for code in people], scores)

    def _relist(self, subject: str, side: Side | None) -> None:
        own = {row: self._references[row] for row in self._rows[subject].values()}
        people = self._listings[side].people
        people[subject] = [
            row for row, one in own.items() if (one.side, one.is_photo) == (side, self.of_photos)
        ]
        if not people[subject]:
            del people[subject]
        self._listings[side] = _Listing(people)
        self._cohorts[side].forget_scores(own)  # a matcher may make each reference from them all

    def _refit(self) -> None:
        if isinstance(self._index, Exhaustive) and self._index.refit():
            for cohort in self._cohorts.values():
                cohort.forget_scores()

    def _prepare_references(self, listing: _Listing) -> None:
        if isinstance(self._index, Exhaustive):
            self._index.prepare(listing.rows)


def _by_camera(references: dict[int, Reference]) -> list[list[int]]:
    """Sort places by camera. Frame sizes count too, unless most differ, as crops do."""
    sizes = Counter(one.frame_size for one in references.values())
    by_size = 2 * max(sizes.values(), default=0) >= len(references)
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, one in references.items():
        places[one.camera, one.frame_size if by_size else ""].append(place)
    return list(places.values())


def _by_person(places: list[int], references: dict[int, Reference]) -> dict[str, list[int]]:
    people = defaultdict(list)
    for place in places:
        people[references[place].subject].append(place)
    return people


def _pooled(cues: Vector, counts: Rows, weights: Vector) -> Vector:
    """Turn probes x bursts x cues into probes x people x cues. Each person has `counts` bursts in a row."""
    starts, totals = np.cumsum(counts) - counts, cues @ weights
    is_best = (totals == np.maximum.reduceat(totals, starts, axis=1).repeat(counts, axis=1))[..., None]
    best = np.add.reduceat(cues * is_best, starts, axis=1) / np.add.reduceat(is_best * 1.0, starts, axis=1)
    mean = np.add.reduceat(cues, starts, axis=1) / counts[:, None]
    pooled: Vector = mean + _BEST_BURSTS_SHARE * (best - mean)
    return pooled
