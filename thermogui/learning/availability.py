"""PyTorch is optional. Only networks need it, so it is installed when the first one is asked for."""

import importlib
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job

PINS = Path(sys.prefix, "requirements-networks.txt")
"""The launcher puts it in its own environment. Any other environment is its owner's to change."""
_REPORT_EVERY_S = 0.2


class NoTorchError(ThermoguiError):
    """A network was asked for, and PyTorch is not installed."""


def has_torch() -> bool:
    # An installation of ours that was cut short can be found, but lacks pip's record.
    spec = find_spec("torch")
    if not (spec and spec.origin):
        return False
    return not PINS.exists() or any(Path(spec.origin).parents[1].glob("torch-*.dist-info/RECORD"))


def require_torch(purpose: str) -> None:
    if has_torch():
        return
    if getattr(sys, "frozen", False):
        remedy = "The desktop bundle has none, so use the launcher or pip for networks."
    elif PINS.exists():
        remedy = "Evaluating or training a network installs it."
    else:
        remedy = f"Run: {sys.executable} -m pip install torch"
    raise NoTorchError(f"{purpose} needs PyTorch. {remedy}")


def provide_torch(purpose: str, job: Job) -> None:
    if PINS.exists() and not has_torch():
        job.outlook = f"{purpose} needs PyTorch, which is installed now, once. On Linux that is several GB."
        _install(job)
        job.outlook = ""
    require_torch(purpose)


def _install(job: Job) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input", "--requirement", str(PINS)]
    said = None
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as pip:
        try:
            while said is None:
                job.report("Installing PyTorch", 0, 1)
                with suppress(subprocess.TimeoutExpired):
                    said, _ = pip.communicate(timeout=_REPORT_EVERY_S)
        finally:
            pip.terminate()  # where it was cancelled
    if pip.returncode:
        errors = [line for line in said.splitlines() if line.startswith("ERROR")]
        raise ThermoguiError(" ".join(["Could not install PyTorch, which needs a network.", *errors[-1:]]))
    importlib.invalidate_caches()
