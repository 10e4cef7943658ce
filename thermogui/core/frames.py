"""What a camera or a file delivers."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Counts, Image, Vector
from thermogui.core.planck import Radiometry
from thermogui.core.polarisation import Polarimetry

DEFAULT_FRAMES = 10
DEFAULT_FPS = 6.3
SLOWEST_FPS, FASTEST_FPS = 1.0, 60.0
MAX_FRAMES = 500
MAX_SIDE_PX = 4096
NEUTRAL = "neutral"
"""The expression of a face at rest."""

Setting = bool | int | float | str


class Origin(StrEnum):
    """Whether frames show real people. A study holds one kind only."""

    REAL = "real"
    SIMULATED = "simulated"


class Side(StrEnum):
    """Which hand."""

    LEFT = "left"
    RIGHT = "right"

    @property
    def other(self) -> "Side":
        return Side.RIGHT if self is Side.LEFT else Side.LEFT


class Surface(StrEnum):
    """Which face of a hand is towards the camera. A study holds one kind only."""

    PALM = "palm"
    BACK = "back"

    @property
    def plural(self) -> str:
        return "palms" if self is Surface.PALM else "backs of hands"


class Trait(StrEnum):
    """What is recognised, by the name that files and commands use."""

    PALM = "palm"
    FACE = "face"

    @property
    def has_sides(self) -> bool:
        return self is Trait.PALM

    def in_words(self, surface: Surface, side: Side | None = None) -> str:
        """Return what is shown, such as "face", "left palm" or "back of left hand"."""
        which = f"{side} " if side else ""
        return f"back of {which}hand" if self.has_sides and surface is Surface.BACK else f"{which}{self}"


DEFAULT_TRAIT = Trait.PALM


@dataclass(frozen=True)
class Source:
    """Where counts came from and what they mean. It travels with them through recording and replay."""

    camera: str
    origin: Origin
    calibration: Radiometry | None
    settings: Mapping[str, Setting] = field(default_factory=dict)
    polarimetry: Polarimetry | None = None


@dataclass(frozen=True)
class Clip:
    """A replayed frame's place in its recorded burst, so that no new burst straddles two of them."""

    number: int
    index: int
    length: int
    started_at: datetime | None
    interval_s: float = 1 / DEFAULT_FPS
    """At which it is played."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One exposure, or one sweep of a polariser, as the camera's counts."""

    counts: Counts
    source: Source
    timestamp_s: float
    """On the camera's clock; only differences have a meaning."""
    frame_id: int
    clip: Clip | None = None
    exposures_s: tuple[float, ...] = ()
    """For a sweep, the timestamp of each angle."""
    fault: str | None = None
    """Why it may be looked at, and no burst may hold it."""

    def values(self) -> Image:
        """Return a plain frame in degrees C, or without a calibration its counts. NaN is unknown."""
        calibration = self.source.calibration
        return calibration.celsius(self.counts) if calibration else self.counts.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Burst:
    """The frames of one presentation. It is one trial, and is never thinned or split."""

    counts: Counts
    """Frames x rows x columns; from some polarimeters, frames x planes x rows x columns."""
    source: Source
    timestamps_s: NDArray[np.float64]
    frame_ids: NDArray[np.int64]
    started_at: datetime | None = None
    exposures_s: NDArray[np.float64] | None = None

    @classmethod
    def of(cls, frames: Sequence[Frame], started_at: datetime | None = None) -> "Burst":
        return cls(
            np.stack([frame.counts for frame in frames]),
            frames[0].source,
            np.array([frame.timestamp_s for frame in frames], np.float64),
            np.array([frame.frame_id for frame in frames], np.int64),
            started_at,
            np.array([frame.exposures_s for frame in frames]) if frames[0].exposures_s else None,
        )

    def __len__(self) -> int:
        return len(self.counts)

    def frame(self, index: int) -> Frame:
        return Frame(
            self.counts[index],
            self.source,
            float(self.timestamps_s[index]),
            int(self.frame_ids[index]),
            exposures_s=() if self.exposures_s is None else tuple(self.exposures_s[index].tolist()),
        )

    def cut(self, start: int, stop: int) -> "Burst":
        """Return some frames, for showing and exporting. They are never a trial of their own."""
        piece = slice(start, stop)
        return replace(
            self,
            counts=self.counts[piece],
            timestamps_s=self.timestamps_s[piece],
            frame_ids=self.frame_ids[piece],
            exposures_s=None if self.exposures_s is None else self.exposures_s[piece],
        )

    @property
    def interval_s(self) -> float | None:
        return median_interval_s(self.timestamps_s)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the counts: the burst's identity, whatever file it is in."""
        return hashlib.sha256(np.ascontiguousarray(self.counts).data).hexdigest()

    @cached_property
    def frame_digests(self) -> list[str]:
        """The `digest` that each frame would have alone. A blank frame, which is nobody's, has none."""
        return [self.cut(n, n + 1).digest for n, counts in enumerate(self.counts) if _has_contrast(counts)]


def _has_contrast(counts: Counts) -> bool:
    return bool(np.fmax.reduce(counts, None) > np.fmin.reduce(counts, None))  # which pass over NaN


def median_interval_s(timestamps_s: Vector) -> float | None:
    """Return the median time between frames, or None for a still or for frames without times."""
    interval_s = float(np.median(np.diff(timestamps_s))) if len(timestamps_s) > 1 else 0.0
    return interval_s if interval_s > 0 else None


def now() -> datetime:
    """Return the local time, with its zone."""
    return datetime.now().astimezone()
