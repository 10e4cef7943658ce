"""What happens during a recording, beside its frames."""

from dataclasses import dataclass
from enum import StrEnum

from thermogui.core.words import counted

MAX_TEXT_BYTES = 200


class EventKind(StrEnum):
    """The kinds of event, by the names that files use."""

    MARKER = "marker"
    """The operator's."""
    START = "start"
    """Where the recording was started or triggered. Earlier frames are from before that."""
    LOST = "lost"
    SHUTTER = "shutter"
    SETTING = "setting"
    NO_SIGNAL = "no signal"
    UNSOUND = "unsound"
    """The first of some frames that the camera does not vouch for."""


@dataclass(frozen=True)
class Event:
    """Something that happened, on the clock of the frames around it."""

    kind: EventKind
    time_s: float
    text: str = ""
    frames: int = 0
    """How many were lost."""

    def __str__(self) -> str:
        if self.kind is EventKind.MARKER:
            return self.text
        what = f"{counted(self.frames, 'frame')} lost" if self.kind is EventKind.LOST else str(self.kind)
        return f"{what}: {self.text}" if self.text else what
