"""What a file leaves unsaid, and the user says instead."""

import math
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.unit import Unit

SCALE_OPTION = "--scale, in kelvin a count (often 0.01, 0.04 or 0.4)"


class AmbiguousError(ThermoguiError):
    """The file does not say what its values mean, so the user must."""

    def __init__(self, doubt: str, options: str) -> None:
        super().__init__(f"{doubt} Give {options}.")
        self.doubt = doubt
        """Without the command line's options, for a window that asks in its own way."""


class UnscaledError(AmbiguousError):
    """The file holds counts of unknown scale, which would do as contrast."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path}: does not state its scale.", f"{SCALE_OPTION}, or --contrast if it has none"
        )


class FrameAxis(StrEnum):
    """Which axis of an array counts the frames."""

    FIRST = "first"
    LAST = "last"


@dataclass(frozen=True)
class ReadOptions:
    """What the user says of files that do not say it themselves."""

    unit: Unit | None = None
    scale: float | None = None
    """Degrees for each stored count; of kelvin unless `unit` says otherwise."""
    takes_counts: bool = False
    """Whether counts of unknown scale will do. Otherwise a file that may hold temperatures must say how."""
    is_linear: bool = False
    """The values are no temperatures, however much they look like them."""
    takes_colour: bool = False
    """The brightness of a false-colour picture will do, as contrast."""
    camera: str | None = None
    """What took a file that does not name its camera."""
    is_contrast: bool = False
    """A file that does not say what its values mean is uncalibrated."""
    frame_axis: FrameAxis | None = None

    def __post_init__(self) -> None:
        if self.scale is not None and not (math.isfinite(self.scale) and self.scale > 0):
            raise ThermoguiError(f"The scale must be a positive number, not {self.scale}.")
        if self.is_contrast and (self.unit or self.scale):
            raise ThermoguiError("Contrast has no temperatures, so it cannot go with a unit or a scale.")
