"""Whether the person being enrolled seems to be who the operator says."""

from thermogui.recognition.decision import SearchQuery
from thermogui.station.matching.recogniser import Probe, Recogniser
from thermogui.study.catalogue import Person

_SHORTFALL_LEADS = 2.0
"""This far below the threshold for one comparison, a score is an ordinary stranger's."""
_DOUBTS_BEFORE_A_WARNING = 2


class IdentityCheck:
    """Each warning is given once in a visit."""

    def __init__(self, recogniser: Recogniser, person: Person, session: str) -> None:
        self._recogniser = recogniser
        self._code = person.code
        self._earlier = [
            s for name, own in person.sessions.items() if name != session for s in own if s.is_enrolled
        ]
        self._doubts, self._is_confirmed = 0, False
        self._warned: set[str | None] = set()

    def check(self, probe: Probe, this_visit: set[str]) -> tuple[str, str | None] | None:
        """A warning, with {} for the person that it is about. `this_visit` are the keys of its bursts."""
        decision = self._recogniser.search(probe, SearchQuery(without_keys=this_visit))
        if decision.subject not in (None, self._code):
            return self._once("This looks like {}, who is enrolled already.", decision.subject)
        if self._is_confirmed or not any(
            (s.header.trait, s.header.side) == (probe.trait, probe.side) for s in self._earlier
        ):
            return None
        search = self._recogniser.searches[probe.trait][0]
        asked = SearchQuery(claimed=self._code, without_keys=this_visit)
        candidates = search.ask(probe.templates[search.matcher.template_kind], probe.camera, asked).candidates
        score = next((candidate.score for candidate in candidates if candidate.subject == self._code), None)
        bar = search.threshold(probe.camera).at(0.01) - _SHORTFALL_LEADS * search.matcher.min_margin
        if score is None or bar == float("inf"):
            return None
        # Heat patterns drift. One good likeness settles it, and one poor one does not.
        self._is_confirmed = score >= bar
        self._doubts += 1
        if self._is_confirmed or self._doubts < _DOUBTS_BEFORE_A_WARNING:
            return None
        return self._once("This does not look like the earlier visits of {}.", self._code)

    def _once(self, text: str, code: str | None) -> tuple[str, str | None] | None:
        is_new = code not in self._warned
        self._warned.add(code)
        return (text, code) if is_new else None
