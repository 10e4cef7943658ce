"""How the default matcher compares two palms: line codes block by block, and the hands' proportions."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermogui.core.arrays import Image, Vector
from thermogui.palm.geometry import misfit
from thermogui.palm.regions import SIDE_PX
from thermogui.recognition.matcher import Template

_BLOCKS = 3
_BLOCK_PX = 20
_STRIDE = 2  # the code is smooth, so every other pixel of a reference says as much as all of them
_SHIFT_PX = 8
_BEND_PX = 2
"""The whole palm may shift by `_SHIFT_PX`, and each block by this much more or less than the others."""

_WINDOW_PX = _BLOCKS * _BLOCK_PX
_MARGIN_PX = (SIDE_PX - _WINDOW_PX) // 2
WINDOW = slice(_MARGIN_PX, _MARGIN_PX + _WINDOW_PX)
SHIFTS = 2 * _SHIFT_PX + 1
_CHUNK = 32  # references compared at once, whose products then stay in the processor's cache

# The outline can take much from a score and add little, so a cut-out of someone's hand gains no name by it.
_OUTLINE_WEIGHT, _USUAL_MISFIT = 4.0, 0.8
_OUTLINE_LIMITS, _OUTLINE_UNSEEN = (-3.5, 0.8), -1.0


def window_of(template: Template) -> Image:
    """All that is needed of an enrolled palm's codes."""
    return template["codes"][..., WINDOW, WINDOW][..., ::_STRIDE, ::_STRIDE]


def chunks_of(windows: Image) -> Iterator[Image]:
    """Each is regions x blocks x values x references."""
    for first in range(0, len(windows), _CHUNK):
        yield unit_blocks(windows[first : first + _CHUNK].astype(np.float32)).transpose(1, 2, 3, 0)


def correlations(shifted: Image, chunks: Iterable[Image]) -> Image:
    """Regions x references."""
    return np.hstack([_best_alignment(shifted @ chunk) for chunk in chunks])


def pattern_term(probe: Template, correlation: Image, freedom: Image) -> Vector:
    best: Vector = (correlation * (freedom * probe["freedom"]).T ** 0.25).max(axis=0)
    return best


def outline_term(probe: Template, measures: Image) -> Vector:
    term = np.clip(_OUTLINE_WEIGHT * (_USUAL_MISFIT - misfit(probe["measures"], measures)), *_OUTLINE_LIMITS)
    known: Vector = np.nan_to_num(term, nan=_OUTLINE_UNSEEN)
    return known


def block_agreement(probe: Template, reference: Template) -> Vector:
    """3 x 3 cosines, in the better region and near its best shift."""
    shifted, known = shifted_blocks(probe), next(chunks_of(window_of(reference)[None]))
    products = (shifted @ known)[..., 0]
    region, shift = np.unravel_index(products.sum(axis=1).argmax(), (len(products), SHIFTS**2))
    lengths = np.linalg.norm(shifted[region], axis=2) * np.linalg.norm(known[region], axis=1)
    offsets = np.indices((SHIFTS, SHIFTS)).reshape(2, -1) - np.array(divmod(shift, SHIFTS))[:, None]
    cosines: Vector = (products[region] / (lengths + 1e-6))[:, np.abs(offsets).max(axis=0) <= _BEND_PX]
    grid: Vector = cosines.max(axis=1).reshape(_BLOCKS, _BLOCKS)
    return grid


def shifted_blocks(probe: Template) -> Image:
    """Regions x blocks x shifts x values, of unit length over each region at each shift."""
    searched = slice(_MARGIN_PX - _SHIFT_PX, _MARGIN_PX + _SHIFT_PX + 1)
    windows = sliding_window_view(probe["codes"].astype(np.float32), (_WINDOW_PX, _WINDOW_PX), axis=(2, 3))
    windows = windows[:, :, searched, searched, ::_STRIDE, ::_STRIDE].transpose(2, 3, 0, 1, 4, 5)
    return unit_blocks(windows.reshape(SHIFTS**2, *windows.shape[2:])).transpose(1, 2, 0, 3)


def unit_blocks(codes: Image) -> Image:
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
    grid = products.reshape(*products.shape[:2], SHIFTS, SHIFTS, -1)
    common = SHIFTS - 2 * _BEND_PX
    for _ in range(2):  # the largest within the bend, down the rows and then along the columns
        best = grid[:, :, :common].copy()
        for bend in range(1, 2 * _BEND_PX + 1):
            np.maximum(best, grid[:, :, bend : bend + common], out=best)
        grid = best.swapaxes(2, 3)
    totals: Image = grid.sum(axis=1).max(axis=(1, 2))
    return totals
