"""Training a classifier on grey images, and using it for embeddings and classes. Arrays in, arrays out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from thermogui.core.arrays import Image, Vector
from thermogui.core.jobs import Job
from thermogui.learning import networks
from thermogui.learning.checkpoints import checkpoint_for
from thermogui.learning.frozen import frozen_outputs
from thermogui.learning.hardware import best_device, on_device, quick_precision, seconds_of
from thermogui.learning.networks import Weights
from thermogui.learning.sizing import Build
from thermogui.learning.training import History, Schedule, seconds_a_step, train

_BUILDERS = {"simplenet": networks.simplenet, "vgg16": networks.vgg16}
_AT_ONCE = 32
_MAX_TO_STANDARDISE = 512
_HEAD_SCHEDULE = Schedule(20, 3e-4, 3e-5, batch=128, is_adam=True)
IMAGES_FOR_THE_HEAD = 3
"""Of each burst."""


@dataclass(frozen=True)
class Recipe:
    """Which classifier to build, and how to train it."""

    architecture: str
    build: Build
    side_px: int
    schedule: Schedule


@dataclass(frozen=True, eq=False)
class Example:
    """One burst."""

    images: Image
    """8-bit, n x rows x columns. The first is as a probe would be."""
    label: int
    is_held_out: bool = False


class _Divided:
    """A classifier at its start, divided into what is frozen and what is trained up to the embedding."""

    def __init__(self, recipe: Recipe, classes: int, job: Job) -> None:
        build = recipe.build
        self.whole = _BUILDERS[recipe.architecture](classes, build.width, recipe.side_px)
        weights = networks.load_convolutions(self.whole.features, build, job)
        # ImageNet's dense layers make sense only of its own convolutions.
        has_dense = not build.is_near_identity and networks.load_dense(self.whole, weights)
        # Convolutions from scratch change so fast that a mean taken at their start would only mislead.
        self.is_standardised = bool(build.pretrained) and not has_dense
        layers = self.whole.to(best_device()).up_to_embedding()
        frozen = 1 + networks.CONV5 if build.is_frozen else 0  # the first layer makes the colours
        self.frozen, self.top = nn.Sequential(*layers[:frozen]), nn.Sequential(*layers[frozen:])
        self.trained = nn.Sequential(self.top, nn.ReLU(), self.whole.head)


def fit_classifier(
    recipe: Recipe, examples: Sequence[Example], *, seed: int, job: Job, checkpoints: Path | None
) -> tuple[Weights, History, Vector]:
    """Train until the held-out examples gain no more. Also return each example's embedding."""
    torch.manual_seed(seed)
    network = _Divided(recipe, 1 + max(example.label for example in examples), job)
    groups = [example.images for example in examples]
    if recipe.build.is_frozen:
        inputs = frozen_outputs(network.frozen, groups, job, checkpoints)
    else:
        inputs = torch.from_numpy(np.concatenate(groups))
    counts = torch.tensor([len(images) for images in groups])
    labels = torch.tensor([example.label for example in examples]).repeat_interleave(counts)
    is_held_out = torch.tensor([example.is_held_out for example in examples]).repeat_interleave(counts)
    places = torch.cat([torch.arange(len(images)) for images in groups])
    taught, watched = torch.where(~is_held_out)[0], torch.where(is_held_out & (places == 0))[0]
    if network.is_standardised:
        some = taught[torch.randperm(len(taught))[:_MAX_TO_STANDARDISE]]
        *before, _standardise, _hidden = network.top
        network.whole.standardise.fit(_outputs(nn.Sequential(*before), inputs, some))

    def loss_of(batch: Tensor) -> Tensor:
        rows = taught[batch]
        return cross_entropy(network.trained(on_device(inputs[rows])), labels[rows].to(best_device()))

    def held_out_error() -> float:
        return _misordered_share(_outputs(network.top, inputs, watched), labels[watched])

    run = "classifier", recipe, seed, labels.numpy(), is_held_out.numpy(), *groups
    history = train(
        network.trained,
        loss_of,
        len(taught),
        recipe.schedule,
        seed=seed,
        job=job,
        checkpoint=checkpoint_for(checkpoints, *run),
        held_out_error=held_out_error if len(watched) else None,
    )
    job.report("Embedding", 0, 1)
    few = torch.where(places < IMAGES_FOR_THE_HEAD)[0]
    embeddings = _outputs(network.top, inputs, few)
    _teach_everyone(network.whole.head, embeddings.relu(), labels[few], seed)
    return networks.as_arrays(network.whole), history, embeddings[places[few] == 0].numpy()


