"""Within-class covariance normalisation (Hatch and others, 2006), for far more dimensions than examples."""

from collections.abc import Sequence

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.recognition.matcher import Model

_MAX_EXAMPLES, _MAX_DIRECTIONS = 1000, 320
_RIDGE = 0.1  # in units of the mean eigenvalue


def fit_whitening(name: str, changes: Sequence[Vector], dimensions: int) -> dict[str, Vector]:
    """Fit WCCN. `changes` are blocks of rows, each a difference between two views of one person."""
    rows = np.vstack([np.empty((0, dimensions), np.float32), *changes])
    rows = rows[np.random.default_rng(0).permutation(len(rows))[:_MAX_EXAMPLES]]
    variances, mixtures = np.linalg.eigh((rows @ rows.T).astype(np.float64))
    kept = np.flatnonzero(variances > 1e-5)[-_MAX_DIRECTIONS:]
    variances, typical = variances[kept], variances.sum() / max(len(rows), 1)
    return {
        f"{name}.directions": (mixtures[:, kept] / np.sqrt(variances)).T.astype(np.float32) @ rows,
        f"{name}.shrinkage": (1 - 1 / np.sqrt(1 + variances / (_RIDGE * typical + 1e-12))).astype(np.float32),
    }


def whitened(model: Model, name: str, rows: Vector) -> Vector:
    """Shrink each direction in which one person varies, by as much as they do."""
    directions = model[f"{name}.directions"]
    return rows - (rows @ directions.T * model[f"{name}.shrinkage"]) @ directions
