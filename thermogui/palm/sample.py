"""From a burst to one clean, located palm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mode

import cv2
import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.frames import Burst, Frame, Side, Trait
from thermogui.core.rejection import Rejection
from thermogui.imaging.filters import repair_bad_pixels, stripes
from thermogui.imaging.registration import register
from thermogui.palm.locating.locate import heat_k, locate_palm
from thermogui.palm.locating.quality import is_moving
from thermogui.palm.locating.shape import Palm
from thermogui.recognition.trait import Detection

_MIN_USABLE_SHARE = 0.6
_MAX_UNKNOWN_SHARE = 0.1
_MAX_KEPT_FRAMES = 32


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
            frame_k[_box_of(self.palm)] = box_k
            yield frame_k


def sample_palm(
    burst: Burst, expected_side: Side | None = None, detections: Sequence[Detection[Palm]] = ()
) -> PalmSample | Rejection:
    """Check a presentation as a whole, and average away what noise it can.

    `detections` are those of its frames, where they were found as the frames came.
    """
    frames_k = heat_k(burst.counts, burst.source.calibration)
    detections = detections or [locate_palm(frame_k) for frame_k in frames_k]
    usable = {index: seen.found for index, seen in enumerate(detections) if seen.found and not seen.rejection}
    if len(usable) < _MIN_USABLE_SHARE * len(burst):
        reasons = [seen.rejection for seen in detections if seen.rejection]
        # Frames that see a hand may differ on what is wrong, and still outnumber those that see none.
        faults = [reason for reason in reasons if not reason.is_absence]
        return mode(faults if 2 * len(faults) > len(reasons) else reasons)
    if is_moving(list(usable.values()), burst.timestamps_s[list(usable)]):
        return Rejection.MOVING

    side = mode(palm.side for palm in usable.values())
    usable = {index: palm for index, palm in usable.items() if palm.side is side}

    # The most ordinary frame is the reference, so that one bad outline cannot spoil the burst.
    valleys = np.array([palm.valleys for palm in usable.values()])
    chosen = list(usable)[np.abs(valleys - np.median(valleys, axis=0)).sum(axis=(1, 2)).argmin()]
    palm = usable.pop(chosen)
    if expected_side not in (None, palm.side):
        return Rejection.WRONG_HAND

    if _unknown_share(burst.frame(chosen), palm) > _MAX_UNKNOWN_SHARE:
        return Rejection.NO_PATTERN

    stripes_k = stripes(frames_k.mean(axis=0))
    reference_k = repair_bad_pixels(frames_k[chosen]) - stripes_k
    total_k, count, box = reference_k.astype(np.float64), 1, _box_of(palm)
    boxes_k = [reference_k[box].copy()]
    for index, other in usable.items():
        frame_k = repair_bad_pixels(frames_k[index])
        frame_k -= stripes_k
        shift_px = other.circle.centre - palm.circle.centre
        aligned_k = register(frame_k, reference_k, palm.circle.centre, 1.5 * palm.circle.radius, shift_px)
        if aligned_k is not None:
            cv2.accumulate(aligned_k, total_k)
            count += 1
            if len(boxes_k) < _MAX_KEPT_FRAMES:
                boxes_k.append(aligned_k[box].copy())
    if count < _MIN_USABLE_SHARE * len(burst):
        return Rejection.MOVING
    mean_k, source = (total_k / count).astype(np.float32), burst.source
    return PalmSample(mean_k, palm, source.camera, source.calibration is not None, boxes_k)


def _box_of(palm: Palm) -> tuple[slice, slice]:
    (left, top), (right, bottom) = palm.outline.min(axis=0), palm.outline.max(axis=0)
    return np.s_[max(int(top), 0) : int(bottom) + 1, max(int(left), 0) : int(right) + 1]


def _unknown_share(frame: Frame, palm: Palm) -> float:
    """Return how much of the palm's circle is unknown, and so would be matched on stand-ins."""
    rows, columns = np.divmod(np.flatnonzero(np.isnan(frame.values())), frame.counts.shape[1])
    circle = palm.circle
    inside = np.count_nonzero(np.hypot(columns - circle.x, rows - circle.y) < circle.radius)
    return float(inside / (np.pi * circle.radius**2))
