"""One answer from several searches: of a person's two hands, or in two galleries."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from thermogui.core.frames import Side
from thermogui.recognition.calibration import Threshold
from thermogui.recognition.decision import Decision, Outcome, SearchQuery

Search = Callable[[SearchQuery], Decision]
_NEAR_MARGINS = 3


def search_first_side(search: Search, query: SearchQuery, side: Side) -> tuple[Decision, Side | None]:
    """Search with half the FPIR. Also return the other side, if that could settle it."""
    decision = search(replace(query, fpir=query.fpir / 2))
    if decision.outcome is Outcome.UNSURE and decision.threshold is not None:
        return decision, side.other
    return decision, None


def search_second_side(
    search: Search, query: SearchQuery, first: Decision, threshold: Threshold, people: int
) -> Decision:
    """Search with a quarter of the FPIR, and judge both sides together with the last quarter."""
    second = search(replace(query, fpir=query.fpir / 4))
    if second.subject or (second.candidates and query.claimed not in (None, second.candidates[0].subject)):
        return second
    return combine(first, second, threshold, 1 if query.claimed else people, query.fpir / 4)


def combine(first: Decision, second: Decision, threshold: Threshold, people: int, fpir: float) -> Decision:
    """Fuse the decisions on a person's two hands, neither of which was enough alone.

    How far each score lies from its threshold says how rarely an impostor would reach it. Fisher's method
    then gives how rarely one would reach both, for the same person.
    """
    if first.threshold is None or second.threshold is None:
        return second
    per_decade = max(threshold.at(1e-4) - threshold.at(1e-3), threshold.min_margin / 2)

    def p_value(decision: Decision, score: float) -> float:
        assert decision.threshold is not None
        return float(min(1, decision.fpir / people * 10 ** min(9, (decision.threshold - score) / per_decade)))

    earlier, later = ({one.subject: one.score for one in hand.candidates} for hand in (first, second))
    best = second.candidates[0]
    if best.subject not in earlier:
        return second
    # Someone who is missing from a list scored no more than the last on it.
    last_earlier, last_later = first.candidates[-1].score, second.candidates[-1].score
    totals = {code: earlier.get(code, last_earlier) + later.get(code, last_later) for code in earlier | later}
    both = max(p_value(first, earlier[best.subject]) * p_value(second, best.score), 1e-300)
    margin = totals.pop(best.subject) - max(totals.values(), default=-np.inf)
    is_match = people * both * (1 - np.log(both)) <= fpir and margin >= 2 * threshold.min_margin
    return replace(second, outcome=Outcome.MATCH, is_combined=True) if is_match else second


def either(main: Decision, second: Decision, min_margin: float) -> Decision:
    """Choose between searches of two galleries, whose people differ and whose scores are not on one scale."""
    is_near = main.candidates[0].score >= (main.threshold or 0) - _NEAR_MARGINS * min_margin
    chosen, other = (main, second) if main.subject or (is_near and not second.subject) else (second, main)
    is_disputed = chosen.subject and (other.subject or (other is main and other.outcome is Outcome.UNSURE))
    return replace(chosen, outcome=Outcome.UNSURE if is_disputed else chosen.outcome, others=other.candidates)
