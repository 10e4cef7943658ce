"""Fitting a method on a study, and calibrating its threshold there."""

from collections import defaultdict
from statistics import mode

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now
from thermogui.core.jobs import Job
from thermogui.files.atomic import make_private_folder
from thermogui.palm.sample import PalmSample
from thermogui.recognition.decision import FALSE_ALARM_RATE
from thermogui.recognition.matcher import Matcher, Template, Training
from thermogui.recognition.threshold import FEWEST_PEOPLE, SiteCalibration, Threshold, fit_tail
from thermogui.station.catalogue import read_catalogue
from thermogui.station.methods import palm_matcher
from thermogui.station.recogniser import CALIBRATION_SUFFIX, model_tag
from thermogui.station.templates import TemplateMaker, checkpoint_folder
from thermogui.study.folder import Study
from thermogui.study.models import ModelFacts, StoredModel, digest_of, model_path, save_model
from thermogui.study.records import write_json
from thermogui.study.sessions import StoredBurst

_Hands = dict[tuple[str, str], list[tuple[StoredBurst, Template]]]
_PROBES_A_HAND = 4


def train_method(
    study: Study, method: str, job: Job, *, seed: int = 0, use_at_desk: bool = False
) -> list[str]:
    """Call it inside `study.writing()`. Returns what was done, in lines for the user."""
    matcher = palm_matcher(method)
    hands = _enrolled_hands(study, matcher, job)
    people = sorted({subject for subject, _ in hands})
    if not people:
        raise ThermoguiError(f"Nobody is enrolled in {study.root}.")
    # A network pushes the people that it knows apart, so only others can show what a stranger scores.
    held_out = (
        max(FEWEST_PEOPLE, len(people) // 4) if matcher.is_network and len(people) >= 2 * FEWEST_PEOPLE else 0
    )
    seen = set(np.random.default_rng(seed).permutation(people)[held_out:].tolist())
    classes = [
        [template for _, template in bursts] for (subject, _), bursts in hands.items() if subject in seen
    ]
    job.report("Fitting", 0, 1)
    model = matcher.fit(Training(classes, seed, job, checkpoint_folder(study)))
    digest, lines = digest_of(model), []
    if model:
        facts = ModelFacts(
            method=method,
            version=matcher.version,
            people=sorted(seen),
            seed=seed,
            made_at=now(),
            sha256=digest,
        )
        save_model(study, StoredModel(model, facts))
        how = f" ({matcher.remark})" if matcher.remark else ""
        lines.append(f"Trained {method} on {len(seen)} people{how}: {model_path(study, method)}")

    strangers = set(people) - seen if matcher.is_network else set(people)
    impostors, probing, camera = _impostor_scores(matcher.using(model), hands, strangers, job)
    try:
        site = fit_tail(impostors, people, probing, camera, model_tag(matcher.version, digest))
    except ThermoguiError as error:
        if not model and not use_at_desk:
            raise
        threshold = Threshold(matcher)
        lines.append(f"No threshold was calibrated. {error}")
    else:
        threshold = Threshold(matcher, site)
        _save_calibration(study, method, threshold, site, sum(map(len, hands.values())))
        lines.append(threshold.basis)
    bar = threshold.at(FALSE_ALARM_RATE / sum(map(len, hands.values())))
    lines.append(
        f"A name needs a score of at least {bar:.3g}." if np.isfinite(bar) else "It will name nobody."
    )
    if use_at_desk:
        study.manifest.recognition.method = method
        study.save_manifest()
        lines.append(f"The desk now uses {method}.")
    return lines


def _enrolled_hands(study: Study, matcher: Matcher[PalmSample], job: Job) -> _Hands:
    bursts = [stored for stored in read_catalogue(study).bursts() if stored.is_enrolled]
    hands: _Hands = defaultdict(list)
    for stored, templates in zip(bursts, TemplateMaker(study, [matcher]).each(bursts, job), strict=True):
        if templates:
            hands[stored.session.subject, str(stored.header.side)].append(
                (stored, templates[matcher.template_kind])
            )
    return hands


def _impostor_scores(
    matcher: Matcher[PalmSample], hands: _Hands, strangers: set[str], job: Job
) -> tuple[Vector, int, str]:
    """The scores, how many people probed, and the study's usual camera, which all probes come from."""
    camera = mode(stored.header.camera for bursts in hands.values() for stored, _ in bursts)
    references = {
        hand: matcher.references([template for _, template in bursts]) for hand, bursts in hands.items()
    }
    scores: list[Vector] = [np.empty(0)]
    probing = set()
    for subject, side in job.each("Calibrating", [hand for hand in hands if hand[0] in strangers]):
        probes = [template for stored, template in hands[subject, side] if stored.header.camera == camera]
        others = [
            one for hand, many in references.items() if hand[0] != subject and hand[1] == side for one in many
        ]
        if probes and others:
            scores.append(matcher.scores(probes[:: -(-len(probes) // _PROBES_A_HAND)], others).ravel())
            probing.add(subject)
    return np.concatenate(scores), len(probing), camera


def _save_calibration(
    study: Study, method: str, threshold: Threshold, site: SiteCalibration, templates: int
) -> None:
    # Over every size that the gallery could have, from one template to ten times what it has.
    rates = FALSE_ALARM_RATE, FALSE_ALARM_RATE / (10 * templates)
    excess = max(threshold.at(rate) - threshold.matcher.floor(rate) for rate in rates)
    study.manifest.recognition.raised_by[method] = float(np.ceil(100 * max(0.0, excess)) / 100)
    study.save_manifest()
    path = model_path(study, method, CALIBRATION_SUFFIX)
    make_private_folder(path.parent)
    write_json(path, site)
