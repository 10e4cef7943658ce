"""What the face methods measure on an aligned crop."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermogui.core.arrays import Image, Vector
from thermogui.face.geometry import Framing
from thermogui.face.sample import POLAR, FaceSample
from thermogui.imaging.filters import blur
from thermogui.recognition.matcher import Template

BANDS = "face-bands-v3"
HEAT, SLANT = "bands", POLAR + "bands"
"""The planes of that template. The first is also a photo's one plane."""
SLANT_WEIGHT = 0.3
"""Of the slant's evidence beside that of the heat, since it is far noisier."""
PAPER_FRAMING = Framing(100, 44, 30)
"""The face without its hair, as the paper's methods take it."""
_DOG_SIGMAS_PX = (1.0, 2.0)  # the paper gives none
_ORIENTATIONS = 9


def difference_of_gaussians(image: Image) -> Image:
    """Band-pass an image, by the paper's equation 11."""
    return blur(image, _DOG_SIGMAS_PX[0]) - blur(image, _DOG_SIGMAS_PX[1])


def slant_picture(polarisation: Image, blur_px: float) -> Image:
    """Return S1 and S2 as one picture, like a face lit from the front: skin polarises as it slants away."""
    return np.asarray(np.exp(-np.hypot(*(blur(plane, blur_px) for plane in polarisation))))


def band_template(sample: FaceSample) -> Template:
    """Return what all the paper's methods start from: each plane band-passed, and of unit deviation.

    The slant is described apart from the heat. Mixed into its pixels, its noise would drown their edges.
    """
    planes = {HEAT: sample.normalised_crop(PAPER_FRAMING)}
    if (polarisation := sample.polarisation(PAPER_FRAMING)) is not None:
        planes[SLANT] = slant_picture(polarisation, 1.5)
    bands = {name: difference_of_gaussians(plane) for name, plane in planes.items()}
    return {
        name: (band / (band.std() + 1e-9)).astype(np.float16) for name, band in bands.items()
    } | sample.labels


def hog(image: Image, cell_px: int, block: int = 2) -> Vector:
    """Return HOG blocks, rows x columns x values. With no sign, hot on cold counts as dark on light."""
    length, angle = cv2.cartToPolar(cv2.Sobel(image, -1, 1, 0, ksize=1), cv2.Sobel(image, -1, 0, 1, ksize=1))
    bins = angle.ravel() * (_ORIENTATIONS / np.pi)
    lower, pixels = np.floor(bins), np.arange(length.size)
    upper_votes = length.ravel() * (bins - lower)
    votes = np.zeros((*length.shape, _ORIENTATIONS), np.float32)
    for step, own in enumerate((length.ravel() - upper_votes, upper_votes)):  # the two nearest orientations
        votes.put(_ORIENTATIONS * pixels + (lower.astype(np.intp) + step) % _ORIENTATIONS, own)
    cells = blur(votes, 0.4 * cell_px)[cell_px // 2 :: cell_px, cell_px // 2 :: cell_px]
    blocks = sliding_window_view(cells, (block, block), axis=(0, 1))
    blocks = blocks.reshape(*blocks.shape[:2], -1)
    rooted: Vector = np.sqrt(blocks / (blocks.sum(axis=2, keepdims=True) + 1e-9))
    return rooted
