"""Whether the person being enrolled seems to be who the operator says."""

from collections.abc import Callable

from thermogui.recognition.query import SearchQuery
from thermogui.station.matching.probes import Probe
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import Person

_DOUBTS_BEFORE_A_WARNING = 2


class IdentityCheck:
    """Compares a visit's bursts with those enrolled. A warning that is overruled is not repeated."""

    def __init__(self, recogniser: Recogniser, person: Person, label: Callable[[str], str]) -> None:
        self._recogniser, self._label = recogniser, label
        self._code = person.code
        self._shown_before = {(one.trait, one.side) for one in person.bursts() if one.is_enrolled}
        self._doubts, self._is_confirmed = 0, False
        self._warned_of: str | None = None
        self._overruled: set[str | None] = set()

    def overrule(self) -> None:
        """Take the operator's word against the last warning."""
        self._overruled.add(self._warned_of)

    def check(self, probe: Probe, just_taken: set[str]) -> str | None:
        """Return a warning for the operator, if one is due. `just_taken` are keys of bursts to pass over."""
        decision = self._recogniser.search(probe, SearchQuery(without_keys=just_taken))
        if decision.subject is not None and decision.subject != self._code:
            return self._warn("This looks like {}, who is enrolled already.", decision.subject)
        if self._is_confirmed or (probe.part.trait, probe.part.side) not in self._shown_before:
            return None
        evidence = self._recogniser.weigh(probe, SearchQuery(claimed=self._code, without_keys=just_taken))
        if not evidence.is_calibrated or (own := evidence.findings.get(self._code)) is None:
            return None
        # Heat patterns drift. One score in their favour settles it, and one against them does not.
        self._is_confirmed = own.log_ratio >= 0
        self._doubts += 1
        if self._is_confirmed or self._doubts < _DOUBTS_BEFORE_A_WARNING:
            return None
        return self._warn("This does not look like the earlier visits of {}.", self._code)

    def _warn(self, text: str, code: str) -> str | None:
        self._warned_of = code
        return None if code in self._overruled else text.format(self._label(code))
