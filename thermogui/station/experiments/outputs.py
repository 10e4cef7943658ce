"""The files that an evaluation can be saved as."""

from enum import Enum
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.core.starting import without_collecting
from thermogui.evaluation import paper
from thermogui.evaluation.charts import Chart
from thermogui.evaluation.folders import chart_to_save, evaluation_to_save
from thermogui.evaluation.results import Evaluation
from thermogui.evaluation.score_files import write_scores
from thermogui.files.disk.outputs import require_empty_folder, require_output
from thermogui.files.disk.staging import staged_folder


class Output(Enum):
    """What is saved: what to call it, and how its name may end. A folder's has no ending."""

    REPORT = "Report", (".html", ".htm")
    PAPER = "Figures, tables and methods", ()
    TABLE = "Table", (".csv", ".tex")
    SCORES = "Scores", (".csv",)
    BOB_SCORES = "Scores for Bob", ()
    SPLITS = "Splits", (".csv",)

    def __init__(self, title: str, suffixes: tuple[str, ...]) -> None:
        self.title, self.suffixes = title, suffixes

    def require_name(self, path: Path) -> None:
        """Check all but whether a file is there already."""
        if self.suffixes:
            require_file_name(path, self.suffixes)
        else:
            require_empty_folder(path)


def require_file_name(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.is_dir() or not path.parent.is_dir() or path.suffix.lower() not in suffixes:
        kinds = " or ".join(one for one in suffixes if one != ".htm")
        raise ThermoguiError(f"{path}: name a {kinds} file in a folder that exists.")


def save_chart(evaluation: Evaluation, chart: Chart, path: Path, *, may_replace: bool) -> None:
    require_file_name(path, paper.FIGURE_SUFFIXES)
    require_output(path, may_replace=may_replace)
    paper.write_figures({path: chart_to_save(chart, evaluation)}, evaluation.origin, Job())


def save_output(evaluation: Evaluation, output: Output, path: Path, job: Job, *, may_replace: bool) -> None:
    output.require_name(path)
    if output.suffixes:
        require_output(path, may_replace=may_replace)
    evaluation = evaluation_to_save(evaluation)
    match output:
        case Output.REPORT:
            with without_collecting():  # matplotlib is slow to load
                from thermogui.evaluation.report import write_report

            write_report(path, evaluation)
        case Output.TABLE:
            paper.write_main_table(path, evaluation)
        case Output.SCORES:
            write_scores(path, evaluation)
        case Output.SPLITS:
            paper.write_splits(path, evaluation)
        case Output.PAPER | Output.BOB_SCORES:
            fill = paper.write_paper if output is Output.PAPER else paper.write_for_bob
            with staged_folder(path) as folder:
                fill(folder, evaluation, job)
