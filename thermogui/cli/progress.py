"""A progress bar on a terminal, and otherwise a plain line now and then."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from thermogui.cli.output import print_note
from thermogui.core.jobs import BUILDING_TEMPLATES, Job

if TYPE_CHECKING:
    from rich.progress import Progress

_LINE_EVERY_S = 20.0
_MANY_TEMPLATES = 100
_BARS = "▁▂▃▄▅▆▇█"


@contextmanager
def job_with_progress() -> Iterator[Job]:
    printed_s, outlook, stage = time.monotonic(), "", ""
    bar: Progress | None = None

    def show(job: Job) -> None:
        nonlocal printed_s, outlook, stage, bar
        if job.outlook and job.outlook != outlook:
            print_note(job.outlook)
        outlook = job.outlook
        now = job.progress
        text = now.stage + (_loss_curve(job.losses) if now.stage == "Training" else "")
        is_new, stage = now.stage != stage, now.stage
        is_long_wait = is_new and now.stage == BUILDING_TEMPLATES and now.total >= _MANY_TEMPLATES
        if sys.stderr.isatty():
            if bar is None:
                bar = stack.enter_context(_new_bar())
            bar.update(bar.task_ids[0], description=text, completed=now.done, total=now.total)
        elif is_long_wait or time.monotonic() - printed_s > _LINE_EVERY_S:
            printed_s = time.monotonic()
            print_note(f"{text}: {now.done} of {now.total}")

    with ExitStack() as stack:
        yield Job(show)


def _new_bar() -> "Progress":
    from rich.console import Console  # slow to load, and many jobs have nothing to report
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    )
    bar.add_task("")
    return bar


def _loss_curve(losses: tuple[float, ...]) -> str:
    if not losses:
        return ""
    curve = "".join(_BARS[round(7 * loss / (max(losses) or 1))] for loss in losses[:: 1 + len(losses) // 30])
    return f", loss {curve} {losses[-1]:.3f}"
