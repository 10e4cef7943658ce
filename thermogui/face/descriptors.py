"""What the face methods measure on an aligned crop."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermogui.core.arrays import Image, Vector
from thermogui.face.geometry import Framing
from thermogui.face.sample import POLAR, FaceSample
from thermogui.imaging.filters import blur
from thermogui.recognition.matcher import Template

BANDS = "face-bands-v1"
PAPER_FRAMING = Framing(100, 44, 30)
"""The face without its hair, as the paper's methods take it."""
_DOG_SIGMAS_PX = (1.0, 2.0)  # the paper gives none
_ORIENTATIONS = 9


def difference_of_gaussians(image: Image) -> Image:
    """Band-pass an image, by the paper's equation 11."""
    return blur(image, _DOG_SIGMAS_PX[0]) - blur(image, _DOG_SIGMAS_PX[1])


def band_template(sample: FaceSample) -> Template:
    """Return what all the paper's methods start from: each plane band-passed, and of unit deviation."""
    polarisation = sample.polarisation(PAPER_FRAMING)
    planes = [sample.normalised_crop(PAPER_FRAMING)]
    if polarisation is not None:
        planes += [blur(plane, 1.5) for plane in polarisation]
    bands = np.stack([difference_of_gaussians(plane) for plane in planes])
    bands = (bands / (bands.std(axis=(1, 2), keepdims=True) + 1e-9)).astype(np.float16)
    polar = {} if polarisation is None else {POLAR + "bands": bands[1:]}
    return {"bands": bands[0], **polar, **sample.labels}


def hog(image: Image, cell_px: int, block: int = 2) -> Vector:
    """Return HOG blocks, rows x columns x values. With no sign, hot on cold counts as dark on light."""
    length, angle = cv2.cartToPolar(cv2.Sobel(image, -1, 1, 0, ksize=1), cv2.Sobel(image, -1, 0, 1, ksize=1))
    bins = angle[..., None] * (_ORIENTATIONS / np.pi) - np.arange(_ORIENTATIONS)
    votes = length[..., None] * np.maximum(1 - np.abs((bins + 4.5) % _ORIENTATIONS - 4.5), 0)
    cells = blur(votes.astype(np.float32), 0.4 * cell_px)[cell_px // 2 :: cell_px, cell_px // 2 :: cell_px]
    blocks = sliding_window_view(cells, (block, block), axis=(0, 1))
    blocks = blocks.reshape(*blocks.shape[:2], -1)
    rooted: Vector = np.sqrt(blocks / (blocks.sum(axis=2, keepdims=True) + 1e-9))
    return rooted


def unit_rows(rows: Vector) -> Vector:
    unit: Vector = rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-12)
    return unit
