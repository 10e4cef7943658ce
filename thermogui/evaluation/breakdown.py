"""A result taken apart, by group or by person, and set against another method's."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from thermogui.evaluation.covariates import Covariate
from thermogui.evaluation.metrics import passes
from thermogui.evaluation.resampling import Estimate, paired_test, resample
from thermogui.evaluation.results import (
    Evaluation,
    GroupResult,
    Result,
    estimates,
    failure_to_acquire,
    probing_people,
)
from thermogui.evaluation.scenarios import people_of

GROUP_TITLES = {"eer": "EER", "fnmr": "FNMR", "fmr": "FMR", "rank1": "Rank-1", "fta": "Failure to acquire"}
PAIRED_FIGURES = ("eer", "rank1")


@dataclass(frozen=True)
class PersonResult:
    """One person's errors over all splits, at the threshold of each split's equal error rate."""

    subject: str
    probes: int
    refused: int
    """Bursts that failed the quality check."""
    fnmr: float | None
    fmr_as_probe: float | None
    """How often they pass for someone else."""
    fmr_as_reference: float | None
    """How often someone else passes for them."""
    rank1: float | None
    mean_genuine_score: float | None


@dataclass(frozen=True)
class Paired:
    """How one rate of a method differs from that of another, on the same people and splits."""

    result: Result
    baseline: Result
    figure: str
    difference: Estimate | None
    p: float | None
    """These two are None with too few people."""

    @property
    def splits(self) -> int:
        return min(len(self.result.trials), len(self.baseline.trials))


def by_group(evaluation: Evaluation, result: Result, covariate: Covariate) -> list[GroupResult]:
    """Split a result. That is done once, however many tables and charts show it."""
    if covariate not in result.groups:
        members = covariate.groups(evaluation.items, result.scenario)
        result.groups[covariate] = [_group(evaluation, result, label, own) for label, own in members.items()]
    return result.groups[covariate]


def by_person(evaluation: Evaluation, result: Result) -> list[PersonResult]:
    """Return everyone's errors, those who are missed most first."""
    people = people_of(evaluation.items)
    sums = np.zeros((5, 2, len(people)))  # for each of a PersonResult's means: the total, and the count
    for kept, threshold in zip(result.trials, result.thresholds, strict=True):
        trial = kept.scratch_copy()
        rows, columns = trial.impostor_pairs
        owners, matched = trial.probe_people, passes(trial.impostor, threshold)
        events = [
            (owners, ~passes(trial.genuine, threshold)),
            (owners[rows], matched),
            (trial.hand_people[columns], matched),
            (owners, trial.ranks == 1),
            (owners, trial.genuine),
        ]
        sums += [
            [np.bincount(who, what, len(people)), np.bincount(who, None, len(people))] for who, what in events
        ]
    probed = np.unique(np.concatenate([trial.probes for trial in result.trials]))
    probes = Counter(evaluation.items[index].subject for index in probed)
    refused = Counter(
        one.subject for one in evaluation.items if result.scenario.covers(one) and not one.is_acquired
    )
    found = []
    for code, number in people.items():
        rates = [float(total / count) if count else None for total, count in sums[:, :, number]]
        if refused[code] or any(rate is not None for rate in rates):
            found.append(PersonResult(code, probes[code], refused[code], *rates))
    return sorted(found, key=lambda one: (-(one.fnmr or 0), -(one.fmr_as_probe or 0)))


def paired(result: Result, baseline: Result) -> list[Paired]:
    splits = min(len(result.trials), len(baseline.trials))
    people = min(probing_people(one.trials[:splits]) for one in (result, baseline))
    tests = (paired_test(result.resampled[name], baseline.resampled[name], people) for name in PAIRED_FIGURES)
    return [
        Paired(result, baseline, name, *(test or (None, None)))
        for name, test in zip(PAIRED_FIGURES, tests, strict=True)
    ]


def against_the_first(evaluation: Evaluation) -> list[Paired]:
    """Test each method against the first, in each scenario."""
    each = (evaluation.results_in(scenario) for scenario in evaluation.main_scenarios)
    return [test for first, *others in each for other in others for test in paired(other, first)]


def _group(evaluation: Evaluation, result: Result, label: str, members: list[int]) -> GroupResult:
    trials, thresholds = [], []
    for trial, threshold in zip(result.trials, result.thresholds, strict=True):
        if (rows := np.flatnonzero(np.isin(trial.probes, members))).size:
            trials.append(trial.with_probes(rows))
            thresholds.append(threshold)
    items = evaluation.items
    refused = {"fta": failure_to_acquire([items[index] for index in members], items)}
    if not trials:
        return GroupResult(label, 0, (0, 0), refused)
    figures = estimates(resample(trials, len(people_of(items)), thresholds), trials)
    counts = len(trials[0].genuine), len(trials[0].impostor)
    return GroupResult(label, probing_people(trials), counts, figures | refused)
