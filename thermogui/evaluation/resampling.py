"""Intervals and tests, from resampling people: the comparisons of one person are far from independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.core.quiet import without_warnings
from thermogui.evaluation.metrics import Trial

RESAMPLES = 200
FEW_PEOPLE, FEW_ERRORS = 5, 3
_MAX_WEIGHTS = 4_000_000  # in memory at once
_Z = 1.96

Resampled = dict[str, Vector]
"""Each rate, as splits x draws. The first draw is the people as they are."""


@dataclass(frozen=True)
class Estimate:
    """The mean over the splits, with a 95 % interval."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> str:
        return f"{100 * self.low:.1f}\N{EN DASH}{100 * self.high:.1f}"

    def __str__(self) -> str:
        return f"{100 * self.value:.1f} ({self.interval})"


class Difference(Estimate):
    """One rate less another, which may be negative."""

    @property
    def interval(self) -> str:
        return f"{100 * self.low:.1f} to {100 * self.high:.1f}"


@lru_cache(4)
def people_weights(people: int) -> Vector:
    """Return how often each person is in each draw. All methods meet the same draws, which pairs them."""
    draws = np.random.default_rng(0).multinomial(people, np.full(people, 1 / people), RESAMPLES)
    return np.vstack([np.ones(people), draws]).T.copy()


def resample(trials: Sequence[Trial], people: int, thresholds: Sequence[float] | None = None) -> Resampled:
    """Measure each split in each draw. A rate that some split cannot support is left out."""
    weights = people_weights(people)
    pair_weights = people * weights.size  # one for each pair of people in each draw
    parts = np.array_split(weights, min(1 + pair_weights // _MAX_WEIGHTS, RESAMPLES), axis=1)
    each = []
    for number, kept in enumerate(trials):
        trial = kept.scratch_copy()
        measured = [trial.measure(part, thresholds[number] if thresholds else None) for part in parts]
        each.append({name: np.concatenate([one[name] for one in measured]) for name in measured[0]})
    # The desk's rates are of the first split alone.
    names = [name for name in each[0] if name.startswith("desk") or all(name in own for own in each)]
    return {name: np.array([own[name] for own in each if name in own]) for name in names}


def estimate(resampled: Vector, people: int, attempts: int) -> Estimate:
    """Take the percentiles of the draws, and widen them where resampling cannot show the doubt."""
    means = _over_splits(resampled)
    value, draws = float(means[0]), means[1:][np.isfinite(means[1:])]
    bounds = [value, *np.percentile(draws, [2.5, 97.5])] if draws.size else [value]
    if people < FEW_PEOPLE:
        bounds += _wilson(value, people)
    elif min(value, 1 - value) * attempts < FEW_ERRORS or np.ptp(bounds) < 1e-12:
        bounds += _wilson(value, attempts)
    return Estimate(value, float(min(bounds)), float(max(bounds)))


def paired_test(first: Vector, second: Vector, people: int) -> tuple[Estimate, float] | None:
    """Return the first less the second, and its two-sided p-value; or None with too few people.

    It is a t test, whose standard error is from the same draws of people in the splits that both have.
    """
    from scipy.special import stdtr, stdtrit  # slow to load

    if people < FEW_PEOPLE:
        return None
    splits = min(len(first), len(second))
    differences = _over_splits(first[:splits] - second[:splits])
    value = float(differences[0])
    error = float(np.nanstd(differences[1:], ddof=1) * np.sqrt(people / (people - 1)))
    reach = float(stdtrit(people - 1, 0.975)) * error
    p = 2 * float(stdtr(people - 1, -abs(value) / max(error, 1e-9)))
    # No test on these people can say more than that every one of them went the same way.
    return Difference(value, max(value - reach, -1), min(value + reach, 1)), max(p, 2.0 ** (1 - people))


def _over_splits(resampled: Vector) -> Vector:
    with without_warnings():  # a draw may hold none of the people who probed
        return np.asarray(np.nanmean(resampled, axis=0))


def _wilson(share: float, count: int) -> list[float]:
    count = max(count, 1)
    middle = share + _Z**2 / (2 * count)
    reach = _Z * np.sqrt(max(share * (1 - share), 0) / count + (_Z / (2 * count)) ** 2)
    return [float(np.clip((middle + sign * reach) / (1 + _Z**2 / count), 0, 1)) for sign in (-1, 1)]
