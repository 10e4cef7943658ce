"""Levels of an image. Two-class thresholds are computed on a histogram, whatever its size."""

import math
from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Image, Vector

_BINS = 256
_EM_STEPS = 20


@dataclass(frozen=True)
class Histogram:
    """The share of an image's pixels at each of 256 levels."""

    levels: Vector
    weights: Vector

    @classmethod
    def of(cls, values: Image) -> "Histogram":
        low, high = float(values.min()), float(values.max())
        step = max(high - low, 1e-3) / (_BINS - 1)
        weights = np.bincount(((values.ravel() - low) / step + 0.5).astype(np.intp), minlength=_BINS)
        return cls(low + step * np.arange(_BINS), weights / values.size)

    def above(self, level: float) -> "Histogram":
        return Histogram(self.levels, self.weights * (self.levels > level))

    def below(self, level: float) -> "Histogram":
        return Histogram(self.levels, self.weights * (self.levels <= level))

    def quantile(self, share: float) -> float:
        cumulative = np.cumsum(self.weights)
        return float(self.levels[np.searchsorted(cumulative, share * cumulative[-1])])


def quantile(values: Image, share: float) -> float:
    """Return numpy's quantile, without an overhead that outweighs the work on a few hundred values."""
    ordered = np.sort(values, axis=None)
    place = share * (values.size - 1)
    low = float(ordered[math.floor(place)])
    high = float(ordered[math.ceil(place)])
    return low + (high - low) * (place % 1)


def otsu_threshold(histogram: Histogram) -> float:
    """Return the level that maximises the variance between the classes; the middle one where several tie."""
    below = np.cumsum(histogram.weights)
    moment = np.cumsum(histogram.weights * (histogram.levels - histogram.levels[0]))
    between = (moment[-1] * below - moment * below[-1]) ** 2 / (below * (below[-1] - below) + 1e-12)
    half_bin = (histogram.levels[1] - histogram.levels[0]) / 2
    return float(histogram.levels[between >= between.max() * (1 - 1e-9)].mean() + half_bin)


def gmm_threshold(histogram: Histogram) -> float:
    """Return the level from which the warmer of two fitted Gaussians is the likelier. EM starts from Otsu."""
    levels, start = histogram.levels, otsu_threshold(histogram)
    bins = np.arange(len(levels), dtype=np.float64)
    powers = np.stack([np.ones_like(bins), bins, bins**2])
    weighted_powers = powers * histogram.weights
    totals = weighted_powers.sum(axis=1)
    warmth = (levels > start).astype(np.float64)  # each level's share in the warmer Gaussian
    for _ in range(_EM_STEPS):
        moments = weighted_powers.dot(warmth)
        cool_mean, cool_density = _gaussian(*(totals - moments).tolist())
        _, warm_density = _gaussian(*moments.tolist())
        half_log_odds = [(warm - cool) / 2 for warm, cool in zip(warm_density, cool_density, strict=True)]
        warmth = 0.5 + 0.5 * np.tanh(np.dot(half_log_odds, powers))
    warm = levels[(bins > cool_mean) & (warmth > 0.5)]
    return float(warm[0]) if warm.size else start


def _gaussian(share: float, moment: float, second_moment: float) -> tuple[float, list[float]]:
    """Return a class's mean, and its log density as a polynomial, in bins. It spans at least one."""
    share = max(share, 0) + 1e-12
    mean = moment / share
    variance = max(second_moment / share - mean**2, 0) + 1
    constant = math.log(share / math.sqrt(variance)) - mean**2 / (2 * variance)
    return mean, [constant, mean / variance, -1 / (2 * variance)]
