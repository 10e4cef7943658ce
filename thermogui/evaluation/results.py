"""The error rates and curves of each method in each scenario, from its trials."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.core.frames import Surface, Trait
from thermogui.evaluation.covariates import Covariate
from thermogui.evaluation.cross_spectral import Embedded
from thermogui.evaluation.metrics import Tradeoff, Trial
from thermogui.evaluation.resampling import Estimate, Resampled, estimate, people_weights, resample
from thermogui.evaluation.scenarios import AnyScenario, Item, PhotoScenario, Scenario, Split, people_of
from thermogui.evaluation.settings import Settings, StudyFacts

_WORST_PAIRS = 5
_FALSE_POSITIVE_GRID = np.geomspace(1e-6, 1, 121)
FIGURE_TITLES = {
    "eer": "EER",
    "fnmr_at_fmr_0.01": "FNMR at 1 % FMR",
    "fnmr_at_fmr_0.001": "FNMR at 0.1 % FMR",
    "rank1": "Rank-1",
    "fnir_at_fpir_0.01": "FNIR at 1 % FPIR",
    "desk_fnir": "FNIR at the desk, from one burst",
    "desk_fpir": "FPIR at the desk, from one burst",
    "closed_set_eer": "EER of the softmax",
    "closed_set_rank1": "Rank-1 of the softmax",
    "fta": "Failure to acquire",
}
_OF_SOME_METHODS = ("desk", "closed_set")
"""Such figures need a calibration, or a classifier."""
Curve = tuple[Vector, Vector]
"""False positive rates, from the lowest that the data supports, and the false negative rate at each."""


@dataclass(frozen=True)
class Pair:
    """One comparison, for the list of the worst."""

    is_genuine: bool
    score: float
    probe: Item
    reference: Item


@dataclass(frozen=True)
class GroupResult:
    """Some of a result's probes, against its whole gallery."""

    group: str
    people: int
    counts: tuple[int, int]
    figures: dict[str, Estimate]
    """`fnmr` and `fmr` are at the threshold of the whole result. A group that never probed has only `fta`."""


@dataclass(frozen=True, eq=False)
class Result:
    """One method in one scenario."""

    method: str
    run_notes: str
    scenario: AnyScenario
    figures: dict[str, Estimate]
    """Without those that the data cannot support."""
    resampled: Resampled
    trials: list[Trial]
    thresholds: list[float]
    """Of each split's equal error rate."""
    worst: list[Pair]
    counts: tuple[int, int]
    """Genuine and impostor comparisons in one split."""
    people: int
    """Who probed."""
    verification: Curve
    open_set: Curve
    cmc: Vector
    groups: dict[Covariate, list[GroupResult]] = field(default_factory=dict)
    """Those that `by_group` has worked out so far."""


@dataclass
class Evaluation:
    """The results of several methods on one study."""

    items: list[Item]
    origin: str
    settings: Settings
    facts: StudyFacts
    surface: Surface = Surface.PALM
    takes_photos: bool = False
    splits: list[Split] = field(default_factory=list)
    covariates: dict[str, Covariate] = field(default_factory=dict)
    embeddings: dict[str, Embedded] = field(default_factory=dict)
    results: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def trait(self) -> Trait:
        return self.settings.trait

    @property
    def title(self) -> str:
        return f"{self.trait.in_words(self.surface).capitalize()} recognition on {self.origin} data"

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(result.method for result in self.results))

    @property
    def scenarios(self) -> list[AnyScenario]:
        return [*self.photo_scenarios, *self.burst_scenarios]

    @property
    def photo_scenarios(self) -> list[PhotoScenario]:
        """In the order of the face paper's table."""
        found = dict.fromkeys(one.scenario for one in self.results if isinstance(one.scenario, PhotoScenario))
        return sorted(found, key=lambda s: (s.range_m or 0, bool(s.has_expression), not s.is_polar))

    @property
    def burst_scenarios(self) -> list[Scenario]:
        return list(dict.fromkeys(one.scenario for one in self.results if isinstance(one.scenario, Scenario)))

    @property
    def main_scenarios(self) -> list[AnyScenario]:
        """All but the face paper's single ranges and expressions."""
        return [*(one for one in self.photo_scenarios if one.condition == "overall"), *self.burst_scenarios]

    def result(self, method: str, scenario: AnyScenario) -> Result | None:
        return next((r for r in self.results_in(scenario) if r.method == method), None)

    def results_in(self, scenario: AnyScenario) -> list[Result]:
        return [result for result in self.results if result.scenario == scenario]

    def with_covariate(self, covariate: Covariate) -> "Evaluation":
        covariates = self.covariates | {covariate.key: covariate}
        return replace(self, covariates=covariates, settings=replace(self.settings, by=list(covariates)))


