"""The face paper's baselines: PLS, DPM, CpNN, and PLS on what each of those two networks makes."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from thermogui.core.arrays import Vector
from thermogui.face import descriptors
from thermogui.face.descriptors import HEAT, SLANT, SLANT_WEIGHT, hog
from thermogui.face.paper.pls import pls_responses
from thermogui.face.sample import FaceSample, by_modality, matched_one_to_one, paired
from thermogui.learning.availability import require_torch
from thermogui.recognition.damping import unit_rows
from thermogui.recognition.matcher import Model, Template, Training

_MIN_PAIRS = 5
_PCA_COMPONENTS = 64
_MAX_COUNTEREXAMPLES, _MAX_EACH = 600, 6
_MODALITIES = ("photo", "thermal")


@dataclass(frozen=True, kw_only=True)
class BaselineMatcher:
    """HOG features, optionally mapped across spectra by a network, and scored by cosine or by PLS."""

    mapping: Literal["none", "dpm", "cpnn"]
    has_pls: bool
    components: Annotated[int, Field(ge=1, le=100)] = 12
    epochs: Annotated[int, Field(ge=1, le=10_000)] = 20
    model: Model = field(default_factory=dict, compare=False, repr=False)

    version = 2
    template_kind = descriptors.BANDS
    run_notes = ""

    @property
    def is_network(self) -> bool:
        return self.mapping != "none"

    def template(self, sample: FaceSample) -> Template:
        return descriptors.band_template(sample)

    def fit(self, training: Training) -> Model:
        fitted = self.with_model(self._fit_mapping(training) if self.mapping != "none" else {})
        people = [by_modality(templates) for templates in training.classes]
        by_side = {"photo": [photos for photos, _ in people], "thermal": [frames for _, frames in people]}
        model, counterexamples = dict(fitted.model), []
        for side, everyones in by_side.items():
            templates = [template for own in everyones for template in own[:_MAX_EACH]]
            if templates:
                step = 1 + 2 * len(templates) // _MAX_COUNTEREXAMPLES
                rows = fitted._features(templates[::step], side)
                if self.mapping != "none":
                    model[f"{side}.mean"] = rows.mean(axis=0)
                    rows = unit_rows(rows - model[f"{side}.mean"])
                counterexamples.append(rows)
        if self.has_pls and counterexamples:
            model["counterexamples"] = np.vstack(counterexamples)
        return model

    def with_model(self, model: Model) -> Self:
        return replace(self, model=model)

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        rows = self._features(templates, "photo")
        # PLS must know which references are one person's, and these are. Their checksum stands for them.
        return [{"features": row, "owner": np.array(zlib.crc32(rows.tobytes()))} for row in rows]

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        probe_rows = self._features(probes, "thermal")
        reference_rows = np.stack([one["features"] for one in references])
        if not self.has_pls:
            cosines: Vector = probe_rows @ reference_rows.T
            return cosines
        _, owners = np.unique([one["owner"] for one in references], return_inverse=True)
        examples = np.vstack([reference_rows, self.model.get("counterexamples", reference_rows[:0])])
        targets = np.zeros((len(examples), owners.max() + 1))
        targets[np.arange(len(owners)), owners] = 1
        return pls_responses(examples, targets, probe_rows, self.components)[:, owners]

    def _features(self, templates: Sequence[Template], side: str) -> Vector:
        if self.mapping == "none":
            return unit_rows(np.stack([_composite(template, 10, 2).ravel() for template in templates]))
        patches = _reduced(self.model, side, templates)
        # DPM has no layers for thermal faces, which it maps the photos to, and its last layer is linear.
        depth = sum(name.startswith(f"{side}.weight") for name in self.model)
        for layer in range(depth):
            patches = patches @ self.model[f"{side}.weight{layer}"].T + self.model[f"{side}.bias{layer}"]
            patches = patches if self.mapping == "dpm" and layer == depth - 1 else np.tanh(patches)
        rows = unit_rows((patches if depth else patches[..., :_PCA_COMPONENTS]).reshape(len(templates), -1))
        return unit_rows(rows - self.model.get(f"{side}.mean", 0))

    def _fit_mapping(self, training: Training) -> Model:
        pairs = paired(training.classes, _MIN_PAIRS, self.mapping)
        require_torch(self.mapping)
        from thermogui.learning import mappings

        matched = matched_one_to_one(pairs, _MAX_EACH)
        model: dict[str, Vector] = {}
        inputs = []
        for side, templates in zip(_MODALITIES, zip(*matched, strict=True), strict=True):
            rows = np.vstack([_patches(template) for template in templates])
            variances, axes = np.linalg.eigh(np.cov(rows.T))
            model[f"{side}.centre"] = rows.mean(axis=0)
            scale = np.sqrt(variances[-_PCA_COMPONENTS:].mean())
            model[f"{side}.axes"] = (axes[:, -_PCA_COMPONENTS:] / scale).astype(np.float32)
            inputs.append(_reduced(model, side, templates).reshape(len(rows), -1))
        fit = mappings.fit_perceptual_mapping if self.mapping == "dpm" else mappings.fit_coupled_autoencoders
        visible, thermal = inputs
        return model | fit(visible, thermal, self.epochs, training.seed, training.job, training.checkpoints)


def _composite(template: Template, cell_px: int, block: int) -> Vector:
    """Return the HOG of the heat, with that of any slant mixed in."""
    features = hog(template[HEAT].astype(np.float32), cell_px, block)
    if SLANT not in template:
        return features
    slant = hog(template[SLANT].astype(np.float32), cell_px, block)
    return (features + SLANT_WEIGHT * slant) / (1 + SLANT_WEIGHT)


def _patches(template: Template) -> Vector:
    """Return squares of 16 pixels, 8 apart, each described much as SIFT does."""
    blocks = _composite(template, 4, 4)[::2, ::2]
    return blocks.reshape(-1, blocks.shape[2])


def _reduced(model: Model, side: str, templates: Sequence[Template]) -> Vector:
    """Return templates x patches x principal components, and then where the patch lies."""
    centred = np.stack([_patches(template) for template in templates]) - model[f"{side}.centre"]
    patches = centred @ model[f"{side}.axes"]
    count = round(patches.shape[1] ** 0.5)
    places = np.indices((count, count), np.float32).reshape(2, -1).T * (4 / (count - 1)) - 2
    return np.concatenate([patches, np.broadcast_to(places, (len(templates), *places.shape))], axis=2)
