"""VGG-16 trunks for photos and for thermal faces, drawn together by a contrastive loss at each place."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, interpolate, normalize

from thermogui.core.arrays import Image, Vector
from thermogui.core.jobs import Job
from thermogui.learning import networks
from thermogui.learning.checkpoints import checkpoint_for
from thermogui.learning.frozen import frozen_outputs
from thermogui.learning.hardware import best_device, on_device, quick_precision, seconds_of
from thermogui.learning.networks import CONV5, Weights
from thermogui.learning.sizing import Build
from thermogui.learning.training import LossOf, Schedule, seconds_a_step, train

MARGIN = 1.8
"""The paper gives none. Embeddings have unit length, and so are at most 2 apart."""
BATCH = 12
"""Pairs."""
_FULL_PX, _NARROW_PX = 192, 96  # the first puts the eyes about as far apart as the paper's are
_GAIN = 0.6
_DENSE = 512
_AT_ONCE = 8
_PARTING_RATE = 0.25

Modality = Literal["photo", "heat", "slant"]


class _Enlarged(nn.Module):
    """Takes band-passed faces, n x rows x columns, to grey pictures in three channels."""

    def __init__(self, side_px: int) -> None:
        super().__init__()
        self.side_px = side_px

    def extra_repr(self) -> str:
        return f"{self.side_px} px"

    def forward(self, faces: Tensor) -> Tensor:
        grey: Tensor = _GAIN * interpolate(faces[:, None].float(), self.side_px, mode="bicubic")
        return grey.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)


class Coupled(nn.Module):
    """VGG-16's 13 convolutions. The first ten are shared, and each modality has its own last three.

    It runs over a whole face at once, so that patches which overlap share their arithmetic.
    """

    def __init__(self, width: float) -> None:
        super().__init__()
        layers = list(networks.vgg16_trunk(width))[:-2]  # without the last ReLU and pooling
        for layer in layers:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight)
        networks.move_near_identity(layers, share_kept=0.2)  # or so deep a network hardly learns
        self.lower = nn.Sequential(_Enlarged(_FULL_PX if width == 1 else _NARROW_PX), *layers[:CONV5])
        self.tops = nn.ModuleDict({"photo": nn.Sequential(*layers[CONV5:])})
        self.copy_top("photo", "heat", "slant")

    def copy_top(self, source: Modality, *targets: Modality) -> None:
        for target in targets:
            self.tops[target] = deepcopy(self.tops[source])


def contrastive_loss(distances: Tensor, margin: float = MARGIN) -> Tensor:
    """Return equations 6 to 9, from places x photos x thermal faces with the genuine pairs on the diagonal.

    As in the paper there is one impostor pair for each genuine one. It is the nearest: with one drawn at
    random, the embeddings would keep only the few things that set most people apart.
    """
    is_genuine = torch.eye(distances.shape[1], dtype=torch.bool, device=distances.device)
    impostor = (margin - distances.masked_fill(is_genuine, torch.inf).amin(dim=2)).clamp(min=0)
    return (distances[:, is_genuine].square().mean() / 2 + impostor.square().mean() / 2) / 2


class CoupledTrainer:
    """Trains in stages, called in order. Each has its own checkpoint, so a finished one is not run again.

    Faces are n x rows x columns, and the rows of two such arrays are pairs.
    """

    def __init__(self, build: Build, steps: int, job: Job, checkpoints: Path | None) -> None:
        torch.manual_seed(0)  # an earlier study's stages are the same in every split
        self.network = network = Coupled(build.width)
        features = nn.Sequential(*list(network.lower)[1:], *network.tops["photo"].children())
        networks.load_convolutions(features, build, job)
        network.copy_top("photo", "heat", "slant")
        network.to(best_device())
        self._is_frozen = build.is_frozen
        self._is_lower_taught = bool(build.pretrained)
        self._steps = steps
        self._job = job
        self._checkpoints = checkpoints
        self._rate = 2e-4 if build.is_frozen else 1e-4 if build.pretrained else 1e-3

    def classify(self, photos: Image, labels: Vector, epochs: int) -> None:
        """Teach the visible trunk to tell another study's people apart. The others start as its copies."""
        trunk, inputs_of = self._visible_trunk(is_own=False)
        size = self.network.get_parameter("tops.photo.4.bias").numel()  # the last convolution's channels
        dense = nn.Linear(size, _DENSE), nn.ReLU(), nn.Linear(_DENSE, _DENSE), nn.ReLU()
        pooled = trunk, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.LayerNorm(size)
        classifier = nn.Sequential(*pooled, *dense, nn.Linear(_DENSE, int(labels.max()) + 1))
        inputs, people = cache(lambda: inputs_of(photos)), torch.from_numpy(labels)

        def loss_of(_: Tensor) -> Tensor:
            rows = torch.randperm(len(photos))[: 2 * BATCH]
            return cross_entropy(classifier(on_device(inputs()[rows])), people[rows].to(best_device()))

        rate = _PARTING_RATE * self._rate
        self._run(classifier.to(best_device()), loss_of, epochs, rate, 0, "classify", photos, labels)
        self.network.copy_top("photo", "heat", "slant")

    def share(self, photos: Image, heat: Image, epochs: int, *, seed: int, is_own: bool) -> None:
        """Train one trunk on both modalities, and copy it. Two would only learn a few people by heart."""
        trunk, inputs_of = self._visible_trunk(is_own)
        loss_of = _pair_loss(trunk, trunk, lambda: (inputs_of(photos), inputs_of(heat)))
        self._run(trunk, loss_of, epochs, self._rate, seed, "share", photos, heat)
        self.network.copy_top("photo", "heat", "slant")

    def couple(self, photos: Image, heat: Image, epochs: int, *, seed: int) -> None:
        """Run the paper's last stage: the last three convolutions of each trunk, with no weights shared.

        The ten below them are trained too where nothing has taught them yet.
        """
        tops = self.network.tops
        trunks = [tops["photo"], tops["heat"]]
        trained = nn.ModuleList(trunks)
        inputs_of: Callable[[Image], Tensor] = self._frozen
        rate = _PARTING_RATE * self._rate
        if not self._is_lower_taught:
            trunks = [nn.Sequential(self.network.lower, top) for top in trunks]
            trained.append(self.network.lower)
            inputs_of, rate = torch.from_numpy, self._rate
        loss_of = _pair_loss(trunks[0], trunks[1], lambda: (inputs_of(photos), inputs_of(heat)))
        self._run(trained, loss_of, epochs, rate, seed, "couple", photos, heat)
        self.network.copy_top("heat", "slant")

    def add_slant(self, photos: Image, slants: Image, epochs: int, *, seed: int) -> None:
        """Draw the polarisation to the photos, which stay put. So it can spoil nothing that heat has won."""
        tops = self.network.tops
        of_photos = deepcopy(tops["photo"]).requires_grad_(False)
        loss_of = _pair_loss(of_photos, tops["slant"], lambda: (self._frozen(photos), self._frozen(slants)))
        self._run(tops["slant"], loss_of, epochs, self._rate, seed, "slant", photos, slants)

    def weights(self) -> Weights:
        return networks.as_arrays(self.network)

    def timings_s(self, face: Image) -> tuple[float, float, float]:
        """Time one face's pass, and a step on the top and on all that the early stages train."""
        faces, network = torch.from_numpy(face).expand(BATCH, -1, -1), self.network
        pass_s = seconds_of(lambda: _maps(network, faces[:2], "photo")) / 2
        maps = self._frozen(face[None], is_own=False).repeat_interleave(BATCH, dim=0)

        def step_s(trunk: nn.Module, inputs: Tensor) -> float:
            loss_of = _pair_loss(trunk, trunk, lambda: (inputs, inputs))
            return seconds_a_step(trunk, lambda: loss_of(torch.zeros(1)), _schedule(1, self._rate))

        top_s = step_s(network.tops["photo"], maps)
        return pass_s, top_s, top_s if self._is_frozen else step_s(self._visible_trunk(False)[0], faces)

    def _visible_trunk(self, is_own: bool) -> tuple[nn.Module, Callable[[Image], Tensor]]:
        """Return the layers that the early stages train, and what turns faces into their input."""
        top = self.network.tops["photo"]
        if self._is_frozen:
            return top, lambda faces: self._frozen(faces, is_own=is_own)
        return nn.Sequential(self.network.lower, top), torch.from_numpy

    def _frozen(self, faces: Image, *, is_own: bool = True) -> Tensor:
        # Another study's people are not cached here, where erasing them could not reach.
        folder = self._checkpoints if is_own else None
        groups = [faces[start : start + _AT_ONCE] for start in range(0, len(faces), _AT_ONCE)]
        return frozen_outputs(self.network.lower, groups, self._job, folder)

    def _run(
        self, network: nn.Module, loss_of: LossOf, epochs: int, rate: float, seed: int, *data: object
    ) -> None:
        schedule = _schedule(epochs, rate)
        run = schedule, self._steps, self._is_frozen, seed, *data, *self.weights().values()
        checkpoint = checkpoint_for(self._checkpoints, "cpdcnn", *run)
        train(network, loss_of, self._steps, schedule, seed=seed, job=self._job, checkpoint=checkpoint)
        self._is_lower_taught = True


