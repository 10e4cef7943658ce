"""What the desk tells the person, and the operator. The person gets one instruction at a time."""

from collections.abc import Callable
from dataclasses import dataclass

from thermogui.core.frames import Surface
from thermogui.recognition.decision import Decision, Outcome
from thermogui.recognition.evidence import Part
from thermogui.station.desk.status import DeskStatus
from thermogui.station.live.prompts import Cue, Tone
from thermogui.station.samples.traits import TRAITS

_HOLD_STILL = "Hold still…"


@dataclass(frozen=True)
class Card:
    """The operator's view of the person in the picture. It may hold a name."""

    outcome: str
    headline: str
    detail: str
    tone: Tone = Tone.NEUTRAL


def desk_cue(desk: DeskStatus, surface: Surface = Surface.PALM) -> Cue:
    decision = desk.decision
    if decision and decision.subject:
        return Cue("✓ Recognised", "Thank you. Please step away.", Tone.GOOD)
    if desk.claimed and desk.tries_left <= 0:
        return Cue("✗ Too many tries", "Please ask the operator, or wait a few minutes.", Tone.BAD)
    if desk.wanted:
        return Cue(_request(desk.wanted, surface, is_repeat=desk.is_repeat), _posing(desk), Tone.CAUTION)
    if decision and decision.rejection:
        return Cue("! Try again", decision.rejection.advice, Tone.CAUTION)
    if decision and decision.outcome is Outcome.UNSURE:
        return Cue("? Not sure", "Please ask the operator.", Tone.CAUTION)
    if decision:
        again = f"Step away and try again: {desk.tries_left} left." if desk.claimed else "Please step away."
        return Cue("✗ Not recognised", again, Tone.BAD)
    if desk.is_loading:
        return Cue("One moment, please", "")
    if desk.is_in_doubt:
        return Cue("Checking…", _posing(desk))
    if desk.must_step_away:
        return Cue("Please step away", "")
    if desk.needs_claim:
        return Cue("Enter your code", "")
    if desk.view and not desk.view.is_empty:
        trait = desk.view.trait
    elif desk.traits:
        trait = desk.traits[-1]  # which says most, and needs least of the person
    else:
        return Cue("One moment", _posing(desk))
    return Cue(TRAITS[trait].showing(surface).advice.show, _posing(desk))


def under_the_picture(cue: Cue) -> tuple[str, Tone]:
    """Return the person's instruction as one line for the operator."""
    return f"{cue.headline}. {cue.advice}".replace("….", "…").strip(), cue.tone


def decision_card(decision: Decision, cue: Cue, label: Callable[[str], str]) -> Card:
    if code := decision.subject:
        return Card("✓ MATCH", label(code), code if code != label(code) else "", Tone.GOOD)
    if decision.rejection:
        return Card("! REJECTED", "Try again", decision.rejection.advice, Tone.CAUTION)
    if decision.next:
        return _open_card(cue)
    if decision.outcome is not Outcome.UNSURE:
        return Card("✗ NO MATCH", "Not recognised", "", Tone.BAD)
    if decision.threshold is None:
        return Card("? UNSURE", "Candidates only", "With no calibration, you must judge them.", Tone.CAUTION)
    return Card("? UNSURE", "Not sure", "The evidence is not enough for a name.", Tone.CAUTION)


def waiting_card(desk: DeskStatus, cue: Cue, label: Callable[[str], str], people: int) -> Card:
    if desk.wanted and not desk.problem:
        return _open_card(cue)
    claimed = desk.claimed and f"Claimed: {label(desk.claimed)}"
    may_read = desk.allows_a_try and not (desk.is_in_doubt or desk.is_loading)
    is_reading = may_read and desk.view and desk.view.is_ready
    detail = desk.problem or claimed or f"People in this study: {people}"
    return Card("", "Reading…" if is_reading else cue.headline, detail)


def about_last(desk: DeskStatus) -> tuple[str, bool]:
    """Say whom the last decision is about, and whether to show it: never beside who may be someone else."""
    if desk.last is None:
        return "", True
    at, view = f"{desk.last.entry.at:%H:%M:%S}", desk.view
    if desk.last.decision is desk.decision:
        return f"{at}, about the person in the picture.", True
    if desk.wanted:
        return f"{at}, about the turn that is under way.", True
    if view is None or view.is_empty:
        return f"{at}, about someone who is no longer in the picture.", True
    return f"{at}, hidden, since the picture may show someone else.", False


def _open_card(cue: Cue) -> Card:
    return Card("? MORE NEEDED", "Not sure yet", f"{cue.headline}.", Tone.CAUTION)


def _request(part: Part, surface: Surface, *, is_repeat: bool) -> str:
    show = TRAITS[part.trait].showing(surface).advice.show
    if part.side:
        hand = f"your {part.side} hand"
        show = f"Show the back of {hand}" if surface is Surface.BACK else f"Show {hand}"
    return f"{show} again" if is_repeat else f"Now {show[0].lower()}{show[1:]}"


def _posing(desk: DeskStatus) -> str:
    """Advise on what is in the picture, unless that is not what was asked for."""
    view, wanted = desk.view, desk.wanted
    if view is None:
        return "No picture."
    if view.is_empty or (wanted and view.trait is not wanted.trait):
        return ""
    if rejection := view.detection.rejection:
        return rejection.advice
    return _HOLD_STILL if wanted in (None, view.part) else ""
