"""PyTorch is optional, and only networks need it."""

from importlib.util import find_spec

from thermogui.core.errors import ThermoguiError


def require_torch(purpose: str) -> None:
    if find_spec("torch") is None:
        raise ThermoguiError(f"{purpose} needs PyTorch. Run: pip install torch")
