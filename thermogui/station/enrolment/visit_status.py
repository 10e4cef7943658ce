"""Where a guided visit stands, as a snapshot that any thread may read."""

import time
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from thermogui.core.arrays import Image
from thermogui.core.frames import Burst
from thermogui.core.rejection import Rejection
from thermogui.station.enrolment.waiting_room import countdown
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.study.protocol import Step
from thermogui.study.roster import counts_for
from thermogui.study.sessions import StoredBurst

STEP_OUT = "Leave the picture, and come back."


class Phase(StrEnum):
    """The states of a visit. Bursts are taken only while it is PRESENTING."""

    ACCLIMATISING = "acclimatising"
    CALLED = "called"
    PRESENTING = "presenting"
    WARNED = "warned"
    UNSAVED = "unsaved"
    COMPLETE = "complete"


@dataclass(frozen=True, eq=False)
class Capture:
    """One stored burst of a visit."""

    stored: StoredBurst
    thumbnail: Image


class Undoable(NamedTuple):
    """A capture, or the retake of one, that the operator can undo."""

    capture: Capture
    is_retake: bool = False


@dataclass(frozen=True, eq=False)
class VisitStatus:
    """All that the window shows of a visit, as of one moment."""

    steps: tuple[Step, ...]
    wanted: int
    """Good bursts of each step."""
    preferred: Step
    captures: tuple[Capture, ...]
    undoable: tuple[Undoable, ...]
    """Oldest first."""
    acclimatised_s: float
    """On the monotonic clock."""
    is_hands_free: bool
    is_called: bool = False
    """Several people are about, and the operator has yet to say that this one is at the camera."""
    earlier_presentation: int | None = None
    """The hand or face that was in view when they were called, which is likely the last person's."""
    is_attended: bool = False
    """Nothing is captured by itself while the operator is looking at something else."""
    pending_actions: int = 0
    captured_presentation: int | None = None
    warning: str | None = None
    problem: str | None = None
    unsaved: tuple[Burst, Step] | None = None

    @property
    def is_busy(self) -> bool:
        return self.pending_actions > 0

    @property
    def open_steps(self) -> list[Step]:
        return [step for step in self.steps if self.accepted(step) < self.wanted]

    @property
    def step(self) -> Step | None:
        """Return what the person should show next, or None once all is complete."""
        steps = self.open_steps
        return self.preferred if self.preferred in steps else next(iter(steps), None)

    @property
    def waiting_s(self) -> float:
        return max(0.0, self.acclimatised_s - time.monotonic())

    @property
    def phase(self) -> Phase:
        if self.unsaved or self.warning:
            return Phase.UNSAVED if self.unsaved else Phase.WARNED
        if self.step is None:
            return Phase.COMPLETE
        if self.waiting_s:
            return Phase.ACCLIMATISING
        return Phase.CALLED if self.is_called else Phase.PRESENTING

    @property
    def needs_operator(self) -> bool:
        if self.phase is Phase.PRESENTING:
            return not self.is_hands_free
        return self.phase is not Phase.ACCLIMATISING

    @property
    def may_step_aside(self) -> bool:
        return not (self.warning or self.unsaved)

    @property
    def instruction(self) -> str:
        """Return the instruction for the person's own screen."""
        if (step := self.step) is None:
            return "All done. Thank you."
        if self.waiting_s:
            return f"Rest, and touch nothing: {countdown(self.waiting_s)}"
        if self.is_called:
            return "Please wait for the operator."
        return f"{step}, {self.accepted(step) + 1} of {self.wanted}"

    def accepted(self, step: Step) -> int:
        return sum(counts_for(capture.stored, step) for capture in self.captures)

    def must_withdraw(self, view: AnalysedFrame) -> bool:
        is_captured = view.presentation is not None and view.presentation == self.captured_presentation
        return is_captured or self.is_from_before(view)

    def is_from_before(self, view: AnalysedFrame) -> bool:
        return view.presentation is not None and view.presentation == self.earlier_presentation

    def rejection(self, view: AnalysedFrame) -> Rejection | None:
        step = self.step
        is_wrong_hand = view.found and step and view.side != step.side
        return view.detection.rejection or (Rejection.WRONG_HAND if is_wrong_hand else None)

    def is_capture_due(self, view: AnalysedFrame) -> bool:
        """Return whether a burst is due, once this view has held steady."""
        is_idle = self.phase is Phase.PRESENTING and not self.is_busy
        if not (is_idle and self.is_hands_free and self.is_attended):
            return False
        is_asked_for = self.step is not None and view.trait is self.step.trait
        return is_asked_for and not self.rejection(view) and not self.must_withdraw(view)
