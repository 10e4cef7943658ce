"""What a visit or the desk has to say to the person, in words and in beeps."""

from dataclasses import dataclass

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from thermogui.core.frames import Trait
from thermogui.core.rejection import Rejection
from thermogui.gui.widgets.theme import Tone
from thermogui.recognition.decision import Outcome
from thermogui.station.desk.desk import DeskStatus
from thermogui.station.enrolment.visit_status import Phase, VisitStatus
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.samples.traits import TRAITS

GOOD, AMISS, DONE = 1, 2, 3
"""Beeps."""


@dataclass(frozen=True)
class Cue:
    """It never holds a name or a code."""

    headline: str
    advice: str
    tone: Tone = Tone.NEUTRAL


def advice_for(view: AnalysedFrame | None, rejection: Rejection | None, when_good: str) -> tuple[str, Tone]:
    if view is None:
        return "No picture.", Tone.NEUTRAL
    if rejection:
        return rejection.advice, Tone.NEUTRAL if rejection.is_absence else Tone.CAUTION
    return when_good, Tone.GOOD


def visit_cue(visit: VisitStatus, view: AnalysedFrame | None) -> Cue:
    phase, headline = visit.phase, visit.instruction
    if phase in (Phase.WARNED, Phase.UNSAVED):
        return Cue("One moment, please", "")
    if phase is not Phase.PRESENTING:
        return Cue(headline, "", Tone.GOOD if phase is Phase.COMPLETE else Tone.NEUTRAL)
    if visit.is_busy:
        return Cue(headline, "Hold still…", Tone.GOOD)
    if view and visit.must_withdraw(view):
        return Cue(headline, TRAITS[view.trait].advice.withdraw, Tone.CAUTION)
    good = "Good. Hold still…" if visit.is_hands_free else "Good. Press Space to capture."
    return Cue(headline, *advice_for(view, visit.rejection(view) if view else None, good))


def desk_cue(desk: DeskStatus, trait: Trait) -> Cue:
    view, decision = desk.view, desk.decision
    advice, _ = advice_for(view, view.detection.rejection if view else None, "Hold still…")
    if decision and decision.subject:
        return Cue("✓ Recognised", "Thank you.", Tone.GOOD)
    if desk.claimed and desk.tries_left <= 0:
        return Cue("✗ Too many tries", "Please ask the operator, or wait a few minutes.", Tone.BAD)
    if hand := desk.wanted_hand:
        return Cue(f"? Show your {hand} hand too", "" if decision else advice, Tone.CAUTION)
    if decision and decision.rejection:
        return Cue("! Try again", decision.rejection.advice, Tone.CAUTION)
    if decision:
        again = (
            f"Step away and try again: {desk.tries_left} left."
            if desk.claimed
            else "Step away and try again."
        )
        if decision.outcome is Outcome.UNSURE:
            return Cue(
                "? Not sure",
                "Please ask the operator." if decision.threshold is None else again,
                Tone.CAUTION,
            )
        return Cue("✗ Not recognised", again, Tone.BAD)
    if desk.is_in_doubt:
        return Cue("Checking…", advice)
    if desk.must_step_away:
        return Cue("Step away", "Then try again.", Tone.CAUTION)
    if desk.needs_claim:
        return Cue("Enter your code", "")
    return Cue(TRAITS[trait].advice.show, advice)


def beep(times: int) -> None:
    for number in range(times):
        QTimer.singleShot(220 * number, QApplication.beep)
