"""How the default matcher compares two palms: line codes block by block, and the hands' proportions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermogui.core.arrays import Image, Vector
from thermogui.palm.hand_geometry import outline_evidence
from thermogui.palm.roi import SIDE_PX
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
_SEARCHED = slice(WINDOW.start - _SHIFT_PX, WINDOW.stop + _SHIFT_PX)
SEARCHED_AS_ONE = slice(_SEARCHED.start + _BEND_PX, _SEARCHED.stop - _BEND_PX)
_SHIFTS = 2 * _SHIFT_PX + 1
_CHUNK = 256  # references compared at once: enough for BLAS to share out, and few enough to stay in cache

# The outline can take much from a score and add little, so a cut-out of someone's hand gains no name by it.
_OUTLINE_LIMITS, _OUTLINE_UNSEEN = (-3.5, 0.8), -1.0


def known_blocks(template: Template) -> Image:
    """Return all that is needed of an enrolled palm's codes, as regions x blocks x values."""
    window = template["codes"][..., WINDOW, WINDOW][..., ::_STRIDE, ::_STRIDE]
    tiles = window.reshape(*window.shape[:2], _BLOCKS, _BLOCK_PX // _STRIDE, _BLOCKS, -1)
    return tiles.transpose(0, 2, 4, 3, 5, 1).reshape(len(window), _BLOCKS**2, -1)


def shifted_blocks(probe: Template) -> Image:
    """Return regions x blocks x shifts x values, of unit length over each region at each shift."""
    windows = windows_of(probe["codes"][..., _SEARCHED, _SEARCHED])[..., ::_STRIDE, ::_STRIDE]
    tiles = windows.reshape(*windows.shape[:3], _BLOCKS, _BLOCK_PX // _STRIDE, _BLOCKS, -1)
    blocks: Image = np.ascontiguousarray(tiles.transpose(0, 3, 5, 1, 2, 4, 6)).view(np.float32)
    blocks = blocks.reshape(len(windows), _BLOCKS**2, _SHIFTS**2, -1)
    blocks *= 1 / (np.sqrt(np.vecdot(blocks, blocks).sum(axis=1))[:, None, :, None] + 1e-6)
    return blocks


def windows_of(codes: Image) -> Image:
    """Return regions x shifts down x shifts across x rows x columns.

    The two channels become one complex number, which makes the windows several times faster to copy.
    """
    pixels = codes[:, 0] + codes[:, 1] * np.complex64(1j)
    return sliding_window_view(pixels, (_WINDOW_PX, _WINDOW_PX), axis=(1, 2))


def correlations(shifted: Image, known: Image) -> Image:
    """Return regions x references, from the `known_blocks` of each reference."""
    parts = []
    for chunk in np.array_split(known, 1 + len(known) // _CHUNK):
        blocks = chunk.astype(np.float32)
        lengths = np.sqrt(np.vecdot(blocks, blocks).sum(axis=2)).T + 1e-6
        regions = zip(shifted, blocks.transpose(1, 2, 3, 0), strict=True)
        parts.append(np.array([_best_alignment(ours @ theirs) for ours, theirs in regions]) / lengths)
    return np.hstack(parts)


def pattern_term(probe: Template, correlation: Image, freedom: Image) -> Vector:
    best: Vector = (correlation * np.sqrt(np.sqrt(freedom * probe["freedom"])).T).max(axis=0)
    return best


def outline_term(probe: Template, measures: Image) -> Vector:
    term: Vector = np.clip(_OUTLINE_UNSEEN + outline_evidence(probe["measures"], measures), *_OUTLINE_LIMITS)
    return term


def block_agreement(probe: Template, reference: Template) -> Vector:
    """Return 3 x 3 cosines, in the better region and near its best shift."""
    shifted = shifted_blocks(probe)
    known = known_blocks(reference).astype(np.float32)
    known /= np.linalg.norm(known, axis=(1, 2), keepdims=True) + 1e-6
    products = np.vecdot(shifted, known[:, :, None])
    region, shift = np.unravel_index(products.sum(axis=1).argmax(), (len(products), _SHIFTS**2))
    lengths = np.linalg.norm(shifted[region], axis=2) * np.linalg.norm(known[region], axis=1, keepdims=True)
    offsets = np.indices((_SHIFTS, _SHIFTS)).reshape(2, -1) - np.array(divmod(shift, _SHIFTS))[:, None]
    cosines: Vector = (products[region] / (lengths + 1e-6))[:, np.abs(offsets).max(axis=0) <= _BEND_PX]
    grid: Vector = cosines.max(axis=1).reshape(_BLOCKS, _BLOCKS)
    return grid


def _best_alignment(products: Image) -> Vector:
    """Return each reference's best total, from blocks x shifts x references."""
    grid = products.reshape(len(products), _SHIFTS, _SHIFTS, -1)
    common = _SHIFTS - 2 * _BEND_PX
    for _ in range(2):  # the largest within the bend, down the rows and then along the columns
        best = np.maximum(grid[:, :common], grid[:, 1 : 1 + common])
        for bend in range(2, 2 * _BEND_PX + 1):
            np.maximum(best, grid[:, bend : bend + common], out=best)
        grid = best.swapaxes(1, 2)
    totals: Vector = grid.sum(axis=0).max(axis=(0, 1))
    return totals
