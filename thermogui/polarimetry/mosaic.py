"""Microgrid sensors: 2x2 cells of analysers, one angle a pixel."""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask

CELL = ((0, 0), (0, 1), (1, 0), (1, 1))
_BILINEAR = np.array([0.5, 1, 0.5], np.float32)


def demosaic(mosaic: Image) -> Image:
    """Interpolate rows x columns to 4 x rows x columns, in the cell's order. Flat-field first."""
    planes = np.zeros((4, *mosaic.shape), np.float32)
    for plane, (row, column) in zip(planes, CELL, strict=True):
        plane[row::2, column::2] = mosaic[row::2, column::2]
        cv2.sepFilter2D(plane.copy(), -1, _BILINEAR, _BILINEAR, dst=plane)
    return planes


def spread(spoilt: Mask) -> Mask:
    """Return the pixels that a spoilt one is interpolated into."""
    return cv2.dilate(spoilt.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
