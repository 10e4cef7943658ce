"""Comparing two palms' line codes, block by block.

The codes are smooth, so they are kept and shifted in cells of two pixels. A layer is one region's code at one
scale, and the layers run through the regions first.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermogui.core.arrays import Image
from thermogui.palm.roi import SIDE_PX

CELL_PX = 2
_BLOCKS, _BLOCK_CELLS = 3, 10
_SHIFT_CELLS, _BEND_CELLS = 6, 1
"""The whole palm may shift by the first, and each block by the second more or less than the others."""
_SHIFTS = 2 * _SHIFT_CELLS + 1
UNSHIFTED = slice(_SHIFT_CELLS, _SHIFT_CELLS + 1)
_WINDOW_CELLS = _BLOCKS * _BLOCK_CELLS
_MARGIN_CELLS = (SIDE_PX // CELL_PX - _WINDOW_CELLS) // 2
_SEARCHED = slice(_MARGIN_CELLS - _SHIFT_CELLS, _SHIFT_CELLS - _MARGIN_CELLS)
WINDOW = slice(CELL_PX * _MARGIN_CELLS, -CELL_PX * _MARGIN_CELLS)
"""The rows and the columns of an enrolled region that are compared."""
_CHUNK = 256  # references compared at once: few enough to stay in cache


def known_blocks(codes: Image) -> Image:
    """Return all that is needed of an enrolled palm's codes, as layers x blocks x values."""
    window = codes[..., _MARGIN_CELLS:-_MARGIN_CELLS, _MARGIN_CELLS:-_MARGIN_CELLS]
    tiles = window.reshape(*window.shape[:2], _BLOCKS, _BLOCK_CELLS, _BLOCKS, -1)
    return tiles.transpose(0, 2, 4, 3, 5, 1).reshape(len(window), _BLOCKS**2, -1)


def shifted_blocks(codes: Image) -> Image:
    """Return layers x blocks x shifts x values, of unit length over each layer at each shift."""
    windows = windows_of(codes)
    tiles = windows.reshape(*windows.shape[:3], _BLOCKS, _BLOCK_CELLS, _BLOCKS, -1)
    blocks: Image = np.ascontiguousarray(tiles.transpose(0, 3, 5, 1, 2, 4, 6)).view(np.float32)
    blocks = blocks.reshape(len(windows), _BLOCKS**2, _SHIFTS**2, -1)
    blocks *= 1 / (np.sqrt(np.vecdot(blocks, blocks).sum(axis=1))[:, None, :, None] + 1e-6)
    return blocks


def windows_of(codes: Image) -> Image:
    """Return layers x shifts down x shifts across x rows x columns.

    The two channels become one complex number, which makes the windows several times faster to copy.
    """
    searched = codes[..., _SEARCHED, _SEARCHED]
    cells = searched[:, 0] + searched[:, 1] * np.complex64(1j)
    return sliding_window_view(cells, (_WINDOW_CELLS, _WINDOW_CELLS), axis=(1, 2))


def correlations(shifted: Image, known: Image) -> Image:
    """Return references x layers, from the `known_blocks` of each reference."""
    parts = []
    for chunk in np.array_split(known, 1 + len(known) // _CHUNK):
        blocks = chunk.astype(np.float32, copy=False)
        lengths = np.sqrt(np.vecdot(blocks, blocks).sum(axis=2)) + 1e-6
        layers = zip(shifted, blocks.transpose(1, 2, 3, 0), strict=True)
        parts.append(np.transpose([_best_alignment(ours @ theirs) for ours, theirs in layers]) / lengths)
    return np.vstack(parts)


def block_agreement(probe_codes: Image, reference_codes: Image) -> Image:
    """Return 3 x 3 cosines, in the layer that agrees best and near its best shift."""
    shifted = shifted_blocks(probe_codes)
    known = known_blocks(reference_codes).astype(np.float32)
    known /= np.linalg.norm(known, axis=(1, 2), keepdims=True) + 1e-6
    products = np.vecdot(shifted, known[:, :, None])
    layer, shift = np.unravel_index(products.sum(axis=1).argmax(), (len(products), _SHIFTS**2))
    lengths = np.linalg.norm(shifted[layer], axis=2) * np.linalg.norm(known[layer], axis=1, keepdims=True)
    offsets = np.indices((_SHIFTS, _SHIFTS)).reshape(2, -1) - np.array(divmod(shift, _SHIFTS))[:, None]
    cosines = (products[layer] / (lengths + 1e-6))[:, np.abs(offsets).max(axis=0) <= _BEND_CELLS]
    return np.reshape(cosines.max(axis=1), (_BLOCKS, _BLOCKS))


def _best_alignment(products: Image) -> Image:
    """Return each reference's best total, from blocks x shifts x references."""
    grid = products.reshape(len(products), _SHIFTS, _SHIFTS, -1)
    common = _SHIFTS - 2 * _BEND_CELLS
    for _ in range(2):  # the largest within the bend, down the rows and then along the columns
        best = np.maximum(grid[:, :common], grid[:, 1 : 1 + common])
        for bend in range(2, 2 * _BEND_CELLS + 1):
            np.maximum(best, grid[:, bend : bend + common], out=best)
        grid = best.swapaxes(1, 2)
    totals: Image = grid.sum(axis=0).max(axis=(0, 1))
    return totals
