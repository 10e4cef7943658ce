"""An evaluation as one self-contained page. It holds codes, and never names."""

import base64
from pathlib import Path

import jinja2

from thermogui.core.frames import now
from thermogui.evaluation import charts, tables
from thermogui.evaluation.breakdown import against_the_first
from thermogui.evaluation.drawing import ChartDrawer
from thermogui.evaluation.methods_section import methods_section
from thermogui.evaluation.results import Evaluation
from thermogui.files.disk.atomic import write_text


def write_report(path: Path, evaluation: Evaluation) -> None:
    drawer = ChartDrawer(evaluation.origin)

    def source_of(chart: charts.Chart) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(drawer.draw(chart, 'svg')).decode()}"

    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = environment.get_template("report.html.j2").render(
        evaluation=evaluation,
        made=f"{now():%Y-%m-%d}",
        tests=against_the_first(evaluation),
        methods_section=methods_section(evaluation),
        charts=charts,
        tables=tables,
        source_of=source_of,
    )
    write_text(path, page)
