"""What long training keeps on disk. It is all a cache, which an erasure deletes."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor


def digest(*parts: object) -> str:
    found = hashlib.sha256()
    for part in parts:
        found.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return found.hexdigest()[:24]


def checkpoint_for(folder: Path | None, *run: object) -> Path | None:
    """Return a path named by all that the run depends on, so that only the very same run resumes from it."""
    return folder / f"{digest(*run)}.safetensors" if folder else None


def keep(path: Path, tensors: Mapping[str, Tensor], facts: dict[str, str] | None = None) -> None:
    """Write the tensors as a whole file, or not at all."""
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    unfinished = path.with_suffix(f".{os.getpid()}.partial")
    with suppress(OSError, SafetensorError):  # a read-only study, or a full disk, trains without
        try:
            save_file(on_cpu, unfinished, facts)
            unfinished.chmod(0o600)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
