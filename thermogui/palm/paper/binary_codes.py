"""What the paper's BSIF and Gabor methods share: a bank of kernels, binary codes, and stability maps."""

import hashlib
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermogui.core.arrays import Image, Mask, Vector
from thermogui.imaging.filters import blur_inside
from thermogui.palm.paper.bartuzi_roi import SIDE_PX, disc, paper_region
from thermogui.palm.paper.known_codes import KnownCodes
from thermogui.palm.sample import PalmSample
from thermogui.recognition.matcher import Model, Rows, Template, Training

_DISC = disc(SIDE_PX)
_STEP_PX = 2  # between the pixels that are compared, since codes are smooth
_COMPARED = np.flatnonzero(_DISC & (np.indices(_DISC.shape) % _STEP_PX == 0).all(axis=0))
_CHOOSING_HANDS, _CHOOSING_BURSTS = 32, 3
_CHUNK, _REGIONS_AT_ONCE = 256, 8


@dataclass(frozen=True, kw_only=True)
class BinaryCodeMatcher:
    """Scores 1 less a chi-square distance (equation 6), scaled to lie between 0 and 1."""

    has_stability: bool = False
    compare: Literal["bits", "codes"] = "bits"
    """Equation 6 over each bit plane, or over the codes as numbers, where one bit outweighs the rest."""
    kernels: Image = field(default_factory=lambda: np.empty(0), compare=False)
    known: KnownCodes | None = field(default=None, compare=False, repr=False)

    version = 1
    template_kind = "paper-region-v2"
    is_network = False
    run_notes = ""

    def template(self, sample: PalmSample) -> Template:
        return paper_template(paper_region(sample))

    def with_model(self, model: Model) -> Self:
        return replace(self, kernels=model["kernels"])

    def with_memo(self, memo: dict[Hashable, Any]) -> Self:
        return replace(self, known=KnownCodes.kept_in(memo))

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        regions = [template["region"] for template in templates]
        weights = stability_map(regions) if self.has_stability else np.ones(_DISC.shape, np.float32)
        shares = weights.ravel()[_COMPARED] / weights.ravel()[_COMPARED].sum()
        return [{"bits": bits, "shares": shares} for bits in self._codes(regions)]

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        bits = self._codes([probe["region"] for probe in probes])
        compare = _compare_bits if self.compare == "bits" else _compare_codes
        parts = []
        for start in range(0, len(references), _CHUNK):
            chunk = references[start : start + _CHUNK]
            known = np.stack([reference["bits"] for reference in chunk])
            parts.append(compare(bits, known, np.stack([reference["shares"] for reference in chunk])))
        return np.hstack(parts)

    def _codes(self, regions: Sequence[Image]) -> Mask:
        if self.known is None:
            return binary_codes(regions, self.kernels)
        kind = hashlib.sha256(self.kernels.tobytes()).digest()
        packed = self.known.of(kind, regions, lambda new: np.packbits(binary_codes(new, self.kernels), -1))
        return np.unpackbits(packed, axis=-1, count=len(_COMPARED)).view(np.bool_)


def binary_codes(regions: Sequence[Image], kernels: Image, step_px: int = _STEP_PX) -> Mask:
    """Return regions x kernels x the disc's pixels at that step (equation 1)."""
    starts = range(0, len(regions), _REGIONS_AT_ONCE)
    parts = [_signs(regions[start : start + _REGIONS_AT_ONCE], kernels, step_px) for start in starts]
    squares = np.concatenate(parts).reshape(len(regions), len(kernels), -1)
    return squares.take(np.flatnonzero(_DISC[::step_px, ::step_px]), axis=2)


