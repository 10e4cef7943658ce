"""Binarised statistical image features, with filters learned here by ICA (Kannala and Rahtu's method)."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from thermogui.core.ahead import map_ahead
from thermogui.core.arrays import Image, Vector
from thermogui.core.errors import ThermoguiError
from thermogui.palm.paper.binary_codes import BinaryCodeMatcher, best_bank, can_choose
from thermogui.recognition.matcher import Model, Training

SIZES = range(3, 24, 2)
BITS = 8
_PAPERS_SIZE = 17
_SMOOTH_FROM_PX = 15  # a quarter of the pixels give such filters the same margin, to about 1 %
_IMAGES, _PATCHES = 20, 8000
_PALM_PATCHES = 4000  # which cover such small pictures many times over
_FAINTEST_VARIANCE = 1e-6  # of a picture's own; less is rounding
_SUBSPACE, _SUBSPACE_STEPS = 20, 5
_ICA_STEPS, _ICA_TOLERANCE = 60, 1e-4
_NATURAL = ("astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket")
_LEARNING_NATURAL = Lock()  # or two splits that start together would each learn them
_INSIDE_THE_DISC = np.s_[15:86, 15:86]
_Decompose = Callable[[Image], tuple[Vector, Image]]
"""Gives a covariance's eigenvalues in rising order, and its eigenvectors as columns."""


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
        is_choice = not self.size and can_choose(training)
        sizes = tuple(SIZES) if is_choice else (self.size or _PAPERS_SIZE,)
        # The stability map plays no part in a fit, so the methods with and without one can share it.
        key = "BSIF", self.filters, self.size, training.seed, _digest_of(training)
        if key not in training.memo:
            banks = self._banks(sizes, training)
            name = None if self.filters == "study" else ("BSIF", self.filters)
            training.memo[key] = best_bank(banks, training, name, _SMOOTH_FROM_PX) if is_choice else banks[0]
        return {"kernels": training.memo[key]}

    def chosen(self) -> str:
        count, size, _ = self.kernels.shape
        return f"{count} filters of {size}x{size}"

    def _banks(self, sizes: tuple[int, ...], training: Training) -> list[Image]:
        if self.filters == "natural":
            with _LEARNING_NATURAL:
                return _natural_filters(sizes)
        if self.filters == "study":
            return learn_filters(_palms_in(training), sizes, _PALM_PATCHES, leading_components)
        key = "BSIF filters", self.filters, sizes  # for this evaluation alone, since a folder may change
        if key not in training.memo:
            training.memo[key] = _fixed_filters(_pictures_in(Path(self.filters).expanduser()), sizes)
        banks: list[Image] = training.memo[key]
        return banks


def _standardised(image: Image) -> Image:
    values: Image = ((image - image.mean()) / (image.std() + 1e-9)).astype(np.float32)
    return values


def learn_filters(
    images: Sequence[Image], sizes: Sequence[int], count: int, decompose: _Decompose
) -> list[Image]:
    """Return a bank for each size, as bits x size x size, from `count` patches of standardised images.

    A bank is the most independent directions among the patches' principal components. A smaller patch is the
    middle of a larger one, so one covariance serves all sizes.
    """
    widest = max(sizes)
    patches = _patches(images, widest, count)
    covariance = patches.T @ patches / len(patches)
    pixels = np.arange(widest**2).reshape(widest, widest)
    middles = [pixels[_middle(widest, size)].ravel() for size in sizes]
    whitenings = np.zeros((len(sizes), BITS, widest**2), np.float32)
    for whitening, middle in zip(whitenings, middles, strict=True):
        whitening[:, middle] = _whitening(covariance[middle][:, middle], decompose)
    whitened = (whitenings.reshape(-1, widest**2) @ patches.T).reshape(len(sizes), BITS, -1)
    filters = independent_axes(whitened) @ whitenings
    return [
        bank[:, middle].reshape(BITS, size, size).astype(np.float32)
        for bank, middle, size in zip(filters, middles, sizes, strict=True)
    ]


