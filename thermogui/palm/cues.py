"""The default matcher's cues, and how they are joined into one score."""

import numpy as np
from numpy.typing import NDArray

from thermogui.core.arrays import Image, Vector
from thermogui.palm.line_code import LINE_SIGMAS_PX

CUES = (*LINE_SIGMAS_PX, "outline")
_LINE_WEIGHTS = np.array([0.7, 0.3], np.float32)
# The outline only tips a balance. Real hands are held too differently for more, and a cut-out has one too.
_OUTLINE_WEIGHT, _OUTLINE_LIMITS = 0.4, (-1.2, 0.8)
_SIBLINGS_SHARE = 1 / 3


def line_cues(correlations: Image, probe_freedom: Image, freedom: Image) -> Image:
    """Return references x scales: the better region's correlation, in units of what chance would give.

    `correlations` is references x layers, and `freedom` references x scales x regions.
    """
    scaled = correlations.reshape(freedom.shape) * np.sqrt(np.sqrt(freedom * probe_freedom))
    return np.asarray(scaled.max(axis=2))


def outline_term(evidence: Vector) -> Vector:
    return (_OUTLINE_WEIGHT * evidence).clip(*_OUTLINE_LIMITS)


def joined(lines: Image, outline_evidence: Vector) -> Vector:
    return lines @ _LINE_WEIGHTS + outline_term(outline_evidence)


def with_siblings(scores: Vector, hands: NDArray[np.int64]) -> Vector:
    """Draw each burst's score towards the mean of its hand, since a stranger is lucky with only one.

    The best burst still counts most: vessels that are plain at one visit may be gone at another.
    """
    _, hand, counts = np.unique(hands, return_inverse=True, return_counts=True)
    means = np.bincount(hand, scores) / counts
    return np.asarray(scores + _SIBLINGS_SHARE * (means[hand] - scores), np.float32)
