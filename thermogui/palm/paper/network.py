"""The paper's two networks. They are trained as classifiers, and compared by their embeddings.

A softmax only knows the people that it was trained on, and would identify every impostor as one of them.
So its scores, which are the paper's, are only reported beside those.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field

from thermogui.core.arrays import Image, Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.learning.availability import require_torch
from thermogui.learning.sizing import Build, NetworkOptions, has_gpu
from thermogui.palm.paper.network_input import (
    PAPER_PX,
    Input,
    network_template,
    resized,
    training_images,
    versions_a_frame,
)
from thermogui.palm.sample import PalmSample
from thermogui.recognition.damping import damped, fit_damping, unit_rows
from thermogui.recognition.matcher import Model, Template, Training, Workload

if TYPE_CHECKING:
    from thermogui.learning.classifying import Recipe, TrainedClassifier

_FROZEN_PX, _SMALL_PX = 128, 64
_NARROW_WIDTH = {"simplenet": 0.5, "vgg16": 0.125}
_MAX_EPOCHS = 30
_CPU_IMAGES = {"simplenet": 120_000, "vgg16": 40_000}
"""How many a CPU is given time to train on, over all epochs."""
_RIDGE, _MAX_TO_DAMP = 1.0, 2000
_HELD_OUT_SHARE, _MIN_PEOPLE_TO_HOLD_OUT = 1 / 7, 10


@dataclass(frozen=True, kw_only=True)
class NetworkMatcher(NetworkOptions):
    """Matches by the cosine between a trained network's embeddings."""

    architecture: Literal["simplenet", "vgg16"]
    input: Input = "hand"
    """The paper says the one in its section IV-A, and the other in IV-B."""
    size: Annotated[int, Field(ge=32, le=PAPER_PX)] | None = None
    epochs: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """At most. Otherwise 30, or on a CPU as many as there is time for."""
    rate: Annotated[float, Field(gt=0, le=1)] | None = None
    network: "TrainedClassifier | None" = field(default=None, compare=False, repr=False)
    model: Model = field(default_factory=dict, compare=False, repr=False)

    version = 2
    is_network = True

    def __post_init__(self) -> None:
        require_torch(self.architecture)

    @property
    def template_kind(self) -> str:
        return f"network-{self.input}-{self._frame_px}-v3"

    @property
    def run_notes(self) -> str:
        build = self._build
        trained = "conv5 and the dense layers" if build.is_frozen else "all layers"
        return f"{build.breadth}, {self._side_px} px, {build.start}; trained {trained} on every frame"

    def chosen(self) -> str:
        kept, run, held_out = self.model["stopping"].tolist()
        why = (
            f"the best on {counted(held_out, 'held-out person')}"
            if held_out
            else "with too few to hold any out"
        )
        return f"epoch {kept} of {run}, {why}"

    def template(self, sample: PalmSample) -> Template:
        return network_template(sample, self.input, self._frame_px)

    def seconds_for(self, workload: Workload, job: Job) -> float:
        from thermogui.learning.classifying import IMAGES_FOR_THE_HEAD, seconds_an_image

        frozen_s, top_s, training_s = seconds_an_image(self._recipe(1), job)
        each = 1 + workload.frames * versions_a_frame(workload.frames, has_time_for_all=has_gpu())
        taught = [round(each * bursts * (1 - _HELD_OUT_SHARE)) for bursts in workload.fits]
        return (
            frozen_s * each * max(workload.fits)  # the fits share most of their bursts
            + training_s * sum(images * self._epochs(images) for images in taught)
            + top_s * IMAGES_FOR_THE_HEAD * sum(workload.fits)
            + (frozen_s + top_s) * workload.compared
        )

    def fit(self, training: Training) -> Model:
        from thermogui.learning.classifying import Example, fit_classifier

        if len(training.classes) < 2:
            advice = "on two or more hands: `thermogui train`"
            raise ThermoguiError(f"{self.architecture} must first be trained, {advice}.")
        people = training.people or [str(label) for label in range(len(training.classes))]
        held_out = _held_out(people, training)
        examples = [
            Example(self._training_images(template), label, people[label] in held_out)
            for label, hand in enumerate(training.classes)
            for template in hand
        ]
        recipe = self._recipe(sum(len(one.images) for one in examples if not one.is_held_out))
        weights, history, embeddings = fit_classifier(
            recipe, examples, seed=training.seed, job=training.job, checkpoints=training.checkpoints
        )
        mean = embeddings.mean(axis=0)
        # A few directions, such as how the fingers are spread, would otherwise decide every cosine.
        spread = unit_rows(embeddings - mean)[:: math.ceil(len(embeddings) / _MAX_TO_DAMP)]
        return {
            **weights,
            "mean": mean,
            "damping": fit_damping(spread if self.damping else spread[:0], _RIDGE),
            "shape": np.array([recipe.build.width, recipe.side_px]),
            "stopping": np.array([history.best_epoch, len(history.losses), len(held_out)]),
        }

    def with_model(self, model: Model) -> Self:
        from thermogui.learning.classifying import TrainedClassifier

        # As trained, which may have been on another machine with another `auto`.
        width, side_px = model["shape"].tolist()
        network = TrainedClassifier(self.architecture, width, int(side_px), model)
        return replace(self, network=network, model=model)

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        """Stand for a hand by its mean embedding, in which what belongs to one session fades."""
        mean = unit_rows(self._embeddings(self._outputs(templates)).mean(axis=0))
        return [{"embedding": mean} for _ in templates]

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        return self._cosines(self._outputs(probes), references)

    def scores_and_class_scores(
        self, probes: Sequence[Template], references: Sequence[Template]
    ) -> tuple[Vector, Vector]:
        assert self.network
        outputs = self._outputs(probes)
        return self._cosines(outputs, references), self.network.class_scores(outputs)

    def _cosines(self, outputs: Vector, references: Sequence[Template]) -> Vector:
        cosines: Vector = self._embeddings(outputs) @ np.stack([one["embedding"] for one in references]).T
        return cosines

    def _embeddings(self, outputs: Vector) -> Vector:
        return unit_rows(damped(unit_rows(outputs - self.model["mean"]), self.model["damping"]))

    def _outputs(self, templates: Sequence[Template]) -> Vector:
        assert self.network
        images = [resized(template["image"], self.network.side_px) for template in templates]
        return self.network.embeddings(np.stack(images))

    def _training_images(self, template: Template) -> Image:
        versions = versions_a_frame(len(template["frames"]), has_time_for_all=has_gpu())
        return np.stack(list(training_images(template, self._side_px, versions)))

    @property
    def _build(self) -> Build:
        return self.build(_NARROW_WIDTH[self.architecture], is_vgg=self.architecture == "vgg16")

    @property
    def _side_px(self) -> int:
        if self.size:
            return self.size
        if self._build.width == 1 and has_gpu():
            return PAPER_PX
        return _FROZEN_PX if self._build.is_frozen else _SMALL_PX

    @property
    def _frame_px(self) -> int:
        return PAPER_PX if self._side_px > _FROZEN_PX else _FROZEN_PX

    def _epochs(self, images: int) -> int:
        is_hurried = self._build.width == 1 and not has_gpu()
        affordable = math.ceil(_CPU_IMAGES[self.architecture] / max(images, 1)) if is_hurried else _MAX_EPOCHS
        return self.epochs or min(affordable, _MAX_EPOCHS)

    def _recipe(self, images: int) -> "Recipe":
        from thermogui.learning.classifying import Recipe
        from thermogui.learning.training import Schedule

        build, epochs = self._build, self._epochs(images)
        if build.is_frozen:  # in so few epochs, the paper's rate would teach the fresh dense layers nothing
            rate = self.rate or 5e-3
            schedule = Schedule(epochs, rate, rate / 10, batch=64)
        elif build.pretrained:
            schedule = Schedule(epochs, self.rate or 1e-4, self.rate or 1e-4, patience=5)
        else:
            # At the paper's 0.05, a wide SimpleNet's units can all die in the first steps.
            rate = self.rate or (0.05 if self.architecture == "simplenet" and build.width < 1 else 0.01)
            schedule = Schedule(epochs, rate, rate / 100, patience=5)
        return Recipe(self.architecture, build, self._side_px, schedule)


def _held_out(people: Sequence[str], training: Training) -> set[str]:
    """Choose the people whose hands tell when to stop. Each must have two bursts of a hand to compare."""
    able = sorted({person for person, hand in zip(people, training.classes, strict=True) if len(hand) > 1})
    if len(able) < _MIN_PEOPLE_TO_HOLD_OUT:
        return set()
    count = math.ceil(_HELD_OUT_SHARE * len(able))
    return set(np.random.default_rng(training.seed).choice(able, count, replace=False).tolist())
