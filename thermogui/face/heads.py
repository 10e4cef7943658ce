"""The locator's linear heads: what they are shown, and how their answers are read."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from thermogui.core.arrays import Image, Points, Vector
from thermogui.face.geometry import MIDDLE, USUAL_LANDMARKS, Face, Framing, moved
from thermogui.learning.dinov2 import PATCH_PX, Reading

SHIPPED = Path(__file__).with_name("heads.safetensors")
READING = Reading((3, 6), is_8_bit=True)
"""The earlier block places a point more exactly, and the later one knows better what it is."""
CLOSE_UP = Framing(140, 42, 49)
CELLS = 3
"""Each token scores this many cells a side, for each of the five points."""
OVERVIEW_TOKENS = 200
_CELL_PX = PATCH_PX / CELLS
INNER_PX = 36
"""How far from the nose a token still tells whether this is a face."""
_PEAK_PX, _SLACK_PX = 11, 12

Heads = Mapping[str, Vector]
"""Each is a token's values x outputs, with its bias in one more row."""


@dataclass(frozen=True, eq=False)
class Overview:
    """A whole picture, shrunk to a given number of tokens."""

    picture: Image
    places: Points
    """Of each token in the original picture, row by row."""
    token_px: float

    @classmethod
    def of(cls, picture: Image, tokens: int) -> "Overview":
        token_px = max(np.sqrt(picture.size / tokens), max(picture.shape) / 64)
        rows, columns = (max(1, round(side / token_px)) for side in picture.shape)
        small = cv2.resize(picture, (PATCH_PX * columns, PATCH_PX * rows), interpolation=cv2.INTER_AREA)
        low, high = np.percentile(small, [1, 99.7]).tolist()
        y, x = np.indices((rows, columns)).reshape(2, -1) + 0.5
        places = np.column_stack([x * picture.shape[1] / columns, y * picture.shape[0] / rows]) - 0.5
        return cls(np.clip((small - low) / (high - low + 1e-6), 0, 1), places, float(token_px))


def applied(head: Vector, tokens: Vector) -> Vector:
    """Return a head's outputs for each token."""
    answers: Vector = tokens @ head[:-1] + head[-1]
    return answers


def sigmoid(logits: Vector) -> Vector:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def in_face_coordinates(places: Points, face: Face) -> Points:
    """Return these places in face coordinates, measured from the face's middle."""
    offsets: Points = moved(places, np.linalg.inv(face.to_picture)) - MIDDLE
    return offsets


@cache
def cell_places() -> Points:
    """Return where each of a close-up's scores lies in it, as tokens x cells x 2."""
    side = CLOSE_UP.side_px // PATCH_PX
    row, column, down, across = np.indices((side, side, CELLS, CELLS))
    places: Points = (np.stack([CELLS * column + across, CELLS * row + down], axis=-1) + 0.5) * _CELL_PX - 0.5
    return places.reshape(side**2, CELLS**2, 2)


def read_landmarks(heads: Heads, tokens: Vector) -> tuple[Points, Vector]:
    """Return each landmark in a close-up, and the share of its heat map that lies there."""
    places = cell_places().reshape(-1, 2) @ [1, 1j]  # complex, as are all places here
    logits = applied(heads["points"], tokens).reshape(-1, 5).T
    peak = np.maximum(logits.max(axis=1, keepdims=True), 0)
    heat = np.exp(logits - peak)
    heat /= heat.sum(axis=1, keepdims=True) + np.exp(-peak)  # "nowhere" has the logit 0

    # In a blurred face one eye looks like the other. So each pair of peaks proposes a whole face, and the
    # points are sought near those of the face that most heat agrees with.
    usual = USUAL_LANDMARKS @ [1, 1j]
    peaks = places[logits.argmax(axis=1)]
    one, other = np.triu_indices(5, 1)
    turns = (peaks[one] - peaks[other]) / (usual[one] - usual[other])
    proposals = peaks[one, None] + turns[:, None] * (usual - usual[one, None])
    expected = usual * CLOSE_UP.size_px + complex(CLOSE_UP.side_px / 2, CLOSE_UP.eye_level_px)
    proposals = np.vstack([proposals[np.abs(np.log(turns / CLOSE_UP.size_px + 1e-9)) < 0.8], expected])
    misses = places.astype(np.complex64) - proposals.astype(np.complex64)[..., None]
    agreeing = heat / (1 + np.square(np.square(np.abs(misses) / _SLACK_PX)))  # far quicker than a power
    best = agreeing[np.log(agreeing.sum(axis=2) + 0.02).sum(axis=1).argmax()]

    near = heat * (np.abs(places - places[best.argmax(axis=1), None]) < _PEAK_PX) + 1e-30
    masses: Vector = near.sum(axis=1)
    landmarks = near @ places / masses
    return np.column_stack([landmarks.real, landmarks.imag]), masses


def face_probability(heads: Heads, tokens: Vector, nose: Points) -> float:
    """Return how likely it is that the tokens around a close-up's nose are those of a face."""
    is_inner = np.linalg.norm(cell_places().mean(axis=1) - nose, axis=1) < INNER_PX
    return float(sigmoid(applied(heads["inner"], tokens[is_inner.reshape(tokens.shape[:2])])).mean())
