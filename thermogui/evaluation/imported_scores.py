"""Scores that were computed elsewhere, laid onto an evaluation's own splits."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.evaluation.best_bursts import best_bursts, by_hand, trial_of
from thermogui.evaluation.metrics import Trial
from thermogui.evaluation.scenarios import AnyScenario, Item, Split
from thermogui.files.limits import require_unpackable, unpacked_bytes
from thermogui.files.tables.numbers import decimal_marks, numbers_in
from thermogui.files.tables.table import Table, read_table
from thermogui.recognition.matcher import LARGEST_SCORE

_HEADINGS = {
    "probe": ("probe_id", "probe", "probe_key", "probe_template_id"),
    "reference": ("reference_id", "reference", "bio_ref_key", "bio_ref_template_id"),
    "score": ("score",),
    "method": ("method",),
    "scenario": ("scenario",),
    "split": ("split",),
}
_Part = tuple[str | None, int | None]
"""The scenario and the split that some scores are for. None is any."""
_Scores = dict[tuple[int, int], float]


@dataclass(frozen=True, eq=False)
class ImportedScores:
    """One method's scores, between an evaluation's items."""

    path: Path
    method: str
    parts: dict[_Part, _Scores] | Vector
    """Or else items x items, with NaN where there is none."""

    def trials(self, splits: Sequence[Split], items: Sequence[Item]) -> dict[AnyScenario, list[Trial]]:
        """Return the trials of each scenario that it has any genuine score for."""
        found: dict[AnyScenario, list[Trial]] = defaultdict(list)
        with errors_naming(self.path):
            for split in splits:
                is_next = len(found[split.scenario]) == split.number - 1
                if is_next and (trial := self._trial(split, items)):
                    found[split.scenario].append(trial)
            if not any(found.values()):
                raise ValueError("it has no genuine score for any scenario of this study")
        return {scenario: trials for scenario, trials in found.items() if trials}

    def _trial(self, split: Split, items: Sequence[Item]) -> Trial | None:
        table, is_of_split = self._table(split)
        scores, nearest = best_bursts(np.where(np.isnan(table), -np.inf, table), split.gallery)
        probe_sides = np.array([items[probe].side for probe in split.probes])
        is_compared = probe_sides[:, None] == np.array([items[own[0]].side for own in split.gallery])
        trial = trial_of(items, split.gallery, split.probes, np.where(is_compared, scores, np.nan), nearest)
        if not np.isfinite(trial.genuine).any():
            return None
        gaps = by_hand(np.isnan(table), split.gallery)
        # A file that is of this very split may give only each hand's best burst, as ours do.
        is_lacking = np.column_stack([own.all(axis=1) if is_of_split else own.any(axis=1) for own in gaps])
        if (lacking := np.argwhere(is_compared & is_lacking)).size:
            row, column = lacking[0]
            probe, known = items[split.probes[row]], items[split.gallery[column][gaps[column][row].argmax()]]
            raise ValueError(
                f"it has no score for the probe {probe.id} ({probe}) against {known.id} ({known}), "
                f"which split {split.number} of {split.scenario} needs; it lacks {len(lacking)} there"
            )
        return trial

    def _table(self, split: Split) -> tuple[Vector, bool]:
        """Return probes x enrolled bursts, and whether the file gave them for this split alone."""
        if not isinstance(self.parts, dict):
            return self.parts[np.ix_(split.probes, split.enrolled)], False
        table = np.full((len(split.probes), len(split.enrolled)), np.nan)
        rows, columns = ({item: n for n, item in enumerate(some)} for some in (split.probes, split.enrolled))
        is_of_split = False
        for (scenario, number), scores in self.parts.items():
            if scenario in (None, str(split.scenario).casefold()) and number in (None, split.number):
                is_of_split = number is not None
                for (probe, known), score in scores.items():
                    if probe in rows and known in columns:
                        table[rows[probe], columns[known]] = score
        return table, is_of_split


def read_scores(path: Path, items: Sequence[Item], others: Sequence[Item]) -> list[ImportedScores]:
    """Read a table of pairs, or a matrix in an .npz file. `others` are known, and passed over."""
    places = _Places(items, others)
    if path.suffix.lower() == ".npz":
        with errors_naming(path):
            return [ImportedScores(path, path.stem, _read_matrix(path, places, len(items)))]
    table = read_table(path, lambda cell: _plain(cell) in _HEADINGS["probe"])
    columns = _columns_of(table)
    numbers = numbers_in(
        table, columns["score"], decimal_marks(row[columns["score"]] for row in table.rows.values())
    )
    methods: dict[str, dict[_Part, _Scores]] = defaultdict(lambda: defaultdict(dict))
    for line, row in table.rows.items():
        cells = {name: row[column] for name, column in columns.items()}
        try:
            probe, known = places.of(cells["probe"]), places.of(cells["reference"])
            if not abs(score := numbers.get(line, np.inf)) < LARGEST_SCORE:
                raise ValueError(f"the score {cells['score'][:40]!r} is not a finite number")
            part = cells.get("scenario", "").casefold() or None, _split_number(cells.get("split", ""))
            own = methods[cells.get("method", "")][part]
            if probe is not None and known is not None and own.setdefault((probe, known), score) != score:
                raise ValueError(
                    "this pair has another score further up. Add a column for the method or split"
                )
        except ValueError as error:
            raise ThermoguiError(f"{path}: line {line}: {error}.") from None
    if not methods:
        raise ThermoguiError(f"{path}: has headings, and no scores.")
    return [
        ImportedScores(path, f"{path.stem}: {name}" if name else path.stem, own)
        for name, own in methods.items()
    ]


class _Places:
    """Finds a burst by its id, by the file of its crop, or as SUBJECT/SESSION/NUMBER."""

    def __init__(self, items: Sequence[Item], others: Sequence[Item]) -> None:
        self._places: dict[str, int | None] = {}
        for place, item in (*((None, other) for other in others), *enumerate(items)):
            self._places[item.id] = self._places[f"{item.subject}/{item.session_name}/{item.number}"] = place

    def of(self, text: str) -> int | None:
        if text not in self._places:
            spellings = PureWindowsPath(text).stem.lower(), re.sub(r"\s*[/\\]\s*", "/", text)
            if (known := next((one for one in spellings if one in self._places), None)) is None:
                raise ValueError(
                    f"{text[:60]!r} is no burst of this study. Use the ids of the splits or the crops"
                )
            self._places[text] = self._places[known]
        return self._places[text]


def _read_matrix(path: Path, places: _Places, count: int) -> Vector:
    with zipfile.ZipFile(path) as archive:
        require_unpackable(unpacked_bytes(archive))
    with np.load(path) as arrays:
        if not {"ids", "scores"} <= arrays.keys():
            raise ValueError("it needs the arrays `ids` and `scores`")
        found, scores = (
            [places.of(str(one)) for one in arrays["ids"].astype(str)],
            arrays["scores"].astype(np.float64),
        )
    if scores.shape != (len(found), len(found)):
        raise ValueError(
            f"`scores` must be {len(found)} x {len(found)}, probes by references, as `ids` has {len(found)}"
        )
    if (np.abs(scores) >= LARGEST_SCORE).any():
        raise ValueError("some scores are not finite. Use NaN where there is none")
    used = [number for number, place in enumerate(found) if place is not None]
    ours = [place for place in found if place is not None]
    if len(set(ours)) < len(ours):
        raise ValueError("`ids` names a burst twice")
    table = np.full((count, count), np.nan, np.float32)
    table[np.ix_(ours, ours)] = scores[np.ix_(used, used)]
    return table


def _columns_of(table: Table) -> dict[str, int]:
    headings = [_plain(heading) for heading in table.headings]
    columns = {}
    for name, spellings in _HEADINGS.items():
        if heading := next((one for one in spellings if one in headings), None):
            columns[name] = headings.index(heading)
        elif name in ("probe", "reference", "score"):
            raise ThermoguiError(f"{table.path}: has no column {name}. It needs probe, reference and score.")
    return columns


def _split_number(text: str) -> int | None:
    if text and not re.fullmatch(r"[1-9]\d{0,5}([.,]0+)?", text):
        raise ValueError(f"the split {text[:20]!r} is not a number from 1 up")
    return int(re.split("[.,]", text)[0]) if text else None


def _plain(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.casefold())