def _fixed_filters(images: Sequence[Image], sizes: Sequence[int]) -> list[Image]:
    """Learn each size by itself and in full, since it is done once.

    ICA has many optima, and other patches or a component's other sign lead to another. These filters must be
    the same whether their size is named or chosen, and from one release to the next.
    """
    images = list(map(_standardised, images))
    return list(map_ahead(lambda size: learn_filters(images, [size], _PATCHES, np.linalg.eigh)[0], sizes))


def _middle(side: int, size: int) -> tuple[slice, slice]:
    margin = (side - size) // 2
    return np.s_[margin : margin + size, margin : margin + size]


def _patches(images: Sequence[Image], size: int, count: int) -> Image:
    """Return patches x pixels."""
    rng, each = np.random.default_rng(size), count // len(images)
    patches = np.empty((len(images), each, size, size), np.float32)
    for image, own in zip(images, patches, strict=True):
        windows = sliding_window_view(image, (size, size))
        rows, columns = (rng.integers(0, side, each) for side in windows.shape[:2])
        drawn = windows[rows, columns]
        # A filter is blind to a patch's level, which would drown its texture in float32.
        np.subtract(drawn, drawn[:, *_middle(size, 1)], out=own)
    return patches.reshape(-1, size**2)


def _whitening(covariance: Image, decompose: _Decompose) -> Image:
    """Return bits x pixels: the leading principal components of patches less their own mean, of unit gain."""
    centred = covariance - covariance.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    variances, directions = decompose(centred)
    if variances[-BITS] < _FAINTEST_VARIANCE:
        raise ThermoguiError("Those pictures have too little texture to learn filters from.")
    whitening: Image = (directions[:, -BITS:] / np.sqrt(variances[-BITS:])).T
    return whitening


def leading_components(covariance: Image) -> tuple[Vector, Image]:
    """Return the leading eigenvalues and vectors by subspace iteration, which is far quicker than all."""
    basis = np.random.default_rng(0).standard_normal((len(covariance), _SUBSPACE), np.float32)
    for _ in range(_SUBSPACE_STEPS):
        basis = np.linalg.qr(covariance @ basis).Q
    variances, mixtures = np.linalg.eigh(basis.T @ covariance @ basis)
    return variances, basis @ mixtures


def independent_axes(whitened: Image) -> Image:
    """Return the rotations that FastICA finds for sets x signals x samples (the symmetric form, with tanh).

    It need not converge, since any rotation of whitened axes is a usable bank. scikit-learn gives the same,
    but an evaluation has hundreds to find, and would spend most of its time there.
    """
    sets, count, samples = whitened.shape
    found = np.tile(_orthogonal(np.random.RandomState(0).normal(size=(count, count))), (sets, 1, 1))
    unsettled = np.arange(sets)
    for _ in range(_ICA_STEPS):
        axes = found[unsettled]
        squashed = axes.astype(whitened.dtype) @ whitened
        np.tanh(squashed, out=squashed)
        slopes = 1 - np.vecdot(squashed, squashed) / samples
        found[unsettled] = _orthogonal(squashed @ whitened.mT / samples - slopes[..., None] * axes)
        has_turned = np.abs(np.vecdot(axes, found[unsettled])).min(axis=1) <= 1 - _ICA_TOLERANCE
        if not has_turned.any():
            break
        if not has_turned.all():
            unsettled, whitened = unsettled[has_turned], whitened[has_turned]
    return found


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


def _palms_in(training: Training) -> list[Image]:
    if not (templates := [template for hand in training.classes for template in hand]):
        raise ThermoguiError("Filters from the study need enrolled hands, and `thermogui train`.")
    chosen = np.random.default_rng(training.seed).permutation(len(templates))[:_IMAGES]
    return [_standardised(templates[index]["region"][_INSIDE_THE_DISC]) for index in chosen]


def _pictures_in(folder: Path) -> list[Image]:
    from thermogui.files.pictures import read_folder_as_grey  # Pillow is slow to load

    return read_folder_as_grey(folder, most=_IMAGES, smallest_px=2 * SIZES[-1])


@cache
def _natural_filters(sizes: tuple[int, ...]) -> list[Image]:
    from skimage import data  # slow to load

    pictures = [getattr(data, name)().astype(np.float32) for name in _NATURAL]
    return _fixed_filters([one @ np.ones(3, np.float32) if one.ndim == 3 else one for one in pictures], sizes)
