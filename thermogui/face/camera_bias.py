"""Every camera gives all faces something in common, which must not count as a likeness."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.face.features import views_of
from thermogui.recognition.damping import unit_rows
from thermogui.recognition.matcher import Model, Template

_MIN_FOR_A_MEAN = 4
# Of the fine and the coarse pattern. One camera's pictures are seldom a whole unit smoother than its usual.
_SMOOTHNESS_UNITS = np.array([[0.5], [0.1]])
_MARGIN_CELLS = 4


def smoothness(codes: Image) -> Vector:
    """Return how like their neighbours a face's pattern codes are, at each scale, downwards and across.

    A blurred or smeared picture has fewer, broader lines, and so is like every other of its kind.
    The gallery sets apart one that is over a unit smoother than most.
    """
    inner = codes[:, _MARGIN_CELLS:-_MARGIN_CELLS, _MARGIN_CELLS:-_MARGIN_CELLS].astype(np.float32)
    down, across = _cosines(inner[:, 1:], inner[:, :-1]), _cosines(inner[:, :, 1:], inner[:, :, :-1])
    return np.ravel(np.column_stack([down, across]) / _SMOOTHNESS_UNITS)


def _cosines(one: Image, other: Image) -> Vector:
    rows, other_rows = (unit_rows(codes.reshape(len(codes), -1)) for codes in (one, other))
    cosines: Vector = np.vecdot(rows, other_rows)
    return cosines


def camera_means(people: Sequence[Sequence[Template]], part: str) -> dict[str, Vector]:
    """Return the mean face overall, and of each camera with enough people. Each person counts once."""
    seen: dict[str, list[Vector]] = defaultdict(list)
    for templates in people:
        for camera in {str(template["camera"]) for template in templates}:
            rows = [views_of(template, part)[0] for template in templates if template["camera"] == camera]
            seen[camera].append(np.mean(rows, axis=0))
    means = {f"{part}.mean": np.mean([row for rows in seen.values() for row in rows], axis=0)}
    enough = {camera: rows for camera, rows in seen.items() if len(rows) >= _MIN_FOR_A_MEAN}
    return means | {f"{part}.mean.{camera}": np.mean(rows, axis=0) for camera, rows in enough.items()}


def centred(model: Model, templates: Sequence[Template], part: str) -> Vector:
    overall = model[f"{part}.mean"]
    rows = [views_of(one, part)[0] - model.get(f"{part}.mean.{one['camera']}", overall) for one in templates]
    return np.stack(rows)
