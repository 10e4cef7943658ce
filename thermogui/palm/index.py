"""The default matcher's search through many hands: a rough score for all, and the true one for the best."""

from collections.abc import Hashable

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.palm import block_search
from thermogui.palm.block_search import SHIFTS, outline_term, pattern_term
from thermogui.recognition.matcher import Rows, Template

EXHAUSTIVE_UP_TO = 256
# The true best was among the roughly best 3 % for all of 80 tuning probes against 10,000 hands.
_FINE_SHARE, _FEWEST_FINE = 0.12, 128
_CHUNK = 256


class CoarseToFine:
    """It keeps an eighth of each template: the part of its codes that a probe is laid over."""

    def __init__(self) -> None:
        self._parts: dict[str, Image] = {}

    def put(self, row: int, owner: Hashable, template: Template) -> None:
        window = block_search.window_of(template)
        length = np.sqrt(np.square(window, dtype=np.float32).sum(axis=(1, 2, 3))) + 1e-6
        parts = {
            "window": window,
            "length": length,
            "freedom": template["freedom"],
            "measures": template["measures"],
        }
        for name, values in parts.items():
            known = self._parts.get(name, values[None][:0])
            if row >= len(known):  # doubling keeps the cost of one more constant
                self._parts[name] = np.zeros((2 * row + 16, *values.shape), values.dtype)
                self._parts[name][: len(known)] = known
            self._parts[name][row] = values

    def drop(self, row: int) -> None:
        for values in self._parts.values():
            values[row] = 0

    def scores(self, probe: Template, rows: Rows, surely: Rows) -> tuple[Rows, Vector]:
        shifted, outline = block_search.shifted_blocks(probe), np.zeros(rows.max() + 1, np.float32)
        outline[rows] = outline_term(probe, self._parts["measures"][rows])
        if len(rows) > EXHAUSTIVE_UP_TO:
            rough = self._rough(probe, shifted, rows) + outline[rows]
            best = np.argsort(-rough)[: max(_FEWEST_FINE, round(_FINE_SHARE * len(rows)))]
            rows = np.union1d(rows[best], surely)
        correlation = block_search.correlations(shifted, block_search.chunks_of(self._parts["window"][rows]))
        return rows, pattern_term(probe, correlation, self._parts["freedom"][rows]) + outline[rows]

    def _rough(self, probe: Template, shifted: Image, rows: Rows) -> Vector:
        """The palm as one stiff block, at every other shift."""
        regions, _, side, _ = self._parts["window"].shape[1:]
        grid = shifted.reshape(regions, 3, 3, SHIFTS, SHIFTS, 2, side // 3, side // 3)[:, :, :, ::2, ::2]
        whole = grid.transpose(0, 5, 1, 6, 2, 7, 3, 4).reshape(regions, 2 * side**2, -1)
        best = []
        for first in range(0, len(rows), _CHUNK):
            windows = self._parts["window"][rows[first : first + _CHUNK]].reshape(-1, regions, 2 * side**2)
            best.append((windows.swapaxes(0, 1).astype(np.float32) @ whole).max(axis=2))
        return pattern_term(
            probe, np.hstack(best) / self._parts["length"][rows].T, self._parts["freedom"][rows]
        )
