"""What the desk tells the person, and the operator."""

from collections.abc import Callable
from dataclasses import dataclass

from thermogui.core.frames import Surface, Trait
from thermogui.recognition.decision import Decision, Outcome
from thermogui.station.desk.desk import DeskStatus
from thermogui.station.live.prompts import Cue, Tone, advice_for
from thermogui.station.samples.traits import TRAITS


@dataclass(frozen=True)
class Card:
    """The operator's view of the person in the picture. It may hold a name."""

    outcome: str
    headline: str
    detail: str
    tone: Tone = Tone.NEUTRAL


def desk_cue(desk: DeskStatus, trait: Trait, surface: Surface = Surface.PALM) -> Cue:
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
        again = "Step away and try again" + (f": {desk.tries_left} left." if desk.claimed else ".")
        if decision.outcome is Outcome.UNSURE:
            what_next = "Please ask the operator." if decision.threshold is None else again
            return Cue("? Not sure", what_next, Tone.CAUTION)
        return Cue("✗ Not recognised", again, Tone.BAD)
    if desk.is_in_doubt:
        return Cue("Checking…", advice)
    if desk.must_step_away:
        return Cue("Step away", "Then try again.", Tone.CAUTION)
    if desk.needs_claim:
        return Cue("Enter your code", "")
    return Cue(TRAITS[trait].showing(surface).advice.show, advice)


def decision_card(decision: Decision, cue: Cue, label: Callable[[str], str]) -> Card:
    if code := decision.subject:
        return Card("✓ MATCH", label(code), code if code != label(code) else "", Tone.GOOD)
    if decision.rejection:
        return Card("! REJECTED", "Try again", decision.rejection.advice, Tone.CAUTION)
    if decision.outcome is not Outcome.UNSURE:
        return Card("✗ NO MATCH", "Not recognised", cue.advice, Tone.BAD)
    if decision.threshold is None:
        return Card("? UNSURE", "Candidates only", "With no threshold, you must judge them.", Tone.CAUTION)
    return Card("? UNSURE", "Not sure", f"{cue.headline.removeprefix('? ')}. {cue.advice}", Tone.CAUTION)


def waiting_card(desk: DeskStatus, cue: Cue, label: Callable[[str], str], people: int) -> Card:
    claimed = desk.claimed and f"Claimed: {label(desk.claimed)}"
    is_reading = desk.view and desk.view.is_ready and desk.allows_a_try and not desk.is_in_doubt
    detail = desk.problem or claimed or f"People in this study: {people}"
    return Card("", "Reading…" if is_reading else cue.headline, detail)


def about_last(desk: DeskStatus) -> tuple[str, bool]:
    """Say whom the last decision is about, and whether to show it: never beside who may be someone else."""
    if desk.last is None:
        return "", True
    at, view = f"{desk.last.entry.at:%H:%M:%S}", desk.view
    if desk.last.decision is desk.decision:
        return f"{at}, about the person in the picture.", True
    if view is None or (view.detection.rejection and view.detection.rejection.is_absence):
        return f"{at}, about someone who is no longer in the picture.", True
    return f"{at}, hidden, since the picture may show someone else.", False


def advice_when_good(desk: DeskStatus) -> str:
    """Return the words under the picture of a well-shown hand or face."""
    if desk.decision is None or desk.decision.rejection:
        return "Hold still…"
    return f"Now show your {desk.wanted_hand} hand." if desk.wanted_hand else "Done. Please step away."
