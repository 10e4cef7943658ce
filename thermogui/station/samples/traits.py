"""From a burst or a photo to a checked sample, for either trait."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.frames import Burst, Frame, Side, Source, Trait
from thermogui.core.rejection import Rejection
from thermogui.face import features
from thermogui.face import liveness as face_plausibility
from thermogui.face.sample import MAX_AVERAGED_FRAMES, FaceSample, sample_face
from thermogui.files.photos import Photo
from thermogui.imaging.filters import repair_bad_pixels
from thermogui.palm import liveness as palm_plausibility
from thermogui.palm.block_search import WINDOW
from thermogui.palm.locate import PalmDetection
from thermogui.palm.roi import palm_regions
from thermogui.palm.sample import PalmSample, sample_palm
from thermogui.station.samples.face_weights import face_locator
from thermogui.station.samples.stokes import as_thermal, reduce_frame

Sample = PalmSample | FaceSample


def trait_of(sample: Sample) -> Trait:
    return Trait.PALM if isinstance(sample, PalmSample) else Trait.FACE


def side_of(sample: Sample) -> Side | None:
    return sample.palm.side if isinstance(sample, PalmSample) else None


def sample_burst(
    burst: Burst, trait: Trait, side: Side | None = None, landmarks: Points | None = None
) -> Sample | Rejection:
    """`side` is the hand that was asked for, and `landmarks` are an operator's on a face."""
    if trait is Trait.PALM:
        return sample_palm(as_thermal(burst), side)
    middle = len(burst) // 2
    reach = min(middle, MAX_AVERAGED_FRAMES // 2)
    frames = [
        _face_planes(burst.frame(index))
        for index in range(middle - reach, min(middle + reach + 1, len(burst)))
    ]
    if any(planes is None for planes in frames):
        return Rejection.FACE_MOVING
    return sample_face(np.array(frames), face_camera(burst.source), face_locator(), landmarks)


def sample_probe(
    burst: Burst, trait: Trait, detections: Sequence[PalmDetection] | None = None
) -> Sample | Rejection:
    """For a search, which also checks that the heat is plausibly alive.

    `detections` are of a palm's frames.
    """
    sample = sample_palm(burst, None, detections) if detections else sample_burst(burst, trait)
    if isinstance(sample, PalmSample):
        return sample if palm_plausibility.is_plausibly_alive(sample) else Rejection.NOT_ALIVE
    if isinstance(sample, Rejection):
        return sample
    polarimetry = burst.source.polarimetry
    is_kelvin = burst.source.calibration or (polarimetry and polarimetry.blackbodies)
    if is_kelvin and not face_plausibility.is_plausibly_alive(sample):
        return Rejection.NOT_ALIVE
    return replace(sample, is_probe=True)


def sample_photo(photo: Photo, landmarks: Points | None = None) -> FaceSample | Rejection:
    return sample_face(photo.grey[None, None], None, face_locator(), landmarks)


def face_picture(frame: Frame) -> Image:
    """Of a plain frame: kelvin, or else contrast."""
    calibration = frame.source.calibration
    return (
        repair_bad_pixels(calibration.kelvin(frame.counts))
        if calibration
        else frame.counts.astype(np.float32)
    )


def face_camera(source: Source) -> str:
    """Faces score otherwise through a polariser, so that counts as another camera."""
    return source.camera + (" (polarimetric)" if source.polarimetry else "")


def roi_preview_of(sample: Sample) -> Image:
    """What the default method compares, upright and 8-bit."""
    if isinstance(sample, FaceSample):
        shades = sample.normalised_crop(features.FRAMING)
    else:
        region = palm_regions(sample)[0]
        heat_k = region.temperature_k[WINDOW, WINDOW]
        low, high = np.percentile(heat_k[region.skin[WINDOW, WINDOW] > 0], [1, 99])
        shades = np.clip((heat_k - low) / (high - low + 1e-6), 0, 1)
    roi_preview: Image = (255 * shades).astype(np.uint8)
    return roi_preview


def _face_planes(frame: Frame) -> Image | None:
    """S1 and S2 only where a polarimeter measured them. None for a sweep in which the face moved."""
    if frame.source.polarimetry is None:
        return face_picture(frame)[None]
    reduced = reduce_frame(frame)
    stokes = reduced.stokes
    planes = [face_picture(reduced.thermal), stokes.s1 * stokes.valid, stokes.s2 * stokes.valid]
    return None if reduced.has_moved else np.stack(planes)
