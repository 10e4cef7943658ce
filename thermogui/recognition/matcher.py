"""The interface that every recognition method implements."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Vector
from thermogui.core.frames import Side
from thermogui.core.jobs import Job
from thermogui.recognition.calibration import Calibration

LARGEST_SCORE = 1e30  # they are kept as float32
Template = Mapping[str, NDArray[Any]]
Model = Mapping[str, NDArray[Any]]
Rows = NDArray[np.intp]
Sample_contra = TypeVar("Sample_contra", contravariant=True)


@dataclass(frozen=True)
class Reference:
    """Whose burst or photo an enrolled template is."""

    subject: str
    key: str
    side: Side | None = None
    camera: str = ""
    is_photo: bool = False
    frame_size: str = ""
    """It tells cameras apart where files name none."""


@dataclass(frozen=True)
class Training:
    """All that a method may learn from."""

    classes: Sequence[Sequence[Template]]
    """The templates of each class, such as one hand of one person."""
    seed: int = 0
    job: Job = field(default_factory=Job)
    checkpoints: Path | None = None
    """A folder in which long work may keep its place."""
    earlier: Mapping[str, Sequence[Sequence[Template]]] = field(default_factory=dict)
    """The classes of other studies to pretrain on, by the name of the stage."""
    people: Sequence[str] = ()
    """Whose each class is, where one person may have several."""
    memo: dict[Hashable, Any] = field(default_factory=dict)
    """Shared by the fits of one evaluation, to save repeating work. It must change no fit's result."""


@dataclass(frozen=True)
class Workload:
    """How much a matcher is about to be given."""

    fits: Sequence[int]
    """How many bursts and photos each of its fits learns from."""
    compared: int
    """How many it then compares, after all fits together."""
    classes: int
    """How many hands, or people with both a photo and a thermal face, a fit learns from."""
    frames: int = 1
    """In a usual burst."""
    is_polarimetric: bool = False
    stages: Collection[str] = ()


class Matcher(Protocol[Sample_contra]):
    """Turns a trait's checked samples into templates, and compares them. Safe to call from any thread.

    `template` needs no model. `references` and `scores` are called on what `with_model` returns.
    """

    @property
    def version(self) -> int:
        """Change it with anything that changes scores. Models and calibrations of another are not used."""

    @property
    def template_kind(self) -> str:
        """Names the cache, and so includes a version: a new name rebuilds templates from the frames."""

    @property
    def is_network(self) -> bool:
        """Slow to fit, and it remembers the people that it was fitted on."""

    @property
    def run_notes(self) -> str:
        """What a reader of its error rates must know about how it was run."""

    def template(self, sample: Sample_contra) -> Template: ...

    def fit(self, training: Training) -> Model:
        """Return the fitted model, which is empty where there is nothing to learn."""

    def with_model(self, model: Model) -> Self: ...

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        """Return what the gallery holds for one hand or face, one for each of its templates."""

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        """Return probes x references, all finite; higher is more alike."""


@runtime_checkable
class Calibrated(Protocol):
    """A matcher that comes with a calibration, and so can name people before a study has made its own."""

    @property
    def calibration(self) -> Calibration: ...

    def cues(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        """Return probes x references x the calibration's cues, all finite."""


@runtime_checkable
class Pairwise(Calibrated, Protocol):
    """A matcher whose cues depend only on the two templates, so that an evaluation needs each pair once."""

    def scores_from(self, cues: Vector, references: Sequence[Template]) -> Vector:
        """Return the `scores` that these `cues` give."""


def cues_of(matcher: Matcher[Any], probes: Sequence[Template], references: Sequence[Template]) -> Vector:
    """Return probes x references x cues. A matcher without a calibration has one cue: its score."""
    if isinstance(matcher, Calibrated):
        return matcher.cues(probes, references)
    return np.nan_to_num(matcher.scores(probes, references))[..., None]


@runtime_checkable
class Remembering(Protocol):
    """A matcher that can save repeating its work on templates, if it is given a `Training.memo`."""

    def with_memo(self, memo: dict[Hashable, Any]) -> Matcher[Any]: ...


@runtime_checkable
class Explaining(Protocol):
    """A matcher that can say where two samples agreed."""

    def agreement(self, probe: Template, reference: Template) -> Vector:
        """Return a cosine for each cell of a grid over the sample's preview."""


@runtime_checkable
class Choosing(Protocol):
    """A matcher that chooses parameters as it is fitted, which a paper must state."""

    def chosen(self) -> str:
        """Return in words what its model holds."""


def chosen_by(matcher: Matcher[Any]) -> str:
    return matcher.chosen() if isinstance(matcher, Choosing) else ""


@runtime_checkable
class ClosedSet(Protocol):
    """A matcher that is trained as a classifier, and so has scores of its own for those it was trained on."""

    def scores_and_class_scores(
        self, probes: Sequence[Template], references: Sequence[Template]
    ) -> tuple[Vector, Vector]:
        """Return `scores`, and probes x the classes that it was fitted on. Those must never name anyone."""


@runtime_checkable
class Slow(Matcher[Any], Protocol):
    """A matcher whose training is worth a warning."""

    def seconds_for(self, workload: Workload, job: Job) -> float:
        """Estimate the work's time at most, by timing a little of it. It is 0 where `fit` would refuse."""


class Index(Protocol):
    """Templates by row number, packed for searching. Searches may overlap each other, but never a change."""

    def put(self, row: int, owner: Hashable, template: Template) -> None:
        """Add a template. Rows come in order, and `owner` tells one hand or face from another."""

    def drop(self, row: int) -> None: ...

    def table(self, probes: Sequence[Template], rows: Rows) -> Vector:
        """Return probes x rows x cues."""

    def search(self, probe: Template, rows: Rows, required_rows: Rows) -> tuple[Rows, Vector]:
        """Return all of `rows` that could be among the best and all of `required_rows`, with their cues."""


@runtime_checkable
class Indexed(Protocol):
    """A matcher with a quicker way to search than to score every template."""

    def index(self) -> Index: ...
