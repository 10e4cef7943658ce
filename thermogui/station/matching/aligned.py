"""An aligned palm or face as plain arrays, for scripts, exports and other people's matchers."""

from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.core.errors import ThermoguiError
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.face.sample import POLAR
from thermogui.recognition.crop import CROP_PX
from thermogui.recognition.matcher import Template
from thermogui.recognition.trait import Sample
from thermogui.station.samples.traits import TRAITS

_POLARISATION = f"{POLAR}crop"
_MIDDLE = np.s_[CROP_PX // 4 : -CROP_PX // 4, CROP_PX // 4 : -CROP_PX // 4]


@dataclass(frozen=True)
class Aligner:
    """Makes the arrays of an `AlignedSample`, as a template that the cache can hold."""

    keeps_picture: bool = False
    """The whole picture is some twenty times the size of its crop."""

    @property
    def template_kind(self) -> str:
        return "aligned-whole-v2" if self.keeps_picture else "aligned-v2"

    def template(self, sample: Sample) -> Template:
        cutting = TRAITS[sample.trait].cutting(sample)
        picture = (sample.picture - (ZERO_CELSIUS_K if sample.is_calibrated else 0)).astype(np.float32)
        crop = cutting.crop(picture)
        arrays = {
            "crop": crop,
            "landmarks": np.array(sample.found.landmarks, np.float64),
            "to_picture": np.array(cutting.to_picture[:2]),
            "is_calibrated": np.array(sample.is_calibrated),
            "is_photo": np.array(sample.camera is None),
            "camera": np.array(sample.camera or ""),
        }
        if cutting.polarisation is not None:
            arrays[_POLARISATION] = np.where(np.isnan(crop), np.nan, cutting.polarisation)
        if self.keeps_picture:
            arrays |= {"mean": picture, "mask": cutting.skin > 0}
        return arrays


class AlignedSample:
    """One presentation that passed the quality check. It does not say whose it is."""

    def __init__(self, arrays: Template) -> None:
        self._arrays = arrays
        self.crop: Image = arrays["crop"].copy()
        """128 x 128, upright, with NaN off the skin."""
        self.is_calibrated = bool(arrays["is_calibrated"].item())
        """Whether `crop` and `mean` are in degrees C. Otherwise they are only contrast."""
        self.is_photo = bool(arrays["is_photo"].item())
        self.landmarks: Points = arrays["landmarks"].copy()
        """Each (x, y) in `mean`: the valleys between the fingers, or a face's five points."""
        self.to_picture: Points = arrays["to_picture"].copy()
        """The 2 x 3 map from (x, y, 1) in `crop` to (x, y) in `mean`."""
        self.polarisation: Image | None = arrays[_POLARISATION].copy() if _POLARISATION in arrays else None
        """S1 and S2 of a face from a polarimeter, cut like `crop`, in units of their spread."""

    @property
    def mean(self) -> Image:
        """Return the whole picture: the burst's frames, registered and averaged."""
        return self._whole("mean")

    @property
    def mask(self) -> Mask:
        """Return where `mean` shows the hand or the face."""
        return self._whole("mask")

    @property
    def temperature_c(self) -> float | None:
        """Return the skin's mean temperature in the middle of the crop, or None where it is only contrast."""
        return float(np.nanmean(self._arrays["crop"][_MIDDLE])) if self.is_calibrated else None

    def _whole(self, name: str) -> Image:
        if name not in self._arrays:
            raise ThermoguiError(f"To be given sample.{name}, set `needs_picture = True` in the matcher.")
        return self._arrays[name].copy()
