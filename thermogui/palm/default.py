"""The default palm matcher: line codes of two regions, compared block by block over small shifts."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermogui.core.arrays import Image, Vector
from thermogui.palm.line_code import degrees_of_freedom, line_code
from thermogui.palm.regions import SIDE_PX, palm_regions
from thermogui.palm.sample import PalmSample
from thermogui.recognition.matcher import Template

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
_CHUNK = 256

# Simulated strangers pass 7.0 once in 100 comparisons, and 0.5 more ten times less often. Real hands are
# more alike than simulated ones, so the floor starts higher and climbs faster.
_FLOOR_AT_ONE_PERCENT = 8.6
_FLOOR_PER_DECADE = 0.7


class DefaultMatcher:
    """A score is a correlation divided by its deviation between unrelated patterns of that smoothness."""

    name = "default"
    version = 1
    lead = 1.0

    def template(self, sample: PalmSample) -> Template:
        codes = np.stack([line_code(region) for region in palm_regions(sample)])
        freedom = [degrees_of_freedom(code[:, _WINDOW, _WINDOW]) for code in codes]
        return {"codes": np.rint(63 * codes).astype(np.int8), "freedom": np.array(freedom, np.float32)}

    def scores(self, probe: Template, references: Sequence[Template]) -> Vector:
        shifted = _shifted_blocks(probe["codes"].astype(np.float32))
        scores = np.empty(len(references), np.float32)
        for start in range(0, len(references), _CHUNK):
            chunk = references[start : start + _CHUNK]
            freedom = np.stack([reference["freedom"] for reference in chunk], axis=1)
            correlation = _best_alignment(shifted @ _reference_blocks(chunk))
            by_region = correlation * (freedom * probe["freedom"][:, None]) ** 0.25
            scores[start : start + _CHUNK] = by_region.max(axis=0)
        return scores

    def floor(self, false_match_rate: float) -> float:
        return _FLOOR_AT_ONE_PERCENT + _FLOOR_PER_DECADE * float(np.log10(0.01 / false_match_rate))


def _reference_blocks(references: Sequence[Template]) -> Image:
    """Regions x blocks x values x references, of unit length over each region."""
    codes = np.stack([reference["codes"][..., _WINDOW, _WINDOW] for reference in references])
    return _unit_blocks(codes[..., ::_STRIDE, ::_STRIDE].astype(np.float32)).transpose(1, 2, 3, 0)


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
