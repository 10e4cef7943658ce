"""What the paper's BSIF and Gabor methods share: a bank of kernels, binary codes, and stability maps."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from thermogui.core.arrays import Image, Mask, Vector
from thermogui.imaging.filters import blur_inside
from thermogui.palm.paper.bartuzi_roi import SIDE_PX, disc, paper_region
from thermogui.palm.sample import PalmSample
from thermogui.recognition.matcher import Model, Template, Training

_DISC = disc(SIDE_PX)
_COMPARED = np.flatnonzero(_DISC & (np.indices(_DISC.shape) % 2 == 0).all(axis=0))  # codes are smooth
_IS_COMPARED = _DISC[::2, ::2]
_COMPARED_BY_ROW = [
    (row, slice(columns[0], columns[-1] + 1)) for row, columns in enumerate(map(np.flatnonzero, _IS_COMPARED))
]
_CHOOSING_HANDS, _CHOOSING_BURSTS = 32, 3
_CHUNK, _REGIONS_AT_ONCE = 256, 8
_MAX_KNOWN = 1000  # some 40 MB


@dataclass(frozen=True, kw_only=True)
class BinaryCodeMatcher:
    """Scores 1 less a chi-square distance (equation 6), scaled to lie between 0 and 1."""

    has_stability: bool = False
    compare: Literal["bits", "codes"] = "bits"
    """Equation 6 over each bit plane, or over the codes as numbers, where one bit outweighs the rest."""
    kernels: Image = field(default_factory=lambda: np.empty(0), compare=False)

    version = 1
    template_kind = "paper-region-v2"
    is_network = False
    run_notes = ""

    def template(self, sample: PalmSample) -> Template:
        return paper_template(paper_region(sample))

    def with_model(self, model: Model) -> Self:
        return replace(self, kernels=model["kernels"])

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        regions = [template["region"] for template in templates]
        weights = stability_map(regions) if self.has_stability else np.ones(_DISC.shape, np.float32)
        shares = weights.ravel()[_COMPARED] / weights.ravel()[_COMPARED].sum()
        return [{"bits": bits, "shares": shares} for bits in binary_codes(regions, self.kernels)]

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        bits = binary_codes([probe["region"] for probe in probes], self.kernels)
        compare = _compare_bits if self.compare == "bits" else _compare_codes
        parts = []
        for start in range(0, len(references), _CHUNK):
            chunk = references[start : start + _CHUNK]
            known = np.stack([reference["bits"] for reference in chunk])
            parts.append(compare(bits, known, np.stack([reference["shares"] for reference in chunk])))
        return np.hstack(parts)


def binary_codes(regions: Sequence[Image], kernels: Image) -> Mask:
    """Return regions x kernels x compared pixels (equation 1)."""
    starts = range(0, len(regions), _REGIONS_AT_ONCE)
    parts = (np.stack(regions[start : start + _REGIONS_AT_ONCE], axis=-1) for start in starts)
    return np.concatenate([(_responses(part, kernels) > 0).transpose(2, 0, 1) for part in parts])


def _responses(regions: Image, kernels: Image) -> Image:
    """Turn rows x columns x regions into kernels x compared pixels x regions.

    Only a fifth of the pixels are compared, so whole convolutions would be wasted. Each row is copied once
    for each column of a kernel. The patches along a row are then one block, and need one matrix product.
    """
    (count, size, _), depth, across = kernels.shape, regions.shape[-1], len(_IS_COMPARED)
    margin = size // 2, size // 2
    padded = np.pad(regions, (margin, margin, (0, 0)), "symmetric").astype(np.float32) - 128
    even_and_odd = padded[:, ::2].copy(), padded[:, 1::2].copy()
    shifted = np.stack([even_and_odd[x % 2][:, x // 2 : x // 2 + across] for x in range(size)], axis=1)
    weights = kernels.reshape(count, -1)
    rows = [
        weights @ shifted[2 * row : 2 * row + size, :, columns].reshape(size**2, -1)
        for row, columns in _COMPARED_BY_ROW
    ]
    return np.hstack(rows).reshape(count, -1, depth)


def best_bank(banks: Sequence[Image], training: Training, known: dict[bytes, Image]) -> Image:
    """Return the bank that best tells the training hands apart.

    `known` keeps the regions' codes for the next choice among these same banks.
    """
    repeated = [hand for hand in training.classes if len(hand) > 1]
    hands = [hand[:: math.ceil(len(hand) / _CHOOSING_BURSTS)] for hand in repeated]
    chosen = np.random.default_rng(training.seed).permutation(len(hands))[:_CHOOSING_HANDS]
    regions = [template["region"] for index in chosen for template in hands[index]]
    labels = np.array([index for index in chosen for _ in hands[index]])
    keys = [hashlib.sha256(region.tobytes()).digest() for region in regions]
    new = {key: region for key, region in zip(keys, regions, strict=True) if key not in known}
    made = dict(zip(new, _packed_codes(list(new.values()), banks), strict=True))
    codes = np.stack([made[key] if key in made else known[key] for key in keys])
    if len(known) < _MAX_KNOWN:
        known.update(made)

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


def _packed_codes(regions: Sequence[Image], banks: Sequence[Image]) -> Image:
    """Return regions x banks x words of 64 bits. Banks of one size are applied together."""
    words = math.ceil(len(_COMPARED) / 64)
    packed = np.zeros((len(regions), len(banks), len(banks[0]), 8 * words), np.uint8)
    for size in {bank.shape[-1] for bank in banks} if regions else ():
        alike = [number for number, bank in enumerate(banks) if bank.shape[-1] == size]
        bits = binary_codes(regions, np.concatenate([banks[number] for number in alike]))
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
    signs = (probes.astype(np.float32) * 2 - 1).reshape(len(probes), -1)
    weighted = ((references.astype(np.float32) * 2 - 1) * shares[:, None]).reshape(len(references), -1)
    scores: Vector = 0.5 + signs @ weighted.T / (2 * probes.shape[1])
    return scores


def _compare_codes(probes: Image, references: Image, shares: Image) -> Vector:
    places = 2.0 ** np.arange(probes.shape[1], dtype=np.float32)
    known = places @ references
    codes = places @ probes
    distances = [((code - known) ** 2 / np.maximum(code + known, 1) * shares).sum(axis=1) for code in codes]
    scores: Vector = 1 - np.array(distances) / places.sum()
    return scores
