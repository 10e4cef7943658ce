"""Thermal faces against thermal faces, by their heat pattern. It has nothing to learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from thermogui.core.arrays import Vector
from thermogui.face.camera_bias import smoothness
from thermogui.face.geometry import FRAMING
from thermogui.face.heat_pattern import block_cosines, known_tiles, mirrored, pattern_codes
from thermogui.face.sample import FaceSample
from thermogui.recognition.calibration import Calibration, Cue
from thermogui.recognition.matcher import Model, Template, Training

_CALIBRATION = Calibration(
    cues=(
        Cue(name="fine pattern", weight=0.64, mean=0.135, spread=0.018),
        Cue(name="coarse pattern", weight=0.45, mean=0.22, spread=0.029),
    ),
    tail=50,
    separation=5.0,
    separation_spread=1.8,
)
_SCORE_WEIGHTS = np.array([0.6, 0.4], np.float32)
# A clean, frontal picture is like everyone's, and like its own mirror image. Taking this share of the latter
# away gives strangers the same mean on every camera that was tried.
_SYMMETRY_SHARE = 0.4
_AGREEMENT_CELLS = 7


@dataclass(frozen=True)
class ThermalMatcher:
    """The matcher of thermal faces against thermal faces."""

    version = 2
    template_kind = "face-pattern-v4"
    is_network = False
    run_notes = ""
    calibration = _CALIBRATION

    def template(self, sample: FaceSample) -> Template:
        codes = pattern_codes(sample.normalised_crop(FRAMING))
        symmetry = block_cosines(mirrored(codes), known_tiles(codes)[None])[0].mean(axis=(1, 2))
        return {
            "codes": codes,
            "symmetry": symmetry,
            "frame_size": np.array(sample.picture.shape),
            "smoothness": smoothness(codes),
            **sample.labels,
        }

    def fit(self, training: Training) -> Model:
        return {}

    def with_model(self, model: Model) -> Self:
        return self

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        return templates

    def cues(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        known = np.stack([known_tiles(reference["codes"]) for reference in references])
        likeness = np.stack([block_cosines(probe["codes"], known).mean(axis=(2, 3)) for probe in probes])
        ours, theirs = (np.stack([one["symmetry"] for one in some]) for some in (probes, references))
        cues: Vector = likeness - _SYMMETRY_SHARE * (ours[:, None] + theirs) / 2
        return cues

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        return self.cues(probes, references) @ _SCORE_WEIGHTS

    def agreement(self, probe: Template, reference: Template) -> Vector:
        """Return the fine pattern's cosines, less what strangers reach, with a margin as in the preview."""
        cosines = block_cosines(probe["codes"], known_tiles(reference["codes"])[None])[0, 0]
        framed = np.pad(cosines - 0.15, ((2, 2), (3, 3)), mode="edge")
        return np.asarray(cv2.resize(framed, (_AGREEMENT_CELLS,) * 2, interpolation=cv2.INTER_AREA))
