"""Binarised statistical image features, with filters learned here by ICA (Kannala and Rahtu's method)."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.palm.paper.binary_codes import BinaryCodeMatcher, best_bank, can_choose
from thermogui.recognition.matcher import Model, Training

SIZES = range(3, 24, 2)
BITS = 8
_PAPERS_SIZE = 17
_IMAGES, _PATCHES = 20, 8000
_FAINTEST_VARIANCE = 1e-6  # of a picture's own; less is rounding
_ICA_STEPS, _ICA_TOLERANCE = 60, 1e-4
_NATURAL = ("astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket")
_INSIDE_THE_DISC = np.s_[15:86, 15:86]


@dataclass(frozen=True, kw_only=True)
class BsifMatcher(BinaryCodeMatcher):
    """Matches binary codes from a bank of learned filters."""

    filters: str = "natural"
    """What the filters are learned from: `natural` images, the `study`, or a folder of pictures."""
    size: Annotated[int, Field(ge=SIZES[0], le=SIZES[-1])] | None = None
    """Chosen on the training data, unless given."""

    def __post_init__(self) -> None:
        if self.filters not in ("natural", "study") and not Path(self.filters).expanduser().is_dir():
            allowed = "natural, study or a folder of pictures"
            raise ThermoguiError(f"filters must be {allowed}, not {self.filters!r}.")

    def fit(self, training: Training) -> Model:
        sizes = [self.size] if self.size else SIZES if can_choose(training) else [_PAPERS_SIZE]
        # The stability map plays no part in a fit, so the methods with and without one can share it.
        key = "BSIF", self.filters, self.size, training.seed, _digest_of(training)
        if key not in training.memo:
            banks = self._banks(sizes, training)
            is_fixed = self.filters != "study"
            known = training.memo.setdefault(("BSIF codes", self.filters), {}) if is_fixed else {}
            training.memo[key] = best_bank(banks, training, known) if len(banks) > 1 else banks[0]
        return {"kernels": training.memo[key]}

    def chosen(self) -> str:
        count, size, _ = self.kernels.shape
        return f"{count} filters of {size}x{size}"

    def _banks(self, sizes: Sequence[int], training: Training) -> list[Image]:
        if self.filters != "study":
            return [_foreign_filters(self.filters, size) for size in sizes]
        if not (templates := [template for hand in training.classes for template in hand]):
            raise ThermoguiError("Filters from the study need enrolled hands, and `thermogui train`.")
        chosen = np.random.default_rng(training.seed).permutation(len(templates))[:_IMAGES]
        images = [standardised(templates[index]["region"][_INSIDE_THE_DISC]) for index in chosen]
        return [learn_filters(images, size) for size in sizes]


def standardised(image: Image) -> Image:
    values: Image = ((image - image.mean()) / (image.std() + 1e-9)).astype(np.float32)
    return values


def learn_filters(images: Sequence[Image], size: int) -> Image:
    """Return bits x size x size: the most independent directions among the patches' principal components.

    The images are `standardised`.
    """
    rng, each = np.random.default_rng(size), _PATCHES // len(images)
    data = np.empty((len(images) * each, size**2), np.float32)
    for image, patches in zip(images, np.split(data, len(images)), strict=True):
        windows = sliding_window_view(image, (size, size))
        rows, columns = (rng.integers(0, side, each) for side in windows.shape[:2])
        drawn = windows[rows, columns].reshape(each, -1)
        np.subtract(drawn, drawn.mean(axis=1, keepdims=True), out=patches)
    variances, directions = np.linalg.eigh((data.T @ data).astype(np.float64) / len(data))
    if variances[-BITS] < _FAINTEST_VARIANCE:
        raise ThermoguiError("Those pictures have too little texture to learn filters from.")
    whitening = (directions[:, -BITS:] / np.sqrt(variances[-BITS:])).T
    unmixing = independent_axes(whitening.astype(np.float32) @ data.T)
    kernels: Image = (unmixing @ whitening).reshape(BITS, size, size).astype(np.float32)
    return kernels


def independent_axes(whitened: Image) -> Image:
    """Return the rotation that FastICA finds for signals x samples (Hyvärinen's symmetric form, with tanh).

    It need not converge, since any rotation of whitened axes is a usable bank. scikit-learn gives the same,
    but an evaluation has hundreds to find, and would spend most of its time there.
    """
    count, samples = whitened.shape
    axes = _orthogonal(np.random.RandomState(0).normal(size=(count, count)))
    for _ in range(_ICA_STEPS):
        squashed = np.tanh(axes.astype(whitened.dtype) @ whitened)
        slopes = 1 - np.vecdot(squashed, squashed) / samples
        before, axes = axes, _orthogonal(squashed @ whitened.T / samples - slopes[:, None] * axes)
        if np.abs(np.vecdot(before, axes)).min() > 1 - _ICA_TOLERANCE:
            break
    return axes


def _orthogonal(matrix: Image) -> Image:
    left, _, right = np.linalg.svd(matrix)
    nearest: Image = left @ right
    return nearest


def _digest_of(training: Training) -> bytes:
    digest = hashlib.sha256(repr([len(hand) for hand in training.classes]).encode())
    for hand in training.classes:
        for template in hand:
            digest.update(template["region"].tobytes())
    return digest.digest()


@lru_cache(maxsize=64)
def _foreign_filters(origin: str, size: int) -> Image:
    return learn_filters(_pictures(origin), size)


@lru_cache(maxsize=1)
def _pictures(origin: str) -> list[Image]:
    if origin != "natural":
        from thermogui.files.pictures import read_folder_as_grey  # Pillow is slow to load

        found = read_folder_as_grey(Path(origin).expanduser(), most=_IMAGES, smallest_px=2 * SIZES[-1])
        return list(map(standardised, found))
    from skimage import data

    pictures = [getattr(data, name)() for name in _NATURAL]
    return [standardised(picture.mean(axis=2) if picture.ndim == 3 else picture) for picture in pictures]
