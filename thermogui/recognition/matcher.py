"""The seam that every palm and face method plugs into."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeVar

from numpy.typing import NDArray

from thermogui.core.arrays import Vector

Template = Mapping[str, NDArray[Any]]
Sample_contra = TypeVar("Sample_contra", contravariant=True)


class Matcher(Protocol[Sample_contra]):
    """Turns a trait's checked samples into templates, and compares them. Safe to call from any thread.

    Templates are only ever a cache: change `version` with anything that changes them, and they are
    rebuilt from the stored frames.
    """

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> int: ...

    @property
    def lead(self) -> float:
        """How far the best person's score must be ahead of the next person's."""

    def template(self, sample: Sample_contra) -> Template: ...

    def scores(self, probe: Template, references: Sequence[Template]) -> Vector:
        """One finite score a reference; higher is more alike."""

    def floor(self, false_match_rate: float) -> float:
        """A cautious score that a stranger exceeds, against one reference, at most this often."""
