"""What to tell the person at the camera."""

from dataclasses import dataclass
from enum import Enum, auto

from thermogui.core.rejection import Rejection
from thermogui.station.live.tracking import AnalysedFrame


class Tone(Enum):
    """The kind of a message. The window shows it as a colour, beside the words and never instead of them."""

    NEUTRAL = auto()
    GOOD = auto()
    CAUTION = auto()
    BAD = auto()
    REPLAY = auto()
    SIMULATED = auto()


@dataclass(frozen=True)
class Cue:
    """Words for the person's own screen. They never hold a name or a code."""

    headline: str
    advice: str
    tone: Tone = Tone.NEUTRAL


def advice_for(view: AnalysedFrame | None, rejection: Rejection | None, when_good: str) -> tuple[str, Tone]:
    if view is None:
        return "No picture.", Tone.NEUTRAL
    if rejection:
        return rejection.advice, Tone.NEUTRAL if rejection.is_absence else Tone.CAUTION
    return when_good, Tone.GOOD
