"""Error rates in the terms of ISO/IEC 19795-1. People can be weighted, which is how they are resampled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector

Indices = NDArray[np.intp]


class Tradeoff:
    """False positives against false negatives, at every threshold that makes a difference."""

    def __init__(self, genuine: Vector, impostor: Vector) -> None:
        thresholds, self._genuine_bin = np.unique(genuine, return_inverse=True)
        self._impostor_bin = np.searchsorted(thresholds, impostor, side="right")
        self._bins = len(thresholds) + 1

    def rates(self, genuine_weights: Vector | None = None, impostor_weights: Vector | None = None) -> "Rates":
        genuine = np.bincount(self._genuine_bin + 1, genuine_weights, self._bins).cumsum()
        impostor = np.bincount(self._impostor_bin, impostor_weights, self._bins).cumsum()
        if not (genuine[-1] and impostor[-1]):
            return Rates(np.full(1, np.nan), np.full(1, np.nan))
        return Rates(1 - impostor / impostor[-1], genuine / genuine[-1])


@dataclass(frozen=True)
class Rates:
    """Error rates as the threshold rises. A score at the threshold passes."""

    false_positive: Vector
    false_negative: Vector

    @property
    def equal_error(self) -> float:
        return float(np.maximum(self.false_positive, self.false_negative).min())

    def false_negative_at(self, false_positive: Vector | float) -> Vector:
        first = np.searchsorted(-self.false_positive, -np.asarray(false_positive) - 1e-12)
        rates: Vector = self.false_negative[np.minimum(first, len(self.false_negative) - 1)]
        return rates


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

    @cached_property
    def genuine(self) -> Vector:
        return self.scores[np.arange(len(self.mates)), self.mates]

    @cached_property
    def others(self) -> Vector:
        others = np.nan_to_num(self.scores, nan=-np.inf)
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
        return Tradeoff(np.where(self.ranks == 1, self.genuine, -np.inf), self.others.max(axis=1))

    def measure(self, people_weights: Vector) -> dict[str, float]:
        weights = people_weights[self.hand_people[self.mates]]
        rows, columns = self.impostor_pairs
        pairs = self.verification.rates(weights, weights[rows] * people_weights[self.hand_people[columns]])

        def share(hits: NDArray[np.bool_]) -> float:
            return float(weights @ hits / weights.sum()) if weights.any() else np.nan

        figures = {
            "eer": pairs.equal_error,
            "fnmr_at_fmr_0.01": float(pairs.false_negative_at(0.01)),
            "fnmr_at_fmr_0.001": float(pairs.false_negative_at(0.001)),
            "rank1": share(self.ranks == 1),
            "fnir_at_fpir_0.01": float(self.open_set.rates(weights, weights).false_negative_at(0.01)),
        }
        if self.named is not None:
            figures |= {"desk_fnir": share(~self.named[0]), "desk_fpir": share(self.named[1])}
        return figures
