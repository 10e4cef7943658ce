"""An evaluation as rows of plain values: for JSON, CSV and pandas. Rates are fractions, and None is n/a."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

import numpy as np

from thermogui.evaluation.breakdown import GROUP_TITLES, Paired, by_group, by_person
from thermogui.evaluation.covariates import Covariate
from thermogui.evaluation.resampling import Estimate
from thermogui.evaluation.results import Evaluation, Result, figures_of
from thermogui.evaluation.scenarios import PhotoScenario

Row = dict[str, object]


def result_row(evaluation: Evaluation, result: Result) -> Row:
    row = _heading(result) | _figures(result.figures, figures_of([result]))
    return row | _counts(evaluation, result, result.counts, result.people) | {"remark": result.run_notes}


def group_rows(evaluation: Evaluation, result: Result, covariate: Covariate) -> list[Row]:
    return [
        _heading(result)
        | {"by": covariate.key, "group": group.group}
        | _figures(group.figures, [*figures_of([]), *GROUP_TITLES])
        | _counts(evaluation, result, group.counts, group.people)
        for group in by_group(evaluation, result, covariate)
    ]


def person_rows(evaluation: Evaluation, result: Result) -> list[Row]:
    return [
        _heading(result) | asdict(one) | {"origin": evaluation.origin}
        for one in by_person(evaluation, result)
    ]


def paired_row(evaluation: Evaluation, test: Paired) -> Row:
    row = _heading(test.result) | {"against": test.baseline.method, "figure": test.figure}
    row |= _figures({"difference": test.difference} if test.difference else {}, ["difference"])
    return row | {"p": test.p, "splits": test.splits, "origin": evaluation.origin}


def split_rows(evaluation: Evaluation) -> Iterator[Row]:
    for split in evaluation.splits:
        roles = {"train": split.training, "enrol": split.enrolled, "probe": split.probes}
        for role, indices in roles.items():
            for item in (evaluation.items[index] for index in indices):
                yield {
                    "scenario": str(split.scenario),
                    "split": split.number,
                    "role": role,
                    "id": item.id,
                    "subject": item.subject,
                    "side": item.side,
                    "session": item.session_name,
                    "burst": item.number,
                }


def with_answers(row: Row, answers: Mapping[str, object]) -> Row:
    """Add a visit's answers. One whose key is taken becomes answer_KEY."""
    return row | {f"answer_{key}" if key in row else key: answer for key, answer in answers.items()}


def flat(rows: Iterable[Row]) -> list[Row]:
    """Give all rows the same keys, and each interval two of its own beside its rate."""
    flattened = list(map(_with_flat_intervals, rows))
    keys = dict.fromkeys(key for row in flattened for key in row)
    return [keys | row for row in flattened]


def _with_flat_intervals(row: Row) -> Row:
    intervals = row.get("intervals")
    flattened: Row = {}
    for name, value in row.items():
        if name != "intervals":
            flattened[name] = value
        if isinstance(intervals, dict) and name in intervals:
            flattened[f"{name}_low"], flattened[f"{name}_high"] = intervals[name] or (None, None)
    return flattened


def _heading(result: Result) -> Row:
    row: Row = {"method": result.method, "scenario": str(result.scenario)}
    if isinstance(result.scenario, PhotoScenario):
        row |= {"probe": result.scenario.probe, "condition": result.scenario.condition}
    return row


def _figures(figures: dict[str, Estimate], names: list[str]) -> Row:
    found = {name: figures.get(name) for name in names}
    row: Row = {name: one.value if one else None for name, one in found.items()}
    return row | {"intervals": {name: [one.low, one.high] if one else None for name, one in found.items()}}


def _counts(evaluation: Evaluation, result: Result, counts: tuple[int, int], people: int) -> Row:
    return {
        "genuine": counts[0],
        "impostor": counts[1],
        "people": people,
        "splits": len(result.trials),
        "eer_threshold": float(np.mean(result.thresholds)),
        "origin": evaluation.origin,
    }
