"""Error rates in the terms of ISO/IEC 19795-1. People can be weighted, which is how they are resampled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector

Indices = NDArray[np.intp]
_ONCE = np.ones((1, 1))
_FMRS, _FPIRS = (0.01, 0.001), (0.01,)


class Tradeoff:
    """False positives against false negatives, at every threshold that makes a difference.

    Each score may belong to a group, such as a person, so that groups can be weighted.
    """

    def __init__(
        self, genuine: Vector, impostor: Vector, groups: tuple[Indices, Indices] | None = None
    ) -> None:
        self._scores = genuine, impostor
        self._levels = np.unique(genuine)
        self._genuine_bins, self._impostor_bins = self._bins_of(genuine), self._bins_of(impostor)
        one_group = np.zeros(len(genuine), np.intp), np.zeros(len(impostor), np.intp)
        self._genuine_groups, self._impostor_groups = groups or one_group

    def rates(self, genuine_weights: Vector = _ONCE, impostor_weights: Vector = _ONCE) -> "Rates":
        """Return the rates for each column of the weights, which are groups x draws."""
        return Rates(
            false_positive=1 - self._refused(self._impostor_bins, self._impostor_groups, impostor_weights),
            false_negative=self._refused(self._genuine_bins, self._genuine_groups, genuine_weights),
        )

    @property
    def equal_error_threshold(self) -> float:
        """Return the threshold at which the two errors are nearest to equal, midway between two scores."""
        rates = self.rates()
        just_below_levels = np.s_[1:-1:2, 0]
        worse = np.maximum(rates.false_positive, rates.false_negative)[just_below_levels]
        level, scores = self._levels[worse.argmin()], np.concatenate(self._scores)
        lower = scores[scores < level]
        return (float(level) + float(lower.max())) / 2 if lower.size else float(level)

    def _bins_of(self, scores: Vector) -> Indices:
        """Return 2k + 2 for a score that equals the k-th level, and 2k + 1 for one just below it."""
        return 1 + self._levels.searchsorted(scores) + self._levels.searchsorted(scores, "right")

    def _refused(self, bins: Indices, groups: Indices, weights: Vector) -> Vector:
        """Return the share of the scores in each bin or below it; NaN in a draw that holds none."""
        from scipy.sparse import coo_array  # slow to load

        shape = 2 * len(self._levels) + 2, len(weights)
        counts = coo_array((np.ones(len(bins)), (bins, groups)), shape) @ weights
        below: Vector = counts.cumsum(axis=0)
        return _ratio(below, below[-1])


@dataclass(frozen=True)
class Rates:
    """Error rates as the threshold rises, each thresholds x draws. A score at the threshold passes."""

    false_positive: Vector
    false_negative: Vector

    @property
    def equal_error(self) -> Vector:
        """Return where the two cross. Among tied scores that is between two thresholds."""
        gaps, draws = self.false_positive - self.false_negative, np.arange(self.false_positive.shape[1])
        after = (gaps > 0).sum(axis=0)
        lower, upper = self.false_negative[after - 1, draws], self.false_negative[after, draws]
        share = _ratio(gaps[after - 1, draws], gaps[after - 1, draws] - gaps[after, draws])
        return np.asarray(lower + share * (upper - lower))

    def false_negative_at(self, false_positive: Vector | float) -> Vector:
        """Return rates x draws, or for one rate only the draws."""
        first = (self.false_positive > np.asarray(false_positive)[..., None, None] + 1e-12).sum(axis=-2)
        rates = self.false_negative[first, np.arange(self.false_positive.shape[1])]
        return np.where(np.isnan(self.false_positive[0]), np.nan, rates)


@dataclass(frozen=True, eq=False)
class Trial:
    """One split's probes against its enrolled hands."""

    scores: Vector
    """Probes x hands; NaN against the other side, which would be too easy an impostor."""
    mates: Indices
    hand_people: Indices
    """Each hand's person, as a number."""
    probes: Indices
    nearest: NDArray[np.int32]
    """The item behind each score. These two index the evaluation's items."""
    named: NDArray[np.bool_] | None = None
    """2 x probes, at the desk's threshold: identified rightly, and identified at all when non-mated."""
    closed_set: Vector | None = None
    """A classifier's own scores for the same probes and hands."""
    chosen: str = ""
    """What the method chose as it was fitted for this split."""

    def scratch_copy(self) -> "Trial":
        """Return a copy to work on. Its large cached properties go with it, and not with the kept trial."""
        return replace(self)

    def with_probes(self, rows: Indices) -> "Trial":
        scores, mates, probes = self.scores[rows], self.mates[rows], self.probes[rows]
        own = None if self.closed_set is None else self.closed_set[rows]
        return replace(
            self,
            scores=scores,
            mates=mates,
            probes=probes,
            nearest=self.nearest[rows],
            named=None,
            closed_set=own,
        )

    @property
    def probe_people(self) -> Indices:
        return self.hand_people[self.mates]

    @cached_property
    def genuine(self) -> Vector:
        return self.scores[np.arange(len(self.mates)), self.mates]

    @cached_property
    def others(self) -> Vector:
        """The impostors' scores as probes x hands, and elsewhere minus infinity."""
        others = np.where(np.isnan(self.scores), -np.inf, self.scores)
        others[np.arange(len(self.mates)), self.mates] = -np.inf
        return others

    @cached_property
    def impostor_pairs(self) -> tuple[Indices, ...]:
        return np.nonzero(np.isfinite(self.others))

    @property
    def impostor(self) -> Vector:
        return self.others[self.impostor_pairs]

    @cached_property
    def ranks(self) -> Indices:
        """Each probe's rank. A tie counts against the right answer."""
        ranks: Indices = 1 + (self.others >= self.genuine[:, None]).sum(axis=1)
        return ranks

    @cached_property
    def verification(self) -> Tradeoff:
        return Tradeoff(self.genuine, self.impostor)

    @cached_property
    def open_set(self) -> Tradeoff:
        """The trade-off when each probe searches once with its own hand enrolled, and once without."""
        return Tradeoff(*self._searches)

    @property
    def _searches(self) -> tuple[Vector, Vector]:
        return np.where(self.ranks == 1, self.genuine, -np.inf), self.others.max(axis=1)

    def measure(self, weights: Vector, threshold: float | None = None) -> dict[str, Vector]:
        """Return each rate for each column of `weights`, which is people x draws.

        A rate at a false positive rate is left out where one false positive would already exceed that.
        With a `threshold`, the two errors there are added.
        """
        rows, columns = self.impostor_pairs
        owners = self.probe_people
        # An impostor score's group is its pair of people, who weigh as the product of their weights.
        pair_numbers = owners[rows] * len(weights) + self.hand_people[columns]
        pairs, pair_of = np.unique(pair_numbers, return_inverse=True)
        probing, enrolled = np.divmod(pairs, len(weights))
        pair_weights = weights[probing] * weights[enrolled]
        verified = Tradeoff(self.genuine, self.impostor, (owners, pair_of)).rates(weights, pair_weights)

        def share(hits: NDArray[np.bool_], groups: Indices = owners, of: Vector = weights) -> Vector:
            return _ratio(np.bincount(groups, hits, len(of)) @ of, np.bincount(groups, None, len(of)) @ of)

        figures = {"eer": verified.equal_error}
        for fmr in _FMRS:
            if fmr * len(rows) >= 1:
                figures[f"fnmr_at_fmr_{fmr}"] = verified.false_negative_at(fmr)
        figures["rank1"] = share(self.ranks == 1)
        for fpir in _FPIRS:
            if fpir * len(owners) >= 1:
                searched = Tradeoff(*self._searches, (owners, owners)).rates(weights, weights)
                figures[f"fnir_at_fpir_{fpir}"] = searched.false_negative_at(fpir)
        if self.named is not None:
            figures |= {"desk_fnir": share(~self.named[0]), "desk_fpir": share(self.named[1])}
        if self.closed_set is not None:
            closed = replace(self, scores=self.closed_set, closed_set=None).measure(weights)
            figures |= {"closed_set_eer": closed["eer"], "closed_set_rank1": closed["rank1"]}
        if threshold is not None:
            figures["fnmr"] = share(~passes(self.genuine, threshold))
            figures["fmr"] = share(passes(self.impostor, threshold), pair_of, pair_weights)
        return figures


def passes(scores: Vector, threshold: float) -> NDArray[np.bool_]:
    return scores >= np.float64(threshold)  # which may lie between two neighbours in float32


def _ratio(part: Vector, whole: Vector) -> Vector:
    return part / np.where(whole > 0, whole, np.nan)
