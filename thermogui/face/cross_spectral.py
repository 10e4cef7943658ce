"""Thermal faces against photos: frozen features, brought into one space in closed form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import cv2
import numpy as np

from thermogui.core.arrays import Vector
from thermogui.face import features
from thermogui.face.camera_bias import camera_means, centred
from thermogui.face.common_space import fit_projections
from thermogui.face.features import GRID, TOKENS, views_of
from thermogui.face.sample import POLAR, FaceSample, by_modality
from thermogui.recognition.calibration import Calibration, Cue
from thermogui.recognition.damping import damped, fit_damping, unit_rows
from thermogui.recognition.matcher import Model, Template, Training

_WEIGHTS = {TOKENS: 1.0, POLAR + TOKENS: 0.5}
"""By a probe's part. Each meets the photo in a space of its own."""
_MAX_PEOPLE, _MAX_EACH, _MAX_PHOTOS = 80, 4, 1000
_PAIRS_FOR_POLAR = 8
_VARIANTS_WEIGHT = 0.35
_WITHIN_RIDGE, _BETWEEN_RIDGE = 0.3, 2.0
# A stranger may share someone's hair or their beard, but hardly every region. So no region counts for much
# more than this cosine. They are the hairline, eyes, nose and mouth, each at the rim and in the middle.
_MAX_PER_REGION = 0.25
_ROWS, _COLUMNS = np.indices(GRID).reshape(2, -1)
_REGIONS = np.eye(8, dtype=np.float32)[2 * np.digitize(_ROWS, [4, 7, 10]) + (_COLUMNS >= 4)]
_CALIBRATION = Calibration(
    cues=(Cue(name="likeness to the photo", weight=1, mean=0, spread=0.115),),
    tail=80,
    separation=4.2,
    separation_spread=0.6,
    is_fitted_on_cohort=True,
)

_Item = TypeVar("_Item")
_Pair = tuple[Template, list[Template]]
"""A person's photo, and their thermal faces."""


