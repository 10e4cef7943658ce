"""What an identification and an evaluation give a script."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thermogui.api.arguments import AnyPath
from thermogui.api.consent import require_consent
from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.evaluation import breakdown, charts, rows, tables
from thermogui.evaluation.methods_section import methods_section
from thermogui.evaluation.results import Evaluation, Result
from thermogui.evaluation.rows import Row
from thermogui.evaluation.scenarios import AnyScenario, people_of
from thermogui.evaluation.score_files import SCORE_COLUMNS, score_lines
from thermogui.station.experiments.covariates import with_covariate
from thermogui.station.experiments.outputs import Output, save_chart, save_output
from thermogui.study import folder


@dataclass(frozen=True)
class Identification:
    """The desk's decision on one person's turn."""

    outcome: str
    subject: str | None
    candidates: list[tuple[str, float]]
    """Codes with their log-likelihood ratios, best first."""
    next: str | None
    odds: float | None
    threshold: float | None
    reasons: list[str]


class Results:
    """An evaluation. Its tables are lists of dicts, in which rates are fractions and None is n/a."""

    def __init__(self, study: folder.Study, evaluation: Evaluation) -> None:
        self._study, self._evaluation = study, evaluation
        self.methods = evaluation.methods
        self.scenarios = [str(scenario) for scenario in evaluation.scenarios]
        self.notes = evaluation.notes

    def __repr__(self) -> str:
        lines = [line for table in tables.main_tables(self._evaluation) for line in tables.as_text(table)]
        return "\n".join([f"{self._evaluation.title}. Percentages, with 95 % intervals.", *lines])

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows())

    @property
    def settings(self) -> dict[str, object]:
        return dict(json.loads(self._evaluation.settings.as_json))

    @property
    def methods_section(self) -> dict[str, str]:
        return methods_section(self._evaluation)

    def rows(self) -> list[Row]:
        """Return a row for each method and scenario."""
        return rows.flat(rows.result_row(self._evaluation, one) for one in self._evaluation.results)

    def by(self, key: str) -> list[Row]:
        """Return a row for each group too, as `--by` does. Whatever is saved later includes them."""
        if key not in self._evaluation.covariates:
            self._evaluation = with_covariate(self._study, self._evaluation, key, Job())
        evaluation, covariate = self._evaluation, self._evaluation.covariates[key]
        return rows.flat(
            row for one in evaluation.results for row in rows.group_rows(evaluation, one, covariate)
        )

    def people(self) -> list[Row]:
        return [row for one in self._evaluation.results for row in rows.person_rows(self._evaluation, one)]

    def paired(self, method: str, against: str) -> list[Row]:
        """Test one method against another, in each scenario that both have."""
        theirs = {one.scenario: one for one in self._results_of(against)}
        pairs = [(one, theirs[one.scenario]) for one in self._results_of(method) if one.scenario in theirs]
        return rows.flat(
            rows.paired_row(self._evaluation, test) for pair in pairs for test in breakdown.paired(*pair)
        )

    def scores(self) -> list[Row]:
        lines = score_lines(self._evaluation)
        found: list[dict[str, Any]] = [dict(zip(SCORE_COLUMNS, line, strict=True)) for line in lines]
        return [row | {"score": float(row["score"])} for row in found]

    def splits(self) -> list[Row]:
        return list(rows.split_rows(self._evaluation))

    def curve(self, method: str, scenario: str | None = None) -> tuple[Vector, Vector]:
        """Return false match rates, from the lowest that the data supports, and the FNMR at each."""
        fmr, fnmr = self._result(method, scenario).verification
        return fmr.copy(), fnmr.copy()  # or scaling them in place would change the figures

    def save_figure(
        self,
        path: AnyPath,
        chart: str = "DET",
        *,
        scenario: str | None = None,
        method: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write ROC, DET, CMC, Open set, Scores, Ageing or a key of `by` as .svg or .pdf.

        The scenario is the last unless named, and the method whose scores are drawn the first.
        """
        evaluation, case = self._evaluation, self._scenario(scenario)
        results = evaluation.results_in(case)
        found = charts.scenario_charts(evaluation, case) | {"Ageing": charts.ageing_chart(evaluation)}
        found["Scores"] = charts.histogram_chart(self._result(method or results[0].method, str(case)))
        found |= {
            key: charts.group_chart(evaluation, results, one) for key, one in evaluation.covariates.items()
        }
        chosen = {name.casefold(): one for name, one in found.items()}.get(chart.casefold())
        if chosen is None:
            raise ThermoguiError(
                f"No chart is called {chart!r}. There are {', '.join(found)}. `by(key)` adds one."
            )
        if not chosen.lines:
            raise ThermoguiError(chosen.remark or f"{chosen.title} has nothing to show.")
        self._require_consent()
        save_chart(evaluation, chosen, Path(path), may_replace=overwrite)

    def save_table(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Write the main table as .tex, or every rate as .csv."""
        self._save(Output.TABLE, path, overwrite)

    def save_report(self, path: AnyPath, *, overwrite: bool = False) -> None:
        self._save(Output.REPORT, path, overwrite)

    def save_scores(self, path: AnyPath, *, overwrite: bool = False) -> None:
        self._save(Output.SCORES, path, overwrite)

    def save_splits(self, path: AnyPath, *, overwrite: bool = False) -> None:
        self._save(Output.SPLITS, path, overwrite)

    def save_paper(self, new_folder: AnyPath) -> None:
        """Write every figure and table, and the methods section."""
        self._save(Output.PAPER, new_folder)

    def save_bob_scores(self, new_folder: AnyPath) -> None:
        self._save(Output.BOB_SCORES, new_folder)

    def _save(self, output: Output, path: AnyPath, overwrite: bool = False) -> None:
        self._require_consent()
        save_output(self._evaluation, output, Path(path), Job(), may_replace=overwrite)

    def _require_consent(self) -> None:
        for code in people_of(self._evaluation.items):
            require_consent(self._study, code, "Evaluate again.")

    def _results_of(self, method: str) -> list[Result]:
        if method not in self.methods:
            raise ThermoguiError(f"No method here is called {method!r}. There are {', '.join(self.methods)}.")
        return [result for result in self._evaluation.results if result.method == method]

    def _result(self, method: str, scenario: str | None) -> Result:
        case = self._scenario(scenario)
        if (result := next((one for one in self._results_of(method) if one.scenario == case), None)) is None:
            raise ThermoguiError(f"{method} has no result for {case}.")
        return result

    def _scenario(self, name: str | None) -> AnyScenario:
        if name is None:
            return self._evaluation.main_scenarios[-1]
        if name not in self.scenarios:
            raise ThermoguiError(
                f"No scenario here is called {name!r}. There are {', '.join(self.scenarios)}."
            )
        return self._evaluation.scenarios[self.scenarios.index(name)]
