"""A study's enrolled hands and faces, ready to be searched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from thermogui.core.frames import DEFAULT_TRAIT, Burst, Side, Surface, Trait, now
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.recognition.decision import Decision, Outcome, SearchQuery
from thermogui.recognition.fusion import either
from thermogui.recognition.trait import DEFAULT_METHOD, Detection, Hints, Located, Sample
from thermogui.station.matching.galleries import PHOTOS, MethodGallery, make_galleries
from thermogui.station.matching.methods import matcher_for
from thermogui.station.matching.template_cache import TemplateCache, Templates
from thermogui.station.samples.traits import TRAITS, sample_probe
from thermogui.study.catalogue import Catalogue, Person, Stored, read_catalogue
from thermogui.study.folder import Study


@dataclass(frozen=True, eq=False)
class Probe:
    """A checked sample, with its template for each gallery."""

    sample: Sample
    templates: Templates
    surface: Surface = Surface.PALM

    @property
    def trait(self) -> Trait:
        return self.sample.trait

    @property
    def side(self) -> Side | None:
        return TRAITS[self.trait].showing(self.surface).side_of(self.sample.found)

    @property
    def camera(self) -> str:
        return self.sample.camera or ""


class Recogniser:
    """Enrols and searches a study's people. Until a trait is loaded, enrolling only fills the cache."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.searches: dict[Trait, list[MethodGallery]] = {}
        """The galleries of each loaded trait. The last is that of the study's chosen method."""
        self._consent_until: dict[str, date] = {}

    def load(
        self,
        trait: Trait = DEFAULT_TRAIT,
        method: str | None = None,
        job: Job | None = None,
        catalogue: Catalogue | None = None,
    ) -> list[str]:
        """Enrol all that the study holds, by the study's own method unless told another.

        A damaged file costs only its own bursts. Return a line for each.
        """
        job = job or Job()
        method = method or self._study.manifest.recognition.method_for(trait)
        searches = make_galleries(self._study, trait, method)
        TRAITS[trait].prepare(job)
        catalogue = catalogue or read_catalogue(self._study)
        problems = self._fill(searches, trait, catalogue.consenting(), job)
        self.searches = {**self.searches, trait: searches}
        return catalogue.problems + problems

    def reload_person(self, person: Person) -> None:
        self.forget(person.code)
        for trait, searches in self.searches.items():
            self._fill(searches, trait, [person] if person.may_be_used else [], Job())

    def subjects(self, trait: Trait) -> set[str]:
        enrolled = {code for search in self.searches.get(trait, ()) for code in search.gallery.subjects}
        return enrolled - self._expired()

    def enrol(self, stored: Stored, sample: Sample) -> None:
        searches = self.searches.get(sample.trait, [])
        matchers = [search.matcher for search in searches] or [matcher_for(sample.trait, DEFAULT_METHOD)]
        templates = TemplateCache(self._study, matchers).of_sample(stored, sample)
        for search in searches:
            search.add(stored, templates[search.matcher.template_kind])

    def set_consent_end(self, code: str, until: date | None) -> None:
        others = {other: end for other, end in self._consent_until.items() if other != code}
        self._consent_until = others | ({code: until} if until else {})

    def forget(self, code: str, key: str | None = None) -> None:
        for searches in self.searches.values():
            for search in searches:
                search.gallery.remove(code, key)

    def prepare(self, trait: Trait) -> None:
        for search in self.searches.get(trait, ()):
            search.gallery.prepare()

    def probe_of(self, sample: Sample) -> Probe:
        matchers = {search.matcher.template_kind: search.matcher for search in self.searches[sample.trait]}
        templates = {kind: matcher.template(sample) for kind, matcher in matchers.items()}
        return Probe(sample, templates, self._study.surface)

    def examine(
        self, burst: Burst, trait: Trait, detections: Sequence[Detection[Located]] = ()
    ) -> Probe | Rejection:
        sample = sample_probe(burst, trait, Hints(detections=detections))
        return sample if isinstance(sample, Rejection) else self.probe_of(sample)

    def identify(
        self, burst: Burst, trait: Trait = DEFAULT_TRAIT, query: SearchQuery = SearchQuery()
    ) -> Decision:
        probe = self.examine(burst, trait)
        if isinstance(probe, Rejection):
            return Decision(Outcome.REJECTED, rejection=probe)
        return self.search(probe, query)

    def search(self, probe: Probe, query: SearchQuery) -> Decision:
        """Search the galleries. Consent is checked each time, since it can end while the desk is open."""
        absent = {*query.without_people, *self._expired()}
        searches = [search for search in self.searches[probe.trait] if not search.gallery.is_empty]
        if searches and searches[-1].method != DEFAULT_METHOD:
            searches.reverse()
        # Whoever has both photos and thermal faces is sought once: by the method that was chosen, and by
        # default among the thermal faces, which say far more.
        searched = []
        for search in searches:
            own = search.gallery.subjects if len(searches) > 1 else set()
            if not own or own - absent:
                searched.append((search, absent))
            absent = absent | own
        decisions = []
        for search, without in searched:
            share = replace(query, without_people=without, fpir=query.fpir / len(searched))
            decision = search.ask(probe.templates[search.matcher.template_kind], probe.camera, share)
            if decision.candidates:
                decisions.append(decision)
        decisions.sort(key=lambda decision: decision.gallery == PHOTOS)  # thermal faces first
        if len(decisions) < 2:
            return decisions[0] if decisions else Decision(Outcome.NO_MATCH)
        return either(decisions[0], decisions[1], TRAITS[probe.trait].burst_matcher.min_margin)

    def _expired(self) -> set[str]:
        today = now().date()
        return {code for code, until in self._consent_until.items() if until < today}

    def _fill(self, searches: list[MethodGallery], trait: Trait, people: list[Person], job: Job) -> list[str]:
        ends = {person.code: person.subject.consent_until for person in people}
        self._consent_until = {code: end for code, end in (self._consent_until | ends).items() if end}
        items = [stored for person in people for stored in person.enrolled(trait)]
        cache = TemplateCache(self._study, [search.matcher for search in searches])
        for stored, templates in zip(items, cache.each(items, job), strict=True):
            for search in searches:
                if templates:
                    search.add(stored, templates[search.matcher.template_kind])
        return cache.problems
