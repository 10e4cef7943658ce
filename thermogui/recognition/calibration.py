"""The match threshold: a method's cautious default, or what a site has measured on its own people."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any, Protocol

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field

from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Side, now
from thermogui.recognition.matcher import Matcher, Template, Training

MIN_PEOPLE = 8
ENOUGH_TO_LOWER = 30
_TAIL_SHARE, _MIN_TAIL = 0.02, 25
# A threshold from a few dozen people's scores accepts far more impostors than those scores promise.
_CAUTION_WITH_FEW, _CAUTION_WITH_ENOUGH = 20, 4
_MAX_LOWERED_MARGINS = 1.0
_MAX_PROBES_EACH = 4

Enrolled = dict[tuple[str, Side | None], list[tuple[str, Template]]]
"""By person and side, each template with the camera that took it."""


class ScoreCalibration(BaseModel):
    """The upper tail of impostor scores, as an exponential. That is heavier than the true tail."""

    tail_start: float
    tail_share: float = Field(gt=0, le=1)
    tail_scale: float = Field(ge=0)
    people: list[str]
    """Whose data it saw."""
    probing_people: int
    camera: str
    model: str
    """The method's version and model, without which it means nothing."""
    made_at: AwareDatetime

    def at(self, false_match_rate: float) -> float:
        caution = _CAUTION_WITH_ENOUGH if self.probing_people >= ENOUGH_TO_LOWER else _CAUTION_WITH_FEW
        return self.tail_start + self.tail_scale * float(np.log(self.tail_share * caution / false_match_rate))


@dataclass(frozen=True, eq=False)
class Impostors:
    """Scores between different people, with how many of them probed and the camera that they used."""

    scores: Vector
    probing_people: int
    camera: str


class Calibrator(Protocol):
    """Makes the impostor scores that suit a trait's methods."""

    min_people: int

    def eligible(self, enrolled: Enrolled) -> list[str]:
        """Return the people who could probe."""

    def impostors(
        self, matcher: Matcher[Any], enrolled: Enrolled, probing: set[str], training: Training
    ) -> Impostors: ...


class BurstCalibrator:
    """Scores bursts from the study's usual camera against the same side of other people."""

    min_people = MIN_PEOPLE

    def eligible(self, enrolled: Enrolled) -> list[str]:
        return sorted({code for code, _ in enrolled})

    def impostors(
        self, matcher: Matcher[Any], enrolled: Enrolled, probing: set[str], training: Training
    ) -> Impostors:
        usual = mode(camera for own in enrolled.values() for camera, _ in own)
        references = {key: matcher.references([one for _, one in own]) for key, own in enrolled.items()}
        scores: list[Vector] = [np.empty(0)]
        probed = set()
        for code, side in training.job.each("Calibrating", [key for key in enrolled if key[0] in probing]):
            probes = [template for camera, template in enrolled[code, side] if camera == usual]
            rivals = (own for key, own in references.items() if key[0] != code and key[1] == side)
            others = [reference for own in rivals for reference in own]
            if probes and others:
                step = math.ceil(len(probes) / _MAX_PROBES_EACH)
                scores.append(matcher.scores(probes[::step], others).ravel())
                probed.add(code)
        return Impostors(np.concatenate(scores), len(probed), usual)


def fit_tail(found: Impostors, people: Sequence[str], model: str) -> ScoreCalibration:
    impostors, probing_people = found.scores, found.probing_people
    if probing_people < MIN_PEOPLE or len(impostors) < 2 * _MIN_TAIL:
        raise ThermoguiError(
            f"A threshold needs the same hand of at least {MIN_PEOPLE} people, from one camera, that the "
            f"method was not trained on. There are {probing_people}."
        )
    count = max(_MIN_TAIL, round(_TAIL_SHARE * len(impostors)))
    start, *tail = np.sort(impostors)[-count - 1 :].tolist()
    return ScoreCalibration(
        tail_start=start,
        tail_share=count / len(impostors),
        tail_scale=float(np.mean(tail)) - start,
        people=sorted(people),
        probing_people=probing_people,
        camera=found.camera,
        model=model,
        made_at=now(),
    )


@dataclass(frozen=True)
class Threshold:
    """The score that a match needs, at any false match rate."""

    matcher: Matcher[Any]
    calibration: ScoreCalibration | None = None
    raised_by: float = 0.0
    """Added to the default where no calibration applies, because an earlier one found that too low."""

    @property
    def min_margin(self) -> float:
        return self.matcher.min_margin

    def at(self, false_match_rate: float) -> float:
        default = self.matcher.default_threshold(false_match_rate)
        if self.calibration is None:
            return default + self.raised_by
        lowest = -np.inf if np.isinf(default) else default
        if self.calibration.probing_people >= ENOUGH_TO_LOWER:
            lowest -= _MAX_LOWERED_MARGINS * self.min_margin
        return max(self.calibration.at(false_match_rate), lowest)

    @property
    def basis(self) -> str:
        if site := self.calibration:
            day = f"{site.made_at:%Y-%m-%d}"
            return f"Calibrated here on {site.probing_people} people and {site.camera}, {day}."
        if np.isinf(self.matcher.default_threshold(0.01)):
            return "Not calibrated for this camera, so nobody is named."
        return "The built-in threshold" + (", raised by an earlier calibration." if self.raised_by else ".")
