"""Two VGG-16 trunks that share no weights, drawn together by a contrastive loss on patches."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from thermogui.core.arrays import Image, Vector
from thermogui.core.jobs import Job
from thermogui.learning import networks
from thermogui.learning.networks import Weights
from thermogui.learning.training import Schedule, best_device, checkpoint_for, train

PATCH_PX, STRIDE_PX = 40, 10
MARGIN = 1.0  # the paper gives none
_PLACES, _PEOPLE = 4, 16
"""A batch holds this many places on the face, and at each the patches of up to this many people."""
_DENSE = 512

Pairs = Sequence[tuple[Image, Image]]
"""For each person their photos and their thermal faces, as n x 3 x rows x columns."""


class Trunk(nn.Module):
    """The 13 convolutions, with global pooling in place of the last max pooling."""

    def __init__(self, width: float) -> None:
        super().__init__()
        self.features = nn.Sequential(*list(networks.vgg16_trunk(width))[:-1])
        self.convolutions = [layer for layer in self.features if isinstance(layer, nn.Conv2d)]
        self.size = self.convolutions[-1].out_channels
        for layer in self.convolutions:
            nn.init.kaiming_normal_(layer.weight)
            # Near the identity, or so deep a network hardly learns.
            if layer.in_channels == layer.out_channels:
                layer.weight.data.mul_(0.2).add_(nn.init.dirac_(torch.empty_like(layer.weight)))
            assert layer.bias is not None
            nn.init.zeros_(layer.bias)

    def forward(self, patches: Tensor) -> Tensor:
        maps: Tensor = self.features(patches.float().contiguous(memory_format=torch.channels_last))
        embeddings: Tensor = maps.mean(dim=(2, 3)) / self.size**0.5  # so that one margin suits every width
        return embeddings


class Coupled(nn.Module):
    """One trunk for photos, and one for thermal faces."""

    def __init__(self, width: float) -> None:
        super().__init__()
        self.visible = Trunk(width)
        self.thermal = Trunk(width)


def contrastive_loss(distances: Tensor, is_impostor: Tensor, margin: float = MARGIN) -> Tensor:
    """Return equations 6 to 9, with as much weight on the genuine pairs as on the many impostor ones."""
    genuine = distances[~is_impostor]
    impostor = (margin - distances[is_impostor]).clamp(min=0)
    return (genuine.square().mean() / 2 + impostor.square().mean() / 2) / 2


def patches_of(faces: Tensor) -> Tensor:
    """Cut n x 3 x rows x columns into n x places x 3 x 40 x 40."""
    grid = faces.unfold(2, PATCH_PX, STRIDE_PX).unfold(3, PATCH_PX, STRIDE_PX)
    return grid.permute(0, 2, 3, 1, 4, 5).flatten(1, 2)


class CoupledTrainer:
    """Trains in stages, called in order. Each has its own checkpoint, so a finished one is not run again."""

    def __init__(
        self, width: float, pretrained: str | None, steps: int, seed: int, job: Job, checkpoints: Path | None
    ) -> None:
        torch.manual_seed(0)  # the early stages are the same in every split, so only the last one has `seed`
        self.network = Coupled(width)
        self._device = best_device()
        self._steps = steps
        self._seed = seed
        self._job = job
        self._checkpoints = checkpoints
        self._rate = 1e-4 if pretrained else 1e-3
        if pretrained:
            networks.load_convolutions(self.network.visible, networks.imagenet_weights(pretrained, job))
        self.network.thermal.load_state_dict(self.network.visible.state_dict())
        self.network.to(self._device)

    def classify(self, photos: Sequence[Image], epochs: int) -> None:
        """Teach the visible trunk to tell these people apart. The thermal one then starts as its copy."""
        trunk = self.network.visible
        dense = nn.Linear(trunk.size, _DENSE), nn.ReLU(), nn.Linear(_DENSE, _DENSE), nn.ReLU()
        classifier = nn.Sequential(trunk, *dense, nn.Linear(_DENSE, len(photos))).to(self._device)
        faces = [torch.from_numpy(own) for own in photos]

        def loss_of(_: Tensor) -> Tensor:
            people = torch.randint(len(faces), (_PLACES * _PEOPLE,))
            drawn = [_patch(faces[person], _place(faces[0]), False) for person in people.tolist()]
            patches = torch.stack(drawn)
            return nn.functional.cross_entropy(classifier(patches.to(self._device)), people.to(self._device))

        self._run(classifier, loss_of, epochs, 0, photos)
        self.network.thermal.load_state_dict(trunk.state_dict())

    def warm_up(self, pairs: Pairs, epochs: int) -> None:
        """Start a network that has no pretraining: train one trunk on both modalities, and copy it.

        Two trunks from scratch would only learn a few people by heart.
        """
        trunk = self.network.visible
        loss_of = self._pair_loss(pairs, trunk, trunk, lambda patches: _roughened(_varied(patches)))
        self._run(trunk, loss_of, epochs, self._seed, [own for pair in pairs for own in pair], "warm")
        self.network.thermal.load_state_dict(trunk.state_dict())

    def couple(self, pairs: Pairs, epochs: int, *, only_last_three: bool) -> None:
        network = self.network
        for trunk in (network.visible, network.thermal):
            for layer in trunk.convolutions[:-3]:
                layer.requires_grad_(not only_last_three)
        loss_of = self._pair_loss(pairs, network.visible, network.thermal, _varied)
        seed = self._seed if only_last_three else 0
        self._run(network, loss_of, epochs, seed, [own for pair in pairs for own in pair], only_last_three)

    def weights(self) -> Weights:
        return networks.as_arrays(self.network)

    def _pair_loss(
        self, pairs: Pairs, for_photos: Trunk, for_frames: Trunk, vary: Callable[[Tensor], Tensor]
    ) -> Callable[[Tensor], Tensor]:
        faces = [[torch.from_numpy(own) for own in pair] for pair in pairs]
        count = min(_PEOPLE, len(faces))
        is_impostor = ~torch.eye(count, dtype=torch.bool, device=self._device).expand(_PLACES, -1, -1)

        def loss_of(_: Tensor) -> Tensor:
            drawn = []
            for _place_number in range(_PLACES):
                place = _place(faces[0][0])
                is_mirrored = bool(torch.rand(()) < 0.5)
                for person in torch.randperm(len(faces))[:count].tolist():
                    drawn.append(torch.stack([_patch(own, place, is_mirrored) for own in faces[person]]))
            photos, frames = vary(torch.stack(drawn, dim=1)).to(self._device)
            visible = for_photos(photos).view(_PLACES, count, 1, -1)
            thermal = for_frames(frames).view(_PLACES, 1, count, -1)
            # Or the trunks would first settle for a constant offset between them, and leave it only slowly.
            visible = visible - visible.mean(1, keepdim=True)
            thermal = thermal - thermal.mean(2, keepdim=True)
            return contrastive_loss(((visible - thermal).square().sum(3) + 1e-9).sqrt(), is_impostor)

        return loss_of

    def _run(
        self,
        network: nn.Module,
        loss_of: Callable[[Tensor], Tensor],
        epochs: int,
        seed: int,
        data: Sequence[Image],
        *marks: object,
    ) -> None:
        schedule = Schedule(epochs, self._rate, self._rate / 10, batch=1, is_adam=True)
        run = (schedule, self._steps, seed, *marks, *data, *self.weights().values())
        checkpoint = checkpoint_for(self._checkpoints, "cpdcnn", *run)
        train(network, loss_of, self._steps, schedule, seed=seed, job=self._job, checkpoint=checkpoint)


class CoupledEmbedder:
    """Turns faces into embeddings, with the trained trunk of their modality."""

    def __init__(self, width: float, weights: Weights) -> None:
        self._device = best_device()
        self._network = networks.with_arrays(Coupled(width), weights).to(self._device).eval()

    def __call__(self, faces: Image, is_visible: bool) -> Vector:
        """Return each face as the embeddings of all its patches, one after another."""
        trunk = self._network.visible if is_visible else self._network.thermal
        with torch.inference_mode():
            each = (patches_of(face[None].to(self._device))[0] for face in torch.from_numpy(faces))
            embeddings = [(trunk(patches) / len(patches) ** 0.5).flatten().cpu().numpy() for patches in each]
        return np.stack(embeddings)


def _varied(patches: Tensor) -> Tensor:
    """Vary the edges' sign and strength, which change with skin tone or a cold nose and identify nobody."""
    each = (*patches.shape[:-3], 1, 1, 1)
    return patches * torch.exp(0.25 * torch.randn(each)) * torch.randn(each).sign()


