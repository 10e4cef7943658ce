"""Fitting a method on a study, and calibrating its threshold there."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait, now
from thermogui.core.jobs import Job
from thermogui.files.disk.atomic import make_private_folder
from thermogui.recognition.calibration import Enrolled, ScoreCalibration, Threshold, fit_tail
from thermogui.recognition.decision import TARGET_FPIR
from thermogui.recognition.matcher import Matcher, Training
from thermogui.station.experiments.pretraining import Stages, earlier_stages
from thermogui.station.matching.galleries import CALIBRATION_SUFFIX, model_tag
from thermogui.station.matching.methods import matcher_for, model_name
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.station.samples.traits import TRAITS
from thermogui.study.cache import checkpoint_folder
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study
from thermogui.study.models import ModelMetadata, StoredModel, digest_of, model_path, save_model
from thermogui.study.records import write_json


@dataclass
class TrainedMethod:
    """What training gave, before any of it is stored."""

    trait: Trait
    method: str
    use_at_desk: bool
    model: StoredModel | None = None
    calibration: ScoreCalibration | None = None
    raised_by: float = 0.0
    lines: list[str] = field(default_factory=list)
    """What was done, for the user."""


def train_method(
    study: Study,
    trait: Trait,
    method: str,
    job: Job,
    *,
    seed: int = 0,
    use_at_desk: bool = False,
    stages: Stages | None = None,
) -> TrainedMethod:
    """Fit and calibrate a method. That writes nothing but the cache: `save_method` stores the result."""
    matcher, calibrator = matcher_for(trait, method), TRAITS[trait].calibrator
    name, trained = model_name(trait, method), TrainedMethod(trait, method, use_at_desk)
    earlier = earlier_stages(study, stages or {}, [matcher], job)
    enrolled = _enrolled(study, trait, matcher, job)
    people = sorted({code for code, _ in enrolled})
    if not people:
        raise ThermoguiError(f"Nobody is enrolled in {study.root}.")
    unseen = [code for code in calibrator.eligible(enrolled) if code not in earlier.codes]
    held_out = _held_out(unseen, calibrator.min_people, seed) if matcher.is_network else set()

    job.report("Fitting", 0, 1)
    kept = (own for (code, _), own in enrolled.items() if code not in held_out)
    classes = [[template for _, template in own] for own in kept]
    training = Training(classes, seed, job, checkpoint_folder(study.root), earlier.of(matcher))
    model = matcher.fit(training)
    digest, trained_on = digest_of(model), sorted(set(people) - held_out)
    if model:
        metadata = ModelMetadata(
            method=name, version=matcher.version, people=trained_on, seed=seed, made_at=now(), sha256=digest
        )
        trained.model, notes = StoredModel(model, metadata), earlier.run_notes(matcher)
        how = f" ({notes})" if notes else ""
        path = model_path(study.root, name)
        trained.lines.append(f"Trained {method} on {len(trained_on)} people{how}: {path}")

    templates = sum(map(len, enrolled.values()))
    probing = held_out if matcher.is_network else set(unseen)
    try:
        impostors = calibrator.impostors(matcher.with_model(model), enrolled, probing, training)
        trained.calibration = fit_tail(impostors, people, model_tag(matcher.version, digest))
    except ThermoguiError as error:
        if not model and not use_at_desk:
            raise
        trained.lines.append(f"No threshold was calibrated. {error}")
    threshold = Threshold(matcher, trained.calibration)
    if trained.calibration:
        trained.raised_by = _excess(threshold, templates)
        trained.lines.append(threshold.basis)
    needed = threshold.at(TARGET_FPIR / templates)
    if np.isfinite(needed):
        trained.lines.append(f"A name needs a score of at least {needed:.3g}.")
    else:
        trained.lines.append("It will name nobody, and only list candidates.")
    return trained


def save_method(study: Study, trained: TrainedMethod) -> list[str]:
    """Store a trained method, inside `study.writing()`, and return lines that say what was done."""
    name = model_name(trained.trait, trained.method)
    calibration_path = model_path(study.root, name, CALIBRATION_SUFFIX)
    if trained.model:
        save_model(study.root, trained.model)
    with study.changing_manifest() as manifest:  # before the calibration, whose loss it guards against
        chosen, renewed = manifest.recognition, {model_path(study.root, name).name, calibration_path.name}
        chosen.missing = [missing for missing in chosen.missing if missing not in renewed]
        if trained.calibration:
            chosen.raised_by[name] = trained.raised_by
        if trained.use_at_desk:
            chosen.use_method(trained.trait, trained.method)
    if trained.calibration:
        make_private_folder(calibration_path.parent)
        write_json(calibration_path, trained.calibration)
    return trained.lines + ([f"The desk now uses {trained.method}."] if trained.use_at_desk else [])


def _enrolled(study: Study, trait: Trait, matcher: Matcher[Any], job: Job) -> Enrolled:
    items = [stored for person in read_catalogue(study).consenting() for stored in person.enrolled(trait)]
    enrolled: Enrolled = defaultdict(list)
    for stored, templates in zip(items, TemplateCache(study, [matcher]).each(items, job), strict=True):
        if templates:
            enrolled[stored.subject, stored.side].append((stored.camera, templates[matcher.template_kind]))
    return enrolled


def _held_out(unseen: list[str], min_people: int, seed: int) -> set[str]:
    """Choose people to calibrate on. A network pushes those whom it knows apart, so they would mislead."""
    count = max(min_people, len(unseen) // 4) if len(unseen) >= 2 * min_people else 0
    return set(np.random.default_rng(seed).permutation(unseen)[:count].tolist())


def _excess(threshold: Threshold, templates: int) -> float:
    """Return how far it lies above the built-in one, in a gallery of one or of ten times this size."""
    rates = TARGET_FPIR, TARGET_FPIR / (10 * templates)
    excess = max(threshold.at(rate) - threshold.matcher.default_threshold(rate) for rate in rates)
    return float(np.ceil(100 * max(0.0, excess)) / 100)
