"""Every step of recognising one burst, as pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image
from thermogui.face import descriptors, features
from thermogui.face.sample import FaceSample
from thermogui.imaging.filters import blur
from thermogui.palm.line_code import line_code
from thermogui.palm.paper.bartuzi_roi import paper_region
from thermogui.palm.paper.binary_codes import paper_template, stability_map
from thermogui.palm.roi import palm_regions
from thermogui.palm.sample import PalmSample
from thermogui.palm.segmentation import filled
from thermogui.station.samples.traits import Sample


@dataclass(frozen=True, eq=False)
class Picture:
    """NaN where it shows nothing."""

    title: str
    values: Image
    palette: str


def steps_of(sample: Sample, paper_regions: Sequence[Image] = ()) -> list[Picture]:
    """`paper_regions` are those of all the bursts of this hand, for its stability map."""
    return _palm_steps(sample, paper_regions) if isinstance(sample, PalmSample) else _face_steps(sample)


def _palm_steps(sample: PalmSample, paper_regions: Sequence[Image]) -> list[Picture]:
    mask = filled(sample.palm.outline, sample.temperature_k.shape)
    pictures = [
        Picture("Registered mean", sample.temperature_k, "inferno"),
        Picture("Mask", mask.astype(np.float32), "grey"),
        Picture("Distance map", cv2.distanceTransform(mask, cv2.DIST_L2, 5), "viridis"),
    ]
    for name, region in zip(("circle", "valleys"), palm_regions(sample), strict=True):
        off_skin = np.where(region.skin > 0, 0, np.nan)
        pictures.append(Picture(f"Region by the {name}", region.temperature_k + off_skin, "inferno"))
        pictures.append(
            Picture(f"Line code by the {name}", np.arctan2(*line_code(region)[::-1]) + off_skin, "cyclic")
        )
    pictures.append(
        Picture(
            "The paper's region", paper_template(paper_region(sample))["region"].astype(np.float32), "grey"
        )
    )
    if len(paper_regions) > 1:
        pictures.append(
            Picture(f"Stability over {len(paper_regions)} bursts", stability_map(paper_regions), "viridis")
        )
    return pictures


def _face_steps(sample: FaceSample) -> list[Picture]:
    shades = sample.normalised_crop(features.FRAMING)
    pictures = [
        Picture("Registered mean", sample.planes[0], "inferno"),
        Picture("Aligned", shades, "grey"),
        Picture("Edges", blur(shades, 1) - blur(shades, 3), "grey"),
        Picture("The paper's DoG", descriptors.band_template(sample)["bands"].astype(np.float32), "grey"),
    ]
    if (polarisation := sample.polarisation(features.FRAMING)) is not None:
        pictures += [
            Picture(f"S{n}, aligned", blur(plane, 1.5), "diverging")
            for n, plane in enumerate(polarisation, 1)
        ]
    return pictures
