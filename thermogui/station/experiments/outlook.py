"""Telling the user how long a run with networks will take, before it starts."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import median_low
from typing import Any

from thermogui.core.ahead import THREADS
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.evaluation.cross_spectral import Splitter
from thermogui.evaluation.scenarios import PHOTO, Item, draw_splits, scenarios_for
from thermogui.face.sample import POLAR
from thermogui.recognition.matcher import Matcher, Slow, Workload
from thermogui.station.experiments.plan import EvaluationPlan
from thermogui.station.experiments.visits import item_of
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Stored
from thermogui.study.sessions import StoredBurst

_MINUTE_S, _HOUR_S = 60, 3600
_MIN_CLASSES = 2


def announce_evaluation(
    matchers: Collection[Matcher[Any]],
    plan: EvaluationPlan,
    items: Sequence[Item],
    stored: Sequence[Stored],
    cache: TemplateCache,
    job: Job,
) -> None:
    if not (slow := [matcher for matcher in matchers if isinstance(matcher, Slow)]):
        return
    seeds = plan.seeds(slow[0])
    if TRAITS[plan.trait].takes_photos:
        splitter = Splitter(items, set(), plan.training_people)
        splits = [splitter.split(*pair) for pair in enumerate(seeds)] if splitter.is_possible else []
        fits = [split.training for split in splits]
    else:
        splits = [split for case in scenarios_for(items) for split in draw_splits(items, case, seeds)]
        fits = [list(enrolled) for enrolled in {tuple(split.enrolled) for split in splits}]
    compared = sum(len(split.probes) + len(split.enrolled) for split in splits)
    classes = max((_classes([items[index] for index in fit], plan.trait) for fit in fits), default=0)
    work = Workload([len(fit) for fit in fits], compared, classes, stages=plan.stages)
    _announce(slow, stored, cache, work, job)


def announce_training(
    matcher: Matcher[Any],
    trait: Trait,
    visits: Sequence[tuple[Stored, int]],
    stages: Collection[str],
    cache: TemplateCache,
    job: Job,
) -> None:
    if isinstance(matcher, Slow):
        classes = _classes([item_of(*visit, is_acquired=True) for visit in visits], trait)
        work = Workload([len(visits)], len(visits), classes, stages=stages)
        _announce([matcher], [stored for stored, _ in visits], cache, work, job)


def _classes(items: Sequence[Item], trait: Trait) -> int:
    """Count the hands, or the people with both a photo and a thermal face."""
    classes = {(item.subject, item.side) for item in items if item.session != PHOTO}
    if TRAITS[trait].takes_photos:
        classes &= {(item.subject, item.side) for item in items if item.session == PHOTO}
    return len(classes)


def _announce(
    slow: Sequence[Slow], stored: Sequence[Stored], cache: TemplateCache, work: Workload, job: Job
) -> None:
    """Set the job's outlook, unless the work is about to be refused as too little.

    That fetches the networks' weights too, so that a lack of them shows at once.
    """
    bursts = [one for one in stored if isinstance(one, StoredBurst) and one.is_accepted]
    if not bursts or work.classes < _MIN_CLASSES:
        return
    job.report("Timing this computer", 0, 1)
    started_s = time.perf_counter()
    templates = cache.of(bursts[len(bursts) // 2]) or {}
    templates_s = (time.perf_counter() - started_s) * len(stored) / THREADS
    is_polarimetric = any(name.startswith(POLAR) for template in templates.values() for name in template)
    frames = median_low(one.header.frames for one in bursts)
    work = replace(work, frames=frames, is_polarimetric=is_polarimetric)
    if networks_s := sum(matcher.seconds_for(work, job) for matcher in slow):
        duration = duration_in_words(templates_s + networks_s)
        job.outlook = f"Expect {duration} on this computer; less if it stops early or resumes."
    job.report("Starting", 0, 1)


def duration_in_words(seconds: float) -> str:
    if seconds < 1.5 * _MINUTE_S:
        return "about a minute"
    if seconds < 1.5 * _HOUR_S:
        return f"about {round(seconds / _MINUTE_S)} minutes"
    return f"about {seconds / _HOUR_S:.1f} hours"
