"""A space in which a patch of a thermal face is like the same patch of the person's photo.

It is found by canonical correlation. All patches share it, so a few people give thousands of examples.
"""

import numpy as np

from thermogui.core.arrays import Vector

_DIRECTIONS = 96
_RIDGE = 0.3  # in units of the mean variance
_MIN_CORRELATION = 0.05


def fit_projections(thermal: Vector, photos: Vector) -> tuple[Vector, Vector, Vector]:
    """Fit on centred pairs x patches x values. Return a projection for each, and a weight for each patch."""
    ours, theirs = (side.reshape(-1, side.shape[-1]) for side in (thermal, photos))
    our_whitening, their_whitening = _whitening(ours), _whitening(theirs)
    left, correlations, right = np.linalg.svd(
        our_whitening.T @ (ours.T @ theirs / len(ours)) @ their_whitening
    )
    strengths = correlations[:_DIRECTIONS]
    of_thermal = our_whitening @ left[:, :_DIRECTIONS] * strengths
    of_photos = their_whitening @ right[:_DIRECTIONS].T * strengths

    one, other = thermal @ of_thermal, photos @ of_photos
    lengths = np.sqrt((one**2).sum(axis=(0, 2)) * (other**2).sum(axis=(0, 2)))
    agreement = (one * other).sum(axis=(0, 2)) / (lengths + 1e-12)
    return of_thermal, of_photos, np.sqrt(agreement.clip(_MIN_CORRELATION))[:, None]


def _whitening(rows: Vector) -> Vector:
    variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    whitening: Vector = directions / np.sqrt(variances.clip(0) + _RIDGE * variances.mean() + 1e-12)
    return whitening
