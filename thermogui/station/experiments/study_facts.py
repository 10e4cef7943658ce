"""Who took part in an evaluation, with which cameras, and what was left out, in words."""

import statistics
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.core.words import counted
from thermogui.evaluation.covariates import Value, in_words
from thermogui.station.experiments.covariates import BurstFacts
from thermogui.study.catalogue import Catalogue, Stored
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst

_USUAL_KEYS = ("age", "sex", "gender")
_MAX_VALUES = 6


def participants(study: Study, catalogue: Catalogue, stored: Sequence[Stored]) -> list[str]:
    """Sum up the answers that describe a person, but none that the protocol keeps from being shared."""
    questions = {question.key: question for question in study.manifest.protocol.questions}
    keys = [
        key for key, question in questions.items() if question.share and (question.once or key in _USUAL_KEYS)
    ]
    keys += [key for key in catalogue.answer_keys if key.casefold() in _USUAL_KEYS and key not in questions]
    facts, people = BurstFacts(study, catalogue, stored, Job()), {one.subject for one in stored}
    phrases = []
    for key in keys:
        with suppress(ThermoguiError):  # nobody answered it
            pairs = zip(stored, facts.values(key), strict=True)
            first = {one.subject: value for one, value in reversed(list(pairs)) if value is not None}
            unknown = f"; not known of {len(people) - len(first)}" if len(first) < len(people) else ""
            label = questions[key].label if key in questions else key.capitalize()
            phrases.append(f"{label}: {_summed_up(list(first.values()))}{unknown}")
    return phrases


def cameras(stored: Sequence[Stored]) -> list[str]:
    phrases = []
    bursts = [one for one in stored if isinstance(one, StoredBurst)]
    for camera in dict.fromkeys(one.camera for one in bursts):
        own = [one for one in bursts if one.camera == camera]
        frames = sorted({one.header.frames for one in own})
        fewest = f"{frames[0]} to " if len(frames) > 1 else ""
        extent = f"{counted(len(own), 'burst')} of {fewest}{counted(frames[-1], 'frame')}"
        phrase = f"{camera or 'not stated'}, {extent}"
        with suppress(ThermoguiError, OSError):  # a damaged file is among the notes already
            first = own[0].load()
            rows, columns = first.counts.shape[-2:]
            scale = "in degrees" if first.source.calibration else "uncalibrated"
            kind = "polarimetric" if first.source.polarimetry else scale
            phrase += f" (the first {columns}x{rows} pixels, {kind})"
        phrases.append(phrase)
    return phrases


def exclusions(
    catalogue: Catalogue, trait: Trait, listed: Sequence[Stored], used: Sequence[Stored]
) -> list[str]:
    """Count what is left out. `listed` is all that could be evaluated, and `used` the subset of it."""
    held = [one for person in catalogue.consenting() for one in person.bursts(trait) if one.session.is_visit]
    kept = [one for one in held if not one.exclusion and one.header.rejection is not Rejection.CONTINUATION]
    refused = Counter(
        str(one.header.rejection) for one in used if isinstance(one, StoredBurst) and not one.is_accepted
    )
    reasons = ", ".join(f"{reason.replace('_', ' ')} {count}" for reason, count in refused.most_common())
    expired = sum(one.subject.has_expired for one in catalogue.people.values())
    counts = [
        (expired, "person", "whose consent has ended"),
        (sum(one.exclusion is not None for one in held), "burst", "that an operator excluded"),
        (len(kept) - len({one.header.sha256 for one in kept}), "burst", "with the same frames as another"),
        (len(listed) - len(used), "burst or photo", "outside the subset"),
        (refused.total(), "burst", f"that failed the quality check ({reasons})"),
    ]
    return [f"{counted(count, noun)} {why}" for count, noun, why in counts if count]


def _summed_up(values: list[Value]) -> str:
    numbers = [value for value in values if isinstance(value, float)]
    has_range = len(set(numbers)) > 2
    span = f"{min(numbers):g} to {max(numbers):g}, median {statistics.median(numbers):g}" if has_range else ""
    texts = [value.casefold() for value in values if isinstance(value, str)]
    counts = Counter(texts if has_range else [*map(in_words, numbers), *texts])
    listed = [f"{value} ({count})" for value, count in counts.most_common(_MAX_VALUES)]
    return ", ".join(filter(None, [span, *listed, "and others" if len(counts) > _MAX_VALUES else ""]))
