"""Edges of a hand to a fraction of a pixel, taken where the temperature changes fastest.

A threshold's outline grows as the hand warms, and the steepest point of a step stays where it is.
Points and directions are complex numbers, x + iy. Distances along a line are in pitches: the
distance from one finger to the next.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from thermogui.core.arrays import Image, Mask, Places, Vector

_STEP = 1 / 32
_ACROSS = np.arange(-48, 49) * _STEP
_OFFSETS = np.arange(5, 27) * _STEP  # of a digit's side from its rough middle
_SLANTS = np.linspace(-0.45, 0.45, 19)
_SIDES = np.array([-1, 1])
_PIXEL_ERROR_PX = 0.1
_BLUR_ERROR = 0.15  # of the blur: a curve or a neighbour's edge shifts a soft step
_NOISE_ERROR = 2.0  # of the blur, times the noise over the step's steepness
_MIN_CONTRAST = 4.0  # times the noise


@dataclass(frozen=True)
class Steps:
    """Where lines cross an edge, and how far off that may be. NaN where a line shows none."""

    places: Places
    errors_px: Vector
    falls_k: Vector
    """The steepest change from one sample to the next."""

    def only(self, kept: Mask) -> "Steps":
        return Steps(*(np.where(kept, part, np.nan) for part in (self.places, self.errors_px, self.falls_k)))


class EdgeFinder:
    """Finds the edges of one hand in one image."""

    def __init__(self, temperature_k: Image, pitch_px: float, wall_k: float) -> None:
        self._smooth_k = cv2.GaussianBlur(temperature_k, (0, 0), max(0.5, 0.8 * _STEP * pitch_px))
        self._pitch_px = pitch_px
        self._wall_k = wall_k
        # The noise is that of a fall from one sample to the next, where most of the image is plain.
        thinned_k = self._smooth_k[::8]
        gap_px = max(1, round(_STEP * pitch_px))
        noise_k = np.median(np.abs(thinned_k[:, gap_px::4] - thinned_k[:, :-gap_px:4]))
        self._noise_k = 1.5 * float(noise_k) * _STEP * pitch_px / gap_px

    def contrast_k(self, skin: Places) -> Vector:
        contrast_k: Vector = np.abs(self._read(skin) - self._wall_k)
        return contrast_k

    def polarity(self, skin: Places) -> Vector:
        """Return 1 where the skin is warmer than the wall and -1 where it is cooler."""
        return np.where(self._read(skin) < self._wall_k, -1.0, 1.0)

    def steps(self, guesses: Places, outwards: Places, reach: float, polarity: Vector) -> Steps:
        """Return the edge within `reach` of each guess, on a line that leaves the skin along `outwards`."""
        count = round(reach / _STEP)
        distances_px = np.arange(-count, count + 1) * _STEP * self._pitch_px
        profiles_k = self._read(guesses[..., None] + outwards[..., None] * distances_px)
        falls_k = polarity[..., None] * (profiles_k[..., :-1] - profiles_k[..., 1:])
        distances_px = (distances_px[:-1] + distances_px[1:]) / 2
        peaks_k = np.maximum(np.fmax.reduce(falls_k, axis=-1), 1e-6)
        # The centre of all that is over half as steep moves smoothly, where the steepest sample would jump.
        weights = np.fmax(falls_k / peaks_k[..., None] - 0.5, 0)
        totals = weights.sum(axis=-1) + 1e-9
        found_px = weights @ distances_px / totals
        blur_px = 2 * np.sqrt(np.abs(weights @ distances_px**2 / totals - found_px**2))
        errors_px = np.hypot(_PIXEL_ERROR_PX, blur_px * _BLUR_ERROR)
        errors_px += _NOISE_ERROR * np.maximum(blur_px, 1) * (self._noise_k / peaks_k)
        # An edge that runs into the end of its line, or off the frame, may be steeper further on.
        unread = np.isnan(falls_k)
        unread[..., [0, -1]] = True
        at_end = (weights[..., :-1] * unread[..., 1:] + weights[..., 1:] * unread[..., :-1]).max(axis=-1)
        is_seen = (peaks_k > _MIN_CONTRAST * self._noise_k) & (totals > 0.1) & (at_end < 0.4)
        return Steps(guesses + outwards * found_px, errors_px, peaks_k).only(is_seen)

    def straight_sides(self, origins: Places, axes: Places, stations: Vector) -> Places:
        """Return digits x 2 x stations: points on the straight lines that best follow each digit's sides.

        Only lines near the given axis are tried, so a digit cannot turn round or take its neighbour's side.
        """
        middles = origins[:, None] + axes[:, None] * stations * self._pitch_px
        outwards = 1j * axes[:, None] * _SIDES * self._pitch_px
        lines_k = self._read(middles[..., None] + outwards[:, 1, None, None] * _ACROSS)
        falls_k = np.nan_to_num(self.polarity(middles)[..., None] * (lines_k[..., :-2] - lines_k[..., 2:]))
        # The root keeps one stretch of high contrast from deciding the whole line.
        votes = np.sqrt(np.maximum(np.stack([-falls_k[..., ::-1], falls_k], axis=1), 0))
        # Each side is the line, of all slants and offsets, with the most votes over the stations.
        leans = _SLANTS[:, None] * (stations[:, None] - stations[:, None, 2:3])
        columns = np.rint((leans + _OFFSETS[0] - _ACROSS[1]) / _STEP).astype(int)
        runs = np.lib.stride_tricks.sliding_window_view(votes, len(_OFFSETS), axis=-1)
        digit, side, _, station = np.ogrid[: len(origins), :2, :1, : stations.shape[1]]
        totals = runs[digit, side, station, columns[:, None].clip(0, runs.shape[-2] - 1)].sum(axis=3)
        slant, offset = np.divmod(totals.reshape(len(origins), 2, -1).argmax(axis=-1), len(_OFFSETS))
        distances = _OFFSETS[offset][..., None] + leans[digit[..., 0, 0], slant]
        sides: Places = middles[:, None] + outwards[..., None] * distances
        return sides

    def _read(self, places: Places) -> Image:
        """Return the temperature at each place, and NaN off the frame."""
        rows = np.nan_to_num(places, nan=-9).astype(np.complex64).reshape(-1, places.shape[-1], 1)
        values_k = cv2.remap(
            self._smooth_k,
            np.ascontiguousarray(rows).view(np.float32),
            None,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_CONSTANT,
            borderValue=(np.nan,),
        )
        return values_k.reshape(places.shape)
