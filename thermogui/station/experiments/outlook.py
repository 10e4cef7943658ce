"""Telling the user how long a run with networks will take, before it starts."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import median_low
from typing import Any

from thermogui.core.ahead import THREADS
from thermogui.core.jobs import Job
from thermogui.evaluation.cross_spectral import Splitter
from thermogui.evaluation.scenarios import Item, draw_splits, scenarios_for
from thermogui.face.sample import POLAR
from thermogui.recognition.matcher import Matcher, Slow, Workload
from thermogui.station.experiments.plan import EvaluationPlan
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Stored
from thermogui.study.sessions import StoredBurst

_MINUTE_S, _HOUR_S = 60, 3600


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
        fits = [len(split.training) for split in splits]
    else:
        splits = [split for case in scenarios_for(items) for split in draw_splits(items, case, seeds)]
        fits = [len(enrolled) for enrolled in {tuple(split.enrolled) for split in splits}]
    compared = sum(len(split.probes) + len(split.enrolled) for split in splits)
    announce(slow, stored, cache, Workload(fits, compared, stages=plan.stages), job)


def announce(
    matchers: Collection[Matcher[Any]],
    stored: Sequence[Stored],
    cache: TemplateCache,
    work: Workload,
    job: Job,
) -> None:
    """Set the job's outlook. That fetches the networks' weights too, so that a lack of them shows at once."""
    slow = [matcher for matcher in matchers if isinstance(matcher, Slow)]
    bursts = [one for one in stored if isinstance(one, StoredBurst) and one.is_accepted]
    if not (slow and bursts and work.fits):
        return
    job.report("Timing this computer", 0, 1)
    started_s = time.perf_counter()
    templates = cache.of(bursts[len(bursts) // 2]) or {}
    seconds = (time.perf_counter() - started_s) * len(stored) / THREADS
    is_polarimetric = any(name.startswith(POLAR) for template in templates.values() for name in template)
    frames = median_low(one.header.frames for one in bursts)
    work = replace(work, frames=frames, is_polarimetric=is_polarimetric)
    seconds += sum(matcher.seconds_for(work, job) for matcher in slow)
    job.outlook = f"Expect {duration_in_words(seconds)} on this computer; less if it stops early or resumes."
    job.report("Starting", 0, 1)


def duration_in_words(seconds: float) -> str:
    if seconds < 1.5 * _MINUTE_S:
        return "about a minute"
    if seconds < 1.5 * _HOUR_S:
        return f"about {round(seconds / _MINUTE_S)} minutes"
    return f"about {seconds / _HOUR_S:.1f} hours"
