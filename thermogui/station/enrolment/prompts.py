"""What a visit tells the person, and an operator who is checking someone else in."""

from thermogui.station.enrolment.visit_status import STEP_OUT, Phase, VisitStatus
from thermogui.station.live.prompts import Cue, Tone, advice_for
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.samples.traits import TRAITS


def visit_cue(visit: VisitStatus, view: AnalysedFrame | None) -> Cue:
    phase, headline = visit.phase, visit.instruction
    if phase in (Phase.WARNED, Phase.UNSAVED):
        return Cue("One moment, please", "")
    if phase is not Phase.PRESENTING:
        return Cue(headline, "", Tone.GOOD if phase is Phase.COMPLETE else Tone.NEUTRAL)
    if visit.is_busy:
        return Cue(headline, "Hold still…", Tone.GOOD)
    if visit.is_hands_free and not visit.is_attended:  # or they would hold still for nothing
        return Cue("One moment, please", "")
    if view and visit.is_from_before(view):
        return Cue(headline, STEP_OUT, Tone.CAUTION)
    if view and visit.must_withdraw(view):
        return Cue(headline, TRAITS[view.trait].advice.withdraw, Tone.CAUTION)
    good = "Good. Hold still…" if visit.is_hands_free else "Good. Press Space to capture."
    return Cue(headline, *advice_for(view, visit.rejection(view) if view else None, good))


def visit_in_brief(visit: VisitStatus, who: str) -> tuple[str, Tone]:
    if visit.needs_operator:
        return f"{who} is waiting for you.", Tone.CAUTION
    return f"{who}: {visit.instruction}", Tone.NEUTRAL
