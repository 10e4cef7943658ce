"""From scores to a name, or to the refusal of one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector
from thermogui.core.rejection import Rejection
from thermogui.recognition.calibration import Threshold

TARGET_FPIR = 0.01
"""FPIR: the share of non-mated searches that may identify someone, whatever the gallery's size."""

_MAX_CANDIDATES = 5
_MIN_COHORT = 12
_COHORT_CAUTION = 10  # impostor scores have a heavier tail than the normal curve fitted to them


class Outcome(StrEnum):
    """How a search ended."""

    MATCH = "match"
    UNSURE = "unsure"
    NO_MATCH = "no_match"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Candidate:
    """An enrolled person, with their best score."""

    subject: str
    score: float
    key: str = field(default="", compare=False)
    """Of the template that gave the score."""


@dataclass(frozen=True)
class Decision:
    """The answer to one search, with the grounds for it."""

    outcome: Outcome
    candidates: tuple[Candidate, ...] = ()
    """Best first."""
    threshold: float | None = None
    rejection: Rejection | None = None
    basis: str = ""
    """Where the threshold came from, in words."""
    fpir: float = TARGET_FPIR
    gallery: str = ""
    """The name of the gallery that the candidates are from."""
    others: tuple[Candidate, ...] = ()
    """Where two galleries were searched: the best of the other one."""
    is_combined: bool = False
    """Identified by two hands together."""

    @property
    def subject(self) -> str | None:
        return self.candidates[0].subject if self.outcome is Outcome.MATCH else None


@dataclass(frozen=True)
class SearchQuery:
    """What a search is asked."""

    fpir: float = TARGET_FPIR
    """Its share of the FPIR, where one person's turn at the desk may take several searches."""
    claimed: str | None = None
    """Only this person may be identified."""
    without_people: Collection[str] = ()
    without_keys: Collection[str] = ()


def decide(
    threshold: Threshold,
    owners: Sequence[str] | NDArray[np.str_],
    scores: Vector,
    searched: int | None = None,
    query: SearchQuery = SearchQuery(),
    *,
    keys: Sequence[str] = (),
    in_cohort: NDArray[np.bool_] | None = None,
) -> Decision:
    """Decide on the best candidate. `owners[i]` is the person whose template `keys[i]` scored `scores[i]`.

    `searched` is how many templates could have matched, if not these. Where these are mostly the best of
    many, `in_cohort` marks a fair sample.
    """
    if not len(owners):
        return Decision(Outcome.NO_MATCH)
    ranked: dict[str, Candidate] = {}
    for index in np.argsort(-scores, kind="stable"):
        owner = str(owners[index])
        if owner not in ranked and (len(ranked) < _MAX_CANDIDATES or owner == query.claimed):
            ranked[owner] = Candidate(owner, float(scores[index]), keys[index] if keys else "")
        if len(ranked) >= _MAX_CANDIDATES and query.claimed in (None, *ranked):
            break
    candidates = tuple(ranked.values())
    best, *others = candidates

    # Every template is one more chance for an impostor, so each gets its share of the FPIR.
    false_match_rate = query.fpir / (searched or len(owners))
    is_impostor = np.asarray(owners) != best.subject
    cohort = scores[is_impostor if in_cohort is None else is_impostor & in_cohort]
    needed = max(threshold.at(false_match_rate), _cohort_threshold(cohort, false_match_rate))
    if np.isinf(needed):
        return Decision(Outcome.UNSURE, candidates, None, basis=threshold.basis)
    if query.claimed not in (None, best.subject) or best.score < needed - threshold.min_margin:
        outcome = Outcome.NO_MATCH
    elif best.score >= needed and (not others or best.score - others[0].score >= threshold.min_margin):
        outcome = Outcome.MATCH
    else:
        outcome = Outcome.UNSURE
    return Decision(outcome, candidates, needed, basis=threshold.basis, fpir=query.fpir)


def _cohort_threshold(cohort: Vector, false_match_rate: float) -> float:
    """Return the lowest threshold that this probe's scores against other people allow, on this camera."""
    if len(cohort) < _MIN_COHORT:
        return -np.inf
    deviations = -NormalDist().inv_cdf(false_match_rate / _COHORT_CAUTION)
    # Student's prediction bound to first order, since the mean and the deviation are only estimates.
    deviations *= 1 + (deviations**2 + 3) / (4 * len(cohort))
    return float(cohort.mean() + deviations * cohort.std(ddof=1))
