"""What a file leaves unsaid, and the user says instead."""

import math
from dataclasses import dataclass

from thermogui.core.errors import ThermoguiError
from thermogui.core.radiometry import Unit


class AmbiguousError(ThermoguiError):
    """The file does not say what its values mean, so the user must."""

    def __init__(self, doubt: str, options: str) -> None:
        super().__init__(f"{doubt} Give {options}.")
        self.doubt = doubt
        """Without the command line's options, for a window that asks in its own way."""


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

    def __post_init__(self) -> None:
        if self.scale is not None and not (math.isfinite(self.scale) and self.scale > 0):
            raise ThermoguiError(f"The scale must be a positive number, not {self.scale}.")
