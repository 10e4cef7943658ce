"""One-against-all partial least squares, for every enrolled person at once."""

import numpy as np

from thermogui.core.arrays import Vector


def pls_responses(examples: Vector, targets: Vector, probes: Vector, components: int) -> Vector:
    """Return what a PLS regression of each column of `targets` predicts, as probes x columns.

    NIPALS, on the examples' inner products alone, since there are far fewer examples than features.
    """
    mean, levels = examples.mean(axis=0), targets.mean(axis=0)
    gram = ((examples - mean) @ (examples - mean).T).astype(np.float64)
    to_probes = (probes - mean) @ (examples - mean).T
    residuals = targets - levels
    predictions = np.tile(levels, (len(probes), 1))
    found: list[tuple[Vector, Vector]] = []
    for _ in range(min(components, len(examples) - 1)):
        scores, probe_scores = gram @ residuals, to_probes @ residuals
        for earlier, earlier_probe_scores in found:
            overlap = (earlier * scores).sum(axis=0)
            scores = scores - overlap * earlier
            probe_scores = probe_scores - overlap * earlier_probe_scores
        length = np.linalg.norm(scores, axis=0) + 1e-9
        scores, probe_scores = scores / length, probe_scores / length
        found.append((scores, probe_scores))
        loading = (scores * residuals).sum(axis=0)
        residuals = residuals - loading * scores
        predictions = predictions + loading * probe_scores
    return predictions
