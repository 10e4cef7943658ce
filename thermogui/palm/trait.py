"""The palm as a trait."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.frames import Burst, Frame, Side, Source, Surface, Trait
from thermogui.core.rejection import Rejection
from thermogui.imaging.registration import upright_motion, warp
from thermogui.palm.block_search import WINDOW
from thermogui.palm.following.follower import HandFollower
from thermogui.palm.following.model import FINGERS, PALM, TIPS
from thermogui.palm.line_code import line_code
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.palm.liveness import is_plausibly_alive
from thermogui.palm.locating.locate import heat_k, locate_palm
from thermogui.palm.locating.quality import is_moving
from thermogui.palm.locating.segmentation import filled
from thermogui.palm.locating.shape import Palm
from thermogui.palm.paper.bartuzi_roi import paper_region
from thermogui.palm.paper.binary_codes import paper_template, stability_map
from thermogui.palm.paper.bsif import BsifMatcher
from thermogui.palm.paper.gabor import GaborMatcher
from thermogui.palm.paper.network import NetworkMatcher
from thermogui.palm.roi import palm_regions
from thermogui.palm.sample import PalmSample, sample_palm
from thermogui.recognition import trait as seam
from thermogui.recognition.crop import CROP_PX, Cutting
from thermogui.recognition.reduction import as_thermal
from thermogui.recognition.trait import DEFAULT_METHOD, Description, Detection, Hints, Picture

_METHODS: dict[str, seam.Method] = {
    DEFAULT_METHOD: (LineCodeMatcher, {}),
    "bsif": (BsifMatcher, {"has_stability": False}),
    "bsif-stability": (BsifMatcher, {"has_stability": True}),
    "gabor-stability": (GaborMatcher, {"has_stability": True}),
    "simplenet": (NetworkMatcher, {"architecture": "simplenet"}),
    "vgg16": (NetworkMatcher, {"architecture": "vgg16"}),
}
_PARTS = {"fingertips": TIPS, "fingers": FINGERS, "palm": (PALM,)}
_TURN = np.linspace(0, 2 * np.pi, 73)
_ALIGNED_RADIUS_PX, _ALIGNED_LEVEL_PX = 58, 215
_CROP_RADIUS_PX = 56


class PalmPipeline(seam.TraitPipeline[Palm, PalmSample]):
    """Finds an open hand by its outline, and matches the heat pattern of its palm."""

    trait = Trait.PALM
    advice = seam.Advice(
        "hand", "Show your palm", "Take your hand away.", Rejection.NO_HAND, Rejection.MOVING
    )
    same_person = seam.SamePerson(size_px=24, likeness=0.66, score_for_name=9.0, score_for_turn=7.5)
    methods = _METHODS
    burst_matcher = LineCodeMatcher()
    quick_matchers = (BsifMatcher(),)
    surface = Surface.PALM
    parts = _PARTS

    def follower(self, *, keeps_to_one: bool) -> HandFollower:
        return HandFollower(keeps_to_one=keeps_to_one)

    def showing(self, surface: Surface) -> "PalmPipeline":
        return BackPipeline() if surface is Surface.BACK else PalmPipeline()

    def has_moved(self, before: Palm, after: Palm, elapsed_s: float) -> bool:
        return is_moving([before.valleys, after.valleys], before.size_px, [0, elapsed_s])

    def table_rows(self, veins: Path | None) -> list[str]:
        filters = ["", ":filters=study", *([f":filters={veins}"] if veins else [])]
        textures = [name + option for name in ("bsif", "bsif-stability") for option in filters]
        return [DEFAULT_METHOD, *textures, "gabor-stability"]

    def locate(self, frame: Frame, *, is_live: bool = False, near: Palm | None = None) -> Detection[Palm]:
        return locate_palm(heat_k(frame.counts, frame.source.calibration))

    def check(self, burst: Burst, hints: Hints) -> PalmSample | Rejection:
        return sample_palm(as_thermal(burst), hints.side, hints.detections)

    def as_probe(self, sample: PalmSample, source: Source) -> PalmSample | Rejection:
        return sample if is_plausibly_alive(sample) else Rejection.NOT_ALIVE

    def align(self, sample: PalmSample, side_px: int) -> tuple[Image, Image, Points]:
        palm, place = sample.palm, np.array([side_px / 2, _ALIGNED_LEVEL_PX])
        motion = upright_motion(palm.centre, palm.right * palm.size_px / _ALIGNED_RADIUS_PX, place)
        skin = filled(palm.outline, sample.picture.shape).astype(np.float32)
        size = side_px, side_px
        return warp(sample.picture, motion, size), warp(skin, motion, size), place - [0, 20]

    def cutting(self, sample: PalmSample) -> Cutting:
        palm, middle = sample.palm, np.full(2, (CROP_PX - 1) / 2)
        motion = upright_motion(palm.centre, palm.right * palm.size_px / _CROP_RADIUS_PX, middle)
        return Cutting(motion, filled(palm.outline, sample.picture.shape))

    def preview(self, sample: PalmSample) -> Image:
        region = palm_regions(sample)[0]
        window_k = region.temperature_k[WINDOW, WINDOW]
        low, high = np.percentile(window_k[region.skin[WINDOW, WINDOW] > 0], [1, 99])
        return np.asarray(np.clip((window_k - low) / (high - low + 1e-6), 0, 1))

    def describe(self, found: Palm) -> Description:
        side, radius_px, angle_deg = self.side_of(found), found.size_px, found.angle_deg
        shown = self.trait.in_words(self.surface, side)
        circle = {name: round(value, 1) for name, value in vars(found.circle).items()}
        ring = found.centre + radius_px * np.column_stack([np.cos(_TURN), np.sin(_TURN)])
        return Description(
            caption=f"{shown.capitalize()}  ·  radius {radius_px:.0f} px  ·  turned {angle_deg:+z.0f}°",
            phrase=f"{shown} of radius {radius_px:.0f} px",
            facts={"side": side, "surface": self.surface, "circle": circle, "angle_deg": round(angle_deg, 1)},
            curves=[np.vstack([found.outline[::3], found.outline[:1]]), ring],
        )

    def intermediates(self, sample: PalmSample, siblings: seam.SiblingTemplates) -> list[Picture]:
        mask = filled(sample.palm.outline, sample.picture.shape)
        pictures = [
            Picture("Registered mean", sample.picture, "inferno"),
            Picture("Mask", mask.astype(np.float32), "grey"),
            Picture("Distance map", cv2.distanceTransform(mask, cv2.DIST_L2, 5), "viridis"),
        ]
        for name, region in zip(("circle", "valleys"), palm_regions(sample), strict=True):
            off_skin, code = np.where(region.skin > 0, 0, np.nan), line_code(region)
            pictures.append(Picture(f"Region by the {name}", region.temperature_k + off_skin, "inferno"))
            pictures.append(
                Picture(f"Line code by the {name}", np.arctan2(code[1], code[0]) + off_skin, "cyclic")
            )
        papers = paper_template(paper_region(sample))["region"]
        pictures.append(Picture("The paper's region", papers.astype(np.float32), "grey"))
        regions = [template["region"] for template in siblings(BsifMatcher())]
        if len(regions) > 1:
            pictures.append(
                Picture(f"Stability over {len(regions)} bursts", stability_map(regions), "viridis")
            )
        return pictures


class BackPipeline(PalmPipeline):
    """Takes the back of a hand, whose outline is that of the other hand's palm."""

    surface = Surface.BACK
    advice = replace(PalmPipeline.advice, show="Show the back of your hand")

    def side_of(self, found: Palm) -> Side:
        return found.side.other

    def check(self, burst: Burst, hints: Hints) -> PalmSample | Rejection:
        return super().check(burst, replace(hints, side=hints.side.other if hints.side else None))
