"""The face as a trait."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.frames import Burst, Frame, Source, Trait
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.face import descriptors
from thermogui.face.crop import face_cutting
from thermogui.face.cross_spectral import CrossSpectralMatcher
from thermogui.face.following import EYE_CORNERS, FOREHEAD, NOSE, FaceFollower
from thermogui.face.geometry import FRAMING, Face, Framing
from thermogui.face.liveness import is_plausibly_alive
from thermogui.face.locate import Locator
from thermogui.face.paper.baselines import BaselineMatcher
from thermogui.face.paper.cpdcnn import CoupledMatcher
from thermogui.face.sample import MAX_AVERAGED_FRAMES, FaceSample, sample_face
from thermogui.face.thermal_matcher import ThermalMatcher
from thermogui.imaging.filters import blur
from thermogui.recognition import trait as base
from thermogui.recognition.crop import Cutting
from thermogui.recognition.reduction import heat_picture, reduce_frame
from thermogui.recognition.trait import DEFAULT_METHOD, Description, Detection, Hints, Picture

_METHODS: dict[str, base.Method] = {
    DEFAULT_METHOD: (CrossSpectralMatcher, {}),
    "pls": (BaselineMatcher, {"mapping": "none", "has_pls": True}),
    "dpm": (BaselineMatcher, {"mapping": "dpm", "has_pls": False}),
    "cpnn": (BaselineMatcher, {"mapping": "cpnn", "has_pls": False}),
    "pls-dpm": (BaselineMatcher, {"mapping": "dpm", "has_pls": True}),
    "pls-cpnn": (BaselineMatcher, {"mapping": "cpnn", "has_pls": True}),
    "cpdcnn": (CoupledMatcher, {}),
}
_PARTS = {"face": (FOREHEAD, NOSE, *EYE_CORNERS)}


class FacePipeline(base.TraitPipeline[Face, FaceSample]):
    """Finds a face by five landmarks, and matches it against thermal faces and photos."""

    trait = Trait.FACE
    advice = base.Advice(
        "face", "Look at the camera", "Look aside, and then back.", Rejection.NO_FACE, Rejection.FACE_MOVING
    )
    same_person = base.SamePerson(size_px=32, likeness=0.78, score_for_name=0.35, score_for_turn=0.28)
    methods = _METHODS
    burst_matcher = ThermalMatcher()
    quick_matchers = (BaselineMatcher(mapping="none", has_pls=True),)
    takes_photos = True
    is_quick = False
    parts = _PARTS

    def __init__(self, load_locator: Callable[[Job], Locator]) -> None:
        self._load_locator = load_locator

    def prepare(self, job: Job) -> None:
        self._load_locator(job)

    def follower(self, *, keeps_to_one: bool) -> FaceFollower:
        return FaceFollower(lambda: self._load_locator(Job()))

    def key_frame(self, frames: int) -> int:
        return frames // 2

    def table_rows(self, veins: Path | None) -> list[str]:
        return [DEFAULT_METHOD, "pls"]

    def locate(self, frame: Frame, *, is_live: bool = False, near: Face | None = None) -> Detection[Face]:
        locator, picture = self._load_locator(Job()), heat_picture(frame)
        followed = locator.follow(picture, near) if near else None
        return followed or locator.locate(picture, thorough=not is_live)

    def check(self, burst: Burst, hints: Hints) -> FaceSample | Rejection:
        middle = self.key_frame(len(burst))
        reach = min(middle, MAX_AVERAGED_FRAMES // 2)
        indices = range(middle - reach, min(middle + reach + 1, len(burst)))
        frames = [_planes_of(burst.frame(index)) for index in indices]
        if any(planes is None for planes in frames):
            return Rejection.FACE_MOVING
        # Faces score otherwise through a polariser, so that counts as another camera.
        camera = burst.source.camera + (" (polarimetric)" if burst.source.polarimetry else "")
        sample = sample_face(np.array(frames), camera, self._load_locator(Job()), hints.landmarks)
        if isinstance(sample, Rejection):
            return sample
        polarimetry = burst.source.polarimetry
        is_kelvin = burst.source.calibration or (polarimetry and polarimetry.blackbodies)
        return replace(sample, is_calibrated=bool(is_kelvin))

    def as_probe(self, sample: FaceSample, source: Source) -> FaceSample | Rejection:
        if sample.is_calibrated and not is_plausibly_alive(sample):
            return Rejection.NOT_ALIVE
        return sample

    def align(self, sample: FaceSample, side_px: int) -> tuple[Image, Image, Points]:
        framing = Framing(side_px, size_px=84, eye_level_px=130)
        crop = framing.crop(sample.picture, sample.face)
        return crop, (framing.normalised(crop) > 0.03).astype(np.float32), np.array([side_px / 2, 165])

    def cutting(self, sample: FaceSample) -> Cutting:
        return face_cutting(sample)

    def preview(self, sample: FaceSample) -> Image:
        return sample.normalised_crop(FRAMING)

    def describe(self, found: Face) -> Description:
        size_px, yaw_deg, points = found.size_px, found.yaw_deg, found.landmarks.round(1).tolist()
        return Description(
            caption=f"Face  ·  eyes {size_px:.0f} px apart  ·  turned {yaw_deg:+z.0f}°",
            phrase=f"a face with eyes {size_px:.0f} px apart",
            facts={"face": {"points": points, "size_px": round(size_px, 1), "yaw_deg": round(yaw_deg, 1)}},
        )

    def intermediates(self, sample: FaceSample, siblings: base.SiblingTemplates) -> list[Picture]:
        crop, polarisation = self.preview(sample), sample.polarisation(FRAMING)
        bands = descriptors.band_template(sample)[descriptors.HEAT]
        pictures = [
            Picture("Registered mean", sample.picture, "inferno"),
            Picture("Aligned", crop, "grey"),
            Picture("Edges", blur(crop, 1) - blur(crop, 3), "grey"),
            Picture("Difference of Gaussians", bands.astype(np.float32), "grey"),
        ]
        if polarisation is not None:
            for number, plane in enumerate(polarisation, 1):
                pictures.append(Picture(f"S{number}, aligned", blur(plane, 1.5), "diverging"))
        return pictures


def _planes_of(frame: Frame) -> Image | None:
    """Return the heat, with S1 and S2 where they were measured. None for a sweep in which the face moved."""
    if frame.source.polarimetry is None:
        return heat_picture(frame)[None]
    reduced = reduce_frame(frame)
    stokes = reduced.stokes
    planes = [heat_picture(reduced.thermal), stokes.s1 * stokes.valid, stokes.s2 * stokes.valid]
    return None if reduced.has_moved else np.stack(planes)
