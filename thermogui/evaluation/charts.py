"""The charts as data, so that the window and the report draw the same ones."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.evaluation.cross_spectral import Embedded
from thermogui.evaluation.results import FALSE_POSITIVE_GRID, Evaluation, Result
from thermogui.evaluation.scenarios import AnyScenario, PhotoScenario

Ticks = dict[float, str]
_DECADES = {float(power): f"{10.0 ** (power + 2):g}" for power in range(-4, 1)}
_NORMAL = {NormalDist().inv_cdf(percent / 100): f"{percent:g}" for percent in (0.01, 0.1, 1, 5, 20, 50, 80)}
_deviate = np.vectorize(lambda share: NormalDist().inv_cdf(min(max(share, 1e-4), 0.95)))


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
    """No lines join the points, and the first of each series is marked."""


def scenario_charts(evaluation: Evaluation, scenario: AnyScenario) -> list[Chart]:
    results = evaluation.results_in(scenario)
    decades = np.log10(FALSE_POSITIVE_GRID)
    roc = {r.method: (decades, 100 * (1 - r.fnmr)) for r in results}
    det = {r.method: (_deviate(FALSE_POSITIVE_GRID), _deviate(r.fnmr)) for r in results}
    cmc = {r.method: (np.arange(1.0, len(r.cmc) + 1), 100 * r.cmc) for r in results}
    open_set = {r.method: (decades, 100 * r.fnir) for r in results}
    return [
        Chart("ROC", "FMR (%)", "1 - FNMR (%)", roc, _DECADES),
        Chart("DET", "FMR (%)", "FNMR (%)", det, _NORMAL, _NORMAL),
        Chart("CMC", "Rank", "Identified (%)", cmc),
        Chart("Open set", "FPIR (%)", "FNIR (%)", open_set, _DECADES),
    ]


def overall_cmc_chart(evaluation: Evaluation) -> Chart:
    """Return the face paper's Figure 5."""
    lines = {
        f"{result.method}, {case.probe}": (np.arange(1.0, len(result.cmc) + 1)[:10], 100 * result.cmc[:10])
        for result in evaluation.results
        if isinstance(case := result.scenario, PhotoScenario) and case.condition == "overall"
    }
    return Chart("CMC, overall", "Rank", "Identified (%)", lines, has_points=True)


def embedding_chart(method: str, embedded: Embedded) -> Chart:
    """Return the face paper's Figure 4: PCA, then t-SNE."""
    from sklearn.decomposition import PCA  # slow to load
    from sklearn.manifold import TSNE

    count, owners = len(embedded.rows), np.array(embedded.owners)
    reduced = PCA(min(30, count - 1), random_state=0).fit_transform(embedded.rows)
    tsne = TSNE(perplexity=min(8, (count - 1) / 3), method="exact", init="random", random_state=0)
    places = tsne.fit_transform(reduced)
    series = {owner: (places[owners == owner, 0], places[owners == owner, 1]) for owner in embedded.owners}
    return Chart(f"t-SNE of {method}; stars are photos", "", "", series, is_scatter=True)


def histogram_chart(result: Result) -> Chart:
    trial = result.trials[0]
    edges = np.histogram_bin_edges(np.concatenate([trial.genuine, trial.impostor]).astype(np.float64), 40)
    lines = {}
    for name, scores in (("genuine", trial.genuine), ("impostor", trial.impostor)):
        percent = 100 * np.histogram(scores, edges)[0] / len(scores)
        lines[name] = np.repeat(edges, 2)[1:-1], np.repeat(percent, 2)  # a step for each bin
    return Chart(f"Scores of {result.method}", "Score", "Share (%)", lines)


def ageing_chart(evaluation: Evaluation) -> Chart:
    series = {method: np.array(evaluation.eer_by_days(method)) for method in evaluation.methods}
    lines = {method: (table[:, 0], 100 * table[:, 1]) for method, table in series.items() if table.size}
    return Chart("Ageing", "Days since enrolment", "EER (%)", lines, has_points=True)
