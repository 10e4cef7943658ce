"""Whole turns at the desk, played from stored bursts, and the rates that they give."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from thermogui.core.false_alarms import upper_bound
from thermogui.recognition.asking import TIMES_ASKED
from thermogui.recognition.decision import Decision, Outcome
from thermogui.recognition.evidence import Evidence, Part
from thermogui.recognition.refitting import cllr

_Burst = TypeVar("_Burst")


def play_turn(
    offered: Mapping[Part, Sequence[_Burst]],
    weigh: Callable[[_Burst], Evidence],
    decide: Callable[[Sequence[Evidence]], Decision],
) -> Decision:
    """Show the first part, and then what the desk asks for. Someone who cannot shows what else they have."""
    left = {part: list(bursts[:TIMES_ASKED]) for part, bursts in offered.items() if bursts}
    turn: list[Evidence] = []
    decision, wanted = Decision(Outcome.REJECTED), next(iter(left), None)
    while wanted:
        turn.append(weigh(left[wanted].pop(0)))
        decision = decide(turn)
        wanted = decision.next
        if wanted and not left.get(wanted):
            possible = [part for part, bursts in left.items() if bursts]
            unseen = [part for part in possible if all(evidence.part != part for evidence in turn)]
            wanted = next(iter(unseen or possible), None)
    return decision.ended()


@dataclass(frozen=True)
class DeskResult:
    """What the desk did when people showed one set of things."""

    scenario: str
    shown: str
    fpir_promised: float
    mated: list[tuple[str, Decision]]
    """Each turn of an enrolled person, with who it was."""
    strangers: list[Decision]
    """The same turns with that person left out of the study."""
    by: str | None = None
    group: str | None = None
    """The covariate and its group, where only those bursts were shown."""

    @property
    def named(self) -> int:
        return sum(decision.subject == code for code, decision in self.mated)

    @property
    def misnamed(self) -> int:
        return sum(decision.subject not in (code, None) for code, decision in self.mated)

    @property
    def strangers_named(self) -> int:
        return sum(decision.subject is not None for decision in self.strangers)

    @property
    def is_only_ranked(self) -> bool:
        return any(not evidence.is_calibrated for _, decision in self.mated for evidence in decision.turn)

    @property
    def fnir(self) -> float:
        return 1 - self.named / len(self.mated)

    @property
    def fpir(self) -> float | None:
        return self.strangers_named / len(self.strangers) if self.strangers else None

    @property
    def fpir_bound(self) -> float | None:
        errors, trials = self.strangers_named, len(self.strangers)
        return upper_bound(errors, trials) if errors < trials else None

    @property
    def presentations(self) -> float:
        """Return the median of an enrolled person's turn."""
        lengths = [len(decision.turn) for _, decision in self.mated if decision.turn]
        return float(statistics.median(lengths)) if lengths else 0.0

    @property
    def cllr(self) -> float | None:
        """Return the cost of the first presentations' log-likelihood ratios."""
        firsts = [(code, decision.turn[0]) for code, decision in self.mated if decision.turn]
        mated = [
            one.findings[code].log_ratio for code, one in firsts if one.is_calibrated and code in one.findings
        ]
        seen = (decision.turn[0] for decision in self.strangers if decision.turn)
        impostor = [finding.log_ratio for one in seen for finding in one.findings.values()]
        return cllr(np.array(mated), np.array(impostor)) if mated and impostor else None

    @property
    def facts(self) -> dict[str, object]:
        return {
            "scenario": self.scenario,
            "shown": self.shown,
            **({"by": self.by, "group": self.group} if self.by else {}),
            "fnir": self.fnir,
            "fpir": self.fpir,
            "presentations": self.presentations,
            "turns": len(self.mated),
            "named": self.named,
            "misnamed": self.misnamed,
            "stranger_turns": len(self.strangers),
            "strangers_named": self.strangers_named,
            "fpir_promised": self.fpir_promised,
            "fpir_bound": self.fpir_bound,
            "cllr": self.cllr,
        }

    def __str__(self) -> str:
        bound = f" (under {self.fpir_bound:.1%})" if self.fpir_bound else ""
        what = f"{self.scenario}, {self.shown}" + (f", {self.by} {self.group}" if self.by else "")
        return (
            f"{what}: named {self.named} of {len(self.mated)} ({1 - self.fnir:.0%}) "
            f"and {self.misnamed} wrongly, in a median of {self.presentations:g} "
            f"{'presentation' if self.presentations == 1 else 'presentations'}; "
            f"strangers named: {self.strangers_named} of {len(self.strangers)}{bound}."
        )
