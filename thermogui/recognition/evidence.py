"""What presentations say about who someone is, as log-likelihood ratios, and how that adds up."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from thermogui.core.frames import Side, Trait
from thermogui.recognition.calibration import Calibration
from thermogui.recognition.gallery import Comparison, Gallery, Group
from thermogui.recognition.matcher import Reference, Template
from thermogui.recognition.normalisation import normalise
from thermogui.recognition.query import SearchQuery

UNREMARKABLE = -2.0
"""The log-likelihood ratio of an ordinary impostor. It stands for anyone who was not worth comparing."""
_REPEAT_CORRELATION = 0.85  # an impostor who is lucky once is nearly as lucky again
# A stranger gets this for a given person once in 100. So one who steps into a turn cannot finish it.
_MIN_SUPPORT = 2.0


@dataclass(frozen=True)
class Part:
    """What a person can show: a face, or one of their hands."""

    trait: Trait
    side: Side | None = None

    def __str__(self) -> str:
        return str(self.side or self.trait)


@dataclass(frozen=True)
class Finding:
    """What one presentation says about one enrolled person."""

    log_ratio: float
    reference: Reference
    """The one that it is most like."""
    cues: Mapping[str, float] = field(default_factory=dict)
    """By how many deviations each stands above other people's."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one presentation says about everyone who was compared."""

    part: Part
    findings: Mapping[str, Finding]
    is_calibrated: bool = True
    """Otherwise the findings hold a method's raw scores, which only rank."""
    caution: float = 0.0
    """To add to the threshold, for a stricter calibration that no longer holds."""
    basis: str = ""
    """Where the calibration came from, in words."""
    template: Template = field(default_factory=dict, repr=False)
    """The probe's own, to compare with a repeat."""

    @property
    def favours_someone(self) -> bool:
        """Return whether one of those compared is likelier than a stranger."""
        return any(one.log_ratio > math.log(len(self.findings)) for one in self.findings.values())

    def about(self, subject: str) -> float:
        """Return the log-likelihood ratio of someone who has enrolled this part."""
        return self.findings[subject].log_ratio if subject in self.findings else UNREMARKABLE

    def joined(self, other: "Evidence") -> "Evidence":
        """Add what the same presentation says about the people of another gallery."""
        basis = " ".join(dict.fromkeys(filter(None, (self.basis, other.basis))))
        findings, caution = {**self.findings, **other.findings}, max(self.caution, other.caution)
        return replace(self, findings=findings, caution=caution, basis=basis)


def findings_of(
    gallery: Gallery,
    comparison: Comparison,
    calibration: Calibration,
    query: SearchQuery,
    elsewhere: Collection[str] = (),
) -> dict[str, Finding]:
    """Return what a comparison says about everyone in its gallery, but those who are sought `elsewhere`."""
    return findings_in(gallery.groups(comparison, calibration.raw_weights, query, elsewhere), calibration)


def findings_in(groups: Iterable[Group], calibration: Calibration) -> dict[str, Finding]:
    """Calibrate one probe's scores. Someone who was enrolled by several cameras gets their mean ratio."""
    names = [cue.name for cue in calibration.cues]
    found: dict[str, list[Finding]] = defaultdict(list)
    for group in groups:
        normalised = normalise(group.scores, calibration)
        ratios = calibration.log_ratios(normalised.deviations(calibration.tail))
        for reference, ratio, cues in zip(group.best, ratios.tolist(), normalised.cues.tolist(), strict=True):
            found[reference.subject].append(Finding(ratio, reference, dict(zip(names, cues, strict=True))))
    return {subject: own[0] if len(own) == 1 else _mean_finding(own) for subject, own in found.items()}


def ranked_only(groups: Iterable[Group]) -> dict[str, Finding]:
    """Return the raw scores of a method that has no calibration."""
    pairs = (
        pair for group in groups for pair in zip(group.scores.probe[:, 0].tolist(), group.best, strict=True)
    )
    return {best.subject: Finding(score, best) for score, best in sorted(pairs, key=lambda pair: pair[0])}


def accumulated(turn: Sequence[Evidence], subject: str, enrolled_parts: Iterable[Part]) -> float:
    """Return a turn's log-likelihood ratio for one person. A part that they never enrolled says nothing."""
    totals = []
    for part in enrolled_parts:
        if ratios := [evidence.about(subject) for evidence in turn if evidence.part == part]:
            totals.append(_of_repeats(ratios))
    if len(totals) == 1:
        return totals[0]
    return sum(total for total in totals if not 0 < total < _MIN_SUPPORT)


def _of_repeats(log_ratios: Sequence[float]) -> float:
    """Return the mean ratio, which holds however alike repeats are, and the little that they add to it."""
    count = len(log_ratios)
    worth = count / (1 + (count - 1) * _REPEAT_CORRELATION)
    return _log_of_mean(log_ratios) + (worth - 1) * sum(log_ratios) / count


def _mean_finding(findings: Sequence[Finding]) -> Finding:
    best = max(findings, key=lambda finding: finding.log_ratio)
    return replace(best, log_ratio=_log_of_mean([finding.log_ratio for finding in findings]))


def _log_of_mean(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + math.log(sum(math.exp(one - top) for one in logs) / len(logs))
