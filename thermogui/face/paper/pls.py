"""One-against-all partial least squares, for every enrolled person at once."""

import numpy as np

from thermogui.core.arrays import Vector


def pls_responses(examples: Vector, targets: Vector, probes: Vector, components: int) -> Vector:
    """Probes x targets' columns: what a PLS regression of each column on `examples` predicts.

    NIPALS, on the examples' inner products alone, since there are far fewer examples than features.
    """
    mean, levels = examples.mean(axis=0), targets.mean(axis=0)
    gram = ((examples - mean) @ (examples - mean).T).astype(np.float64)
    to_probes = (probes - mean) @ (examples - mean).T
    residuals = targets - levels
    predictions = np.tile(levels, (len(probes), 1))
    found: list[tuple[Vector, Vector]] = []
    for _ in range(min(components, len(examples) - 1)):
        ours, theirs = gram @ residuals, to_probes @ residuals
        for earlier, earlier_theirs in found:
            overlap = (earlier * ours).sum(axis=0)
            ours = ours - overlap * earlier
            theirs = theirs - overlap * earlier_theirs
        length = np.linalg.norm(ours, axis=0) + 1e-9
        found.append((ours := ours / length, theirs := theirs / length))
        loading = (ours * residuals).sum(axis=0)
        residuals = residuals - loading * ours
        predictions = predictions + loading * theirs
    return predictions