class CoupledEmbedder:
    """Turns faces into an embedding of each place, with the trained trunk of their modality."""

    def __init__(self, width: float, weights: Weights) -> None:
        self._network = networks.with_arrays(Coupled(width), weights).to(best_device()).eval()

    def __call__(self, faces: Image, modality: Modality) -> Vector:
        """Return faces x places x values."""
        batches = torch.split(torch.from_numpy(np.ascontiguousarray(faces)), _AT_ONCE)
        return torch.cat([_maps(self._network, batch, modality) for batch in batches]).numpy()


def _schedule(epochs: int, rate: float) -> Schedule:
    return Schedule(epochs, rate, rate / 10, batch=1, is_adam=True)


def _by_place(maps: Tensor) -> Tensor:
    return maps.float().flatten(2).transpose(1, 2)


def _maps(network: Coupled, faces: Tensor, modality: Modality) -> Tensor:
    with torch.no_grad(), quick_precision():
        return _by_place(network.tops[modality](network.lower(on_device(faces)))).cpu()


def _pair_loss(of_photos: nn.Module, of_thermal: nn.Module, load: Callable[[], Sequence[Tensor]]) -> LossOf:
    inputs = cache(load)  # not before the first step, which a finished stage never takes

    def embedded(trunk: nn.Module, batch: Tensor) -> Tensor:
        places = _by_place(trunk(on_device(batch)))
        # Or the trunks would first settle for a constant offset between them, and leave it only slowly.
        return normalize(places - places.mean(0), dim=2).transpose(0, 1)

    def loss_of(_: Tensor) -> Tensor:
        photos, thermal = inputs()
        rows = torch.randperm(len(photos))[:BATCH]
        visible, warm = embedded(of_photos, photos[rows]), embedded(of_thermal, thermal[rows])
        cosines = (visible @ warm.transpose(1, 2)).float()
        return contrastive_loss((2 - 2 * cosines).clamp(min=1e-6).sqrt())

    return loss_of
