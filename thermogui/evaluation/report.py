"""An evaluation as one self-contained page, or as a table of scores. Both hold codes, and never names."""

import base64
import csv
import io
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.figure import Figure

from thermogui import __version__
from thermogui.core.frames import now
from thermogui.evaluation import charts
from thermogui.evaluation.results import FIGURE_TITLES, Evaluation
from thermogui.evaluation.scenarios import PhotoScenario
from thermogui.files.disk.atomic import replacing, write_text

_SCORE_COLUMNS = (
    "method scenario split probe_subject side probe_session probe_burst gallery_subject genuine score"
)


def write_report(path: Path, evaluation: Evaluation) -> None:
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = environment.get_template("report.html.j2").render(
        evaluation=evaluation,
        titles=FIGURE_TITLES,
        made=f"{now():%Y-%m-%d} by thermogui {__version__}",
        people=len({item.subject for item in evaluation.items}),
        ageing=charts.ageing_chart(evaluation),
        against_photos=[s for s in evaluation.scenarios if isinstance(s, PhotoScenario)],
        against_bursts=[s for s in evaluation.scenarios if not isinstance(s, PhotoScenario)],
        overall_cmc_chart=charts.overall_cmc_chart,
        embedding_chart=charts.embedding_chart,
        scenario_charts=charts.scenario_charts,
        histogram_chart=charts.histogram_chart,
        drawn=_drawn,
    )
    write_text(path, page)


def write_scores(path: Path, evaluation: Evaluation) -> None:
    """Write the scores as CSV. Codes and session names start with a letter or digit, so are no formulas."""
    items = evaluation.items
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_SCORE_COLUMNS.split())
        for result in evaluation.results:
            for split, trial in enumerate(result.trials, 1):
                for row, column in zip(*np.nonzero(np.isfinite(trial.scores)), strict=True):
                    probe = items[trial.probes[row]]
                    known = items[trial.nearest[row, column]].subject
                    burst = probe.subject, probe.side, probe.session_name, probe.number
                    score = f"{trial.scores[row, column]:.7g}"
                    is_genuine = int(known == probe.subject)
                    writer.writerow([result.method, result.scenario, split, *burst, known, is_genuine, score])


def _drawn(chart: charts.Chart) -> str:
    figure = Figure(figsize=(5.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, (x, y) in chart.lines.items():
        marker = "o" if chart.has_points else ""
        dashes = "--" if name.endswith(", thermal") else "-"
        style = "o" if chart.is_scatter else marker + dashes
        (line,) = axes.plot(x, y, style, markersize=4, label=name[:44].replace("$", r"\$"))
        if chart.is_scatter:
            axes.plot(x[0], y[0], "*", color=line.get_color(), markersize=13, markeredgecolor="black")
    axes.set(title=chart.title[:56].replace("$", r"\$"), xlabel=chart.x_label, ylabel=chart.y_label)
    for axis, ticks in ((axes.xaxis, chart.x_ticks), (axes.yaxis, chart.y_ticks)):
        if ticks:
            axis.set_ticks(list(ticks), list(ticks.values()))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, fontsize=7, frameon=False)
    figure.savefig(picture := io.BytesIO(), format="png", dpi=110)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
