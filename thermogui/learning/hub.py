"""Pretrained weights, from the model hub. Always safetensors: a pickle could run code."""

import io
from pathlib import Path
from typing import Any

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.jobs import CancelledError, Job

WEIGHTS_FILE = "model.safetensors"


def fetch(model: str, job: Job, otherwise: str) -> Path:
    """Return a model's weights file, downloaded only once and then cached. `otherwise` is offline advice."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # slow to load
    from tqdm import tqdm

    if isinstance(cached := try_to_load_from_cache(model, WEIGHTS_FILE), str):
        return Path(cached)

    class Reporter(tqdm):  # type: ignore[misc]
        """Passes the download's progress to the job, and prints nothing."""

        monitor_interval = 0

        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def update(self, n: float = 1) -> None:
            super().update(n)
            job.report(f"Fetching {model}, MB", int(self.n) >> 20, int(self.total or 0) >> 20)

    try:
        return Path(hf_hub_download(model, WEIGHTS_FILE, tqdm_class=Reporter))
    except CancelledError:
        raise
    except Exception as error:  # the hub's client raises its own errors, and those of its HTTP library
        raise ThermoguiError(
            f"Could not fetch {model} ({explain(error)[:100]}). On a connected computer, download "
            f"https://huggingface.co/{model}/resolve/main/{WEIGHTS_FILE}, and {otherwise}."
        ) from error
