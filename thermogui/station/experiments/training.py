"""Fitting a method on a study, and calibrating its threshold there."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait, now
from thermogui.core.jobs import Job
from thermogui.files.disk.atomic import make_private_folder
from thermogui.recognition.decision import TARGET_FPIR
from thermogui.recognition.matcher import Matcher, PretrainingStage, Template, Training
from thermogui.recognition.threshold import MIN_PEOPLE, ScoreCalibration, Threshold, fit_tail
from thermogui.station.experiments import pretraining
from thermogui.station.matching.galleries import CALIBRATION_SUFFIX, model_tag
from thermogui.station.matching.methods import matcher_for, stored_as
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.study.cache import checkpoint_folder
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study
from thermogui.study.models import ModelMetadata, StoredModel, digest_of, model_path, save_model
from thermogui.study.records import write_json
from thermogui.study.sessions import StoredBurst

_Classes = dict[tuple[str, str], list[tuple[str, Template]]]
"""By person and side, each template with the camera that took it."""
_PROBES_A_HAND = 4


def train_method(
    study: Study,
    trait: Trait,
    method: str,
    job: Job,
    *,
    seed: int = 0,
    use_at_desk: bool = False,
    stages: Mapping[PretrainingStage, Path] | None = None,
) -> list[str]:
    """Call it inside `study.writing()`. Returns what was done, in lines for the user."""
    matcher = matcher_for(trait, method)
    name = stored_as(trait, method)
    earlier = pretraining.earlier_stages(study, stages or {}, [matcher], job)
    classes = _enrolled(study, trait, matcher, job)
    people = sorted({subject for subject, _ in classes})
    if not people:
        raise ThermoguiError(f"Nobody is enrolled in {study.root}.")
    by_person = {subject: [template for _, template in own] for (subject, _), own in classes.items()}
    unseen = [
        p
        for p in (people if trait is Trait.PALM else pretraining.pairs_among(by_person))
        if p not in earlier.codes
    ]
    fewest = MIN_PEOPLE if trait is Trait.PALM else pretraining.MIN_PAIRS
    # A network pushes the people that it knows apart, so only others can show what a stranger scores.
    count = max(fewest, len(unseen) // 4) if matcher.is_network and len(unseen) >= 2 * fewest else 0
    held_out = set(np.random.default_rng(seed).permutation(unseen)[:count].tolist())

    job.report("Fitting", 0, 1)
    seen = [
        [template for _, template in own] for (subject, _), own in classes.items() if subject not in held_out
    ]
    training = Training(seen, seed, job, checkpoint_folder(study.root), earlier.of(matcher))
    model = matcher.fit(training)
    digest, lines = digest_of(model), []
    if model:
        saw = sorted(set(people) - held_out)
        facts = ModelMetadata(
            method=name, version=matcher.version, people=saw, seed=seed, made_at=now(), sha256=digest
        )
        save_model(study.root, StoredModel(model, facts))
        how = (
            f" ({run_notes})"
            if (run_notes := "; ".join(filter(None, [matcher.run_notes, earlier.run_notes])))
            else ""
        )
        lines.append(f"Trained {method} on {len(saw)} people{how}: {model_path(study.root, name)}")

    strangers = held_out if matcher.is_network else set(unseen)
    fitted = matcher.with_model(model)
    templates = sum(map(len, classes.values()))
    try:
        if trait is Trait.PALM:
            impostors, probing, camera = _impostor_scores(fitted, classes, strangers, job)
        else:
            refit = None if matcher.is_network else replace(training, classes=[])
            impostors, probing, camera = pretraining.impostor_scores(fitted, by_person, strangers, refit, job)
        site = fit_tail(impostors, people, probing, camera, model_tag(matcher.version, digest))
    except ThermoguiError as error:
        if not model and not use_at_desk:
            raise
        threshold = Threshold(matcher)
        lines.append(f"No threshold was calibrated. {error}")
    else:
        threshold = Threshold(matcher, site)
        _save_calibration(study, name, threshold, site, templates)
        lines.append(threshold.basis)
    bar = threshold.at(TARGET_FPIR / templates)
    lines.append(
        f"A name needs a score of at least {bar:.3g}." if np.isfinite(bar) else "It will name nobody."
    )

    chosen = study.manifest.recognition
    renewed = {model_path(study.root, name, suffix).name for suffix in (".safetensors", CALIBRATION_SUFFIX)}
    chosen.missing = [missing for missing in chosen.missing if missing not in renewed]
    if use_at_desk:
        setattr(chosen, "method" if trait is Trait.PALM else "face_method", method)
        lines.append(f"The desk now uses {method}.")
    study.save_manifest()
    return lines


def _enrolled(study: Study, trait: Trait, matcher: Matcher[Any], job: Job) -> _Classes:
    items = [stored for person in read_catalogue(study).consenting() for stored in person.enrolled(trait)]
    classes: _Classes = defaultdict(list)
    for stored, templates in zip(items, TemplateCache(study, [matcher]).each(items, job), strict=True):
        header = stored.header if isinstance(stored, StoredBurst) else None
        if templates:
            owner = stored.subject, str(header and header.side)
            classes[owner].append((header.camera if header else "", templates[matcher.template_kind]))
    return classes


def _impostor_scores(
    matcher: Matcher[Any], hands: _Classes, strangers: set[str], job: Job
) -> tuple[Vector, int, str]:
    """The scores, how many people probed, and the study's usual camera, which all probes come from."""
    usual = mode(camera for bursts in hands.values() for camera, _ in bursts)
    references = {
        hand: matcher.references([template for _, template in bursts]) for hand, bursts in hands.items()
    }
    scores: list[Vector] = [np.empty(0)]
    probing = set()
    for subject, side in job.each("Calibrating", [hand for hand in hands if hand[0] in strangers]):
        probes = [template for camera, template in hands[subject, side] if camera == usual]
        others = [
            one for hand, many in references.items() if hand[0] != subject and hand[1] == side for one in many
        ]
        if probes and others:
            scores.append(matcher.scores(probes[:: -(-len(probes) // _PROBES_A_HAND)], others).ravel())
            probing.add(subject)
    return np.concatenate(scores), len(probing), usual


def _save_calibration(
    study: Study, name: str, threshold: Threshold, site: ScoreCalibration, templates: int
) -> None:
    # Over every size that the gallery could have, from one template to ten times what it has.
    rates = TARGET_FPIR, TARGET_FPIR / (10 * templates)
    excess = max(threshold.at(rate) - threshold.matcher.default_threshold(rate) for rate in rates)
    study.manifest.recognition.raised_by[name] = float(np.ceil(100 * max(0.0, excess)) / 100)
    study.save_manifest()
    path = model_path(study.root, name, CALIBRATION_SUFFIX)
    make_private_folder(path.parent)
    write_json(path, site)
