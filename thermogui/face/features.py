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
    """Row 0 of each part is the face itself. The others show what may change about it and mean nothing."""
    shades = sample.normalised_crop(FRAMING)
    if sample.is_probe:
        variants = []
    elif sample.camera is None:  # heat has no fixed sign, and is softer
        variants = [1 - shades, blur(_turned(shades, 4, 0), 1.5), blur(_turned(1 - shades, 0, 4), 1.2)]
    else:
        variants = [blur(shades, 2), _turned(shades, 5, 0), _turned(shades, 0, 5)]
    template = _described([shades, *variants], sample.backbone)
    template["pattern"] = _bytes([_pattern(view) for view in (shades, *variants)])
    if (polarisation := sample.polarisation(FRAMING)) is not None:
        # Skin is the more polarised the more it slants away, so this looks like a face lit from the front.
        lit = np.exp(-np.hypot(*(blur(plane, 1.5) for plane in polarisation)))
        template |= {POLAR + name: rows for name, rows in _described([lit], sample.backbone).items()}
    return template | sample.labels


def rows_of(template: Template, part: str) -> Vector:
    return unit_rows(template[part].astype(np.float32))


def agreement_of(tokens: Vector, others: Vector) -> Vector:
    cosines: Vector = (unit_rows(tokens.reshape(5, 5, -1)) * unit_rows(others.reshape(5, 5, -1))).sum(axis=2)
    return cosines


def _described(views: list[Image], backbone: Backbone) -> dict[str, Image]:
    return {
        "tokens": _bytes(
            [backbone.tokens(view).reshape(5, 2, 5, 2, WIDTH).mean(axis=(1, 3)) for view in views]
        ),
        "edges": _bytes([hog(blur(view, 1) - blur(view, 3), 10) for view in views]),
    }


def _pattern(shades: Image) -> Image:
    """The fine warm and cool marks of the inner face, which only another thermal picture can share."""
    band = blur(shades, 1) - blur(shades, 4)
    levelled: Image = band / (np.sqrt(blur(band**2, 6)) + 0.01)
    return levelled[22:122:2, 30:110:2]


def _turned(shades: Image, across_px: float, down_px: float) -> Image:
    """As if the head had turned a little: the middle of the face moves one way, and its outline the other."""
    return cv2.remap(
        shades, _X + across_px * _BULGE, _Y + down_px * _BULGE, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )


def _bytes(rows: list[Image]) -> Image:
    flat = np.reshape(rows, (len(rows), -1))
    small: Image = np.rint(flat * (127 / (np.abs(flat).max(axis=1, keepdims=True) + 1e-12))).astype(np.int8)
    return small
