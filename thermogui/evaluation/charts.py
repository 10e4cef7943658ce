"""The charts as data, so that the window and the report draw the same ones, from the tables' own figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.evaluation.breakdown import by_group
from thermogui.evaluation.covariates import Covariate, days_since_enrolment
from thermogui.evaluation.cross_spectral import Embedded
from thermogui.evaluation.resampling import Estimate
from thermogui.evaluation.results import Curve, Evaluation, Result
from thermogui.evaluation.scenarios import AnyScenario, PhotoScenario, Scenario

Ticks = dict[float, str]
_deviate = np.vectorize(NormalDist().inv_cdf, otypes=[float])
_PERCENTS = (0.0001, 0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95)
_NORMAL = {float(_deviate(percent / 100)): f"{percent:g}" for percent in _PERCENTS}
_DECADES = {
    float(np.log10(p / 100)): f"{p:g}" for p in (0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
}
_HIGHEST_ON_DET = 0.96
_SERIES_SPREAD = 0.3  # of the gap between two places, so that the methods' intervals do not hide each other


@dataclass(frozen=True)
class Chart:
    """One chart's series and axes."""

    title: str
    x_label: str
    y_label: str
    lines: dict[str, tuple[Vector, Vector]]
    x_ticks: Ticks | None = None
    y_ticks: Ticks | None = None
    has_points: bool = False
    is_scatter: bool = False
    """No lines join the points."""
    marks_first: bool = False
    """The first point of each series is a star."""
    intervals: dict[str, tuple[Vector, Vector]] = field(default_factory=dict)
    """The lower and the upper end at each point of a series."""
    verticals: dict[str, float] = field(default_factory=dict)
    is_percent: bool = False
    """The y axis need not go below 0 or above 100."""
    remark: str = ""
    """Why something is not drawn."""

    @property
    def has_places(self) -> bool:
        """Say whether the x axis is a row of labelled places, rather than a scale."""
        return bool(self.intervals)


def scenario_charts(evaluation: Evaluation, scenario: AnyScenario) -> dict[str, Chart]:
    """Return the curves, each of which ends where one more step would be less than one error."""
    results = evaluation.results_in(scenario)
    roc = {r.method: (np.log10(r.verification[0]), 100 * (1 - r.verification[1])) for r in results}
    det = {r.method: _on_normal_axes(r.verification) for r in results}
    cmc = {r.method: (np.arange(1.0, len(r.cmc) + 1), 100 * r.cmc) for r in results}
    open_set = {r.method: (np.log10(r.open_set[0]), 100 * r.open_set[1]) for r in results}
    flawless = ", ".join(r.method for r in results if not r.verification[1].any())
    no_errors = f"No errors: {flawless}" if flawless else ""
    rank_ticks = _rank_ticks(max(len(r.cmc) for r in results))
    charts = [
        Chart("ROC", "FMR (%)", "1 - FNMR (%)", roc, _DECADES, is_percent=True),
        Chart("DET", "FMR (%)", "FNMR (%)", det, _NORMAL, _NORMAL, remark=no_errors),
        Chart("CMC", "Rank", "Identified (%)", cmc, rank_ticks, is_percent=True),
        Chart("Open set", "FPIR (%)", "FNIR (%)", open_set, _DECADES, is_percent=True),
    ]
    return {chart.title: replace(chart, title=f"{chart.title}, {scenario}") for chart in charts}


def overall_cmc_chart(evaluation: Evaluation) -> Chart:
    """Return the face paper's Figure 5."""
    lines = {
        f"{result.method}, {case.probe}": (np.arange(1.0, len(result.cmc) + 1)[:10], 100 * result.cmc[:10])
        for result in evaluation.results
        if isinstance(case := result.scenario, PhotoScenario) and case.condition == "overall"
    }
    return Chart(
        "CMC, overall", "Rank", "Identified (%)", lines, _rank_ticks(10), has_points=True, is_percent=True
    )


def embedding_chart(method: str, embedded: Embedded) -> Chart:
    """Return the face paper's Figure 4: PCA, then t-SNE."""
    from sklearn.decomposition import PCA  # slow to load
    from sklearn.manifold import TSNE

    count, owners = len(embedded.rows), np.array(embedded.owners)
    reduced = PCA(min(30, count - 1), random_state=0).fit_transform(embedded.rows)
    tsne = TSNE(perplexity=min(8, (count - 1) / 3), method="exact", init="random", random_state=0)
    places = tsne.fit_transform(reduced)
    series = {owner: (places[owners == owner, 0], places[owners == owner, 1]) for owner in embedded.owners}
    return Chart(f"t-SNE of {method}; stars are photos", "", "", series, is_scatter=True, marks_first=True)


