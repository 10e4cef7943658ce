"""Evaluating methods on a study."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from thermogui import __version__
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.evaluation import cross_spectral
from thermogui.evaluation.doubts import with_doubts
from thermogui.evaluation.folders import free_label, without_folder
from thermogui.evaluation.imported_scores import read_scores
from thermogui.evaluation.results import Evaluation, Result, summarise
from thermogui.evaluation.scenarios import PHOTO, Split, draw_splits, scenarios_for, what_is_missing
from thermogui.evaluation.settings import Settings, StudyFacts
from thermogui.evaluation.trials import Trials
from thermogui.face.sample import without_polarisation
from thermogui.recognition.matcher import Matcher, Training
from thermogui.recognition.trait import DEFAULT_METHOD
from thermogui.station.experiments import study_facts
from thermogui.station.experiments.covariates import BurstFacts
from thermogui.station.experiments.outlook import announce_evaluation
from thermogui.station.experiments.plan import (
    EvaluationPlan,
    changes_since,
    labelled,
    named_files,
)
from thermogui.station.experiments.pretraining import earlier_stages
from thermogui.station.experiments.visits import item_of, numbered_visits
from thermogui.station.matching.methods import matcher_for, parameters_of, provide_for
from thermogui.station.matching.own.matcher import OwnMatcher
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.station.samples.traits import TRAITS
from thermogui.study.cache import checkpoint_folder
from thermogui.study.catalogue import Catalogue, Stored, read_catalogue
from thermogui.study.folder import Study
from thermogui.study.inventory import file_sha256
from thermogui.study.sessions import StoredBurst

_Matchers = Mapping[str, Matcher[Any]]
_Visits = Sequence[tuple[Stored, int]]
_DIGEST_LENGTH = 16


def evaluate_study(study: Study, plan: EvaluationPlan, job: Job) -> Iterator[Evaluation]:
    """Yield the evaluation so far, as each method is finished."""
    provide_for(plan.trait, plan.methods, job)
    run = _Run(study, plan, job)
    imported, results = run.imported_results(), list[Result]()  # first, so that a bad file wastes no time
    for method, matcher in run.matchers.items():
        found = run.results_of(method)
        results += map(with_doubts, found) if isinstance(matcher, OwnMatcher) else found
        yield replace(run.evaluation, results=list(results), embeddings=dict(run.evaluation.embeddings))
    if imported:
        yield replace(run.evaluation, results=[*results, *map(with_doubts, imported)])


class _Run:
    """One evaluation's data and splits, on which each method is then run."""

    def __init__(self, study: Study, plan: EvaluationPlan, job: Job) -> None:
        self._study, self._plan, self._job = study, plan, job
        methods = labelled(plan.trait, plan.methods)
        self.matchers = {label: matcher_for(plan.trait, method) for label, method in methods.items()}
        self._among_bursts = _among_bursts(plan, self.matchers)
        pipeline, catalogue = TRAITS[plan.trait], read_catalogue(study)
        pipeline.prepare(job)
        self._listed = visits = numbered_visits(catalogue, plan.trait)
        if plan.subset.strip():
            listed = BurstFacts(study, catalogue, [one for one, _ in visits], job)
            visits = list(compress(visits, listed.subset(plan.subset)))
        stored, settings = [one for one, _ in visits], _settings(plan, self.matchers, visits, catalogue)
        known = BurstFacts(study, catalogue, stored, job)
        covariates = {key: known.covariate(key) for key in plan.by}

        wanted = [*self.matchers.values(), *self._among_bursts.values()]
        cache = TemplateCache(study, wanted, single_frame=plan.single_frame)
        accepted = [item_of(one, session, one.is_accepted) for one, session in visits]
        self._earlier = earlier_stages(study, plan.stages, list(self.matchers.values()), job)
        announce_evaluation(self.matchers.values(), plan, accepted, stored, cache, job)
        self._templates = list(cache.each(stored, job))
        # Made once, so that after an erasure has removed the folder, nothing more of this run is kept.
        self._training = Training([], job=job, checkpoints=checkpoint_folder(study.root))
        items = [item_of(*visit, bool(made)) for visit, made in zip(visits, self._templates, strict=True)]
        facts = StudyFacts(
            list(catalogue.people),
            study_facts.participants(study, catalogue, stored),
            study_facts.cameras(stored),
            study_facts.exclusions(catalogue, plan.trait, [one for one, _ in self._listed], stored),
            {label: _described(matcher) for label, matcher in self.matchers.items()},
        )
        self.evaluation = Evaluation(
            items,
            str(study.origin),
            settings,
            facts,
            study.surface,
            pipeline.takes_photos,
            covariates=covariates,
        )
        notes = self.evaluation.notes
        notes += changes_since(plan.repeats, settings) if plan.repeats else []
        for problem in dict.fromkeys(catalogue.problems + cache.problems):
            # Without the study's own place, which a report should not give away.
            notes.append(f"Could not be used: {problem.removeprefix(f'{study.root}{os.sep}')}")
        if expired := sum(person.subject.has_expired for person in catalogue.people.values()):
            notes.append(f"Left out: {counted(expired, 'person')} whose consent has ended.")
        if plan.subset.strip():
            notes.append(f"Only the subset {plan.subset} is enrolled and probed.")
        self._draw_splits()
        if not self.evaluation.splits:
            raise ThermoguiError(self._why_too_small(catalogue.usual_trait))

    def results_of(self, method: str) -> Iterator[Result]:
        matcher, items, job = self.matchers[method], self.evaluation.items, self._job
        shared, is_own = self._training, isinstance(matcher, OwnMatcher)
        if self._splitter.is_possible:
            own = [made[matcher.template_kind] if made else {} for made in self._templates]
            plain = list(map(without_polarisation, own))
            pretrained = replace(shared, earlier=self._earlier.of(matcher))
            run = cross_spectral.Trials(matcher, self._splitter, own, plain, pretrained, is_foreign=is_own)
            for case, trials in run.of(method, self._plan.seeds(matcher)).items():
                job.report(f"{method}: intervals", 0, 1)
                yield summarise(method, self._earlier.run_notes(matcher), case, trials, items)
            if run.embedding:
                self.evaluation.embeddings[method] = run.embedding
        if self._burst_splits and (alike := self._among_bursts.get(method)):
            of_bursts = [made[alike.template_kind] if made else {} for made in self._templates]
            runner = Trials(alike, self._bursts, of_bursts, shared, is_foreign=is_own)
            found = runner.run(method, self._burst_splits, self._plan.seeds(alike))
            for scenario in job.each(f"{method}: intervals", list(found)):
                yield summarise(method, alike.run_notes, scenario, found[scenario], items)

    def imported_results(self) -> list[Result]:
        evaluation, results = self.evaluation, list[Result]()
        everything = [item_of(*visit, is_acquired=False) for visit in self._listed]
        for path in named_files(self._plan.imported).values():
            for scores in read_scores(path, evaluation.items, everything):
                label = free_label(scores.method, {*self.matchers, *(one.method for one in results)})
                trials = scores.trials(evaluation.splits, evaluation.items)
                remark = f"scores imported from {path.name}"
                results += [summarise(label, remark, *pair, evaluation.items) for pair in trials.items()]
                if lacking := dict.fromkeys(
                    str(one.scenario) for one in evaluation.splits if one.scenario not in trials
                ):
                    evaluation.notes.append(f"{label} has no scores for {', '.join(lacking)}.")
        return results

    def _draw_splits(self) -> None:
        """Find the scenarios that the study is large enough for, and note what the others need."""
        plan, evaluation = self._plan, self.evaluation
        pipeline, items = TRAITS[plan.trait], evaluation.items
        self._bursts = [replace(item, is_acquired=False) if item.session == PHOTO else item for item in items]
        self._burst_splits: list[Split] = []
        for scenario in scenarios_for(self._bursts) if self._among_bursts else ():
            splits = draw_splits(self._bursts, scenario, plan.seeds())
            if splits[0].probes:
                self._burst_splits += splits
            else:
                evaluation.notes.append(what_is_missing(scenario, pipeline.advice.noun))
        evaluation.splits += self._burst_splits
        self._splitter = splitter = cross_spectral.Splitter(items, self._earlier.codes, plan.training_people)
        if pipeline.takes_photos:
            evaluation.notes.append(splitter.note)
        if splitter.is_possible:
            evaluation.splits += [splitter.split(*pair) for pair in enumerate(plan.seeds(), 1)]

    def _why_too_small(self, usual_trait: Trait) -> str:
        trait, whole = self._plan.trait, "subset" if self._plan.subset.strip() else "study"
        people = len({item.subject for item in self._bursts if item.is_acquired})
        shown, noun = trait.in_words(self._study.surface), TRAITS[trait].advice.noun
        sentences = [
            f"The {whole} is too small: it has accepted {shown} bursts of {counted(people, 'person')}.",
            f"It needs the same {noun} of two people, one with two bursts or two sessions.",
        ]
        if TRAITS[trait].takes_photos:
            sentences.append(self._splitter.note)
        if not people and usual_trait is not trait:
            sentences.append(f"For its {usual_trait}s, give --trait {usual_trait}.")
        return " ".join(sentences)


