"""How much simulated people change from one session to the next."""

from dataclasses import dataclass
from enum import StrEnum


class Drift(StrEnum):
    """The names of the presets."""

    MILD = "mild"
    PAPER = "paper"


@dataclass(frozen=True)
class Preset:
    """The amounts of change that one kind of drift stands for."""

    renewed_each_session: float
    renewed_daily: float
    """Shares of the mottling's variance. The rest is the person's own."""
    vessel_swing: float
    crease_swing: float
    """How much the warmth of vessels and creases varies from place to place, and so with the mottling."""
    vessel_depth: float
    vessel_waning: float
    """How strong the vessels usually are, and the deviation of that strength's logarithm between sessions."""
    tilt_deg: float
    flex: float


PRESETS = {
    Drift.MILD: Preset(
        0.12, 0.25, vessel_swing=0.4, crease_swing=0.2, vessel_depth=1, vessel_waning=0, tilt_deg=7, flex=0.4
    ),
    # Set so that `bsif-stability` errs about as the hand paper's did on real palms, and so that the default
    # method's cues tell people apart no better than they do on real hands.
    Drift.PAPER: Preset(
        0.89,
        0.045,
        vessel_swing=0.4,
        crease_swing=1,
        vessel_depth=1.8,
        vessel_waning=0.7,
        tilt_deg=8,
        flex=1.6,
    ),
}