def _roughened(patches: Tensor) -> Tensor:
    """Add uneven contrast and blotches, which hide the marks by which one picture could be remembered."""

    def field(cells: int) -> Tensor:
        coarse = torch.randn(*patches.shape[:2], cells, cells)
        smooth: Tensor = nn.functional.interpolate(coarse, PATCH_PX, mode="bilinear")
        return smooth[:, :, None]

    return patches * (0.5 * field(4)).exp() + 0.45 * field(16)


def _place(faces: Tensor) -> list[int]:
    count = (faces.shape[2] - PATCH_PX) // STRIDE_PX + 1
    return [STRIDE_PX * step for step in torch.randint(count, (2,)).tolist()]


def _patch(faces: Tensor, place: Sequence[int], is_mirrored: bool) -> Tensor:
    """Cut a patch from one of a person's faces, a pixel or so off, as the next face's landmarks will be."""
    which, *errors = torch.randint(2**20, (3,)).tolist()
    last = faces.shape[2] - PATCH_PX
    top, left = (min(max(at + error % 3 - 1, 0), last) for at, error in zip(place, errors, strict=True))
    patch = faces[which % len(faces), :, top : top + PATCH_PX, left : left + PATCH_PX]
    if not is_mirrored:
        return patch
    is_polar = not torch.equal(patch[0], patch[2])
    # A mirror negates S2.
    return patch.flip(2) * patch.new_tensor([1, 1, -1 if is_polar else 1])[:, None, None]
