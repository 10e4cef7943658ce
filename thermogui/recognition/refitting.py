"""Fitting a calibration on a study's own people."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector
from thermogui.recognition.calibration import Calibration, Cue
from thermogui.recognition.normalisation import CohortScores, Normalised, normalise

ENOUGH_TO_LOWER = 30
"""People who came back. Fewer show too few look-alikes to say that those are rare."""
UNFITTED = Calibration(
    cues=(Cue(name="score", weight=1, mean=0, spread=1),), tail=15, separation=3, separation_spread=1.5
)
"""Where a method that has no calibration of its own starts."""
_TAILS = (200, 100, 70, 50, 35, 25, 20, 15, 12, 10, 8, 6, 5, 4, 3, 2)
_CHECKED_SHARES = (0.01, 0.003, 0.001, 0.0003, 0.0001)
_FOLDS = 5
_PRIOR_MATES = 15.0  # how many of them the starting calibration counts for


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """One burst of a known person, against a gallery that does not hold it."""

    subject: str
    scores: CohortScores
    is_mate: NDArray[np.bool_]
    """For each person in the gallery. Only a reference from another visit is a mate."""

    def as_stranger(self) -> CohortScores:
        others = ~self.is_mate
        scores = self.scores
        return CohortScores(scores.probe[others], scores.cohort[:, others], scores.is_typical[others])


@dataclass(frozen=True)
class Refitted:
    """A study's calibration."""

    calibration: Calibration
    returning: int
    """People who probed from another visit than they were enrolled from."""
    costs: tuple[float, float] | None = None
    """The Cllr of the calibration that it started from, and its own on people whom it was not fitted on."""


def refit(start: Calibration, rehearsals: Sequence[Rehearsal]) -> Refitted:
    """Fit as much as does better in a cross-validation. Without enough mates that is only a stricter tail."""
    returning = _returning(rehearsals)
    if returning < _FOLDS:
        return Refitted(with_tail(start, rehearsals), returning)
    ways: list[Callable[[Calibration, Sequence[Rehearsal]], Calibration]] = [
        lambda one, _: one,
        _with_separation,
    ]
    if len(start.cues) > 1:
        ways += [_with_weights, lambda one, some: _with_separation(_with_weights(one, some), some)]
    folds = _folds(rehearsals)
    costs = [_cost([(way(start, fitting), held) for fitting, held in folds]) for way in ways]
    fitted = ways[int(np.argmin(costs))](start, rehearsals)
    calibration = with_tail(fitted, rehearsals, may_lower=returning >= ENOUGH_TO_LOWER)
    return Refitted(calibration, returning, (costs[0], min(costs)))


def with_scale(start: Calibration, rehearsals: Sequence[Rehearsal]) -> Calibration:
    """Give each cue the mean and the spread that impostors have here."""
    rows = [one.as_stranger().probe for one in rehearsals]
    means = np.vstack(rows).mean(axis=0)
    spreads = np.vstack([row - row.mean(axis=0) for row in rows if len(row)]).std(axis=0) + 1e-9
    changes = (
        {"mean": float(mean), "spread": float(spread)} for mean, spread in zip(means, spreads, strict=True)
    )
    cues = tuple(cue.model_copy(update=change) for cue, change in zip(start.cues, changes, strict=True))
    return start.model_copy(update={"cues": cues})


def with_tail(start: Calibration, rehearsals: Sequence[Rehearsal], *, may_lower: bool = False) -> Calibration:
    """Take the lightest tail under which impostors pass each mark no more often than it promises."""
    from scipy.special import ndtr  # slow to load

    strangers = [normalise(one.as_stranger(), start) for one in rehearsals if not one.is_mate.all()]
    joined, freedom = np.concatenate([[one.joined, one.freedom] for one in strangers], axis=1)
    pooled, shares = Normalised(np.empty(0), joined, freedom), np.array(_CHECKED_SHARES)

    def holds(tail: float) -> bool:
        counts = (ndtr(-pooled.deviations(tail))[:, None] < shares).sum(axis=0)
        expected = shares * len(joined)
        # A lighter tail than the one that was set on far more people has to hold with room to spare.
        return bool((counts <= (expected / 2 if tail > start.tail else expected + np.sqrt(expected))).all())

    tails = sorted({start.tail, *(tail for tail in _TAILS if may_lower or tail < start.tail)}, reverse=True)
    return start.model_copy(update={"tail": float(next(filter(holds, tails), tails[-1]))})


