"""From a burst to one clean, located palm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import mode

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.core.frames import Burst, Frame, Side, Trait
from thermogui.core.rejection import Rejection
from thermogui.palm.averaging import Average, average_frames, box_of
from thermogui.palm.locating.locate import heat_k, locate_palm
from thermogui.palm.locating.quality import is_moving
from thermogui.palm.locating.shape import Palm
from thermogui.recognition.trait import Detection

_MIN_USABLE_SHARE = 0.6
_MAX_UNKNOWN_SHARE = 0.1
_FEWEST_STILL_FRAMES = 5  # of fewer, each is searched
_STILL_AGREEMENT = 0.99
_STILL_SLIP_RADII = 0.06


@dataclass(frozen=True, eq=False)
class PalmSample:
    """One presentation of a palm."""

    temperature_k: Image
    """The burst's usable frames, registered and averaged."""
    palm: Palm
    camera: str = ""
    is_calibrated: bool = True
    boxes_k: Sequence[Image] = ()
    """The hand's box in each registered frame. Without the rest, a sample stays small."""
    trait = Trait.PALM

    @property
    def picture(self) -> Image:
        return self.temperature_k

    @property
    def found(self) -> Palm:
        return self.palm

    def frames_k(self) -> Iterator[Image]:
        """Yield the registered frames themselves, on which networks are trained."""
        for box_k in self.boxes_k:
            frame_k = self.temperature_k.copy()
            frame_k[box_of(self.palm)] = box_k
            yield frame_k


def sample_palm(
    burst: Burst, expected_side: Side | None = None, detections: Sequence[Detection[Palm]] = ()
) -> PalmSample | Rejection:
    """Check a presentation as a whole, and average away what noise it can.

    `detections` are those of its frames, where they were found as the frames came.
    """
    frames_k = heat_k(burst.counts, burst.source.calibration)

    @cache
    def seen_in(index: int) -> Detection[Palm]:
        return detections[index] if detections else locate_palm(frames_k[index])

    times_s, indices = burst.timestamps_s, range(len(burst))
    still = _of_a_still_hand(frames_k, times_s, seen_in(indices[0]), seen_in(indices[-1]))
    average = still or _of_usable_frames(frames_k, times_s, [seen_in(index) for index in indices])
    if isinstance(average, Rejection):
        return average
    palm, source = average.palm, burst.source
    if expected_side not in (None, palm.side):
        return Rejection.WRONG_HAND
    if _unknown_share(burst.frame(average.key), palm) > _MAX_UNKNOWN_SHARE:
        return Rejection.NO_PATTERN
    if len(average.valleys) < _MIN_USABLE_SHARE * len(burst):
        return Rejection.MOVING
    return PalmSample(average.mean_k, palm, source.camera, source.calibration is not None, average.boxes_k)


def _of_a_still_hand(
    frames_k: Image, times_s: Vector, first: Detection[Palm], last: Detection[Palm]
) -> Average | None:
    """Average a burst whose ends show the same good palm, if every frame is all but the same picture.

    The frames between then need no search of their own, which would cost more than all the rest.
    """
    palm, last_palm = _usable(first), _usable(last)
    if len(frames_k) < _FEWEST_STILL_FRAMES or not (palm and last_palm and _are_alike(palm, last_palm)):
        return None
    way_px = np.linspace(0, last_palm.centre - palm.centre, len(frames_k))
    average = average_frames(frames_k, 0, palm, dict(enumerate(way_px[1:], 1)), _STILL_AGREEMENT)
    valleys = list(average.valleys.values())
    is_still = len(valleys) == len(frames_k) and not is_moving(valleys, palm.size_px, times_s)
    return average if is_still else None


def _of_usable_frames(
    frames_k: Image, times_s: Vector, detections: Sequence[Detection[Palm]]
) -> Average | Rejection:
    """Average the frames that pass the check by themselves, if enough do."""
    usable = {index: palm for index, seen in enumerate(detections) if (palm := _usable(seen))}
    if len(usable) < _MIN_USABLE_SHARE * len(detections):
        reasons = [seen.rejection for seen in detections if seen.rejection]
        # Frames that see a hand may differ on what is wrong, and still outnumber those that see none.
        faults = [reason for reason in reasons if not reason.is_absence]
        return mode(faults if 2 * len(faults) > len(reasons) else reasons)
    palms = list(usable.values())
    if is_moving([palm.valleys for palm in palms], palms[0].size_px, times_s[list(usable)]):
        return Rejection.MOVING

    side = mode(palm.side for palm in palms)
    usable = {index: palm for index, palm in usable.items() if palm.side is side}

    # The most ordinary frame is the key, so that one bad outline cannot spoil the burst.
    valleys = np.array([palm.valleys for palm in usable.values()])
    key = list(usable)[np.abs(valleys - np.median(valleys, axis=0)).sum(axis=(1, 2)).argmin()]
    palm = usable.pop(key)
    shifts_px = {index: other.centre - palm.centre for index, other in usable.items()}
    return average_frames(frames_k, key, palm, shifts_px)


def _usable(seen: Detection[Palm]) -> Palm | None:
    return None if seen.rejection else seen.found


def _are_alike(one: Palm, other: Palm) -> bool:
    """Return whether two frames gave the same circle and valleys, wherever in the picture."""
    slips_px = np.linalg.norm((other.valleys - other.centre) - (one.valleys - one.centre), axis=1)
    worst_px = max(slips_px.max(), abs(other.size_px - one.size_px))
    return one.side is other.side and bool(worst_px < _STILL_SLIP_RADII * one.size_px)


def _unknown_share(frame: Frame, palm: Palm) -> float:
    """Return how much of the palm's circle is unknown, and so would be matched on stand-ins."""
    rows, columns = np.divmod(np.flatnonzero(np.isnan(frame.values())), frame.counts.shape[1])
    circle = palm.circle
    inside = np.count_nonzero(np.hypot(columns - circle.x, rows - circle.y) < circle.radius)
    return float(inside / (np.pi * circle.radius**2))