def summarise(
    method: str, run_notes: str, scenario: AnyScenario, trials: list[Trial], items: Sequence[Item]
) -> Result:
    resampled = resample(trials, len(people_of(items)))
    kept, trials = trials, [trial.scratch_copy() for trial in trials]
    ranks = np.arange(1, np.isfinite(trials[0].scores).sum(axis=1).max() + 1)
    cmc = np.mean([(trial.ranks[:, None] <= ranks).mean(axis=0) for trial in trials], axis=0)
    fpirs, fnirs = _curve([trial.open_set for trial in trials], min(len(trial.probes) for trial in trials))
    covered = [item for item in items if scenario.covers(item)]
    return Result(
        method,
        run_notes,
        scenario,
        estimates(resampled, trials) | {"fta": failure_to_acquire(covered, items)},
        resampled,
        kept,
        [trial.verification.equal_error_threshold for trial in trials],
        _worst(trials[0], items),
        counts=(len(trials[0].genuine), len(trials[0].impostor)),
        people=probing_people(trials),
        verification=_curve([one.verification for one in trials], min(len(one.impostor) for one in trials)),
        open_set=(fpirs, np.maximum(fnirs, 1 - cmc[0])),  # no threshold is so low that it mends a wrong name
        cmc=cmc,
    )


def figures_of(results: Sequence[Result]) -> list[str]:
    """Return the figures to list, if only as n/a; but not those that none of these methods can have."""
    found = {name for result in results for name in result.figures}
    return [name for name in FIGURE_TITLES if name in found or not name.startswith(_OF_SOME_METHODS)]


def estimates(resampled: Resampled, trials: Sequence[Trial]) -> dict[str, Estimate]:
    people, probes = probing_people(trials), len(trials[0].probes)
    attempts = {"fmr": int(np.isfinite(trials[0].scores).sum()) - probes}
    return {name: estimate(values, people, attempts.get(name, probes)) for name, values in resampled.items()}


def probing_people(trials: Sequence[Trial]) -> int:
    return len(np.unique(np.concatenate([trial.probe_people for trial in trials])))


def failure_to_acquire(covered: Sequence[Item], items: Sequence[Item]) -> Estimate:
    people = people_of(items)
    shown = Counter(item.subject for item in covered)
    failed = Counter(item.subject for item in covered if not item.is_acquired)
    weights = people_weights(len(people))
    attempts, failures = (np.array([counter[one] for one in people]) @ weights for counter in (shown, failed))
    return estimate((failures / np.maximum(attempts, 1))[None], len(shown), len(covered))


def _curve(tradeoffs: Sequence[Tradeoff], impostors: int) -> Curve:
    """Average the splits at the same false positive rates as the table does, down to one false positive."""
    grid = np.array([1 / impostors, *_FALSE_POSITIVE_GRID[_FALSE_POSITIVE_GRID * impostors > 1 + 1e-9]])
    return grid, np.mean([one.rates().false_negative_at(grid)[:, 0] for one in tradeoffs], axis=0)


def _worst(trial: Trial, items: Sequence[Item]) -> list[Pair]:
    def pair(is_genuine: bool, row: int, column: int) -> Pair:
        probe, reference = items[trial.probes[row]], items[trial.nearest[row, column]]
        return Pair(is_genuine, float(trial.scores[row, column]), probe, reference)

    rows, columns = trial.impostor_pairs
    weakest = [pair(True, row, trial.mates[row]) for row in np.argsort(trial.genuine)[:_WORST_PAIRS]]
    strongest = [pair(False, rows[at], columns[at]) for at in np.argsort(-trial.impostor)[:_WORST_PAIRS]]
    return weakest + strongest
