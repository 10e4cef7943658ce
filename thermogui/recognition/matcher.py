"""The seam that every palm and face method plugs into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from numpy.typing import NDArray

from thermogui.core.arrays import Vector
from thermogui.core.jobs import Job

Template = Mapping[str, NDArray[Any]]
Model = Mapping[str, NDArray[Any]]
Sample_contra = TypeVar("Sample_contra", contravariant=True)


@dataclass(frozen=True)
class Training:
    """All that a method may learn from."""

    classes: Sequence[Sequence[Template]]
    """The templates of each hand."""
    seed: int = 0
    job: Job = field(default_factory=Job)
    checkpoints: Path | None = None
    """A folder in which long work may keep its place."""


class Matcher(Protocol[Sample_contra]):
    """Turns a trait's checked samples into templates, and compares them. Safe to call from any thread.

    `template` needs no model. `references` and `scores` are called on what `using` returns.
    """

    @property
    def version(self) -> int:
        """Change it with anything that changes scores. Models and thresholds of another are not used."""

    @property
    def template_kind(self) -> str:
        """Names the cache, and so includes a version: a new name rebuilds templates from the frames."""

    @property
    def is_network(self) -> bool:
        """Slow to fit, and it remembers the people that it was fitted on."""

    @property
    def remark(self) -> str:
        """What a reader of its error rates must know about how it was run."""

    @property
    def lead(self) -> float:
        """How far the best person's score must be ahead of the next person's."""

    def template(self, sample: Sample_contra) -> Template: ...

    def fit(self, training: Training) -> Model:
        """Empty where there is nothing to learn."""

    def using(self, model: Model) -> Self: ...

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        """What the gallery holds for one hand, one for each of its templates."""

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        """Probes x references, all finite; higher is more alike."""

    def floor(self, false_match_rate: float) -> float:
        """A cautious score that a stranger exceeds, against one reference, at most this often.

        Infinite where none is known, so that the method names nobody until it is calibrated.
        """