def seconds_an_image(recipe: Recipe, job: Job) -> tuple[float, float, float]:
    """Time the frozen layers, the rest of a pass, and training."""
    network, batch = _Divided(recipe, 2, job), recipe.schedule.batch
    images = torch.randint(256, (batch, recipe.side_px, recipe.side_px), dtype=torch.uint8)
    few = torch.arange(batch // 8)
    frozen_s = seconds_of(lambda: _outputs(network.frozen, images, few)) / len(few)
    inputs = _outputs(network.frozen, images, few).repeat_interleave(8, dim=0)
    top_s = seconds_of(lambda: _outputs(network.top, inputs, torch.arange(batch))) / batch
    step_s = seconds_a_step(
        network.trained, lambda: network.trained(on_device(inputs)).mean(), recipe.schedule
    )
    return frozen_s, top_s, step_s / batch


class TrainedClassifier:
    """Turns 8-bit images into embeddings, and those into scores for the classes that it was trained on."""

    def __init__(self, architecture: str, width: float, side_px: int, weights: Weights) -> None:
        network = _BUILDERS[architecture](len(weights["head.bias"]), width, side_px)
        networks.with_arrays(network, weights).to(best_device())
        self.side_px = side_px
        self._embedder = nn.Sequential(*network.up_to_embedding())
        self._classifier = nn.Sequential(nn.ReLU(), network.head)

    def embeddings(self, images: Image) -> Vector:
        return _outputs(self._embedder, torch.from_numpy(images), torch.arange(len(images))).numpy()

    def class_scores(self, embeddings: Vector) -> Vector:
        """Return the logarithm of the softmax."""
        logits = _outputs(self._classifier, torch.from_numpy(embeddings), torch.arange(len(embeddings)))
        return logits.log_softmax(1).numpy()


def _outputs(layers: nn.Module, inputs: Tensor, rows: Tensor) -> Tensor:
    layers.eval()
    batches = torch.split(rows, _AT_ONCE)
    with torch.no_grad(), quick_precision():
        return torch.cat([layers(on_device(inputs[batch])).float().cpu() for batch in batches])


def _misordered_share(embeddings: Tensor, labels: Tensor) -> float:
    """Return how often an impostor pair scores above a genuine one."""
    unit = normalize(embeddings - embeddings.mean(0))
    first, second = torch.triu_indices(len(unit), len(unit), 1)
    scores, is_genuine = (unit @ unit.T)[first, second], labels[first] == labels[second]
    impostor = scores[~is_genuine].sort().values
    return 1 - torch.searchsorted(impostor, scores[is_genuine]).double().mean().item() / len(impostor)


def _teach_everyone(head: nn.Linear, inputs: Tensor, labels: Tensor, seed: int) -> None:
    """Fit the softmax anew, so that it knows those who were held out as well as the others."""
    for parameter in head.parameters():
        nn.init.zeros_(parameter)

    def loss_of(batch: Tensor) -> Tensor:
        return cross_entropy(head(on_device(inputs[batch])), labels[batch].to(best_device()))

    train(head, loss_of, len(labels), _HEAD_SCHEDULE, seed=seed, job=Job(), checkpoint=None)
