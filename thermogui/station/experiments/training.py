"""Fitting a method on a study, and calibrating it there."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait, now
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.recognition import refitting
from thermogui.recognition.calibration import SiteCalibration
from thermogui.recognition.matcher import Calibrated, Matcher, Model, Training
from thermogui.recognition.refitting import Rehearsal
from thermogui.recognition.trait import DEFAULT_METHOD
from thermogui.station.experiments import rehearsing
from thermogui.station.experiments.outlook import announce_training
from thermogui.station.experiments.pretraining import Stages, earlier_stages
from thermogui.station.experiments.rehearsing import Item
from thermogui.station.experiments.visits import numbered_visits
from thermogui.station.matching.galleries import (
    CALIBRATION_SUFFIX,
    always_adapts,
    model_tag,
    reference_of,
)
from thermogui.station.matching.methods import (
    THERMAL,
    Method,
    in_full,
    is_built_in,
    label_of,
    matcher_for,
    model_name,
    provide_for,
    remembers_people,
    seeks_photos,
)
from thermogui.station.matching.own import trust
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.station.samples.traits import TRAITS
from thermogui.study.cache import checkpoint_folder
from thermogui.study.catalogue import Stored, read_catalogue
from thermogui.study.folder import Study
from thermogui.study.models import (
    ModelMetadata,
    StoredModel,
    digest_of,
    model_path,
    save_calibration,
    save_model,
)

MIN_PEOPLE, MIN_PAIRS = 8, 20
"""To calibrate on: among bursts, and against photos."""


@dataclass
class TrainedMethod:
    """What training gave, before any of it is stored."""

    trait: Trait
    method: Method
    use_at_desk: bool
    model: StoredModel | None = None
    calibrations: dict[str, SiteCalibration] = field(default_factory=dict)
    stricter_by: dict[str, float] = field(default_factory=dict)
    """These two by the name under which the study keeps them."""
    lines: list[str] = field(default_factory=list)
    """What was done, for the user."""


def train_method(
    study: Study,
    trait: Trait,
    method: Method,
    job: Job,
    *,
    seed: int = 0,
    use_at_desk: bool = False,
    stages: Stages | None = None,
) -> TrainedMethod:
    """Fit and calibrate a method. That writes nothing but the cache: `save_method` stores the result."""
    if use_at_desk and not isinstance(method, str):
        raise ThermoguiError(
            "The desk cannot reach an object. Put its class in a file, and name FILE.py:NAME."
        )
    provide_for(trait, [method], job)
    pipeline, matcher = TRAITS[trait], matcher_for(trait, method)
    of_photos, remembers = seeks_photos(trait, method), remembers_people(matcher)
    name, trained = model_name(trait, method), TrainedMethod(trait, method, use_at_desk)
    visits = [pair for pair in numbered_visits(read_catalogue(study), trait) if pair[0].is_accepted]
    pipeline.prepare(job)
    earlier = earlier_stages(study, stages or {}, [matcher], job)
    announce_training(matcher, trait, visits, stages or {}, TemplateCache(study, [matcher]), job)
    items = [one for one in _enrolled(study, visits, matcher, job) if of_photos or not one.reference.is_photo]
    if not (people := _people(items)):
        raise ThermoguiError(f"Nobody is enrolled in {study.root}.")
    eligible, needed = _people([item for item in items if not item.reference.is_photo]), MIN_PEOPLE
    if of_photos:
        eligible, needed = eligible & _people([item for item in items if item.reference.is_photo]), MIN_PAIRS
    unseen = eligible - set(earlier.codes)
    held_out = _held_out(sorted(unseen), needed, seed) if remembers else set()

    job.report("Fitting", 0, 1)
    classes = rehearsing.classes_of([item for item in items if item.reference.subject not in held_out])
    owners, checkpoints = [subject for subject, _ in classes], checkpoint_folder(study.root)
    training = Training(list(classes.values()), seed, job, checkpoints, earlier.of(matcher), owners)
    model = {} if always_adapts(trait, method) else matcher.fit(training)
    if model and of_photos and not eligible:
        lack = f"Nobody has both a photo and a thermal face, so {method} has nothing to be trained on."
        if not use_at_desk:
            raise ThermoguiError(lack)
        trained.lines.append(lack)
        model = {}
    if model:
        trained_on = sorted(people - held_out)
        facts = ModelMetadata(
            method=name,
            version=matcher.version,
            people=trained_on,
            seed=seed,
            made_at=now(),
            sha256=digest_of(model),
        )
        trained.model = StoredModel(model, facts)
        how = f" ({notes})" if (notes := earlier.run_notes(matcher)) else ""
        where = model_path(study.root, name)
        trained.lines.append(
            f"Trained {label_of(trait, method)} on {counted(len(trained_on), 'person')}{how}: {where}"
        )

    fitted, probing = matcher.with_model(model), held_out if remembers else unseen
    if len(probing) < needed:
        rehearsals = []
    elif of_photos:
        rehearsals = rehearsing.against_photos(fitted, items, probing, training)
    else:
        rehearsals = rehearsing.among_bursts(fitted, items, probing, job)
    _calibrate(trained, method, fitted, model, items, rehearsals)
    if pipeline.takes_photos and method == DEFAULT_METHOD:
        bursts = [
            one for one in _enrolled(study, visits, pipeline.burst_matcher, job) if not one.reference.is_photo
        ]
        rehearsals = rehearsing.among_bursts(pipeline.burst_matcher, bursts, _people(bursts), job)
        _calibrate(trained, THERMAL, pipeline.burst_matcher, {}, bursts, rehearsals)
    if not (model or trained.calibrations or use_at_desk or of_photos):
        raise ThermoguiError(" ".join(trained.lines))
    return trained


def save_method(study: Study, trained: TrainedMethod) -> list[str]:
    """Store a trained method, inside `study.writing()`, and return lines that say what was done."""
    names = {model_name(trained.trait, trained.method), *trained.calibrations}
    suffixes = ".safetensors", CALIBRATION_SUFFIX
    renewed = {model_path(study.root, name, suffix).name for name in names for suffix in suffixes}
    method = in_full(trained.trait, trained.method)
    if trained.use_at_desk and not is_built_in(trained.trait, method):
        trust.allow(study, method)
    if trained.model:
        save_model(study.root, trained.model)
    with study.changing_manifest() as manifest:  # before the calibrations, whose loss it guards against
        chosen = manifest.recognition
        chosen.missing = [missing for missing in chosen.missing if missing not in renewed]
        chosen.stricter_by |= trained.stricter_by
        if trained.use_at_desk:
            chosen.use_method(trained.trait, method)
    for name, calibration in trained.calibrations.items():
        save_calibration(model_path(study.root, name, CALIBRATION_SUFFIX), calibration)
    return trained.lines + ([f"The desk now uses {method}."] if trained.use_at_desk else [])


def _calibrate(
    trained: TrainedMethod,
    method: Method,
    matcher: Matcher[Any],
    model: Model,
    items: Sequence[Item],
    rehearsals: Sequence[Rehearsal],
) -> None:
    """Add one gallery's calibration to what was trained, or a line that says why it has none."""
    name, of_photos = model_name(trained.trait, method), seeks_photos(trained.trait, method)
    title = "Photos" if of_photos else f"{trained.trait.capitalize()}s"
    probing, needed = len({one.subject for one in rehearsals}), MIN_PAIRS if of_photos else MIN_PEOPLE
    if probing < needed:
        what = "a photo and a thermal face" if of_photos else f"the same {TRAITS[trained.trait].advice.noun}"
        unseen = ", beside as many to train on" if remembers_people(matcher) else ""
        result = "The built-in one holds." if isinstance(matcher, Calibrated) else "It will name nobody."
        need = f"That needs {what} of {needed} people, from one camera{unseen}."
        trained.lines.append(f"{title}: no calibration was made. {need} {result}")
        return
    built_in = matcher.calibration if isinstance(matcher, Calibrated) else None
    start = built_in or refitting.with_scale(refitting.UNFITTED, rehearsals)
    refitted = refitting.refit(start, rehearsals)
    fitted = refitted.calibration
    trained.calibrations[name] = site = SiteCalibration(
        fitted=fitted,
        people=sorted(_people(items)),
        probing_people=probing,
        camera=rehearsing.usual_camera(items),
        model=model_tag(matcher, model),
        made_at=now(),
    )
    if built_in:
        trained.stricter_by[name] = refitting.stricter_by(
            built_in, [fitted, refitting.with_tail(built_in, rehearsals)]
        )
    trained.lines.append(f"{title}: {site.in_words}")
    if refitted.costs:
        before, after = refitted.costs
        trained.lines.append(
            f"Cllr on {refitted.returning} people, cross-validated: {after:.3f}; unfitted, {before:.3f}."
        )


def _enrolled(
    study: Study, visits: Sequence[tuple[Stored, int]], matcher: Matcher[Any], job: Job
) -> list[Item]:
    made = TemplateCache(study, [matcher]).each([stored for stored, _ in visits], job)
    found = [(*visit, own[matcher.template_kind]) for visit, own in zip(visits, made, strict=True) if own]
    return [Item(reference_of(stored, template), visit, template) for stored, visit, template in found]


def _people(items: Sequence[Item]) -> set[str]:
    return {item.reference.subject for item in items}


def _held_out(unseen: list[str], min_people: int, seed: int) -> set[str]:
    """Choose people to calibrate on. A network pushes those whom it knows apart, so they would mislead."""
    count = max(min_people, len(unseen) // 4) if len(unseen) >= 2 * min_people else 0
    return set(np.random.default_rng(seed).permutation(unseen)[:count].tolist())