def stricter_by(usual: Calibration, others: Sequence[Calibration]) -> float:
    """Return the most by which `usual` could outscore the others, near a name in any gallery."""
    statistics = np.arange(2, 30, 0.1)
    grid = Normalised(np.empty(0), statistics, np.full(len(statistics), 100))
    ours, *theirs = (one.log_ratios(grid.deviations(one.tail)) for one in (usual, *others))
    lowest = np.min(theirs, axis=0)
    near_a_name = (lowest > 2) & (lowest < 12)
    return round(float((ours - lowest)[near_a_name].max(initial=0)), 2)


def cllr(mated: Vector, impostor: Vector) -> float:
    """Return the cost of some log-likelihood ratios, in bits: 0 is perfect, and 1 is as good as none."""
    return float(np.logaddexp(0, -mated).mean() + np.logaddexp(0, impostor).mean()) / (2 * math.log(2))


def _with_weights(start: Calibration, rehearsals: Sequence[Rehearsal]) -> Calibration:
    """Weigh the cues by Fisher's discriminant, drawn towards the starting weights."""
    cues = [normalise(one.scores, start).cues for one in rehearsals]
    mated = np.vstack([own[one.is_mate] for own, one in zip(cues, rehearsals, strict=True)])
    impostors = np.vstack([own[~one.is_mate] for own, one in zip(cues, rehearsals, strict=True)])
    covariance = np.cov(impostors.T) + 1e-6 * np.eye(len(start.cues))

    def unit(weights: Vector) -> Vector:
        scaled: Vector = weights / np.sqrt(weights @ covariance @ weights + 1e-12)
        return scaled

    usual, people = np.array([cue.weight for cue in start.cues]), _returning(rehearsals)
    measured = unit(np.linalg.solve(covariance, mated.clip(max=6).mean(axis=0)).clip(0))
    weights = unit(people * measured + _PRIOR_MATES * unit(usual))
    changed = (
        cue.model_copy(update={"weight": min(float(weight), cue.highest_weight)})
        for cue, weight in zip(start.cues, weights, strict=True)
    )
    return start.model_copy(update={"cues": tuple(changed)})


def _with_separation(start: Calibration, rehearsals: Sequence[Rehearsal]) -> Calibration:
    if not (people := _returning(rehearsals)):
        return start
    mated = np.concatenate([_deviations(one, start)[one.is_mate] for one in rehearsals])
    share = people / (people + _PRIOR_MATES)
    spread = float(np.sqrt(max(mated.var() - 1, 0.5)))
    changes = {
        "separation": start.separation + share * (float(mated.mean()) - start.separation),
        "separation_spread": start.separation_spread + share * (spread - start.separation_spread),
    }
    return start.model_copy(update=changes)


def _returning(rehearsals: Sequence[Rehearsal]) -> int:
    return len({one.subject for one in rehearsals if one.is_mate.any()})


def _deviations(rehearsal: Rehearsal, calibration: Calibration) -> Vector:
    return normalise(rehearsal.scores, calibration).deviations(calibration.tail)


def _folds(rehearsals: Sequence[Rehearsal]) -> list[tuple[list[Rehearsal], list[Rehearsal]]]:
    """Split by person, into those to fit on and those held out."""
    people = sorted({one.subject for one in rehearsals})
    held = [set(people[start::_FOLDS]) for start in range(_FOLDS)]
    return [
        (
            [one for one in rehearsals if one.subject not in fold],
            [one for one in rehearsals if one.subject in fold],
        )
        for fold in held
    ]


def _cost(scored: Sequence[tuple[Calibration, Sequence[Rehearsal]]]) -> float:
    pairs = [(by.log_ratios(_deviations(one, by)), one.is_mate) for by, some in scored for one in some]
    ratios, is_mate = (np.concatenate(part) for part in zip(*pairs, strict=True))
    return cllr(ratios[is_mate], ratios[~is_mate])
