"""One person's turn at the desk: what they have shown, and the decision so far."""

from dataclasses import dataclass, field, replace

from thermogui.core.rejection import Rejection
from thermogui.recognition.decision import Decision, Outcome
from thermogui.recognition.evidence import Part
from thermogui.recognition.query import SearchQuery
from thermogui.station.desk.presence import is_same_person
from thermogui.station.matching.probes import Probe
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.desk_log import Entry, new_entry_id

_NEWCOMERS_ODDS = 0.3


@dataclass(frozen=True, eq=False)
class Turn:
    """One person's presentations. It is open while its decision asks for more, and is logged as it ends."""

    query: SearchQuery
    probes: tuple[Probe, ...] = ()
    decision: Decision = field(default_factory=lambda: Decision(Outcome.NO_MATCH))
    id: str = field(default_factory=new_entry_id)
    is_second_chance: bool = False

    @property
    def is_open(self) -> bool:
        return self.decision.next is not None

    def probes_of(self, part: Part) -> list[Probe]:
        return [probe for probe in self.probes if probe.part == part]

    def with_probe(self, probe: Probe, recogniser: Recogniser) -> "Turn":
        evidence = *self.decision.turn, recogniser.weigh(probe, self.query)
        return replace(self, probes=(*self.probes, probe), decision=recogniser.decide(evidence, self.query))

    def continued(self, probe: Probe, recogniser: Recogniser) -> "Turn | None":
        """Add a presentation, or return None if it is someone else's."""
        if any(not is_same_person(own, probe, is_named=False) for own in self.probes_of(probe.part)):
            return None
        longer = self.with_probe(probe, recogniser)
        return None if longer.decision.is_contradictory else longer

    def as_newcomer(self, recogniser: Recogniser, share: float) -> "Turn | None":
        """Return the last presentation as a turn of its own, if it may be a newcomer's.

        That is where this turn would end, and the rest speaks against the last one's likeliest person.
        It may be the same stranger after all, and so gets only a `share` of the rate.
        """
        *earlier, last = self.decision.turn
        if self.is_open or self.is_second_chance or self.query.claimed or not earlier:
            return None
        alone = recogniser.decide([last], self.query)
        if not (alone.in_question and alone.odds and alone.odds >= _NEWCOMERS_ODDS):
            return None
        if any(evidence.about(alone.in_question.subject) > 0 for evidence in earlier):
            return None
        query = replace(self.query, fpir=share * self.query.fpir)
        decision = recogniser.decide([last], query)
        is_worse = self.decision.subject and not decision.subject
        return None if is_worse else Turn(query, self.probes[-1:], decision, is_second_chance=True)

    def ended(self) -> "Turn":
        return replace(self, decision=self.decision.ended())

    def refused(self, rejection: Rejection) -> "Turn":
        return replace(self, decision=Decision(Outcome.REJECTED, rejection=rejection))

    def entry(self, last_shown: Part) -> Entry:
        decision, claimed = self.decision, self.query.claimed
        return Entry(
            id=self.id,
            event="verification" if claimed else "identification",
            trait=last_shown.trait,
            side=last_shown.side,
            shown=[str(probe.part) for probe in self.probes],
            outcome=decision.outcome,
            subject=decision.subject,
            claimed=claimed,
            claimed_score=round(decision.in_question.score, 3) if claimed and decision.in_question else None,
            candidates=[(candidate.subject, round(candidate.score, 3)) for candidate in decision.candidates],
            threshold=decision.threshold and round(decision.threshold, 3),
            reason=decision.rejection or "",
        )