@dataclass(frozen=True)
class CrossSpectralMatcher:
    """The default matcher of thermal faces against photos."""

    model: Model = field(default_factory=dict, compare=False, repr=False)

    version = 2
    template_kind = features.KIND
    is_network = False
    run_notes = ""
    calibration = _CALIBRATION

    def template(self, sample: FaceSample) -> Template:
        return features.frozen_template(sample)

    def fit(self, training: Training) -> Model:
        """Fit on pairs. Thermal faces without photos give their mean, and photos alone their variants."""
        people = [by_modality(templates) for templates in training.classes]
        every_photo = _thinned([photo for own, _ in people for photo in own], _MAX_PHOTOS)
        if not (photos := _thinned([own[0] for own, _ in people if own], _MAX_PEOPLE)):
            return {}
        model = {"photo_mean": np.mean([views_of(photo, TOKENS)[0] for photo in photos], axis=0)}
        for part in _WEIGHTS:
            thermal = [(own, [one for one in frames if part in one]) for own, frames in people]
            thermal = [(own, _thinned(frames, _MAX_EACH)) for own, frames in thermal if frames]
            pairs = _thinned([(own[0], frames) for own, frames in thermal if own], _MAX_PEOPLE)
            if part != TOKENS and len(pairs) < _PAIRS_FOR_POLAR:
                continue
            if len(thermal) > 1:
                model |= camera_means(_thinned([frames for _, frames in thermal], _MAX_PEOPLE), part)
            else:  # the variants are the nearest thing to a thermal face that there is
                model[f"{part}.mean"] = np.mean([views_of(one, part)[1:].mean(axis=0) for one in photos], 0)
            model |= _fit_space(model, part, pairs, photos, every_photo)
        return model

    def with_model(self, model: Model) -> Self:
        return replace(self, model=model)

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        photos = _centred_photos(self.model, templates)
        parts = {part: _embedded(self.model, part, photos, "photos") for part in self._parts}
        return [{part: rows[index] for part, rows in parts.items()} for index in range(len(templates))]

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        total = np.zeros((len(probes), len(references)), np.float32)
        weights = np.zeros((len(probes), 1))
        for part in self._parts:
            if indices := [index for index, probe in enumerate(probes) if part in probe]:
                rows = self._of_probes([probes[index] for index in indices], part)
                known = np.stack([reference[part] for reference in references], axis=-1)
                cosines = np.tensordot(rows.swapaxes(0, 1) @ known, _REGIONS, (0, 0))
                total[indices] += _WEIGHTS[part] * np.tanh(cosines / _MAX_PER_REGION).mean(axis=-1)
                weights[indices] += _WEIGHTS[part]
        return total / weights

    def cues(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        return self.scores(probes, references)[..., None]

    def embedded(self, photos: Sequence[Template], probes: Sequence[Template]) -> Vector:
        faces = [*(one[TOKENS] for one in self.references(photos)), *self._of_probes(probes, TOKENS)]
        return np.reshape(faces, (len(faces), -1))

    def agreement(self, probe: Template, reference: Template) -> Vector:
        ours, theirs = (unit_rows(row.reshape(*GRID, -1)) for row in self.embedded([reference], [probe]))
        half = np.vecdot(ours, theirs)
        return np.asarray(cv2.resize(np.hstack([half, half[:, ::-1]]), (7, 7), interpolation=cv2.INTER_AREA))

    @property
    def _parts(self) -> list[str]:
        return [part for part in _WEIGHTS if f"{part}.mean" in self.model]

    def _of_probes(self, probes: Sequence[Template], part: str) -> Vector:
        return _embedded(self.model, part, centred(self.model, probes, part), "thermal")


def _examples(model: Model, part: str, pairs: list[_Pair], photos: list[Template]) -> tuple[Vector, Vector]:
    """Return centred thermal faces and their photos. The photos' variants stand in for more of the former."""
    thermal, visible = [], []
    for photo, frames in pairs:
        thermal.append(centred(model, frames, part))
        visible += list(_centred_photos(model, [photo] * len(frames)))
    views = np.stack([views_of(photo, TOKENS) for photo in photos])
    for own in _VARIANTS_WEIGHT * (views - views.mean(axis=0)):
        thermal.append(own[1:])
        visible += [own[0]] * len(own[1:])
    return np.concatenate(thermal), np.stack(visible)


def _fit_space(
    model: Model, part: str, pairs: list[_Pair], photos: list[Template], every_photo: list[Template]
) -> dict[str, Vector]:
    thermal, visible = _examples(model, part, pairs, photos)
    names = (f"{part}.{name}" for name in ("thermal", "photos", "patch_weights"))
    space = dict(zip(names, fit_projections(thermal, visible), strict=True))
    ours = _projected(space, part, thermal, "thermal")
    within = fit_damping(ours - _projected(space, part, visible, "photos"), _WITHIN_RIDGE)
    # A few things, such as hair, set people apart so strongly that strangers who share them would match. A
    # photo that was left out here would keep more of those, and so give strangers better luck than the rest.
    theirs = [_projected(space, part, _centred_photos(model, [one]), "photos") for one in every_photo]
    between = fit_damping(damped(np.vstack([ours, *theirs]), within), _BETWEEN_RIDGE)
    return space | {f"{part}.within": within, f"{part}.between": between}


def _centred_photos(model: Model, photos: Sequence[Template]) -> Vector:
    return np.asarray(np.stack([views_of(photo, TOKENS)[0] for photo in photos]) - model["photo_mean"])


def _projected(model: Model, part: str, faces: Vector, modality: str) -> Vector:
    patches = faces @ model[f"{part}.{modality}"] * model[f"{part}.patch_weights"]
    return unit_rows(patches.reshape(len(faces), -1))


def _embedded(model: Model, part: str, faces: Vector, modality: str) -> Vector:
    """Return faces x patches x values, of unit length over each region."""
    rows = _projected(model, part, faces, modality)
    rows = damped(damped(rows, model[f"{part}.within"]), model[f"{part}.between"])
    patches = rows.reshape(len(faces), len(_REGIONS), -1)
    lengths = np.sqrt(np.vecdot(patches, patches) @ _REGIONS @ _REGIONS.T)
    return np.asarray(patches / (lengths[..., None] + 1e-12))


def _thinned(items: list[_Item], max_items: int) -> list[_Item]:
    """Return at most so many, evenly spaced."""
    return items[:: math.ceil(len(items) / max_items)] if items else []
