"""How wide a network is, and what it starts from. The same options mean the same for palms and faces."""

from typing import Literal

Scale = Literal["auto", "full", "narrow"]


def is_full(scale: Scale) -> bool:
    from thermogui.learning.training import best_device  # torch is slow to load

    return scale == "full" or (scale == "auto" and best_device().type == "cuda")


def pretrained_from(weights: str, width: float) -> str | None:
    """Return `hub`, a safetensors file, or None for scratch. The hub's weights fit the full width alone."""
    if weights == "auto":
        return "hub" if width == 1 else None
    return None if weights == "none" else weights


def width_in_words(width: float) -> str:
    return "full width" if width == 1 else f"narrow ({width:g} of the width)"


def start_in_words(pretrained: str | None) -> str:
    return "ImageNet weights" if pretrained else "from scratch"
