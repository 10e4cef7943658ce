"""Pretrained weights, from the model hub. Always safetensors: a pickle could run code."""

import hashlib
import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from thermogui.core.errors import CancelledError, ThermoguiError, explain
from thermogui.core.jobs import Job

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class PinnedWeights:
    """One exact file on the hub. What was fitted on it, or measured with it, holds for no other."""

    model: str
    revision: str
    sha256: str

    @property
    def url(self) -> str:
        return f"https://huggingface.co/{self.model}/resolve/{self.revision}/{WEIGHTS_FILE}"


def fetch(weights: PinnedWeights, job: Job, otherwise: str) -> Path:
    """Return the weights' file, downloaded only once and then cached. `otherwise` is offline advice."""
    from huggingface_hub import try_to_load_from_cache  # slow to load

    cached = try_to_load_from_cache(weights.model, WEIGHTS_FILE, None, weights.revision)
    path = Path(cached) if isinstance(cached, str) else _download(weights, job, otherwise)
    return verified(path, weights)


@cache
def verified(path: Path, weights: PinnedWeights) -> Path:
    """Return the path if it holds exactly these weights."""
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != weights.sha256:
            raise ThermoguiError(
                f"{path.resolve()}: not the weights of {weights.model} that thermogui needs, since its "
                f"checksum differs. Replace it with {weights.url}."
            )
    return path


def _download(weights: PinnedWeights, job: Job, otherwise: str) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        """Passes the download's progress to the job, and prints nothing."""

        monitor_interval = 0

        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def update(self, n: float = 1) -> None:
            super().update(n)
            job.report(f"Fetching {weights.model}, MB", int(self.n) >> 20, int(self.total or 0) >> 20)

    constants.HF_HUB_DISABLE_TELEMETRY = True  # not its variable, which the client reads only on import
    try:
        # Without the user's token, which public weights do not need and which would say who asks.
        file = hf_hub_download(
            weights.model, WEIGHTS_FILE, revision=weights.revision, token=False, tqdm_class=Reporter
        )
    except CancelledError:
        raise
    except Exception as error:  # the hub's client raises its own errors, and those of its HTTP library
        raise ThermoguiError(
            f"Could not fetch {weights.model} ({explain(error)[:100]}). On a connected computer, download "
            f"{weights.url}, and {otherwise}."
        ) from error
    return Path(file)
