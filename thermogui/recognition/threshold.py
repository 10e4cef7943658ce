"""The score that a name needs: a method's cautious floor, or what a site has measured on its own people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field

from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now
from thermogui.recognition.matcher import Matcher

MIN_PEOPLE = 8
ENOUGH_TO_LOWER = 30
_TAIL_SHARE, _SMALLEST_TAIL = 0.02, 25
# A threshold from a few dozen people's scores names far more strangers than those scores promise.
_CAUTION_WITH_FEW, _CAUTION_WITH_ENOUGH = 20, 4
_MAX_LOWERED_LEADS = 1.0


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


def fit_tail(
    impostors: Vector, people: Sequence[str], probing_people: int, camera: str, model: str
) -> ScoreCalibration:
    if probing_people < MIN_PEOPLE or len(impostors) < 2 * _SMALLEST_TAIL:
        raise ThermoguiError(
            f"A threshold needs the same hand of at least {MIN_PEOPLE} people, from one camera, that the "
            f"method was not trained on. There are {probing_people}."
        )
    count = max(_SMALLEST_TAIL, round(_TAIL_SHARE * len(impostors)))
    start, *tail = np.sort(impostors)[-count - 1 :].tolist()
    return ScoreCalibration(
        tail_start=start,
        tail_share=count / len(impostors),
        tail_scale=float(np.mean(tail)) - start,
        people=sorted(people),
        probing_people=probing_people,
        camera=camera,
        model=model,
        made_at=now(),
    )


@dataclass(frozen=True)
class Threshold:
    matcher: Matcher[Any]
    calibration: ScoreCalibration | None = None
    raised_by: float = 0.0
    """Added to the floor where no calibration applies, because an earlier one found the floor too low."""

    @property
    def min_margin(self) -> float:
        return self.matcher.min_margin

    def at(self, false_match_rate: float) -> float:
        floor = self.matcher.default_threshold(false_match_rate)
        if self.calibration is None:
            return floor + self.raised_by
        may_lower = self.calibration.probing_people >= ENOUGH_TO_LOWER
        lowest = -np.inf if np.isinf(floor) else floor - may_lower * _MAX_LOWERED_LEADS * self.min_margin
        return max(self.calibration.at(false_match_rate), lowest)

    @property
    def basis(self) -> str:
        if site := self.calibration:
            return (
                f"Calibrated here on {site.probing_people} people and {site.camera}, {site.made_at:%Y-%m-%d}."
            )
        if np.isinf(self.matcher.default_threshold(0.01)):
            return "Not calibrated for this camera, so nobody is named."
        return "The built-in threshold" + (", raised by an earlier calibration." if self.raised_by else ".")
