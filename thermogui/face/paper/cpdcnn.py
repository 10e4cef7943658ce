"""The face paper's coupled network, in its three stages."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field

from thermogui.core.arrays import Image, Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.face import descriptors
from thermogui.face.descriptors import HEAT, SLANT, SLANT_WEIGHT
from thermogui.face.paper import variants
from thermogui.face.sample import FaceSample, PhotosAndFrames, by_modality, matched_one_to_one, paired
from thermogui.learning.availability import require_torch
from thermogui.learning.sizing import Build, NetworkOptions
from thermogui.recognition.damping import damped, fit_damping, unit_rows
from thermogui.recognition.matcher import Model, Template, Training, Workload

if TYPE_CHECKING:
    from thermogui.learning.coupled import CoupledEmbedder, CoupledTrainer, Modality

MIN_PEOPLE = 10
_NARROW_WIDTH = 0.125
_MAX_VARIANTS, _VARIANTS_A_STEP = 1000, 4
_MAX_PEOPLE, _MAX_EACH = 40, 4
"""For the means and the damping."""
_RIDGE = 0.3
_VIEWS = 4
_FACES_AT_ONCE = 16
_PLANES: dict["Modality", str] = {"photo": HEAT, "heat": HEAT, "slant": SLANT}
_PARTS: tuple["Modality", ...] = ("heat", "slant")

Epochs = Annotated[int, Field(ge=0, le=10_000)]


class PretrainingStage(StrEnum):
    """Training that comes first, on the people of another study."""

    VISIBLE = "visible"
    THERMAL = "thermal"


@dataclass(frozen=True, kw_only=True)
class CoupledMatcher(NetworkOptions):
    """Networks that embed photos and thermal faces in one space, to be compared by distance."""

    visible_epochs: Epochs = 3
    thermal_epochs: Epochs = 12
    epochs: Epochs = 4
    """Of the three stages; 0 skips one."""
    steps: Annotated[int, Field(ge=1, le=100_000)] = 20
    """Batches in an epoch."""
    embed: "CoupledEmbedder | None" = field(default=None, compare=False, repr=False)
    model: Model = field(default_factory=dict, compare=False, repr=False)

    version = 2
    template_kind = descriptors.BANDS
    is_network = True

    def __post_init__(self) -> None:
        require_torch("cpdcnn")

    @property
    def run_notes(self) -> str:
        build = self._build
        if self.thermal_epochs and not build.is_frozen:
            trained = "all layers, and then conv5" if self.epochs else "all layers"
        elif self.thermal_epochs or self.epochs:
            trained = "conv5" if build.pretrained else "all layers"
        else:
            trained = "on no thermal face"
        return f"{build.breadth}, {build.start}; trained {trained}"

    def template(self, sample: FaceSample) -> Template:
        return descriptors.band_template(sample)

    def seconds_for(self, workload: Workload, job: Job) -> float:
        if self._needs_own_pairs(workload.stages) and workload.classes < MIN_PEOPLE:
            return 0
        from thermogui.learning.coupled import CoupledTrainer

        face = np.zeros((descriptors.PAPER_FRAMING.side_px,) * 2, np.float16)
        pass_s, top_s, early_s = CoupledTrainer(self._build, self.steps, job, None).timings_s(face)
        modalities = 3 if workload.is_polarimetric else 2
        shared_s, visible_s = self.steps * self.thermal_epochs * early_s, 0.0
        if PretrainingStage.VISIBLE in workload.stages:
            visible_s = self.steps * self.visible_epochs * early_s + self._variants * pass_s
        last_s = self.steps * self.epochs * top_s * (modalities - 1) + modalities * self._variants * pass_s
        if not (self._build.pretrained or self.thermal_epochs or visible_s):  # the last stage trains it all
            last_s += self.steps * self.epochs * early_s
        if PretrainingStage.THERMAL in workload.stages:  # which all fits share
            training_s = shared_s + 2 * self._variants * pass_s + len(workload.fits) * last_s
        else:
            training_s = len(workload.fits) * (shared_s + last_s)
        embedded = (sum(workload.fits) + workload.compared) * (modalities - 1)
        return visible_s + training_s + embedded * _VIEWS * pass_s

    def earlier_people(
        self, stages: Mapping[str, Sequence[Sequence[Template]]]
    ) -> tuple[list[list[Template]], list[PhotosAndFrames]]:
        """Return the visible stage's photos and the thermal stage's pairs, or refuse too few of either."""
        visible = stages.get(PretrainingStage.VISIBLE) if self.visible_epochs else None
        photos = [own for templates in visible or () if (own := by_modality(templates)[0])]
        if visible is not None and len(photos) < MIN_PEOPLE:
            raise ThermoguiError(
                f"The visible stage needs photos of {MIN_PEOPLE} people, and has {len(photos)}."
            )
        thermal = stages.get(PretrainingStage.THERMAL) if self.thermal_epochs else None
        return photos, [] if thermal is None else paired(thermal, MIN_PEOPLE, "The thermal stage")

    def fit(self, training: Training) -> Model:
        photos, earlier = self.earlier_people(training.earlier)
        needs_own = self._needs_own_pairs(training.earlier)
        pairs = paired(training.classes, MIN_PEOPLE, "cpdcnn") if needs_own else []
        weights = self._trained(training, photos, earlier, pairs).weights()
        model = {**weights, "width": np.array(self._build.width)}
        return model | self.with_model(model)._fit_space((pairs or earlier)[:_MAX_PEOPLE], training.job)

    def with_model(self, model: Model) -> Self:
        from thermogui.learning.coupled import CoupledEmbedder

        return replace(self, model=model, embed=CoupledEmbedder(model["width"].item(), model))

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        rows = self._embeddings(templates, "photo")
        return [{part: self._damped(row, part) for part in self._parts} for row in rows]

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        """Return minus the Euclidean distance (equation 10), between embeddings of unit length."""
        return self.polar_and_thermal_scores(probes, references)[0]

    def polar_and_thermal_scores(
        self, probes: Sequence[Template], references: Sequence[Template]
    ) -> tuple[Vector, Vector]:
        def cosines(some: Sequence[Template], part: "Modality") -> Vector:
            rows = self._damped(self._embeddings(some, part), part)
            return np.asarray(rows @ np.stack([one[part] for one in references]).T, np.float64)

        thermal = cosines(probes, "heat")
        polar = thermal.copy()
        indices = [index for index, probe in enumerate(probes) if SLANT in probe]
        if indices and "slant" in self._parts:
            slants = cosines([probes[index] for index in indices], "slant")
            polar[indices] = (thermal[indices] + SLANT_WEIGHT * slants) / (1 + SLANT_WEIGHT)
        return -_distances(polar), -_distances(thermal)

    def embedded(self, photos: Sequence[Template], probes: Sequence[Template]) -> Vector:
        rows = np.vstack([self._embeddings(photos, "photo"), self._embeddings(probes, "heat")])
        return self._damped(rows, "heat")

    def _needs_own_pairs(self, stages: Collection[str]) -> bool:
        has_thermal_stage = self.thermal_epochs > 0 and PretrainingStage.THERMAL in stages
        return self.epochs > 0 or not has_thermal_stage

    def _trained(
        self,
        training: Training,
        photos: list[list[Template]],
        earlier: list[PhotosAndFrames],
        pairs: list[PhotosAndFrames],
    ) -> "CoupledTrainer":
        from thermogui.learning.coupled import CoupledTrainer

        trainer = CoupledTrainer(self._build, self.steps, training.job, training.checkpoints)
        seed, count = training.seed, self._variants
        if photos:
            faces = [[photo[HEAT] for photo in own] for own in photos]
            trainer.classify(*variants.unblended(faces, max(count, len(faces))), self.visible_epochs)
        if earlier:
            others = [_blended(earlier, modality, count, 0) for modality in ("photo", "heat")]
            trainer.share(others[0], others[1], self.thermal_epochs, seed=0, is_own=False)
        if not pairs:
            return trainer
        visible, heat = _blended(pairs, "photo", count, seed), _blended(pairs, "heat", count, seed)
        if self.thermal_epochs and not earlier:
            trainer.share(visible, heat, self.thermal_epochs, seed=seed, is_own=True)
        if self.epochs:
            trainer.couple(visible, heat, self.epochs, seed=seed)
        if self.epochs and _is_polarimetric(pairs):
            trainer.add_slant(visible, _blended(pairs, "slant", count, seed), self.epochs, seed=seed)
        return trainer

    def _fit_space(self, pairs: list[PhotosAndFrames], job: Job) -> dict[str, Vector]:
        """Fit each modality's mean, and the damping. Much of what that takes out is the turn of the head."""
        matched = matched_one_to_one(pairs, _MAX_EACH)
        space: dict[str, Vector] = {}

        def centred(templates: Sequence[Template], modality: "Modality") -> Vector:
            views = np.concatenate([self._views([one], modality) for one in job.each("Embedding", templates)])
            space[f"{modality}.mean"] = views.mean(axis=0)
            return _folded(views - space[f"{modality}.mean"])

        photos = {id(photo): photo for photo, _ in matched}
        rows = dict(zip(photos, centred(list(photos.values()), "photo"), strict=True))
        visible = np.stack([rows[id(photo)] for photo, _ in matched])
        parts: list[Modality] = ["heat", "slant"] if _is_polarimetric(pairs) else ["heat"]
        for part in parts:
            differences = centred([frame for _, frame in matched], part) - visible
            space[f"{part}.damping"] = fit_damping(differences if self.damping else differences[:0], _RIDGE)
        return space

    def _views(self, templates: Sequence[Template], modality: "Modality") -> Vector:
        """Return faces x views x places x values. The views are a face and its negative, each way round."""
        assert self.embed
        faces = np.stack([variants.levelled(template[_PLANES[modality]]) for template in templates])
        views = np.stack([faces, -faces, faces[..., ::-1], -faces[..., ::-1]], axis=1)
        places = self.embed(views.reshape(-1, *faces.shape[1:]), modality)
        return places.reshape(len(faces), _VIEWS, *places.shape[1:])

    def _embeddings(self, templates: Sequence[Template], modality: "Modality") -> Vector:
        batches = (templates[at : at + _FACES_AT_ONCE] for at in range(0, len(templates), _FACES_AT_ONCE))
        mean = self.model[f"{modality}.mean"]
        return np.vstack([_folded(self._views(batch, modality) - mean) for batch in batches])

    def _damped(self, rows: Vector, part: "Modality") -> Vector:
        return unit_rows(damped(rows, self.model[f"{part}.damping"]))

    @property
    def _parts(self) -> list["Modality"]:
        return [part for part in _PARTS if f"{part}.mean" in self.model]

    @property
    def _build(self) -> Build:
        return self.build(_NARROW_WIDTH)

    @property
    def _variants(self) -> int:
        steps = self.steps * (self.thermal_epochs + self.epochs)
        return min(MIN_PEOPLE + _VARIANTS_A_STEP * steps, _MAX_VARIANTS)


def _distances(cosines: Vector) -> Vector:
    return np.sqrt(np.maximum(2 - 2 * cosines, 0))


def _folded(views: Vector) -> Vector:
    """Add up each face's views, which cancels a turned head, light from one side and an edge's sign."""
    return unit_rows(unit_rows(views).sum(axis=1).reshape(len(views), -1))


def _is_polarimetric(pairs: Sequence[PhotosAndFrames]) -> bool:
    return all(SLANT in frame for _, frames in pairs for frame in frames)


def _blended(pairs: Sequence[PhotosAndFrames], modality: "Modality", count: int, seed: int) -> Image:
    people = [photos if modality == "photo" else frames for photos, frames in pairs]
    faces = [[template[_PLANES[modality]] for template in own] for own in people]
    return variants.blended(faces, count, seed, list(_PLANES).index(modality))
