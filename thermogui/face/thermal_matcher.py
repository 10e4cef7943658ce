"""Thermal faces against thermal faces. It adapts itself to whoever is enrolled, and needs no training."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.face import features
from thermogui.face.camera_bias import MIN_FOR_A_MEAN, camera_means, centred
from thermogui.face.features import agreement_of, rows_of
from thermogui.face.sample import FaceSample
from thermogui.face.wccn import fit_whitening, whitened
from thermogui.recognition.matcher import Model, Template, Training

_WEIGHTS = {"tokens": 0.5, "edges": 0.25, "pattern": 0.25}
_MAX_PEOPLE, _MAX_EACH = 300, 3
# How far faces lie from their mean, where too few are enrolled to show it: as far as simulated ones.
_CAUTIOUS_SPREADS = {"tokens": 0.115, "edges": 0.095, "pattern": 0.38}
_LEEWAY = 1.3
_ORDINARY_SIMILARITY = 0.25
# Simulated impostors pass 0.38 once in 1,000 comparisons, and the most alike of 14,000 reached 0.51.
_THRESHOLD_AT_ONE_PERCENT, _THRESHOLD_PER_DECADE = 0.44, 0.05


@dataclass(frozen=True)
class ThermalMatcher:
    """The matcher of thermal faces against thermal faces."""

    model: Model = field(default_factory=dict, compare=False, repr=False)

    version = 1
    template_kind = features.KIND
    is_network = False
    run_notes = ""
    min_margin = 0.06

    def template(self, sample: FaceSample) -> Template:
        return features.frozen_template(sample)

    def fit(self, training: Training) -> Model:
        if not training.classes:
            return {}
        step = 1 + len(training.classes) // _MAX_PEOPLE
        people = [templates[:_MAX_EACH] for templates in training.classes[::step]]
        model: dict[str, Vector] = {}
        for part in _WEIGHTS:
            model |= camera_means(training.classes, part)
            views = (rows_of(template, part) for own in people for template in own)
            variants = [rows[1:] - rows[0] for rows in views]
            repeats = [np.diff(centred(model, own, part), axis=0) for own in people]
            model |= fit_whitening(part, variants + repeats, len(model[f"{part}.mean"]))
            if len(people) >= MIN_FOR_A_MEAN:
                faces = whitened(model, part, centred(model, [own[0] for own in people], part))
                median = np.median((faces**2).sum(axis=1), keepdims=True)
                model[f"{part}.spread"] = median / (1 - 1 / len(people))
        return model

    def with_model(self, model: Model) -> Self:
        return replace(self, model=model)

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        parts = {part: self._projected(templates, part) for part in _WEIGHTS}
        return [{part: rows[index] for part, rows in parts.items()} for index in range(len(templates))]

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        similarity, closeness = np.zeros((2, len(probes), len(references)), np.float32)
        for part, weight in _WEIGHTS.items():
            probe_rows = self._projected(probes, part)
            reference_rows = np.stack([reference[part] for reference in references])
            products = probe_rows @ reference_rows.T
            probe_sq = (probe_rows**2).sum(axis=1)[:, None]
            reference_sq = np.einsum("ij,ij->i", reference_rows, reference_rows)
            spread = self.model.get(f"{part}.spread")
            apart = (probe_sq + reference_sq - 2 * products) / 2
            near = 1 - apart / (_CAUTIOUS_SPREADS[part] if spread is None else _LEEWAY * spread + 1e-9)
            closeness += weight * near
            cosines = products / np.sqrt(probe_sq * reference_sq + 1e-12)
            similarity += weight * (near if spread is None else cosines)
        # Two impostors from a camera that nobody else came from differ from the mean in the same way. So a
        # high similarity counts only as far as the faces are also close.
        excess = np.maximum(similarity - np.maximum(closeness, _ORDINARY_SIMILARITY), 0)
        return similarity - 0.9 * excess

    def default_threshold(self, false_match_rate: float) -> float:
        return _THRESHOLD_AT_ONE_PERCENT + _THRESHOLD_PER_DECADE * float(np.log10(0.01 / false_match_rate))

    def agreement(self, probe: Template, reference: Template) -> Vector:
        return agreement_of(*self._projected([probe, reference], "tokens"))

    def _projected(self, templates: Sequence[Template], part: str) -> Vector:
        return whitened(self.model, part, centred(self.model, templates, part))
