"""The table of traits, and the way from a burst to a checked sample."""

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any

from thermogui.core.frames import Burst, Trait
from thermogui.core.rejection import Rejection
from thermogui.recognition.trait import Hints, Sample, TraitPipeline

_Pipeline = TraitPipeline[Any, Any]
_MAKERS = {
    Trait.PALM: "palm.trait:PalmPipeline",
    Trait.FACE: "station.samples.faces:face_pipeline",
}
"""What makes each trait's pipeline. By name, so that work on one trait does not load the others."""


class _Pipelines(Mapping[Trait, _Pipeline]):
    def __getitem__(self, trait: Trait) -> _Pipeline:
        return _made(_MAKERS[trait])

    def __iter__(self) -> Iterator[Trait]:
        return iter(_MAKERS)

    def __len__(self) -> int:
        return len(_MAKERS)


@cache
def _made(maker: str) -> _Pipeline:
    pipeline: _Pipeline = resolve_name(f"thermogui.{maker}")()
    return pipeline


TRAITS = _Pipelines()


def sample_burst(burst: Burst, trait: Trait, hints: Hints | None = None) -> Sample | Rejection:
    sample: Sample | Rejection = TRAITS[trait].check(burst, hints or Hints())
    return sample


def sample_probe(burst: Burst, trait: Trait, hints: Hints | None = None) -> Sample | Rejection:
    """Check a burst for a search, which also requires that its heat is plausibly alive."""
    sample = sample_burst(burst, trait, hints)
    return sample if isinstance(sample, Rejection) else TRAITS[trait].as_probe(sample, burst.source)
