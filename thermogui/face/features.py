"""The templates that set thermal faces against photos: frozen features of each patch of a face."""

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.face.descriptors import slant_picture
from thermogui.face.geometry import Framing
from thermogui.face.sample import POLAR, FaceSample
from thermogui.imaging.filters import blur
from thermogui.learning.dinov2 import PATCH_PX, Backbone, Reading
from thermogui.recognition.matcher import Template

KIND = "face-features-v3"
TOKENS = "tokens"
_FRAMING = Framing(196, 62, 78)
GRID = _FRAMING.side_px // PATCH_PX, _FRAMING.side_px // PATCH_PX // 2
"""The patches down a face, and across to its middle."""
_EARLY_BLOCKS = Reading((3, 5))  # later ones know what a thing is, and forget its exact shape
_SHADING_PX = 6.0
_STEPS_PER_UNIT = 24


def frozen_template(sample: FaceSample) -> Template:
    """Extract a face's features. Row 0 is the face itself. A photo has more, which imitate heat."""
    crop = _levelled(_FRAMING.crop(sample.picture, sample.face))
    views = [crop]
    if sample.camera is None:  # heat has no fixed sign, and is softer
        views += [blur(crop, 2), blur(1 - crop, 2)]
    template = {TOKENS: np.stack([_tokens(view, sample.backbone) for view in views])}
    if (polarisation := sample.polarisation(_FRAMING)) is not None:
        template[POLAR + TOKENS] = _tokens(slant_picture(polarisation, 2.5), sample.backbone)[None]
    return template | sample.labels


def views_of(template: Template, part: str) -> Vector:
    """Return views x patches x values."""
    return template[part].astype(np.float32) / _STEPS_PER_UNIT


def _levelled(crop: Image) -> Image:
    """Bring out edges of any strength, from 0 to 1, so that faint hair counts beside a bright face."""
    _, spread = _FRAMING.levels(crop)
    detail = (crop - blur(crop, _SHADING_PX)) / (spread + 1e-6)
    levelled: Image = 0.5 + 0.5 * np.tanh(detail / (2 * np.sqrt(blur(detail**2, _SHADING_PX)) + 0.1))
    return levelled


def _tokens(view: Image, backbone: Backbone) -> Image:
    """Average the left half with the mirrored right, which cancels a turned head and light from one side."""
    both = [backbone.tokens(picture, _EARLY_BLOCKS)[:, : GRID[1]] for picture in (view, view[:, ::-1])]
    mean = np.mean(both, axis=0).reshape(GRID[0] * GRID[1], -1)
    steps: Image = np.rint(_STEPS_PER_UNIT * mean).clip(-127, 127).astype(np.int8)
    return steps
