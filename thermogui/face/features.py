"""The templates of the `default` method: frozen features of a face, and of some variants of it."""

import cv2
import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.face.descriptors import hog, unit_rows
from thermogui.face.geometry import Framing
from thermogui.face.sample import POLAR, FaceSample
from thermogui.imaging.filters import blur
from thermogui.learning.dinov2 import WIDTH, Backbone
from thermogui.recognition.matcher import Template

KIND = "face-features-v1"
FRAMING = Framing(140, 40, 58)
_Y, _X = np.indices((FRAMING.side_px,) * 2, np.float32)
_BULGE = 1.6 * np.exp(-(((_X - 70) / 38) ** 2) - ((_Y - 80) / 55) ** 2) - 1


def frozen_template(sample: FaceSample) -> Template:
    """Extract a face's features. Row 0 of each part is the face itself, and the rest its augmentations."""
    crop = sample.normalised_crop(FRAMING)
    if sample.is_probe:
        variants = []
    elif sample.camera is None:  # heat has no fixed sign, and is softer
        variants = [1 - crop, blur(_turned(crop, 4, 0), 1.5), blur(_turned(1 - crop, 0, 4), 1.2)]
    else:
        variants = [blur(crop, 2), _turned(crop, 5, 0), _turned(crop, 0, 5)]
    template = _features([crop, *variants], sample.backbone)
    template["pattern"] = _quantised([_pattern(view) for view in (crop, *variants)])
    if (polarisation := sample.polarisation(FRAMING)) is not None:
        # Skin is the more polarised the more it slants away, so this looks like a face lit from the front.
        lit = np.exp(-np.hypot(*(blur(plane, 1.5) for plane in polarisation)))
        template |= {POLAR + name: rows for name, rows in _features([lit], sample.backbone).items()}
    return template | sample.labels


def rows_of(template: Template, part: str) -> Vector:
    return unit_rows(template[part].astype(np.float32))


def agreement_of(tokens: Vector, others: Vector) -> Vector:
    cosines: Vector = (unit_rows(tokens.reshape(5, 5, -1)) * unit_rows(others.reshape(5, 5, -1))).sum(axis=2)
    return cosines


def _features(views: list[Image], backbone: Backbone) -> dict[str, Image]:
    tokens = [backbone.tokens(view).reshape(5, 2, 5, 2, WIDTH).mean(axis=(1, 3)) for view in views]
    edges = [hog(blur(view, 1) - blur(view, 3), 10) for view in views]
    return {"tokens": _quantised(tokens), "edges": _quantised(edges)}


def _pattern(crop: Image) -> Image:
    """Return the inner face's fine warm and cool marks, which only another thermal picture can share."""
    band = blur(crop, 1) - blur(crop, 4)
    levelled: Image = band / (np.sqrt(blur(band**2, 6)) + 0.01)
    return levelled[22:122:2, 30:110:2]


def _turned(crop: Image, across_px: float, down_px: float) -> Image:
    """Warp a face as if the head had turned a little: its middle moves one way, its outline the other."""
    from_x, from_y = _X + across_px * _BULGE, _Y + down_px * _BULGE
    return cv2.remap(crop, from_x, from_y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _quantised(rows: list[Image]) -> Image:
    flat = np.reshape(rows, (len(rows), -1))
    small: Image = np.rint(flat * (127 / (np.abs(flat).max(axis=1, keepdims=True) + 1e-12))).astype(np.int8)
    return small
