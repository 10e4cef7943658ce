"""The interface of a trait. Code above `palm/` and `face/` knows a trait only through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, Generic, Protocol, TypeVar

from thermogui.core.arrays import Image, Points
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Frame, Side, Source, Surface, Trait
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.imaging.measuring import Outline
from thermogui.recognition.crop import Cutting
from thermogui.recognition.matcher import Matcher, Template

DEFAULT_METHOD = "default"
Method = tuple[type[Any], dict[str, object]]
"""A matcher's class, and those of its options that the method's name fixes."""
SiblingTemplates = Callable[[Matcher[Any]], list[Template]]


class Located(Protocol):
    """A palm or a face, where it lies in a picture."""

    @property
    def centre(self) -> Points: ...
    @property
    def size_px(self) -> float: ...
    @property
    def side(self) -> Side | None:
        """The outline's, read as a palm. `TraitPipeline.side_of` gives the person's."""

    @property
    def landmarks(self) -> Points: ...


class Placement(Protocol):
    """A hand or a face in one frame, to measure its parts."""

    @property
    def extent(self) -> int:
        """The more of its parts have a place, the higher."""

    def outline_of(self, part: str) -> Outline | None:
        """Return where a part lies, or None where that is not sure."""


class Follower(Protocol):
    """Takes the plain frames of one sequence, forwards or backwards. A shallow copy goes on by itself."""

    def follow(self, frame: Frame) -> Placement | None: ...


class Sample(Protocol):
    """A presentation that passed the quality check, with its frames registered and averaged."""

    @property
    def trait(self) -> Trait: ...
    @property
    def picture(self) -> Image: ...
    @property
    def found(self) -> Located: ...
    @property
    def camera(self) -> str | None: ...
    @property
    def is_calibrated(self) -> bool:
        """Whether the picture is in kelvin. Otherwise it is only contrast."""


_Found = TypeVar("_Found", bound=Located, covariant=True)
_Located = TypeVar("_Located", bound=Located)
_Sample = TypeVar("_Sample", bound=Sample)


@dataclass(frozen=True, eq=False)
class Detection(Generic[_Found]):
    """What one frame shows. A usable one has no rejection, and a refused one may still have been found."""

    found: _Found | None
    rejection: Rejection | None


@dataclass(frozen=True, eq=False)
class Hints:
    """What is known of a burst before it is checked."""

    side: Side | None = None
    """The hand that was asked for."""
    landmarks: Points | None = None
    """As an operator placed them on the key frame."""
    detections: Sequence[Detection[Any]] = ()
    """Of its frames, where they were located as they came."""


@dataclass(frozen=True, eq=False)
class Description:
    """A palm or a face, for people to see."""

    caption: str
    phrase: str
    """To stand within a sentence."""
    facts: Mapping[str, object]
    """For `inspect --json`."""
    curves: Sequence[Points] = ()
    """To draw over the picture: the outline, and then a guide."""


@dataclass(frozen=True, eq=False)
class Picture:
    """One step of recognition. It is NaN where it shows nothing."""

    title: str
    values: Image
    palette: str


@dataclass(frozen=True)
class Advice:
    """What to tell the person, and what to call what they show."""

    noun: str
    show: str
    withdraw: str
    absent: Rejection
    moving: Rejection


@dataclass(frozen=True)
class SamePerson:
    """What counts as the same person staying at the desk. docs/desk.md has the measurements behind it."""

    size_px: int
    """The size at which frames are compared."""
    likeness: float
    score_for_name: float
    """Between two probes, for a name to stay."""
    score_for_turn: float
    """For a turn without a name to go on. It is lower, since a new turn is a new search."""


class TraitPipeline(ABC, Generic[_Located, _Sample]):
    """How one trait is located, checked, aligned and described. Safe to call from any thread."""

    trait: Trait
    advice: Advice
    same_person: SamePerson
    methods: Mapping[str, Method]
    burst_matcher: Matcher[_Sample]
    """Compares bursts with each other, and needs no training."""
    quick_matchers: Sequence[Matcher[_Sample]] = ()
    """Those of `table_rows` whose templates cost so much less than a sample that enrolling keeps them too."""
    takes_photos = False
    """Photos form a second gallery, which `methods` search while `burst_matcher` searches the bursts.

    A method for photos that has no stored model is fitted on whoever is enrolled.
    """
    is_quick = True
    """`locate` keeps up with the camera, so every frame is located."""

    parts: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """What a `follower` places, in named groups."""

    def follower(self, *, keeps_to_one: bool) -> Follower:
        """Return a new one. If it `keeps_to_one`, it never goes on with the person's other hand."""
        raise ThermoguiError(f"No part of a {self.trait} can be followed.")

    def prepare(self, job: Job) -> None:
        """Load what the trait needs, so that a first download can show its progress."""
        return

    def showing(self, surface: Surface) -> "TraitPipeline[_Located, _Sample]":
        """Return the pipeline whose sides and words are those of this surface. It finds and matches alike."""
        return self

    def side_of(self, found: _Located) -> Side | None:
        """Return which of the person's hands it is."""
        return found.side

    def key_frame(self, frames: int) -> int:
        """Return the frame that stands for a burst."""
        return 0

    def has_moved(self, before: _Located, after: _Located, elapsed_s: float) -> bool:
        return False

    def score_between(self, first: Template, later: Template) -> float:
        """Compare two probes with each other. That searches no gallery, and so can name nobody."""
        return float(self.burst_matcher.scores([later], self.burst_matcher.references([first]))[0, 0])

    def table_rows(self, veins: Path | None) -> list[str]:
        """Return the methods that an evaluation runs unless told others."""
        return [DEFAULT_METHOD]

    @abstractmethod
    def locate(
        self, frame: Frame, *, is_live: bool = False, near: _Located | None = None
    ) -> Detection[_Located]:
        """Search a plain frame. A live one may get a quicker search, starting `near` the last find."""

    @abstractmethod
    def check(self, burst: Burst, hints: Hints) -> _Sample | Rejection:
        """Run the quality check on a whole burst, and average its frames."""

    @abstractmethod
    def as_probe(self, sample: _Sample, source: Source) -> _Sample | Rejection:
        """Ready a sample for a search, unless its heat is not plausibly alive."""

    @abstractmethod
    def align(self, sample: _Sample, side_px: int) -> tuple[Image, Image, Points]:
        """Return the picture upright in a square, where its skin is, and the middle of its pattern."""

    @abstractmethod
    def cutting(self, sample: _Sample) -> Cutting:
        """Return where the crop lies that other people's methods are given."""

    @abstractmethod
    def preview(self, sample: _Sample) -> Image:
        """Return what the default method compares, upright and from 0 to 1."""

    @abstractmethod
    def describe(self, found: _Located) -> Description: ...

    @abstractmethod
    def intermediates(self, sample: _Sample, siblings: SiblingTemplates) -> list[Picture]:
        """Return each step of recognition. `siblings` gives the templates of all bursts of the same hand."""
