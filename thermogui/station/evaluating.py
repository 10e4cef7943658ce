"""Evaluating methods on a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.evaluation.results import Evaluation, summarise
from thermogui.evaluation.scenarios import Item, draw_gallery, probes_of, scenarios_for, what_is_missing
from thermogui.evaluation.trials import Trials
from thermogui.station.catalogue import Catalogue, read_catalogue
from thermogui.station.methods import palm_matcher
from thermogui.station.templates import TemplateMaker, checkpoint_folder
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst

SPLITS = 10


@dataclass(frozen=True)
class Plan:
    methods: Sequence[str]
    splits: int | None = None
    """Ten unless given, and for a network one."""
    seed: int = 0
    single_frame: bool = False


def evaluate(study: Study, plan: Plan, job: Job) -> Iterator[Evaluation]:
    """Yield the same evaluation again as each method is added to it."""
    matchers = {method: palm_matcher(method) for method in plan.methods}
    catalogue = read_catalogue(study)
    bursts = _distinct_bursts(catalogue)
    maker = TemplateMaker(study, list(matchers.values()), single_frame=plan.single_frame)
    templates = list(maker.each([stored for stored, _ in bursts], job))
    items = [
        Item(
            s.session.subject,
            str(s.header.side),
            session,
            s.session.name,
            s.number,
            s.header.started_at,
            bool(made),
        )
        for (s, session), made in zip(bursts, templates, strict=True)
    ]
    evaluation = Evaluation(items, study.origin, plan.single_frame)
    evaluation.notes += [f"Could not be read: {problem}" for problem in catalogue.problems + maker.problems]
    scenarios = []
    for scenario in scenarios_for(items):
        if probes_of(items, scenario, draw_gallery(items, scenario.enrolled, plan.seed)):
            scenarios.append(scenario)
        else:
            evaluation.notes.append(what_is_missing(scenario))
    if not scenarios:
        people = len({item.subject for item in items if item.is_acquired})
        raise ThermoguiError(
            f"The study is too small: it has accepted bursts of {people} person(s). It needs the same hand "
            "of two people, one of them with two bursts or two sessions."
        )

    for method, matcher in matchers.items():
        seeds = range(plan.seed, plan.seed + (plan.splits or (1 if matcher.is_network else SPLITS)))
        own = [made[matcher.template_kind] if made else {} for made in templates]
        trials = Trials(matcher, items, own, job, checkpoint_folder(study)).run(method, scenarios, seeds)
        for scenario in job.each(f"{method}: intervals", scenarios):
            evaluation.results.append(summarise(method, matcher.remark, scenario, trials[scenario], items))
        yield evaluation


def _distinct_bursts(catalogue: Catalogue) -> list[tuple[StoredBurst, int]]:
    """With the number of each one's session: by date where all have one, else in the order of their names."""
    distinct: dict[str, tuple[StoredBurst, int]] = {}
    for person in catalogue.people.values():
        sessions = [
            kept for bursts in person.sessions.values() if (kept := [b for b in bursts if not b.exclusion])
        ]
        dates = [session[0].header.started_at for session in sessions]
        if all(dates):
            sessions.sort(key=lambda session: session[0].header.started_at or session[0].header.saved_at)
        for number, session in enumerate(sessions, 1):
            for stored in session:  # the same frames filed twice would meet themselves
                distinct.setdefault(stored.header.sha256, (stored, number))
    return list(distinct.values())
