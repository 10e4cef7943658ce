"""Keeping this computer's folders out of what an evaluation is saved as. A path may hold a name."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import PureWindowsPath

from thermogui.evaluation.charts import Chart
from thermogui.evaluation.results import Evaluation
from thermogui.evaluation.settings import Settings

LEFT_OUT = "…/"
"""Stands for the folders above a file or a folder."""
_OPTION_VALUE = re.compile(r"(?<==).+?(?=,\s*\w+=|$)", re.DOTALL)


def without_folder(value: str) -> str:
    """Return a path's last part, and any other text as it is."""
    path = PureWindowsPath(value)  # which knows both kinds of slash
    return LEFT_OUT + path.name if len(path.parts) > 1 and any(map(str.isalpha, value)) else value


def free_label(label: str, taken: Collection[str]) -> str:
    numbered = (f"{label} ({number})" for number in range(2, len(taken) + 2))
    return next(one for one in (label, *numbered) if one not in taken)


def saved_labels(labels: Iterable[str]) -> dict[str, str]:
    """Return what saved files call each of these methods."""
    saved: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        short = _OPTION_VALUE.sub(lambda value: without_folder(value[0]), label)
        saved[label] = free_label(short, saved.values())
    return saved


def settings_to_save(settings: Settings) -> Settings:
    labels = saved_labels(settings.methods)
    return replace(
        settings,
        methods=list(labels.values()),
        code={labels.get(label, label): digest for label, digest in settings.code.items()},
        stages={stage: without_folder(root) for stage, root in settings.stages.items()},
    )


def evaluation_to_save(evaluation: Evaluation) -> Evaluation:
    labels, facts = _labels_of(evaluation), evaluation.facts
    return replace(
        evaluation,
        settings=settings_to_save(evaluation.settings),
        facts=replace(facts, parameters={labels[label]: text for label, text in facts.parameters.items()}),
        embeddings={labels[label]: embedded for label, embedded in evaluation.embeddings.items()},
        results=[replace(result, method=labels[result.method]) for result in evaluation.results],
    )


def chart_to_save(chart: Chart, evaluation: Evaluation) -> Chart:
    labels = _labels_of(evaluation)
    any_label = re.compile("|".join(map(re.escape, sorted(labels, key=len, reverse=True))))

    def saved(text: str) -> str:
        return any_label.sub(lambda label: labels[label[0]], text)

    return replace(
        chart,
        title=saved(chart.title),
        remark=saved(chart.remark),
        lines={saved(name): line for name, line in chart.lines.items()},
        intervals={saved(name): ends for name, ends in chart.intervals.items()},
    )


def _labels_of(evaluation: Evaluation) -> dict[str, str]:
    return saved_labels([*evaluation.settings.methods, *evaluation.methods])
