"""The default palm matcher: line codes of two regions, searched by blocks, and the hand's proportions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermogui.core.arrays import Image, Vector
from thermogui.palm.geometry import measure_hand, misfit
from thermogui.palm.line_code import degrees_of_freedom, line_code
from thermogui.palm.regions import SIDE_PX, palm_regions
from thermogui.palm.sample import PalmSample
from thermogui.recognition.matcher import Model, Template, Training

_BLOCKS = 3
_BLOCK_PX = 20
_STRIDE = 2  # the code is smooth, so every other pixel of a reference says as much as all of them
_SHIFT_PX = 8
_BEND_PX = 2
"""The whole palm may shift by `_SHIFT_PX`, and each block by this much more or less than the others."""

_WINDOW_PX = _BLOCKS * _BLOCK_PX
_MARGIN_PX = (SIDE_PX - _WINDOW_PX) // 2
_WINDOW = slice(_MARGIN_PX, _MARGIN_PX + _WINDOW_PX)
_SHIFTS = 2 * _SHIFT_PX + 1
_BATCH, _CHUNK = 2048, 128  # references unpacked at once, and compared at once

# The outline can take much from a score and add little, so a cut-out of someone's hand gains no name by it.
_OUTLINE_WEIGHT, _USUAL_MISFIT = 4.0, 0.8
_OUTLINE_LIMITS, _OUTLINE_UNSEEN = (-3.5, 0.8), -1.0

# Simulated strangers pass 6.5 once in 100 comparisons and 8.1 once in 10,000. The floor stays about 2 above
# them, since real hands are more alike, and above the 8 that a flat cut-out of the right hand can reach.
_FLOOR_AT_ONE_PERCENT = 8.8
_FLOOR_PER_DECADE = 0.7


@dataclass(frozen=True)
class DefaultMatcher:
    """A correlation in units of what unrelated patterns as smooth would give, plus a term for the outline."""

    version = 1
    template_kind = "line-codes-v1"
    is_network = False
    remark = ""
    lead = 1.0

    def template(self, sample: PalmSample) -> Template:
        codes = np.stack([line_code(region) for region in palm_regions(sample)])
        freedom = [degrees_of_freedom(code[:, _WINDOW, _WINDOW]) for code in codes]
        return {
            "codes": np.rint(63 * codes).astype(np.int8),
            "freedom": np.array(freedom, np.float32),
            "measures": measure_hand(sample),
        }

    def fit(self, training: Training) -> Model:
        return {}

    def using(self, model: Model) -> Self:
        return self

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        return templates

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        scores = np.empty((len(probes), len(references)), np.float32)
        for start in range(0, len(references), _BATCH):
            batch = references[start : start + _BATCH]
            chunks = [
                _reference_blocks(batch[first : first + _CHUNK]) for first in range(0, len(batch), _CHUNK)
            ]
            freedom, measures = (
                np.stack([reference[key] for reference in batch]) for key in ("freedom", "measures")
            )
            for row, probe in zip(scores, probes, strict=True):
                shifted = _shifted_blocks(probe["codes"].astype(np.float32))
                correlation = np.hstack([_best_alignment(shifted @ chunk) for chunk in chunks])
                pattern = (correlation * (freedom * probe["freedom"]).T ** 0.25).max(axis=0)
                outline = np.clip(
                    _OUTLINE_WEIGHT * (_USUAL_MISFIT - misfit(probe["measures"], measures)), *_OUTLINE_LIMITS
                )
                row[start : start + _BATCH] = pattern + np.nan_to_num(outline, nan=_OUTLINE_UNSEEN)
        return scores

    def floor(self, false_match_rate: float) -> float:
        return _FLOOR_AT_ONE_PERCENT + _FLOOR_PER_DECADE * float(np.log10(0.01 / false_match_rate))


def _reference_blocks(references: Sequence[Template]) -> Image:
    """Regions x blocks x values x references, of unit length over each region."""
    codes = np.stack([reference["codes"][..., _WINDOW, _WINDOW] for reference in references])
    blocks = _unit_blocks(codes[..., ::_STRIDE, ::_STRIDE].astype(np.float32))
    return np.ascontiguousarray(blocks.transpose(1, 2, 3, 0))


def _shifted_blocks(codes: Image) -> Image:
    """Regions x blocks x shifts x values, of unit length over each region at each shift."""
    searched = slice(_MARGIN_PX - _SHIFT_PX, _MARGIN_PX + _SHIFT_PX + 1)
    windows = sliding_window_view(codes, (_WINDOW_PX, _WINDOW_PX), axis=(2, 3))
    windows = windows[:, :, searched, searched, ::_STRIDE, ::_STRIDE].transpose(2, 3, 0, 1, 4, 5)
    return _unit_blocks(windows.reshape(_SHIFTS**2, *windows.shape[2:])).transpose(1, 2, 0, 3)


def _unit_blocks(codes: Image) -> Image:
    """From n x regions x channels x rows x columns to n x regions x blocks x values."""
    count, regions, channels = codes.shape[:3]
    side = _BLOCK_PX // _STRIDE
    unit = codes / (np.sqrt((codes**2).sum(axis=(2, 3, 4), keepdims=True)) + 1e-6)
    tiles = unit.reshape(count, regions, channels, _BLOCKS, side, _BLOCKS, side).transpose(
        0, 1, 3, 5, 2, 4, 6
    )
    blocks: Image = tiles.reshape(count, regions, _BLOCKS**2, -1)
    return blocks


def _best_alignment(products: Image) -> Image:
    """From regions x blocks x shifts x references to the best total for each region and reference."""
    grid = products.reshape(*products.shape[:2], _SHIFTS, _SHIFTS, -1)
    common = _SHIFTS - 2 * _BEND_PX
    for _ in range(2):  # the largest within the bend, down the rows and then along the columns
        best = grid[:, :, :common].copy()
        for bend in range(1, 2 * _BEND_PX + 1):
            np.maximum(best, grid[:, :, bend : bend + common], out=best)
        grid = best.swapaxes(2, 3)
    totals: Image = grid.sum(axis=1).max(axis=(1, 2))
    return totals
