"""A progress bar on a terminal, and otherwise a plain line now and then."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from thermogui.cli.output import print_note
from thermogui.core.frames import Trait
from thermogui.core.jobs import BUILDING_TEMPLATES, Job
from thermogui.station.samples.traits import TRAITS

_LINE_EVERY_S = 20.0
_MANY_TEMPLATES = 100
_BARS = "▁▂▃▄▅▆▇█"


@contextmanager
def job_with_progress() -> Iterator[Job]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    is_terminal = sys.stderr.isatty()
    printed_s, outlook, stage = time.monotonic(), "", ""
    console = Console(stderr=True)
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not is_terminal,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("")

        def show(job: Job) -> None:
            nonlocal printed_s, outlook, stage
            if job.outlook != outlook:
                outlook = job.outlook
                print_note(outlook)
            now = job.progress
            text = now.stage + (_loss_curve(job.losses) if now.stage == "Training" else "")
            bar.update(task, description=text, completed=now.done, total=now.total)
            is_new, stage = now.stage != stage, now.stage
            is_long_wait = is_new and now.stage == BUILDING_TEMPLATES and now.total >= _MANY_TEMPLATES
            if not is_terminal and (is_long_wait or time.monotonic() - printed_s > _LINE_EVERY_S):
                printed_s = time.monotonic()
                print_note(f"{text}: {now.done} of {now.total}")

        yield Job(show)


def load_weights_for(trait: Trait) -> None:
    """Load a trait's weights before the work starts, so that a first download shows its progress."""
    with job_with_progress() as job:
        TRAITS[trait].prepare(job)


def _loss_curve(losses: tuple[float, ...]) -> str:
    if not losses:
        return ""
    curve = "".join(_BARS[round(7 * loss / (max(losses) or 1))] for loss in losses[:: 1 + len(losses) // 30])
    return f", loss {curve} {losses[-1]:.3f}"
