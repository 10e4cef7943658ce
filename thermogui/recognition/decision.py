"""From scores to a name, or to the refusal of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector
from thermogui.core.rejection import Rejection
from thermogui.recognition.threshold import Threshold

FALSE_ALARM_RATE = 0.01
"""FPIR: the share of strangers' searches that may name someone, whatever the gallery's size."""

_CANDIDATES = 5
_SMALLEST_COHORT = 12
_COHORT_CAUTION = 10  # impostor scores have a heavier tail than the normal curve fitted to them


class Outcome(StrEnum):
    MATCH = "match"
    UNSURE = "unsure"
    NO_MATCH = "no_match"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Candidate:
    subject: str
    score: float


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    candidates: tuple[Candidate, ...] = ()
    """Best first."""
    threshold: float | None = None
    rejection: Rejection | None = None
    basis: str = ""
    """Where the threshold came from, in words."""

    @property
    def subject(self) -> str | None:
        return self.candidates[0].subject if self.outcome is Outcome.MATCH else None


def decide(
    threshold: Threshold,
    owners: Sequence[str] | NDArray[np.str_],
    scores: Vector,
    searched: int | None = None,
) -> Decision:
    """`owners[i]` is the person whose template scored `scores[i]`, among `searched` templates if not all."""
    if not len(owners):
        return Decision(Outcome.NO_MATCH)
    best_scores: dict[str, float] = {}
    for index in np.argsort(-scores, kind="stable"):
        best_scores.setdefault(str(owners[index]), float(scores[index]))
        if len(best_scores) == _CANDIDATES:
            break
    best, *others = candidates = tuple(Candidate(*item) for item in best_scores.items())

    # Every template is one more chance for a stranger, so each gets its share of the false alarms.
    false_match_rate = FALSE_ALARM_RATE / (searched or len(owners))
    cohort = scores[np.asarray(owners) != best.subject]
    bar = max(threshold.at(false_match_rate), _cohort_threshold(cohort, false_match_rate))
    if np.isinf(bar):
        return Decision(Outcome.UNSURE, candidates, None, basis=threshold.basis)
    if best.score >= bar and (not others or best.score - others[0].score >= threshold.lead):
        return Decision(Outcome.MATCH, candidates, bar, basis=threshold.basis)
    outcome = Outcome.UNSURE if best.score >= bar - threshold.lead else Outcome.NO_MATCH
    return Decision(outcome, candidates, bar, basis=threshold.basis)


def _cohort_threshold(cohort: Vector, false_match_rate: float) -> float:
    """What this probe scores against other people, on this camera. It can only raise the bar."""
    if len(cohort) < _SMALLEST_COHORT:
        return -np.inf
    deviations = -NormalDist().inv_cdf(false_match_rate / _COHORT_CAUTION)
    # Student's prediction bound to first order, since the mean and the deviation are only estimates.
    deviations *= 1 + (deviations**2 + 3) / (4 * len(cohort))
    return float(cohort.mean() + deviations * cohort.std(ddof=1))
