"""A study's enrolled hands and faces, ready to be searched."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from thermogui.core.frames import DEFAULT_TRAIT, Burst, Side, Surface, Trait, now
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.recognition.asking import Enrolled
from thermogui.recognition.decision import Decision, Outcome, decide
from thermogui.recognition.evidence import Evidence, Part
from thermogui.recognition.gallery import Comparison, Gallery
from thermogui.recognition.matcher import Matcher
from thermogui.recognition.query import SearchQuery
from thermogui.recognition.trait import DEFAULT_METHOD, Detection, Hints, Located, Sample
from thermogui.station.matching.aligned import Aligner
from thermogui.station.matching.galleries import MethodGallery, make_galleries
from thermogui.station.matching.methods import Method, desk_method, matcher_for
from thermogui.station.matching.probes import Presented, Probe
from thermogui.station.matching.template_cache import TemplateCache, TemplateMaker, Templates
from thermogui.station.samples.traits import TRAITS, sample_probe
from thermogui.study.catalogue import Catalogue, Person, Stored, read_catalogue
from thermogui.study.folder import Study
from thermogui.study.photos import StoredPhoto

Comparisons = dict[Gallery, Comparison]
"""One presentation's raw scores, kept by a caller who weighs it more than once."""


class Recogniser:
    """Enrols and searches a study's people. Until a trait is loaded, enrolling only fills the cache."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.searches: dict[Trait, list[MethodGallery]] = {}
        """The galleries of each loaded trait. The last is that of the study's chosen method."""
        self._consent_until: dict[str, date] = {}

    @property
    def surface(self) -> Surface:
        return self._study.surface

    @property
    def traits_with_people(self) -> list[Trait]:
        """Return the loaded traits by which anyone can be sought, in the order of the table."""
        loaded = self.searches
        return [trait for trait in TRAITS if any(not one.gallery.is_empty for one in loaded.get(trait, ()))]

    def load(
        self,
        trait: Trait = DEFAULT_TRAIT,
        method: Method | None = None,
        job: Job | None = None,
        catalogue: Catalogue | None = None,
        *,
        is_trained: bool = True,
    ) -> list[str]:
        """Enrol all that the study holds, by the study's own method unless told another.

        A damaged file costs only its own bursts. Return a line for each.
        """
        job = job or Job()
        method, not_run = (method, None) if method else desk_method(self._study, trait)
        searches = make_galleries(self._study, trait, method, is_trained=is_trained)
        TRAITS[trait].prepare(job)
        catalogue = catalogue or read_catalogue(self._study)
        problems = self._fill(searches, trait, catalogue.consenting(), job)
        self.searches = {**self.searches, trait: searches}
        problems += filter(None, [not_run, *(search.problem for search in searches)])
        return catalogue.problems + problems

    def matcher_of(self, stored: Stored) -> Matcher[Any]:
        """Return the matcher by which a burst or a photo is sought."""
        is_photo = isinstance(stored, StoredPhoto)
        return next(one.matcher for one in self.searches[stored.trait] if one.gallery.of_photos is is_photo)

    def reload_person(self, person: Person) -> None:
        self.forget(person.code)
        for trait, searches in self.searches.items():
            self._fill(searches, trait, [person] if person.may_be_used else [], Job())

    def subjects(self, trait: Trait | None = None) -> set[str]:
        parts = self._enrolled(SearchQuery()).items()
        return {code for part, enrolled in parts if trait in (None, part.trait) for code in enrolled.people}

    def enrol(self, stored: Stored, sample: Sample, ready: Templates | None = None) -> None:
        """Keep a new sample's templates, and add it to the galleries. `ready` is from `usual_templates`."""
        searches = self.searches.get(sample.trait, [])
        makers = _makers_at_enrolment(sample.trait, [search.matcher for search in searches])
        templates = TemplateCache(self._study, makers).of_sample(stored, sample, ready)
        for search in searches:
            search.add(stored, templates[search.matcher.template_kind])

    def set_consent_end(self, code: str, until: date | None) -> None:
        others = {other: end for other, end in self._consent_until.items() if other != code}
        self._consent_until = others | ({code: until} if until else {})

    def forget(self, code: str, key: str | None = None) -> None:
        for searches in self.searches.values():
            for search in searches:
                search.gallery.remove(code, key)

    def prepare(self) -> None:
        """Do a little of what later searches would otherwise have to."""
        for trait in self.searches:
            for search, _, _ in self._sought(trait, SearchQuery()):
                if search.calibration(None):
                    search.gallery.prepare()

    def examine(
        self, burst: Burst, trait: Trait, detections: Sequence[Detection[Located]] = ()
    ) -> Probe | Rejection:
        sample = sample_probe(burst, trait, Hints(detections=detections))
        return sample if isinstance(sample, Rejection) else Probe.of(sample, self.surface)

    def weigh(self, presented: Presented, query: SearchQuery, kept: Comparisons | None = None) -> Evidence:
        """Compare one presentation with everyone, and say what it shows about each."""
        part, query, kept = presented.part, self._consenting(query), {} if kept is None else kept
        evidence = Evidence(part, {}, template=presented.template(TRAITS[part.trait].burst_matcher))
        ranking = None
        for search, _, elsewhere in self._sought(part.trait, query):
            if (gallery := search.gallery) not in kept:
                kept[gallery] = gallery.compare(presented.template(search.matcher), part.side, query.claimed)
            found = search.weigh(kept[gallery], part, presented.camera, query, elsewhere)
            if found.is_calibrated:
                evidence = evidence.joined(found)
            else:
                ranking = found
        # Raw scores cannot stand beside the others. They are shown unless those favour someone.
        return ranking if ranking and not evidence.favours_someone else evidence

    def decide(self, turn: Sequence[Evidence], query: SearchQuery) -> Decision:
        """Decide on a turn. The desk, the commands, the API and the evaluator all come here."""
        return decide(turn, self._enrolled(query), query, _are_alike)

    def search(self, presented: Presented, query: SearchQuery) -> Decision:
        """Decide on a turn of one presentation."""
        return self.decide([self.weigh(presented, query)], query).ended()

    def identify(
        self, burst: Burst, trait: Trait = DEFAULT_TRAIT, query: SearchQuery = SearchQuery()
    ) -> Decision:
        probe = self.examine(burst, trait)
        if isinstance(probe, Rejection):
            return Decision(Outcome.REJECTED, rejection=probe)
        return self.search(probe, query)

    def _enrolled(self, query: SearchQuery) -> dict[Part, Enrolled]:
        enrolled: dict[Part, Enrolled] = {}
        query = self._consenting(query)
        for trait in self.searches:
            for search, by_side, _ in self._sought(trait, query):
                calibration = search.calibration(None)
                prospect = calibration.prospect if calibration else None
                for side, people in by_side.items():
                    part = Part(trait, side)
                    first = enrolled.get(part) or Enrolled(set(), prospect)
                    enrolled[part] = replace(first, people=people | first.people)
        return enrolled

    def _sought(
        self, trait: Trait, query: SearchQuery
    ) -> Iterator[tuple[MethodGallery, dict[Side | None, set[str]], set[str]]]:
        """Yield each gallery that is needed, with who is sought in it and who in an earlier one.

        Whoever has both photos and thermal faces is sought once: by the method that was chosen, and by
        default among the thermal faces, which say far more.
        """
        searches, elsewhere = self.searches[trait], set[str]()
        for search in searches if searches[-1].method == DEFAULT_METHOD else reversed(searches):
            listed = search.gallery.subjects.items()
            sought = {
                side: own
                for side, some in listed
                if (own := some.difference(elsewhere, query.without_people))
            }
            if sought:
                yield search, sought, elsewhere
            elsewhere = elsewhere.union(*sought.values())

    def _consenting(self, query: SearchQuery) -> SearchQuery:
        """Leave out whoever's consent has ended. It can end while the desk is open."""
        today = now().date()
        expired = {code for code, until in self._consent_until.items() if until < today}
        return replace(query, without_people={*query.without_people, *expired})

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


def _are_alike(one: Evidence, other: Evidence) -> bool:
    pipeline = TRAITS[one.part.trait]
    return pipeline.score_between(one.template, other.template) >= pipeline.same_person.score_for_turn


def usual_templates(sample: Sample) -> Templates:
    """Make, on any thread, the templates that enrolling keeps where no gallery is loaded."""
    makers = {maker.template_kind: maker for maker in _makers_at_enrolment(sample.trait, [])}
    return {kind: maker.template(sample) for kind, maker in makers.items()}


def _makers_at_enrolment(trait: Trait, searched_with: Sequence[TemplateMaker]) -> list[TemplateMaker]:
    """Return the galleries' matchers or else the usual ones, and quick ones that studies often want."""
    usual = [TRAITS[trait].burst_matcher, matcher_for(trait, DEFAULT_METHOD)]
    return [Aligner(), *TRAITS[trait].quick_matchers, *(searched_with or usual)]
