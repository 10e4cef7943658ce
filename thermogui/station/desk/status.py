"""What the desk publishes."""

from dataclasses import dataclass

from thermogui.core.frames import Burst, Trait
from thermogui.core.rejection import Rejection
from thermogui.recognition.decision import Decision
from thermogui.recognition.evidence import Part
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.matching.probes import Probe
from thermogui.study.desk_log import Entry


@dataclass(frozen=True, eq=False)
class Attempt:
    """One burst, and how its turn stood after it. Only `entry` is stored, unless the study keeps probes."""

    decision: Decision
    entry: Entry
    burst: Burst
    probe: Probe | None

    @property
    def counts(self) -> bool:
        """Return whether it is part of a turn. A burst rejected for its quality was never searched for."""
        return self.decision.rejection in (None, Rejection.NOT_ALIVE)


@dataclass(frozen=True)
class DeskStatus:
    """All that the window shows of the desk, as of one moment."""

    view: AnalysedFrame | None = None
    decision: Decision | None = None
    """The answer for the person in `view`, who is also in the newest frame. Show it with no other view."""
    is_in_doubt: bool = False
    """This presentation has an answer, which is withheld until its owner is confirmed."""
    last: Attempt | None = None
    traits: tuple[Trait, ...] = ()
    """What the desk takes."""
    wanted: Part | None = None
    """What an open turn asks for."""
    is_repeat: bool = False
    """Whether `wanted` has been shown once already in this turn."""
    problem: str | None = None
    claimed: str | None = None
    tries_left: int = 0
    needs_claim: bool = False
    must_step_away: bool = False
    """Whoever is there has had their turn."""
    allows_a_try: bool = False
    is_loading: bool = False
    """The galleries are not whole, so nothing is read."""
