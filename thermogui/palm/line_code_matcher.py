"""The default palm matcher: line codes at two scales, searched by blocks, and the hand's proportions."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.palm import block_search
from thermogui.palm.block_search import CELL_PX, WINDOW, known_blocks, shifted_blocks
from thermogui.palm.cues import CALIBRATION, cues_against, joined, with_siblings
from thermogui.palm.hand_geometry import measure_hand
from thermogui.palm.index import CoarseToFine
from thermogui.palm.line_code import LINE_SIGMAS_PX, degrees_of_freedom, line_code
from thermogui.palm.roi import palm_regions
from thermogui.palm.sample import PalmSample
from thermogui.recognition.matcher import Model, Template, Training


@dataclass(frozen=True)
class LineCodeMatcher:
    """Scores a correlation in units of what unrelated patterns as smooth would give, plus an outline term."""

    version = 2
    template_kind = "line-codes-v2"
    is_network = False
    run_notes = ""
    calibration = CALIBRATION

    def template(self, sample: PalmSample) -> Template:
        regions = palm_regions(sample)
        codes = np.stack(
            [line_code(one, sigma_px) for sigma_px in LINE_SIGMAS_PX.values() for one in regions]
        )
        freedom = np.array([degrees_of_freedom(code[:, WINDOW, WINDOW]) for code in codes], np.float32)
        cells = np.rint(63 * codes[..., ::CELL_PX, ::CELL_PX]).astype(np.int8)
        return {
            "codes": cells,
            "freedom": freedom.reshape(-1, len(regions)),
            "measures": measure_hand(sample),
            "hand": np.frombuffer(hashlib.sha256(cells.tobytes()).digest()[:8], np.int64),
        }

    def fit(self, training: Training) -> Model:
        return {}

    def with_model(self, model: Model) -> Self:
        return self

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        """Mark the templates as one hand's. Until then, each has a mark of its own."""
        return [{**template, "hand": templates[0]["hand"]} for template in templates]

    def cues(self, probes: Sequence[Template], references: Sequence[Template]) -> Image:
        """Return probes x references x cues: the lines' scores, and the outline's log-likelihood ratio."""
        known = np.stack([known_blocks(one["codes"]) for one in references], dtype=np.float32)
        freedom = np.stack([reference["freedom"] for reference in references])
        measures = np.stack([reference["measures"] for reference in references])
        rows = [cues_against(one, shifted_blocks(one["codes"]), known, freedom, measures) for one in probes]
        return np.array(rows, np.float32)

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        return self.scores_from(self.cues(probes, references), references)

    def scores_from(self, cues: Image, references: Sequence[Template]) -> Vector:
        hands = np.concatenate([reference["hand"] for reference in references])
        each = (joined(row[:, :-1], row[:, -1]) for row in cues)
        return np.array([with_siblings(scores, hands) for scores in each])

    def index(self) -> CoarseToFine:
        return CoarseToFine()

    def agreement(self, probe: Template, reference: Template) -> Vector:
        return block_search.block_agreement(probe["codes"], reference["codes"])