def histogram_chart(result: Result) -> Chart:
    """Return the scores of all splits, with the mean of their thresholds."""
    trials = [trial.scratch_copy() for trial in result.trials]
    genuine = np.concatenate([trial.genuine for trial in trials]).astype(np.float64)
    impostor = np.concatenate([trial.impostor for trial in trials]).astype(np.float64)
    low, high = min(genuine.min(), impostor.min()), max(genuine.max(), impostor.max())
    margin = max(abs(low), 1) / 2 if low == high else 0
    edges = np.linspace(low - margin, high + margin, 41)
    lines = {}
    for name, scores in (("genuine", genuine), ("impostor", impostor)):
        percent = 100 * np.histogram(scores, edges)[0] / len(scores)
        lines[name] = np.repeat(edges, 2), np.pad(np.repeat(percent, 2), 1)  # a step for each bin
    threshold, eer = float(np.mean(result.thresholds)), 100 * result.figures["eer"].value
    verticals = {f"threshold {threshold:.3g}, for an EER of {eer:.1f} %": threshold}
    return Chart(
        f"Scores of {result.method}, {result.scenario}", "Score", "Share (%)", lines, verticals=verticals
    )


def ageing_chart(evaluation: Evaluation) -> Chart:
    """Return the table's equal error rates against the first session, by the time since then."""
    scenarios = [one for one in evaluation.burst_scenarios if one.enrolled == (1,)]
    places = {one: f"S{one.probed}{_time_since(evaluation, one)}" for one in scenarios}
    series = {
        method: {
            place: found.figures["eer"]
            for scenario, place in places.items()
            if (found := evaluation.result(method, scenario))
        }
        for method in evaluation.methods
    }
    if len(scenarios) < 2:
        return Chart("Ageing", "", "", {}, remark="Ageing needs two scenarios against the first session.")
    return _eer_chart("Ageing", "Session, and the median time since S1", list(places.values()), series)


def group_chart(evaluation: Evaluation, results: Sequence[Result], covariate: Covariate) -> Chart:
    """Return the groups' equal error rates in some results of one scenario."""
    groups = {result.method: by_group(evaluation, result, covariate) for result in results}
    series = {name: {g.group: g.figures["eer"] for g in own if g.people} for name, own in groups.items()}
    places = list(dict.fromkeys(place for own in series.values() for place in own))
    chart = _eer_chart(f"EER by {covariate.title}, {results[0].scenario}", covariate.heading, places, series)
    return replace(chart, is_scatter=True)


def _eer_chart(title: str, x_label: str, places: list[str], series: dict[str, dict[str, Estimate]]) -> Chart:
    series = {name: own for name, own in series.items() if own}
    lines, intervals = {}, {}
    for number, (name, own) in enumerate(series.items()):
        values, lows, highs = 100 * np.array([(one.value, one.low, one.high) for one in own.values()]).T
        offset = _SERIES_SPREAD * ((number + 0.5) / len(series) - 0.5)
        lines[name] = np.array([places.index(place) + offset for place in own]), values
        intervals[name] = lows, highs
    ticks = {float(number): place for number, place in enumerate(places)}
    y_label = "EER (%), with its 95 % interval"
    return Chart(title, x_label, y_label, lines, ticks, has_points=True, intervals=intervals, is_percent=True)


def _time_since(evaluation: Evaluation, scenario: Scenario) -> str:
    known = [days for days in days_since_enrolment(evaluation.items, scenario) if days is not None]
    if not known or scenario.probed == 1:
        return ""
    days = float(np.median(known))
    if days >= 2:
        return f", {days:.0f} days"
    return f", {24 * days:.0f} h" if days >= 2 / 24 else f", {1440 * days:.0f} min"


def _on_normal_axes(curve: Curve) -> tuple[Vector, Vector]:
    """Return the points that such axes can show. A rate of zero lies at infinity."""
    false_positive, false_negative = curve
    shown = (false_negative > 0) & (np.maximum(false_positive, false_negative) <= _HIGHEST_ON_DET)
    return _deviate(false_positive[shown]), _deviate(false_negative[shown])


def _rank_ticks(ranks: int) -> Ticks:
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, ranks) if ranks <= 12 * step)
    return {float(rank): str(rank) for rank in (1, *range(step, ranks + 1, step))}
