"""The training loop: seeded, cancellable, and able to go on after a kill as if there had been none."""

import hashlib
import json
import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import SGD, Adam, Optimizer

from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job

_MOMENTUM = 0.9
_MAX_GRADIENT_NORM = 2.0  # these networks have no normalisation layers, and diverge at the paper's rates


@dataclass(frozen=True)
class Schedule:
    """The length, learning rates and optimiser of a training run."""

    epochs: int
    first_rate: float
    last_rate: float
    batch: int = 32
    is_adam: bool = False
    """Otherwise SGD with momentum."""

    def rate(self, epoch: int) -> float:
        """Return the learning rate: level for the first half, then falling geometrically."""
        fallen = max(0.0, 2 * epoch / max(1, self.epochs - 1) - 1)
        return float(self.first_rate * (self.last_rate / self.first_rate) ** fallen)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def checkpoint_for(folder: Path | None, *run: object) -> Path | None:
    """Return a path named by all that the run depends on, so that only the very same run resumes from it."""
    digest = hashlib.sha256()
    for part in run:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return folder / f"{digest.hexdigest()[:24]}.safetensors" if folder else None


def train(
    network: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    examples: int,
    schedule: Schedule,
    *,
    seed: int,
    job: Job,
    checkpoint: Path | None,
) -> None:
    """Train a network in place. `loss_of` takes the indices of a batch of examples."""
    kind = Adam if schedule.is_adam else partial(SGD, momentum=_MOMENTUM)
    optimiser = kind(network.parameters(), schedule.first_rate)
    job.losses = _resume(checkpoint, network, optimiser) if checkpoint else ()
    steps = math.ceil(examples / schedule.batch)
    network.train()
    with torch.backends.cudnn.flags(enabled=True, deterministic=True):
        for epoch in range(len(job.losses), schedule.epochs):
            torch.manual_seed(seed * 100_003 + epoch)  # by epoch, so that a resumed run draws the same
            optimiser.param_groups[0]["lr"] = schedule.rate(epoch)
            total = 0.0
            for step, indices in enumerate(torch.split(torch.randperm(examples), schedule.batch)):
                job.report("Training", epoch * steps + step, schedule.epochs * steps)
                optimiser.zero_grad()
                loss = loss_of(indices)
                torch.autograd.backward(loss)
                nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
                optimiser.step()
                total += loss.item() * len(indices)
            if not math.isfinite(total):
                raise ThermoguiError("Training diverged. Try a lower rate.")
            job.losses += (total / examples,)
            if checkpoint:
                _save(checkpoint, network, optimiser, job.losses)
    network.eval()


def _save(path: Path, network: nn.Module, optimiser: Optimizer, losses: tuple[float, ...]) -> None:
    tensors = dict(network.state_dict())
    for name, parameter in network.named_parameters():
        tensors |= {f"{name}/{key}": value for key, value in optimiser.state.get(parameter, {}).items()}
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    data = save(on_cpu, {"losses": json.dumps(losses)})
    unfinished = path.with_suffix(".partial")
    with suppress(OSError):  # a checkpoint is only a cache
        with open(unfinished, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
        unfinished.replace(path)


def _resume(path: Path, network: nn.Module, optimiser: Optimizer) -> tuple[float, ...]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            losses = tuple(json.loads(file.metadata()["losses"]))
    except (OSError, SafetensorError):
        return ()
    network.load_state_dict({name: tensors[name] for name in network.state_dict()})
    for address, value in tensors.items():
        name, _, key = address.partition("/")
        if key:
            parameter = network.get_parameter(name)
            state = torch.empty_like(parameter).copy_(value) if value.ndim else value.clone()
            optimiser.state[parameter][key] = state
    return losses
