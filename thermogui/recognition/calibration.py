"""How a method's scores become log-likelihood ratios: built in, or as a study has measured it."""

from typing import Annotated

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field, FiniteFloat

from thermogui.core.arrays import Vector

_Positive = Annotated[FiniteFloat, Field(gt=0)]
_STRENGTHS = np.arange(0, 12.1, 0.5)


class Cue(BaseModel, frozen=True):
    """One of the raw scores that a matcher gives, and what other people usually score on it."""

    name: str
    weight: FiniteFloat
    """Of its deviation from `mean`, in units of `spread`. The weighted sum has a spread of about 1."""
    mean: FiniteFloat
    spread: _Positive
    """The standard deviation that is left once the probe's and the reference's own levels are taken out."""
    highest_weight: FiniteFloat = 10
    """No study's calibration gives it more."""


class Calibration(BaseModel, frozen=True):
    """What impostors and mates score, once their scores are normalised against a cohort."""

    cues: tuple[Cue, ...] = Field(min_length=1)
    tail: _Positive
    """The degrees of freedom of the impostors' t distribution. With fewer, look-alikes are more common."""
    separation: FiniteFloat
    """How many deviations above the impostors a mate scores, on average."""
    separation_spread: _Positive
    """How much that varies: one person's pattern lasts, and another's is gone in an hour."""
    is_fitted_on_cohort: bool = False
    """The matcher has seen the cohort, whose scores therefore spread less than strangers' do."""

    @property
    def raw_weights(self) -> Vector:
        return np.array([cue.weight / cue.spread for cue in self.cues])

    def log_ratios(self, deviations: Vector) -> Vector:
        """Return how much likelier each standard normal deviation is for a mate than for an impostor.

        A mate's is taken to be the impostors' plus a strength that is never negative. So the ratio only
        rises with the deviation, and averages 1 over impostors even where the strengths are misjudged.
        """
        each = deviations[..., None] * _STRENGTHS - _STRENGTHS**2 / 2
        ratios: Vector = np.logaddexp.reduce(each + np.log(self._shares), axis=-1)
        return ratios

    @property
    def prospect(self) -> tuple[float, float]:
        """Return the mean and the standard deviation of the log-likelihood ratio that a mate will get."""
        ratios = self.log_ratios(_STRENGTHS)
        mean = float(self._shares @ ratios)
        return mean, float(np.sqrt(self._shares @ (ratios - mean) ** 2))

    @property
    def _shares(self) -> Vector:
        density = np.exp(-(((_STRENGTHS - self.separation) / self.separation_spread) ** 2) / 2) + 1e-12
        shares: Vector = density / density.sum()
        return shares


class SiteCalibration(BaseModel):
    """A calibration that was fitted on a study's own people."""

    fitted: Calibration
    people: list[str]
    """Whose data it saw."""
    probing_people: int
    camera: str
    model: str
    """The method's version and model, without which it means nothing."""
    made_at: AwareDatetime

    @property
    def in_words(self) -> str:
        return f"Calibrated here on {self.probing_people} people and {self.camera}, {self.made_at:%Y-%m-%d}."
