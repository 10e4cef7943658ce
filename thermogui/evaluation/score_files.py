"""Every score of an evaluation as CSV: in our layout, and in that of Idiap's Bob."""

from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

import numpy as np

from thermogui.evaluation.metrics import Trial
from thermogui.evaluation.results import Evaluation, Result
from thermogui.evaluation.scenarios import Item
from thermogui.files.tables.table import write_table

_TRIAL = "method", "scenario", "split"
_PROBE = "probe_subject", "side", "probe_session", "probe_burst"
_GALLERY = "gallery_subject", "genuine", "score", "gallery_session", "gallery_burst"
SCORE_COLUMNS = *_TRIAL, *_PROBE, *_GALLERY, "probe_id", "reference_id"
_BOB_PROBE = "probe_template_id", "probe_subject_id", "probe_key", "probe_session"
_BOB_REFERENCE = "bio_ref_template_id", "bio_ref_subject_id", "bio_ref_key", "bio_ref_session"
_BOB_COLUMNS = *_BOB_PROBE, *_BOB_REFERENCE, "score", *_TRIAL


def write_scores(path: Path, evaluation: Evaluation) -> None:
    write_table(path, SCORE_COLUMNS, score_lines(evaluation), for_programs=True)


def score_lines(evaluation: Evaluation) -> Iterator[tuple[object, ...]]:
    for result in evaluation.results:
        for split, trial in enumerate(result.trials, 1):
            of_trial = result.method, str(result.scenario), split
            for probe, known, score in _comparisons(trial, evaluation.items):
                of_probe = probe.subject, probe.side, probe.session_name, probe.number
                is_genuine = known.subject == probe.subject
                of_gallery = known.subject, int(is_genuine), score, known.session_name, known.number
                yield *of_trial, *of_probe, *of_gallery, probe.id, known.id


def write_bob_scores(path: Path, evaluation: Evaluation, result: Result, split: int) -> None:
    """Write one split of one result, since Bob takes a file as one system. Its templates are hands."""

    def line(probe: Item, known: Item, score: np.float32) -> tuple[object, ...]:
        of_probe = probe.id, probe.subject, probe.id, probe.session_name
        of_reference = "/".join(filter(None, known.hand)), known.subject, known.id, known.session_name
        return *of_probe, *of_reference, score, result.method, str(result.scenario), split

    comparisons = _comparisons(result.trials[split - 1], evaluation.items)
    write_table(path, _BOB_COLUMNS, starmap(line, comparisons), for_programs=True)


def _comparisons(trial: Trial, items: list[Item]) -> Iterator[tuple[Item, Item, np.float32]]:
    """Yield each probe with the best burst of each hand. A float32 prints so that it reads back."""
    pairs = np.nonzero(np.isfinite(trial.scores))
    each = zip(
        trial.probes[pairs[0]].tolist(), trial.nearest[pairs].tolist(), trial.scores[pairs], strict=True
    )
    return ((items[probe], items[known], score) for probe, known, score in each)
