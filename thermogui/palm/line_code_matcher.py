"""The default palm matcher: line codes of two regions, searched by blocks, and the hand's proportions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.palm import block_search
from thermogui.palm.block_search import WINDOW, known_blocks, outline_term, pattern_term, shifted_blocks
from thermogui.palm.hand_geometry import measure_hand
from thermogui.palm.index import CoarseToFine
from thermogui.palm.line_code import degrees_of_freedom, line_code
from thermogui.palm.roi import palm_regions
from thermogui.palm.sample import PalmSample
from thermogui.recognition.matcher import Model, Template, Training

# Simulated impostors pass 6.5 once in 100 comparisons and 8.1 once in 10,000. The threshold stays about 2
# above them, since real hands are more alike, and above the 8 that a flat cut-out of the right hand reaches.
_THRESHOLD_AT_ONE_PERCENT = 8.8
_THRESHOLD_PER_DECADE = 0.7


@dataclass(frozen=True)
class LineCodeMatcher:
    """Scores a correlation in units of what unrelated patterns as smooth would give, plus an outline term."""

    version = 1
    template_kind = "line-codes-v1"
    is_network = False
    run_notes = ""
    min_margin = 1.0

    def template(self, sample: PalmSample) -> Template:
        codes = np.stack([line_code(region) for region in palm_regions(sample)])
        freedom = [degrees_of_freedom(code[:, WINDOW, WINDOW]) for code in codes]
        return {
            "codes": np.rint(63 * codes).astype(np.int8),
            "freedom": np.array(freedom, np.float32),
            "measures": measure_hand(sample),
        }

    def fit(self, training: Training) -> Model:
        return {}

    def with_model(self, model: Model) -> Self:
        return self

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        return templates

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        known = np.stack([known_blocks(reference) for reference in references])
        freedom = np.stack([reference["freedom"] for reference in references])
        measures = np.stack([reference["measures"] for reference in references])
        scores = []
        for probe in probes:
            correlation = block_search.correlations(shifted_blocks(probe), known)
            scores.append(pattern_term(probe, correlation, freedom) + outline_term(probe, measures))
        return np.array(scores, np.float32)

    def default_threshold(self, false_match_rate: float) -> float:
        return _THRESHOLD_AT_ONE_PERCENT + _THRESHOLD_PER_DECADE * float(np.log10(0.01 / false_match_rate))

    def index(self) -> CoarseToFine:
        return CoarseToFine()

    def agreement(self, probe: Template, reference: Template) -> Vector:
        return block_search.block_agreement(probe, reference)
