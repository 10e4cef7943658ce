"""The default matcher's search through many hands: a rough score for all, and the true one for the best."""

from collections.abc import Hashable

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.palm import block_search
from thermogui.palm.cues import joined, line_cues, outline_term, with_siblings
from thermogui.palm.geometry_evidence import outline_evidence
from thermogui.recognition.matcher import Rows, Template

EXHAUSTIVE_UP_TO = 256
_COARSE_LAYERS = slice(2, 4)
_ROUGH_STEP_CELLS = 2
_FIRST_ROUND = 12
# In 99 % of tuning searches, the true best was among the roughly best 170 of 1,000 hands.
_SECOND_SHARE = 0.12
# An impostor's true score is 2.3 above the rough one, and at most 5. A match also needs a margin of 1.
_PRUNING_MARGIN = 6.0
# A rough score falls further short of a high true one, so whatever stands out roughly is always compared.
_STANDS_OUT = 4.0


class CoarseToFine:
    """An index that keeps of each template only the part of its codes that a probe is laid over."""

    def __init__(self) -> None:
        self._parts: dict[str, Image] = {}
        self._hands: dict[Hashable, int] = {}

    def put(self, row: int, owner: Hashable, template: Template) -> None:
        parts = {
            "blocks": block_search.known_blocks(template["codes"]),
            "sketch": _sketches(template["codes"], block_search.UNSHIFTED)[:, 0],
            "freedom": template["freedom"],
            "measures": template["measures"],
            "hand": np.array(self._hands.setdefault(owner, len(self._hands))),
        }
        for name, values in parts.items():
            known = self._parts.get(name, np.empty((0, *values.shape), values.dtype))
            if row >= len(known):  # doubling keeps the cost of one more constant
                self._parts[name] = np.zeros((2 * row + 16, *values.shape), values.dtype)
                self._parts[name][: len(known)] = known
            self._parts[name][row] = values

    def drop(self, row: int) -> None:
        for values in self._parts.values():
            values[row] = 0

    def scores(self, probe: Template, rows: Rows, required_rows: Rows) -> tuple[Rows, Vector]:
        """Score the roughly best hands first, and then those that could still come near the best of them."""
        parts = {name: values[: rows.max() + 1] for name, values in self._parts.items()}
        hands, freedom = parts["hand"], parts["freedom"]
        shifted = block_search.shifted_blocks(probe["codes"])
        outline = outline_evidence(probe["measures"], parts["measures"])

        def true_scores(chosen: Rows) -> Vector:
            correlations = block_search.correlations(shifted, parts["blocks"][chosen])
            lines = line_cues(correlations, probe["freedom"], freedom[chosen])
            return with_siblings(joined(lines, outline[chosen]), hands[chosen])

        def whole_hands(chosen: Rows) -> Rows:
            return rows[np.isin(hands[rows], hands[chosen])]

        if len(rows) <= EXHAUSTIVE_UP_TO:
            return rows, true_scores(rows)
        sketches = _sketches(probe["codes"], slice(None, None, _ROUGH_STEP_CELLS))
        cosines = (sketches @ parts["sketch"].transpose(1, 2, 0)).max(axis=1).T
        rough = line_cues(cosines, probe["freedom"][-1:], freedom[:, -1:])[:, 0] + outline_term(outline)
        ranked = rows[np.argsort(-rough[rows])[: max(EXHAUSTIVE_UP_TO, round(_SECOND_SHARE * len(rows)))]]
        first = whole_hands(np.union1d(ranked[:_FIRST_ROUND], required_rows))
        scores = true_scores(first)
        rough[first] = -np.inf
        second = whole_hands(ranked[rough[ranked] > min(scores.max() - _PRUNING_MARGIN, _STANDS_OUT)])
        if not second.size:
            return first, scores
        return np.concatenate([first, second]), np.concatenate([scores, true_scores(second)])


def _sketches(codes: Image, shifts: slice) -> Image:
    """Return regions x shifts x values, of unit length: the coarse lines as one stiff, thinned block."""
    step = _ROUGH_STEP_CELLS
    thinned = block_search.windows_of(codes[_COARSE_LAYERS])[:, shifts, shifts, ::step, ::step]
    values: Image = thinned.copy().view(np.float32).reshape(len(thinned), thinned.shape[1] ** 2, -1)
    values /= np.sqrt(np.vecdot(values, values))[..., None] + 1e-6
    return values
