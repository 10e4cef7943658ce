"""What the desk would do with a study's later visits, if it held only the earlier ones."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.evaluation.covariates import Covariate
from thermogui.evaluation.cross_spectral import TRAINING_SHARE
from thermogui.evaluation.rounds import Rounds
from thermogui.evaluation.scenarios import PHOTO, Item, Scenario, scenarios_for
from thermogui.evaluation.turns import DeskResult, play_turn
from thermogui.recognition.decision import Decision
from thermogui.recognition.evidence import Evidence, Part
from thermogui.recognition.query import SearchQuery
from thermogui.station.experiments.covariates import BurstFacts
from thermogui.station.experiments.visits import item_of, numbered_visits
from thermogui.station.matching.galleries import reference_of
from thermogui.station.matching.methods import Method
from thermogui.station.matching.own.matcher import OwnMatcher
from thermogui.station.matching.probes import Presented
from thermogui.station.matching.recogniser import Comparisons, Recogniser
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Catalogue, Stored, read_catalogue
from thermogui.study.folder import Study
from thermogui.study.photos import StoredPhoto

PHOTO_ALONE = "photo-alone"
_WITHIN_THE_FIRST = Scenario((1,), 1)
_Offered = dict[Part, list[Presented]]


@dataclass(frozen=True)
class _Case:
    """What is enrolled, and what is then shown."""

    name: str
    enrolled: list[Stored]
    shown: list[Stored]
    sessions: Scenario = _WITHIN_THE_FIRST
    by: str | None = None
    group: str | None = None


def evaluate_desk(
    study: Study,
    job: Job,
    fpir: float,
    *,
    trait: Trait | None = None,
    method: Method | None = None,
    seed: int = 0,
    by: Sequence[str] = (),
) -> Iterator[DeskResult]:
    """Yield a result for each scenario and each set of things that people may show, and then by group."""
    catalogue = read_catalogue(study)
    traits = [trait] if trait else catalogue.enrolled_traits
    visits = [pair for one in traits for pair in numbered_visits(catalogue, one)]
    known = BurstFacts(study, catalogue, [stored for stored, _ in visits], job)
    covariates = [known.covariate(key) for key in dict.fromkeys(by)]
    results, recogniser, loaded = 0, Recogniser(study), None
    for case in [*_later_visits(visits), *_photos_alone(visits, seed)]:
        if (enrolled := [stored.key for stored in case.enrolled]) != loaded:
            recogniser, loaded = Recogniser(study), enrolled
            kept = _with_only(catalogue, case.enrolled)
            for one in traits:
                recogniser.load(one, method, job, kept, is_trained=case.name != PHOTO_ALONE)
        groups = [group for covariate in covariates for group in _by_group(case, covariate, visits)]
        presented = _presented(study, recogniser, case.shown, job)
        for result in _played(recogniser, [case, *groups], presented, fpir, job):
            results += 1
            yield result
    if not results:
        raise ThermoguiError(
            "The study is too small: it needs someone with two visits, or two bursts of one."
        )


def _later_visits(visits: Sequence[tuple[Stored, int]]) -> Iterator[_Case]:
    """Yield the paper's scenarios across visits. With only one visit, its first bursts meet the others."""
    scenarios = [one for one in scenarios_for(_items_of(visits)) if one.probed not in one.enrolled]
    for scenario in scenarios:
        enrolled = [stored for stored, visit in visits if visit in (PHOTO, *scenario.enrolled)]
        shown = [stored for stored, visit in visits if visit == scenario.probed]
        yield _Case(str(scenario), enrolled, shown, scenario)
    if not scenarios:
        by_part = defaultdict(list)
        for stored, visit in visits:
            if visit == 1 and stored.is_accepted:
                by_part[stored.subject, _part_of(stored)].append(stored)
        shown = [stored for own in by_part.values() for stored in own[(len(own) + 1) // 2 :]]
        keys = {stored.key for stored in shown}
        yield _Case(str(_WITHIN_THE_FIRST), [stored for stored, _ in visits if stored.key not in keys], shown)


def _photos_alone(visits: Sequence[tuple[Stored, int]], seed: int) -> Iterator[_Case]:
    """Yield a study in which most people who have both are enrolled by their photo alone."""
    photos = [stored for stored, visit in visits if visit == PHOTO]
    faces = [stored for stored, visit in visits if visit == 1 and stored.trait is StoredPhoto.trait]
    both = sorted({one.subject for one in photos} & {one.subject for one in faces if one.is_accepted})
    shuffled = np.random.default_rng(seed).permutation(both).tolist()
    if alone := set(shuffled[round(TRAINING_SHARE * len(both)) :]):
        enrolled = photos + [stored for stored in faces if stored.subject not in alone]
        yield _Case(PHOTO_ALONE, enrolled, [stored for stored in faces if stored.subject in alone])


def _by_group(case: _Case, covariate: Covariate, visits: Sequence[tuple[Stored, int]]) -> Iterator[_Case]:
    """Yield the case again for each group, with the same gallery and only that group's bursts to show."""
    for group, members in covariate.groups(_items_of(visits), case.sessions).items():
        keys = {visits[index][0].key for index in members}
        shown = [stored for stored in case.shown if stored.key in keys]
        yield replace(case, shown=shown, by=covariate.key, group=group)


def _played(
    recogniser: Recogniser, cases: Sequence[_Case], presented: Mapping[str, Presented], fpir: float, job: Job
) -> Iterator[DeskResult]:
    """Play a case and then its groups. They go person by person, so that a burst is compared only once."""
    enrolled: dict[str, set[Part]] = defaultdict(set)
    for stored in cases[0].enrolled:
        if stored.is_accepted:
            enrolled[stored.subject].add(_part_of(stored))
    enrolled_parts = set[Part]().union(*enrolled.values())
    choices = [_choices(enrolled_parts & set(map(_part_of, case.shown))) for case in cases]
    offered = [_offered(case.shown, presented) for case in cases]
    results = {
        (number, shown): DeskResult(case.name, shown, fpir, [], [], case.by, case.group)
        for number, case in enumerate(cases)
        for shown, _ in choices[number]
    }

    def turns_of(code: str) -> list[tuple[DeskResult, Decision | None, Decision | None]]:
        """Return their turns for each result: as themselves, and as a stranger."""
        kept: dict[Presented, Comparisons] = defaultdict(dict)
        as_known = player(recogniser, SearchQuery(fpir), kept)
        as_stranger = player(recogniser, SearchQuery(fpir, without_people=[code]), kept)
        turns = []
        for number in range(len(cases)):
            for shown, parts in choices[number]:
                own = _among(offered[number].get(code, {}), parts)
                is_whole = shown != "both hands" or len(own) == len(parts)
                # A person whose bursts were all refused is not named, and that counts.
                known = as_known(own) if is_whole and own.keys() & enrolled.get(code, ()) else None
                stranger = as_stranger(own) if any(own.values()) and len(enrolled) > 1 else None
                turns.append((results[number, shown], known, stranger))
        return turns

    matchers = [search.matcher for searches in recogniser.searches.values() for search in searches]
    rounds = Rounds(matchers, job, is_foreign=any(isinstance(one, OwnMatcher) for one in matchers))
    codes = sorted(offered[0])
    for code, turns in zip(codes, rounds.play(f"{cases[0].name}: turns", turns_of, codes), strict=True):
        for result, known, stranger in turns:
            if known:
                result.mated.append((code, known))
            if stranger:
                result.strangers.append(stranger)
    return (result for result in results.values() if result.mated)


def _among(offered: _Offered, parts: Sequence[Part]) -> _Offered:
    """Return those of the parts that were shown. A refused hand of unknown side stands for either."""
    has_tried = [part for part in parts if part in offered or Part(part.trait) in offered]
    return {part: offered.get(part, []) for part in has_tried}


def _choices(parts: set[Part]) -> list[tuple[str, list[Part]]]:
    """List what a person may show. They walk up face first."""
    hands = sorted((part for part in parts if part.side), key=str)
    others = sorted(parts.difference(hands), key=str)
    choices = [("one hand", [hand]) for hand in hands]
    choices += [("both hands", hands)] if len(hands) > 1 else []
    choices += [(str(part), [part]) for part in others]
    return [*choices, ("everything", others + hands)]


def player(
    recogniser: Recogniser, query: SearchQuery, kept: dict[Presented, Comparisons]
) -> Callable[[_Offered], Decision]:
    """Return a function that plays a turn. `kept` saves comparing the same burst again under other terms."""
    weighed: dict[Presented, Evidence] = {}

    def weigh(presented: Presented) -> Evidence:
        if presented not in weighed:
            weighed[presented] = recogniser.weigh(presented, query, kept[presented])
        return weighed[presented]

    return lambda offered: play_turn(offered, weigh, lambda turn: recogniser.decide(turn, query))


def _presented(
    study: Study, recogniser: Recogniser, shown: Sequence[Stored], job: Job
) -> dict[str, Presented]:
    """Return the bursts that pass the quality check, by their keys."""
    presented = {}
    for trait, searches in recogniser.searches.items():
        bursts = [stored for stored in shown if stored.trait is trait]
        cache = TemplateCache(study, [TRAITS[trait].burst_matcher, *(one.matcher for one in searches)])
        for stored, templates in zip(bursts, cache.each(bursts, job), strict=True):
            if templates:
                camera = reference_of(stored, next(iter(templates.values()))).camera
                presented[stored.key] = Presented(_part_of(stored), camera, templates)
    return presented


def _offered(shown: Sequence[Stored], presented: Mapping[str, Presented]) -> dict[str, _Offered]:
    """Return each person's bursts by part. A part whose bursts were all refused has none."""
    offered: dict[str, _Offered] = defaultdict(dict)
    for stored in shown:
        own = offered[stored.subject].setdefault(_part_of(stored), [])
        if stored.key in presented:
            own.append(presented[stored.key])
    return offered


def _items_of(visits: Sequence[tuple[Stored, int]]) -> list[Item]:
    return [item_of(stored, visit, stored.is_accepted) for stored, visit in visits]


def _part_of(stored: Stored) -> Part:
    return Part(stored.trait, stored.side)


def _with_only(catalogue: Catalogue, enrolled: Sequence[Stored]) -> Catalogue:
    kept = {(stored.subject, stored.key) for stored in enrolled}
    people = {}
    for code, person in catalogue.people.items():
        sessions = {
            name: [one for one in own if (code, one.key) in kept] for name, own in person.sessions.items()
        }
        photos = [photo for photo in person.photos if (code, photo.key) in kept]
        people[code] = replace(person, sessions=sessions, photos=photos)
    return Catalogue(people)
