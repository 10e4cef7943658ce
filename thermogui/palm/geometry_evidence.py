"""What two sets of a hand's measures say about identity."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.palm.hand_geometry import BREADTH, LENGTHS, MEASURES, SPANS, WIDTHS

_GROUPS = (LENGTHS, WIDTHS, SPANS, BREADTH)
_MEMBERS = np.array([np.eye(MEASURES, dtype=np.float32)[group].sum(axis=0) for group in _GROUPS])


@dataclass(frozen=True)
class _Spread:
    """Standard deviations of the difference between two presentations' log measures."""

    own: Vector
    groups: Vector


# Tilt along the hand and bent fingers move the lengths together, swelling the widths, and spreading the
# spans. Tilt across the hand is a change of scale with the opposite change in the lengths.
_SAME = _Spread(
    own=np.repeat([0.045, 0.08, 0.035, 0.045, 0.012], [4, 2, 9, 3, 1]).astype(np.float32),
    groups=np.array([0.05, 0.028, 0.02, 0.01], np.float32),
)
_OTHER = _Spread(
    own=np.repeat([0.08, 0.13, 0.055, 0.085, 0.02], [4, 2, 9, 3, 1]).astype(np.float32),
    groups=np.array([0.075, 0.05, 0.025, 0.015], np.float32),
)
_WILD_SQUARE = 9.0
_INDEPENDENCE = 0.7  # neighbouring measures share edges, so their sum would overstate the evidence
# These hold the likelihood ratio between 1/20 and 20, in keeping with an EER of about 11 % on real hands.
_MISMEASURED_SHARE, _LOOKALIKE_SHARE = 0.05, 0.05
_CHUNK = 2048  # references compared at once: few enough to stay in cache


def outline_evidence(probe: Image, references: Image) -> Vector:
    """Return for each of N x 2 x MEASURES references the log-likelihood ratio of same hand to another.

    It is 0 where nothing is comparable.
    """
    parts = np.array_split(references, 1 + len(references) // _CHUNK)
    evidence = _INDEPENDENCE * np.concatenate([_log_ratios(probe, part) for part in parts])
    # Some hands are held so differently that nothing fits, and some people have the same proportions.
    alike = np.logaddexp(evidence, np.log(_MISMEASURED_SHARE)) - np.log1p(_MISMEASURED_SHARE)
    limited: Vector = np.log1p(_LOOKALIKE_SHARE) - np.logaddexp(-alike, np.log(_LOOKALIKE_SHARE))
    return limited.astype(np.float32)


def _log_ratios(probe: Image, references: Image) -> Vector:
    differences = np.subtract(references[:, 0].T, probe[0, :, None], order="C")
    noise = np.square(references[:, 1].T, order="C") + probe[1, :, None] ** 2
    is_known = (~np.isnan(differences)).astype(np.float32)
    differences = np.fmax(differences, 0) + np.fmin(differences, 0)  # faster than nan_to_num
    noise = np.fmax(noise, 0)
    same = _log_likelihood(differences, noise, is_known, _SAME)
    other = _log_likelihood(differences, noise, is_known, _OTHER)
    return same - other


def _log_likelihood(differences: Image, noise: Image, is_known: Image, spread: _Spread) -> Vector:
    """Return the log density of MEASURES x N differences, up to a constant.

    A difference is the sum of a free scale, its group's factor, and its own part. All are Gaussian,
    so the first two are integrated out exactly.
    """
    variances = noise + spread.own[:, None] ** 2
    weights = is_known / variances
    weighted = weights * differences
    group_weights, group_sums = _MEMBERS @ weights, _MEMBERS @ weighted
    factor_variances = spread.groups[:, None] ** 2
    shrinks = 1 / (1 + factor_variances * group_weights)
    scale_weight = (shrinks * group_weights).sum(axis=0) + 1e-6
    scale = (shrinks * group_sums).sum(axis=0) / scale_weight
    shifts = shrinks * (scale + factor_variances * group_sums)
    residuals = differences - _MEMBERS.T @ shifts
    squares = (weights * residuals**2).sum(axis=0) + ((shifts - scale) ** 2 / factor_variances).sum(axis=0)

    # The measure that the others predict worst may be a wild one, and then costs a fixed amount.
    shift_variances = shrinks * factor_variances + shrinks**2 / scale_weight
    unexplained = np.maximum(1 - weights * (_MEMBERS.T @ shift_variances), 0.01)
    worst = (weights * residuals**2 / unexplained).max(axis=0)
    squares -= np.maximum(worst - _WILD_SQUARE, 0)
    volume = (is_known * np.log(variances)).sum(axis=0) + np.log(scale_weight / shrinks.prod(axis=0))
    density: Vector = -(squares + volume) / 2
    return density