def _among_bursts(plan: EvaluationPlan, matchers: _Matchers) -> _Matchers:
    """Return the matchers by which bursts meet bursts. Most of our methods for faces search only photos."""
    pipeline = TRAITS[plan.trait]
    if not pipeline.takes_photos:
        return matchers
    return {
        label: matcher if isinstance(matcher, OwnMatcher) else pipeline.burst_matcher
        for label, matcher in matchers.items()
        if isinstance(matcher, OwnMatcher) or label == DEFAULT_METHOD
    }


def _settings(plan: EvaluationPlan, matchers: _Matchers, visits: _Visits, catalogue: Catalogue) -> Settings:
    data = repr([(one.subject, one.key, one.is_accepted, session) for one, session in visits])
    sessions = dict.fromkeys(one.session for one, _ in visits if isinstance(one, StoredBurst))
    answers = repr(
        [sorted(catalogue.people[one.subject].notes[one.name].answers.items()) for one in sessions]
    )
    own = {label: one.code.digest for label, one in matchers.items() if isinstance(one, OwnMatcher)}
    return Settings(
        version=__version__,
        trait=plan.trait,
        methods=list(matchers),
        splits=plan.splits,
        seed=plan.seed,
        data=hashlib.sha256(data.encode()).hexdigest()[:_DIGEST_LENGTH],
        code={label: digest[:_DIGEST_LENGTH] for label, digest in own.items()},
        imported={
            name: file_sha256(path)[:_DIGEST_LENGTH] for name, path in named_files(plan.imported).items()
        },
        single_frame=plan.single_frame,
        training_people=plan.training_people,
        stages={stage: str(root) for stage, root in plan.stages.items()},
        subset=plan.subset,
        by=list(dict.fromkeys(plan.by)),
        answers=hashlib.sha256(answers.encode()).hexdigest()[:_DIGEST_LENGTH],
    )


def _described(matcher: Matcher[Any]) -> str:
    options = [
        f"{name}={without_folder(str(value)):.80}"
        for name, value in parameters_of(matcher).items()
        if value is not None
    ]
    if isinstance(matcher, OwnMatcher):
        return ", ".join([f"own code with the checksum {matcher.code.digest[:_DIGEST_LENGTH]}", *options])
    return ", ".join([f"version {matcher.version}", *options])
