"""How wide a network is, what it starts from, and how much of it is trained: alike for palms and faces."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from thermogui.core.errors import ThermoguiError


@dataclass(frozen=True)
class Build:
    """A network's options, with every `auto` settled for this computer."""

    width: float
    pretrained: str | None
    """`hub`, a safetensors file, or None for scratch."""
    is_frozen: bool
    """The first ten convolutions keep their ImageNet weights."""
    is_near_identity: bool
    """The last three start by passing their input on."""

    @property
    def breadth(self) -> str:
        return "full width" if self.width == 1 else f"narrow ({self.width:g} of the width)"

    @property
    def start(self) -> str:
        if not self.pretrained:
            return "from scratch"
        return "ImageNet weights" + (", conv5 reset near the identity" if self.is_near_identity else "")


@dataclass(frozen=True, kw_only=True)
class NetworkOptions:
    """The options that every one of the papers' deep networks has."""

    scale: Literal["auto", "full", "narrow"] = "auto"
    """Full unless it is narrow, which needs no download."""
    width: Annotated[float, Field(gt=0, le=1)] | None = None
    weights: str = "auto"
    """ImageNet's, for a VGG-16: `hub`, a safetensors file, or `none`. The hub's fit the full width alone."""
    layers: Literal["auto", "top", "all"] = "auto"
    """Which are trained. Only the top on a CPU, where there are weights to keep."""
    conv5: Literal["auto", "imagenet", "identity"] = "auto"
    """How the last three convolutions start. ImageNet's forget where things are, and are slow to unlearn."""
    damping: bool = True
    """Of the directions in which embeddings vary most for reasons other than identity."""

    def build(self, narrow_width: float, *, is_vgg: bool = True) -> Build:
        width = self.width or (narrow_width if self.scale == "narrow" else 1.0)
        usual = "hub" if width == 1 else "none"
        weights = usual if self.weights == "auto" else self.weights
        pretrained = weights if is_vgg and weights != "none" else None
        if self.layers == "top" and not pretrained:
            raise ThermoguiError("layers=top needs a VGG-16 with ImageNet weights, which this is not.")
        is_frozen = self.layers == "top" or (self.layers == "auto" and bool(pretrained) and not has_gpu())
        is_near_identity = self.conv5 == "identity" or (self.conv5 == "auto" and is_frozen)
        return Build(width, pretrained, is_frozen, is_near_identity and bool(pretrained))


def has_gpu() -> bool:
    from thermogui.learning.hardware import best_device  # torch is slow to load

    return best_device().type == "cuda"
