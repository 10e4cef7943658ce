"""The tables as people read them, so that the report, the window and LaTeX show the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from thermogui.core.words import counted
from thermogui.evaluation.breakdown import GROUP_TITLES, Paired, by_group, by_person
from thermogui.evaluation.covariates import Covariate
from thermogui.evaluation.resampling import Estimate
from thermogui.evaluation.results import FIGURE_TITLES, Evaluation, Result, figures_of
from thermogui.evaluation.scenarios import AnyScenario

NOT_AVAILABLE = "n/a"
Cell = str | Estimate


@dataclass(frozen=True)
class Table:
    """Cells under headings. The first `labels` columns are words, and the others numbers."""

    title: str
    headings: list[str]
    rows: list[list[Cell]]
    labels: int = 1

    @property
    def lines(self) -> list[list[Cell]]:
        return [[*self.headings], *self.rows]


def main_tables(evaluation: Evaluation) -> list[Table]:
    """Return the papers' tables: rank-1 against photos, and equal error rates among bursts."""
    photos, bursts = evaluation.photo_scenarios, evaluation.burst_scenarios
    among = ", thermal against thermal" if evaluation.takes_photos else ""
    tables = []
    if photos:
        methods = _methods_in(evaluation, photos)
        rows: list[list[Cell]] = [
            [
                one.condition,
                one.probe,
                *(_cell(evaluation.result(method, one), "rank1") for method in methods),
            ]
            for one in photos
        ]
        tables.append(Table("Rank-1 against photos", ["Scenario", "Probe", *methods], rows, labels=2))
    if bursts:
        rows = [
            [method, *(_cell(evaluation.result(method, one), "eer") for one in bursts)]
            for method in _methods_in(evaluation, bursts)
        ]
        tables.append(Table(f"Equal error rates{among}", ["Method", *map(str, bursts)], rows))
    return tables


def scenario_table(evaluation: Evaluation, scenario: AnyScenario) -> Table:
    results = evaluation.results_in(scenario)
    names = figures_of(results)
    rows: list[list[Cell]] = [[one.method, *(_cell(one, name) for name in names)] for one in results]
    return Table(f"Error rates in {scenario}", ["Method", *(FIGURE_TITLES[name] for name in names)], rows)


def group_table(evaluation: Evaluation, results: Sequence[Result], covariate: Covariate) -> Table:
    """Return the groups of some results of one scenario."""
    rows: list[list[Cell]] = []
    for result in results:
        for group in by_group(evaluation, result, covariate):
            figures = (group.figures.get(name, NOT_AVAILABLE) for name in GROUP_TITLES)
            rows.append([result.method, group.group, str(group.people), str(group.counts[0]), *figures])
    headings = ["Method", covariate.heading, "People", "Probes a split", *GROUP_TITLES.values()]
    return Table(f"Errors in {results[0].scenario} by {covariate.title}", headings, rows, labels=2)


def people_table(evaluation: Evaluation, result: Result) -> Table:
    rows: list[list[Cell]] = []
    for one in by_person(evaluation, result):
        rates = (one.fnmr, one.fmr_as_probe, one.fmr_as_reference, one.rank1)
        cells = (NOT_AVAILABLE if rate is None else f"{100 * rate:.1f}" for rate in rates)
        rows.append([one.subject, str(one.probes), str(one.refused), *cells])
    headings = ["Person", "Probes", "Refused", "FNMR", "FMR as probe", "FMR as reference", "Rank-1"]
    return Table(f"Each person's errors by {result.method} in {result.scenario}", headings, rows)


def paired_table(tests: Sequence[Paired]) -> Table:
    rows: dict[tuple[Result, Result], list[Cell]] = {}
    for test in tests:
        start: list[Cell] = [test.result.method, test.baseline.method, str(test.result.scenario)]
        row = rows.setdefault((test.result, test.baseline), start)
        row += [test.difference or NOT_AVAILABLE, p_in_words(test.p)]
    headings = ["Method", "Against", "Scenario", "EER difference", "p", "Rank-1 difference", "p"]
    return Table("Paired tests", headings, list(rows.values()), labels=3)


def as_text(table: Table) -> list[str]:
    """Return a table's title and lines, in columns."""
    lines = [list(map(str, row)) for row in table.lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.ljust if number < table.labels else str.rjust for number in range(len(widths))]
    padded = (
        [pad(cell, width) for pad, cell, width in zip(pads, line, widths, strict=True)] for line in lines
    )
    return [table.title, *map("  ".join, padded)]


def in_one_line(evaluation: Evaluation, result: Result) -> str:
    rates = {name: f"{100 * one.value:.1f} %" for name, one in result.figures.items()}
    phrases = [f"{FIGURE_TITLES[name]} {rates.get(name, NOT_AVAILABLE)}" for name in figures_of([result])]
    phrases += [
        f"{counted(len(result.trials), 'split')} from seed {evaluation.settings.seed}",
        evaluation.settings.subset,
    ]
    return "  ·  ".join(filter(None, [*phrases, result.run_notes]))


def p_in_words(p: float | None) -> str:
    if p is None:
        return NOT_AVAILABLE
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _methods_in(evaluation: Evaluation, scenarios: Sequence[AnyScenario]) -> list[str]:
    return list(dict.fromkeys(one.method for one in evaluation.results if one.scenario in scenarios))


def _cell(result: Result | None, name: str) -> Cell:
    return result.figures.get(name, NOT_AVAILABLE) if result else NOT_AVAILABLE
