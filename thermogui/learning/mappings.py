"""Small networks from a photo's patch descriptors to a thermal face's. Rows of the two inputs are pairs."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from thermogui.core.arrays import Vector
from thermogui.core.jobs import Job
from thermogui.learning.training import Schedule, checkpoint_for, train

_PLACES = 2  # each row ends with where its patch lies
_DPM_HIDDEN, _CPNN_HIDDEN = 200, 48


def fit_perceptual_mapping(
    photos: Vector, thermal: Vector, epochs: int, seed: int, job: Job, checkpoints: Path | None
) -> dict[str, Vector]:
    """DPM (Sarfraz and Stiefelhagen): two tanh layers regress the thermal descriptor from the visible one."""
    torch.manual_seed(seed)
    inputs = torch.tensor(photos)
    targets = torch.tensor(thermal[:, :-_PLACES])
    hidden = (
        nn.Linear(inputs.shape[1], _DPM_HIDDEN),
        nn.Tanh(),
        nn.Linear(_DPM_HIDDEN, _DPM_HIDDEN),
        nn.Tanh(),
    )
    network = nn.Sequential(*hidden, nn.Linear(_DPM_HIDDEN, targets.shape[1]))
    checkpoint = checkpoint_for(checkpoints, "dpm", epochs, seed, photos, thermal)

    def loss_of(batch: Tensor) -> Tensor:
        return mse_loss(network(inputs[batch]), targets[batch])

    train(network, loss_of, len(inputs), _schedule(epochs), seed=seed, job=job, checkpoint=checkpoint)
    return _layers("photo", network)


def fit_coupled_autoencoders(
    photos: Vector, thermal: Vector, epochs: int, seed: int, job: Job, checkpoints: Path | None
) -> dict[str, Vector]:
    """CpNN (Riggan and others): each modality rebuilds itself from a hidden layer, and the two agree."""
    torch.manual_seed(seed)
    inputs = (torch.tensor(photos), torch.tensor(thermal))
    size = photos.shape[1]
    encoders = [nn.Sequential(nn.Linear(size, _CPNN_HIDDEN), nn.Tanh()) for _ in inputs]
    decoders = [nn.Linear(_CPNN_HIDDEN, size) for _ in inputs]
    checkpoint = checkpoint_for(checkpoints, "cpnn", epochs, seed, photos, thermal)

    def loss_of(batch: Tensor) -> Tensor:
        one, other = codes = [encode(rows[batch]) for encode, rows in zip(encoders, inputs, strict=True)]
        rebuilt = [
            mse_loss(decode(code), rows[batch])
            for decode, code, rows in zip(decoders, codes, inputs, strict=True)
        ]
        # Against the codes' own spread, or both would simply shrink.
        spread = one.var(0, correction=0) + other.var(0, correction=0) + 1e-4
        loss: Tensor = rebuilt[0] + rebuilt[1] + 2 * ((one - other).square().mean(0) / spread).mean()
        return loss

    both = nn.ModuleList([*encoders, *decoders])
    train(both, loss_of, len(photos), _schedule(epochs), seed=seed, job=job, checkpoint=checkpoint)
    return _layers("photo", encoders[0]) | _layers("thermal", encoders[1])


def _schedule(epochs: int) -> Schedule:
    return Schedule(epochs, 2e-3, 2e-4, batch=256, is_adam=True)


def _layers(side: str, network: nn.Sequential) -> dict[str, Vector]:
    dense = [layer for layer in network if isinstance(layer, nn.Linear)]
    return {
        f"{side}.{name}{number}": values.detach().numpy()
        for number, layer in enumerate(dense)
        for name, values in layer.named_parameters()
    }
