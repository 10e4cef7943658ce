"""Thermal faces against photos: frozen features, less each modality's mean, normalised in closed form."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.face import features
from thermogui.face.camera_bias import camera_means, centred
from thermogui.face.descriptors import unit_rows
from thermogui.face.features import agreement_of, rows_of
from thermogui.face.sample import POLAR, FaceSample, by_modality
from thermogui.face.wccn import fit_whitening, whitened
from thermogui.recognition.matcher import Model, Template, Training

_WEIGHTS = {"tokens": 1.0, "edges": 0.8, POLAR + "tokens": 0.5, POLAR + "edges": 0.4}
"""By a probe's part. A polar one meets the photo's plain part of the same name."""
_MAX_PHOTOS, _MAX_EACH = 150, 6
_MIN_FOR_POLAR = 3


@dataclass(frozen=True)
class CrossSpectralMatcher:
    """The default matcher of thermal faces against photos."""

    model: Model = field(default_factory=dict, compare=False, repr=False)

    version = 1
    template_kind = features.KIND
    is_network = False
    run_notes = ""
    min_margin = 0.03

    def template(self, sample: FaceSample) -> Template:
        return features.frozen_template(sample)

    def fit(self, training: Training) -> Model:
        """Fit on pairs. Thermal faces without photos give their mean, and photos alone their variants."""
        people = [by_modality(templates) for templates in training.classes]
        photos = [own[0] for own, _ in people if own]
        if not photos:
            return {}
        model: dict[str, Vector] = {}
        for part in _WEIGHTS:
            plain = part.removeprefix(POLAR)
            thermal = [(own, kept) for own, frames in people if (kept := [t for t in frames if part in t])]
            if part != plain and len(thermal) < _MIN_FOR_POLAR:
                continue
            views = np.stack([rows_of(photo, plain) for photo in photos[:: 1 + len(photos) // _MAX_PHOTOS]])
            photo_mean = views[:, 0].mean(axis=0)
            model[f"{part}.photo_mean"] = photo_mean
            if len(thermal) > 1:
                model |= camera_means([frames for _, frames in thermal], part)
            else:  # the softened variants are the nearest thing to a thermal face that there is
                model[f"{part}.mean"] = views[:, 2:].mean(axis=(0, 1))
            variants = views[:, 1:] - views[:, :1]
            changes = [*(variants - variants.mean(axis=0)), 3 * variants.mean(axis=0)]
            for own, frames in thermal:
                if own:
                    photo = np.mean([rows_of(one, plain)[0] for one in own], axis=0) - photo_mean
                    changes.append(centred(model, frames[:: 1 + len(frames) // _MAX_EACH], part) - photo)
            model |= fit_whitening(part, changes, len(photo_mean))
        return model

    def with_model(self, model: Model) -> Self:
        return replace(self, model=model)

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        parts = {}
        for part in self._parts:
            rows = np.stack([rows_of(template, part.removeprefix(POLAR))[0] for template in templates])
            parts[part] = unit_rows(whitened(self.model, part, rows - self.model[f"{part}.photo_mean"]))
        return [{part: rows[index] for part, rows in parts.items()} for index in range(len(templates))]

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        total = np.zeros((len(probes), len(references)), np.float32)
        weights = np.zeros((len(probes), 1))
        for part in self._parts:
            if indices := [index for index, probe in enumerate(probes) if part in probe]:
                rows = self._projected([probes[index] for index in indices], part)
                total[indices] += _WEIGHTS[part] * rows @ np.stack([known[part] for known in references]).T
                weights[indices] += _WEIGHTS[part]
        return total / weights

    def default_threshold(self, false_match_rate: float) -> float:
        return np.inf

    def embedded(self, photos: Sequence[Template], probes: Sequence[Template]) -> Vector:
        photo_rows = np.stack([np.hstack([one["tokens"], one["edges"]]) for one in self.references(photos)])
        probe_rows = np.hstack([self._projected(probes, part) for part in ("tokens", "edges")])
        return np.vstack([photo_rows, probe_rows])

    def agreement(self, probe: Template, reference: Template) -> Vector:
        return agreement_of(self._projected([probe], "tokens")[0], self.references([reference])[0]["tokens"])

    @property
    def _parts(self) -> list[str]:
        return [part for part in _WEIGHTS if f"{part}.mean" in self.model]

    def _projected(self, probes: Sequence[Template], part: str) -> Vector:
        return unit_rows(whitened(self.model, part, centred(self.model, probes, part)))
