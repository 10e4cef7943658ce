"""Several files as one person's turn at the desk."""

from collections.abc import Callable, Collection, Iterable, Sequence

from thermogui.core.frames import Burst, Trait
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.files.sequence import FrameSequence
from thermogui.recognition.decision import Decision, Outcome
from thermogui.recognition.query import SearchQuery
from thermogui.station.matching.methods import Method, trait_implied
from thermogui.station.matching.probes import Probe
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.runs import first_accepted, most_telling
from thermogui.study.catalogue import Catalogue
from thermogui.study.folder import Study

_Examined = list[Probe] | Rejection


class FileTurn:
    """Gathers the presentations in some files. The same frames count once, however often they are given."""

    def __init__(self, recogniser: Recogniser, query: SearchQuery) -> None:
        self._recogniser, self._query = recogniser, query
        self._examined: dict[str, _Examined] = {}
        self._rejections: list[Rejection] = []

    def add(self, sequences: Iterable[FrameSequence]) -> Rejection | None:
        """Take in one file's presentations. Return why it was refused, if none of them could be used."""
        results = [self._examine(sequence) for sequence in sequences]
        rejections = [result for result in results if isinstance(result, Rejection)]
        self._rejections += rejections
        return most_telling(rejections) if len(rejections) == len(results) else None

    def decide(self) -> Decision:
        probes = [one for own in self._examined.values() if not isinstance(own, Rejection) for one in own]
        if Rejection.NOT_ALIVE in self._rejections:  # as at the desk, where that ends the turn
            return Decision(Outcome.REJECTED, rejection=Rejection.NOT_ALIVE)
        if not probes:
            return Decision(Outcome.REJECTED, rejection=most_telling(self._rejections))
        probes.sort(key=lambda probe: probe.part.side or "")  # as people walk up, face first
        turn = [self._recogniser.weigh(probe, self._query) for probe in probes]
        whole = self._recogniser.decide(turn, self._query)
        if whole.subject or whole.is_contradictory:
            return whole
        # The desk would have stopped at a name, and never seen the poor hand that came after it.
        earlier = (self._recogniser.decide(turn[:count], self._query) for count in range(1, len(turn)))
        return next((decision for decision in earlier if decision.subject), whole)

    def _examine(self, sequence: FrameSequence) -> _Examined:
        traits = list(self._recogniser.searches)
        if conditions := sequence.conditions:
            if conditions.trait.has_sides:
                conditions.require_surface(self._recogniser.surface)
            # First, since `record` stores whatever is in view as the trait that it was set to.
            traits.sort(key=lambda trait: trait is not conditions.trait)

        def examine(burst: Burst) -> _Examined:
            if burst.digest not in self._examined:
                self._examined[burst.digest] = self._probes_in(burst, traits, only_one=sequence.is_burst)
            return self._examined[burst.digest]

        return first_accepted(sequence, examine, _rejection_in)

    def _probes_in(self, burst: Burst, traits: Sequence[Trait], *, only_one: bool) -> _Examined:
        """Return what a burst shows, which may be a hand and a face at once."""
        results = []
        for trait in traits:
            results.append(self._recogniser.examine(burst, trait))
            if only_one and isinstance(results[-1], Probe):
                break
        rejections = [one for one in results if isinstance(one, Rejection)]
        if Rejection.NOT_ALIVE in rejections:
            return Rejection.NOT_ALIVE
        return [one for one in results if isinstance(one, Probe)] or most_telling(rejections)


def _rejection_in(examined: _Examined) -> Rejection | None:
    return examined if isinstance(examined, Rejection) else None


def load_for_turns(
    study: Study, catalogue: Catalogue, job: Job, trait: Trait | None = None, method: Method | None = None
) -> tuple[Recogniser, list[str]]:
    """Load one trait, or else all that anyone is enrolled by. Also return a line for each damaged file."""
    methods_trait = trait or trait_implied([method] if method else [])
    wanted = set() if trait else set(catalogue.enrolled_traits)
    if method or not wanted:
        wanted.add(methods_trait)
    recogniser = Recogniser(study)

    def load(one: Trait) -> list[str]:
        return recogniser.load(one, method if one is methods_trait else None, job, catalogue)

    return recogniser, load_each(wanted, load)


def load_each(traits: Collection[Trait], load: Callable[[Trait], list[str]]) -> list[str]:
    """Load traits in their usual order. Return their problems, of which several may tell the same."""
    return list(dict.fromkeys(line for trait in Trait if trait in traits for line in load(trait)))
