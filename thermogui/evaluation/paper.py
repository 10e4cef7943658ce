"""An evaluation's figures, tables and text as files for a paper."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from anyascii import anyascii

from thermogui.core.jobs import Job
from thermogui.evaluation import charts, rows, tables
from thermogui.evaluation.breakdown import against_the_first
from thermogui.evaluation.charts import Chart
from thermogui.evaluation.latex import as_latex, escaped
from thermogui.evaluation.methods_section import methods_section
from thermogui.evaluation.results import Evaluation
from thermogui.evaluation.rows import Row
from thermogui.evaluation.score_files import write_bob_scores
from thermogui.files.disk.atomic import make_private_folder, replacing, write_text
from thermogui.files.tables.table import write_table

FIGURE_SUFFIXES = (".svg", ".pdf")


def write_paper(folder: Path, evaluation: Evaluation, job: Job) -> None:
    """Fill an empty folder with each chart as SVG and PDF, each table as CSV and LaTeX, and the methods."""
    for name in ("figures", "tables"):
        make_private_folder(folder / name)
    every_chart = list(_all_charts(evaluation))
    names = _file_names(chart.title.partition(";")[0] for chart in every_chart)
    figures = {
        folder / "figures" / f"{name}{suffix}": chart
        for name, chart in zip(names, every_chart, strict=True)
        for suffix in FIGURE_SUFFIXES
    }
    write_figures(figures, evaluation.origin, job)
    every_table = list(_all_tables(evaluation))
    for name, table in zip(_file_names(table.title for table in every_table), every_table, strict=True):
        write_text(folder / "tables" / f"{name}.tex", as_latex(table, evaluation.origin))
    for name, some in _all_rows(evaluation).items():
        if some:
            write_rows(folder / "tables" / f"{name}.csv", some)
    paragraphs = methods_section(evaluation).items()
    write_text(folder / "methods.txt", "\n".join(f"{heading}. {text}\n" for heading, text in paragraphs))
    write_text(
        folder / "methods.tex", "\n".join(f"\\paragraph{{{h}.}} {escaped(text)}\n" for h, text in paragraphs)
    )
    write_text(folder / "settings.json", evaluation.settings.as_json + "\n")
    write_splits(folder / "splits.csv", evaluation)


def write_for_bob(folder: Path, evaluation: Evaluation, job: Job) -> None:
    """Fill an empty folder with METHOD/SCENARIO-splitN.csv."""
    names = dict(zip(evaluation.methods, _file_names(evaluation.methods), strict=True))
    for result in job.each("Scores", evaluation.results):
        make_private_folder(folder / names[result.method])
        for split in range(1, len(result.trials) + 1):
            path = folder / names[result.method] / f"{result.scenario}-split{split}.csv"
            write_bob_scores(path, evaluation, result, split)


def write_figures(figures: Mapping[Path, Chart], origin: str, job: Job) -> None:
    from thermogui.evaluation.drawing import ChartDrawer  # matplotlib is slow to load

    drawer = ChartDrawer(origin)
    for path in job.each("Figures", list(figures)):
        with replacing(path) as partial:
            partial.write_bytes(drawer.draw(figures[path], path.suffix[1:].lower()))


def write_main_table(path: Path, evaluation: Evaluation) -> None:
    """Write the papers' tables as LaTeX, or every rate as CSV."""
    if path.suffix.lower() == ".tex":
        write_text(
            path, "\n".join(as_latex(one, evaluation.origin) for one in tables.main_tables(evaluation))
        )
    else:
        write_rows(path, [rows.result_row(evaluation, result) for result in evaluation.results])


def write_splits(path: Path, evaluation: Evaluation) -> None:
    write_rows(path, list(rows.split_rows(evaluation)))


def write_rows(path: Path, some: list[Row]) -> None:
    flat = rows.flat(some)
    write_table(path, list(flat[0]), (list(row.values()) for row in flat), for_programs=True)


def _all_charts(evaluation: Evaluation) -> Iterator[Chart]:
    if evaluation.photo_scenarios:
        yield charts.overall_cmc_chart(evaluation)
    yield from (charts.embedding_chart(*pair) for pair in evaluation.embeddings.items())
    if (ageing := charts.ageing_chart(evaluation)).lines:
        yield ageing
    for scenario in evaluation.main_scenarios:
        results = evaluation.results_in(scenario)
        yield from charts.scenario_charts(evaluation, scenario).values()
        yield from map(charts.histogram_chart, results)
        yield from (charts.group_chart(evaluation, results, one) for one in evaluation.covariates.values())


def _all_tables(evaluation: Evaluation) -> Iterator[tables.Table]:
    yield from tables.main_tables(evaluation)
    if tests := against_the_first(evaluation):
        yield tables.paired_table(tests)
    for scenario in evaluation.main_scenarios:
        results = evaluation.results_in(scenario)
        yield tables.scenario_table(evaluation, scenario)
        yield from (tables.group_table(evaluation, results, one) for one in evaluation.covariates.values())


def _all_rows(evaluation: Evaluation) -> dict[str, list[Row]]:
    results, covariates = evaluation.results, evaluation.covariates.values()
    return {
        "results": [rows.result_row(evaluation, result) for result in results],
        "groups": [
            row
            for one in covariates
            for result in results
            for row in rows.group_rows(evaluation, result, one)
        ],
        "people": [row for result in results for row in rows.person_rows(evaluation, result)],
        "paired": [rows.paired_row(evaluation, test) for test in against_the_first(evaluation)],
    }


def _file_names(titles: Iterable[str]) -> list[str]:
    """Return a plain name for each, and no two alike. A title may hold anything that the user typed."""
    names: list[str] = []
    for title in titles:
        plain = "-".join(re.findall(r"[a-z0-9+]+", anyascii(title).lower()))[:80] or "unnamed"
        is_free = plain not in names and not re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", plain)
        names.append(plain if is_free else f"{plain}_{len(names) + 1}")
    return names
