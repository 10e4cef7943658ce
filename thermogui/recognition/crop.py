"""A palm or a face, cut out upright and at one size, for other people's methods."""

from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Points
from thermogui.imaging.registration import warp_inside

CROP_PX = 128


@dataclass(frozen=True, eq=False)
class Cutting:
    """Where a crop lies in a sample's picture."""

    to_picture: Points
    """The affine map from the crop's pixels to the picture's."""
    skin: Mask
    """Of the picture."""
    polarisation: Image | None = None
    """S1 and S2, already cut, where they were measured."""

    def crop(self, picture: Image) -> Image:
        """Return CROP_PX x CROP_PX, with NaN off the skin. Nothing around the skin bleeds into it."""
        step_px = float(np.hypot(*self.to_picture[:2, 0]))
        values = warp_inside(picture, self.skin, self.to_picture, CROP_PX, max(0.45 * step_px, 0.3))
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (CROP_PX, CROP_PX)
        share = cv2.warpAffine((self.skin > 0).astype(np.float32), self.to_picture[:2], size, flags=flags)
        return np.where(share > 0.99, values, np.nan).astype(np.float32)
