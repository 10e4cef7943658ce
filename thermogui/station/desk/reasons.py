"""Why the desk decided as it did, and what it goes by, in words for the operator."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from thermogui.core.frames import Surface, Trait
from thermogui.core.words import counted
from thermogui.recognition.decision import Decision
from thermogui.recognition.evidence import accumulated
from thermogui.station.matching.galleries import MethodGallery
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import Catalogue


@dataclass(frozen=True)
class EvidenceRow:
    """What one presentation added about the person in question."""

    shown: str
    weight: str
    together: str
    cues: list[tuple[str, str]]


def odds_in_words(odds: float) -> str:
    """Return such as "300 to 1 for", to no more digits than a calibration supports."""
    side, ratio = ("for", odds) if odds >= 1 else ("against", 1 / max(odds, 1e-12))
    if ratio < 1.5:
        return "even"
    if ratio >= 1e6:
        return f"over a million to 1 {side}"
    # Rounded down, or odds just short of the threshold would read as enough.
    unit = 10 ** max(0, math.floor(math.log10(ratio)) - 1)
    return f"{max(2, int(ratio // unit * unit)):,} to 1 {side}"


def evidence_rows(decision: Decision, surface: Surface) -> list[EvidenceRow]:
    if decision.in_question is None or decision.odds is None:
        return []
    subject, rows = decision.in_question.subject, []
    turn = [evidence for evidence in decision.turn if evidence.is_calibrated]
    parts = {evidence.part for evidence in turn if subject in evidence.findings}
    for count, evidence in enumerate(turn, 1):
        shown = evidence.part.trait.in_words(surface, evidence.part.side).capitalize()
        together = _ratio_in_words(accumulated(turn[:count], subject, parts))
        if finding := evidence.findings.get(subject):
            cues = [(name, f"{value:+z.1f} deviations") for name, value in finding.cues.items()]
            rows.append(EvidenceRow(shown, _ratio_in_words(finding.log_ratio), together, cues))
        else:
            rows.append(EvidenceRow(shown, "not compared", together, []))
    return rows


def reasons_in_words(decision: Decision, label: Callable[[str], str]) -> str:
    if decision.threshold is None:
        return f"These are candidates, not a name. {decision.basis}" if decision.candidates else ""
    if decision.in_question is None or decision.odds is None:
        return "Nobody has enrolled what was shown."
    who = label(decision.in_question.subject)
    if decision.finding_for(decision.in_question.subject) is None:
        return f"{who} is not enrolled by what was shown."
    odds, needed = odds_in_words(decision.odds), f"{1 / decision.fpir:,.0f} to 1"
    allowance = "That is the evidence below, allowing for everyone else who it could be."
    return f"Is it {who}? The odds are {odds}, and a name needs {needed}. {allowance} {decision.basis}"


def describe_methods(recogniser: Recogniser, catalogue: Catalogue) -> str:
    """Describe what the desk's methods were trained and calibrated on."""
    lines = []
    for trait, searches in recogniser.searches.items():
        for search in searches:
            if search.gallery.of_photos:
                lines.append(
                    f"Photos: {search.method}, {_learnt(search, trait, catalogue)}. {search.basis(None)}"
                )
            else:
                method = f" the {search.method} method." if search is searches[-1] else ""
                lines.append(f"{trait.capitalize()}s:{method} {search.basis(None)}")
    return "\n".join(lines) or "Not loaded yet."


def _ratio_in_words(log_ratio: float) -> str:
    return odds_in_words(math.exp(min(log_ratio, 100)))


def _learnt(search: MethodGallery, trait: Trait, catalogue: Catalogue) -> str:
    pairs = {p.code for p in catalogue.consenting() if p.photos and len(p.enrolled(trait)) > len(p.photos)}
    if not search.trained:
        return f"adapted to {counted(len(pairs), 'pair')} of a photo and a thermal face"
    learnt = f"trained on {counted(len(search.trained.people), 'person')}"
    if newer := pairs - {*search.trained.people, *(search.site.people if search.site else ())}:
        learnt += f"; {counted(len(newer), 'pair')} of a photo and a thermal face came later"
    return learnt