def _signs(regions: Sequence[Image], kernels: Image, step_px: int) -> Mask:
    """Return regions x kernels x rows x columns.

    Whole convolutions would be wasted between the steps. Instead each row is copied once for each column of
    a kernel. The patches along a row of all the regions are then one block, and need one matrix product.
    """
    count, size, _ = kernels.shape
    mirrored = _mirrored(size // 2)
    padded = np.stack(regions, axis=1).take(mirrored, axis=0).take(mirrored, axis=2) - np.float32(128)
    # Rows x columns of a kernel x regions x columns.
    shifted = sliding_window_view(padded, size, axis=2)[:, :, ::step_px].transpose(0, 3, 1, 2).copy()
    lines = shifted.reshape(len(padded) * size, -1)
    blocks = sliding_window_view(lines, size**2, axis=0)[:: step_px * size].swapaxes(1, 2)
    signs: Mask = kernels.reshape(count, -1) @ blocks > 0
    return signs.reshape(len(blocks), count, len(regions), -1).transpose(2, 1, 0, 3)


@cache
def _mirrored(margin_px: int) -> Rows:
    """Return the indices that pad a region's rows or columns with their mirror image."""
    return np.pad(np.arange(SIDE_PX), margin_px, "symmetric")


def best_bank(banks: Sequence[Image], training: Training, name: Hashable, smooth_from_px: int) -> Image:
    """Return the bank that best tells the training hands apart.

    Banks that later fits also choose among have a `name` to keep their codes under, and others None.
    Those of `smooth_from_px` and wider are judged at twice the step.
    """
    repeated = [hand for hand in training.classes if len(hand) > 1]
    hands = [hand[:: math.ceil(len(hand) / _CHOOSING_BURSTS)] for hand in repeated]
    chosen = np.random.default_rng(training.seed).permutation(len(hands))[:_CHOOSING_HANDS]
    regions = [template["region"] for index in chosen for template in hands[index]]
    labels = np.array([index for index in chosen for _ in hands[index]])
    make = partial(_packed_codes, banks=banks, smooth_from_px=smooth_from_px)
    codes = KnownCodes.kept_in(training.memo).of(name, regions, make) if name else make(regions)

    # Banks x pairs: how many bits differ.
    each = [np.bitwise_count(codes[:later] ^ codes[later]).sum(2, np.int32) for later in range(1, len(codes))]
    distances = np.concatenate(each).T
    is_same = (labels[:, None] == labels)[np.tril_indices(len(labels), -1)]
    genuine, impostor = distances[:, is_same], distances[:, ~is_same]
    # Not the training EER, which is zero for most banks. This margin is what drift has to use up.
    separations = (impostor.mean(axis=1) - genuine.mean(axis=1)) / (impostor.std(axis=1) + 1e-6)
    return banks[int(separations.argmax())]


def can_choose(training: Training) -> bool:
    """Say whether there are two bursts of two hands, which `best_bank` needs."""
    return sum(len(hand) > 1 for hand in training.classes) > 1


def _packed_codes(regions: Sequence[Image], banks: Sequence[Image], smooth_from_px: int) -> Image:
    """Return regions x banks x words of 64 bits. Banks of one size are applied together."""
    words = math.ceil(len(_COMPARED) / 64)
    packed = np.zeros((len(regions), len(banks), len(banks[0]), 8 * words), np.uint8)
    for size in {bank.shape[-1] for bank in banks}:
        alike = [number for number, bank in enumerate(banks) if bank.shape[-1] == size]
        step_px = 2 * _STEP_PX if size >= smooth_from_px else _STEP_PX
        bits = binary_codes(regions, np.concatenate([banks[number] for number in alike]), step_px)
        own = np.packbits(bits, axis=-1).reshape(len(regions), len(alike), len(banks[0]), -1)
        packed[:, alike, :, : own.shape[-1]] = own
    return packed.reshape(len(regions), len(banks), len(banks[0]) * 8 * words).view(np.uint64)


def paper_template(region: Image) -> Template:
    """Fill the corners with the tone of the disc's rim, so that what lies outside it leaves no trace."""
    rim = blur_inside(region.astype(np.float32), _DISC, 8)
    return {"region": np.where(_DISC, region, np.rint(rim).astype(np.uint8))}


def stability_map(regions: Sequence[Image]) -> Image:
    """Return equation 5. A single region says nothing of stability, and gets even weights."""
    deviation = np.std(regions, axis=0, dtype=np.float32)
    weights: Image = 1 - deviation / max(float(deviation[_DISC].max()), 1e-6)
    return weights


def _compare_bits(probes: Image, references: Image, shares: Image) -> Vector:
    """Score all pairs by one matrix product: for bits, (a - b)^2 / (a + b) is 1 where they differ."""
    signs = (probes * np.int8(2) - 1).astype(np.float32).reshape(len(probes), -1)
    weighted = ((references * np.int8(2) - 1) * shares[:, None]).reshape(len(references), -1)
    scores: Vector = 0.5 + signs @ weighted.T / (2 * probes.shape[1])
    return scores


def _compare_codes(probes: Image, references: Image, shares: Image) -> Vector:
    places = 2.0 ** np.arange(probes.shape[1], dtype=np.float32)
    known = places @ references
    codes = places @ probes
    distances = [((code - known) ** 2 / np.maximum(code + known, 1) * shares).sum(axis=1) for code in codes]
    scores: Vector = 1 - np.array(distances) / places.sum()
    return scores
