"""From scores to a name, or to the refusal of one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector
from thermogui.core.rejection import Rejection
from thermogui.recognition.threshold import Threshold

TARGET_FPIR = 0.01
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
    key: str = field(default="", compare=False)
    """Of the template that gave the score."""


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    candidates: tuple[Candidate, ...] = ()
    """Best first."""
    threshold: float | None = None
    rejection: Rejection | None = None
    basis: str = ""
    """Where the threshold came from, in words."""
    fpir: float = TARGET_FPIR
    is_against_photos: bool = False
    others: tuple[Candidate, ...] = ()
    """Where some people have only photos and some thermal faces: the best of the other kind."""
    is_combined: bool = False
    """Named by two hands together."""

    @property
    def subject(self) -> str | None:
        return self.candidates[0].subject if self.outcome is Outcome.MATCH else None


@dataclass(frozen=True)
class SearchQuery:
    """What a search is asked."""

    fpir: float = TARGET_FPIR
    """Its share of the false alarms, where one person's turn at the desk may take several searches."""
    claimed: str | None = None
    """Only this person may be named."""
    without_people: Collection[str] = ()
    without_keys: Collection[str] = ()


def decide(
    threshold: Threshold,
    owners: Sequence[str] | NDArray[np.str_],
    scores: Vector,
    searched: int | None = None,
    question: SearchQuery = SearchQuery(),
    *,
    keys: Sequence[str] = (),
    in_cohort: NDArray[np.bool_] | None = None,
) -> Decision:
    """`owners[i]` is the person whose template `keys[i]` scored `scores[i]`.

    `searched` is how many templates could have been named, if not these. Where these are mostly the best of
    many, `in_cohort` marks a fair sample.
    """
    if not len(owners):
        return Decision(Outcome.NO_MATCH)
    ranked: dict[str, Candidate] = {}
    for index in np.argsort(-scores, kind="stable"):
        owner = str(owners[index])
        if owner not in ranked and (len(ranked) < _CANDIDATES or owner == question.claimed):
            ranked[owner] = Candidate(owner, float(scores[index]), keys[index] if keys else "")
        if len(ranked) >= _CANDIDATES and question.claimed in (None, *ranked):
            break
    best, *others = candidates = tuple(ranked.values())

    # Every template is one more chance for a stranger, so each gets its share of the false alarms.
    false_match_rate = question.fpir / (searched or len(owners))
    cohort = scores[(np.asarray(owners) != best.subject) & (True if in_cohort is None else in_cohort)]
    bar = max(threshold.at(false_match_rate), _cohort_threshold(cohort, false_match_rate))
    if np.isinf(bar):
        return Decision(Outcome.UNSURE, candidates, None, basis=threshold.basis)
    if question.claimed not in (None, best.subject) or best.score < bar - threshold.min_margin:
        outcome = Outcome.NO_MATCH
    elif best.score >= bar and (not others or best.score - others[0].score >= threshold.min_margin):
        outcome = Outcome.MATCH
    else:
        outcome = Outcome.UNSURE
    return Decision(outcome, candidates, bar, basis=threshold.basis, fpir=question.fpir)


def combine(first: Decision, second: Decision, threshold: Threshold, people: int, fpir: float) -> Decision:
    """One answer from a person's two hands, neither of which was enough alone.

    How far each score lies from its threshold says how rarely a stranger would reach it. Fisher's method
    then gives how rarely one would reach both, for the same person.
    """
    if first.threshold is None or second.threshold is None:
        return second
    per_decade = max(threshold.at(1e-4) - threshold.at(1e-3), threshold.min_margin / 2)

    def p_value(decision: Decision, score: float) -> float:
        assert decision.threshold is not None
        return float(min(1, decision.fpir / people * 10 ** min(9, (decision.threshold - score) / per_decade)))

    earlier = {candidate.subject: candidate.score for candidate in first.candidates}
    # Someone who is missing from a list scored no more than the last on it.
    totals = {
        subject: sum(
            next((c.score for c in hand.candidates if c.subject == subject), hand.candidates[-1].score)
            for hand in (first, second)
        )
        for subject in {*earlier, *(candidate.subject for candidate in second.candidates)}
    }
    best = second.candidates[0]
    if best.subject not in earlier:
        return second
    both = max(p_value(first, earlier[best.subject]) * p_value(second, best.score), 1e-300)
    lead = totals.pop(best.subject) - max(totals.values(), default=-np.inf)
    is_named = people * both * (1 - np.log(both)) <= fpir and lead >= 2 * threshold.min_margin
    return replace(second, outcome=Outcome.MATCH, is_combined=True) if is_named else second


def _cohort_threshold(cohort: Vector, false_match_rate: float) -> float:
    """What this probe scores against other people, on this camera. It can only raise the bar."""
    if len(cohort) < _SMALLEST_COHORT:
        return -np.inf
    deviations = -NormalDist().inv_cdf(false_match_rate / _COHORT_CAUTION)
    # Student's prediction bound to first order, since the mean and the deviation are only estimates.
    deviations *= 1 + (deviations**2 + 3) / (4 * len(cohort))
    return float(cohort.mean() + deviations * cohort.std(ddof=1))
