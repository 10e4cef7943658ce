"""Training a classifier on grey images, and using it for their embeddings. Arrays in, arrays out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from thermogui.core.arrays import Image, Vector
from thermogui.core.jobs import Job
from thermogui.learning import networks
from thermogui.learning.networks import Weights
from thermogui.learning.training import Schedule, best_device, train

_BUILDERS = {"simplenet": networks.simplenet, "vgg16": networks.vgg16}


@dataclass(frozen=True)
class Recipe:
    """Which classifier to build, and how to train it."""

    architecture: str
    width: float
    side_px: int
    schedule: Schedule
    pretrained: str | None


def fit_classifier(
    recipe: Recipe, images: Image, labels: NDArray[np.int64], *, seed: int, job: Job, checkpoint: Path | None
) -> Weights:
    """Train a classifier on 8-bit images, and return its weights."""
    torch.manual_seed(seed)
    network = _BUILDERS[recipe.architecture](int(labels.max()) + 1, recipe.width, recipe.side_px)
    device = best_device()
    if recipe.pretrained:
        job.report("Loading ImageNet weights", 0, 1)
        networks.start_from(network, networks.imagenet_weights(recipe.pretrained, job))
    network.to(device)
    inputs = torch.from_numpy(images)
    targets = torch.from_numpy(labels)

    def loss_of(indices: Tensor) -> Tensor:
        logits = network(inputs[indices].to(device) / 255)
        return torch.nn.functional.cross_entropy(logits, targets[indices].to(device))

    train(network, loss_of, len(labels), recipe.schedule, seed=seed, job=job, checkpoint=checkpoint)
    return networks.as_arrays(network)


class Embedder:
    """Turns 8-bit images into a trained classifier's embeddings."""

    def __init__(self, architecture: str, width: float, side_px: int, weights: Weights) -> None:
        network = _BUILDERS[architecture](len(weights["head.bias"]), width, side_px)
        self._device = best_device()
        self._network = networks.with_arrays(network, weights).to(self._device).eval()

    def __call__(self, images: Image) -> Vector:
        with torch.inference_mode():
            batches = torch.split(torch.from_numpy(images), 32)
            embeddings = [self._network.embed(batch.to(self._device) / 255).cpu() for batch in batches]
            return torch.cat(embeddings).numpy()
