"""Fitting the locator's heads on pictures whose faces are known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from thermogui.core.arrays import Image, Mask, Points, Vector
from thermogui.core.jobs import Job
from thermogui.face.geometry import Face, moved
from thermogui.face.heads import (
    CELLS,
    CLOSE_UP,
    INNER_PX,
    OVERVIEW_TOKENS,
    READING,
    Heads,
    Overview,
    cell_places,
    in_face_coordinates,
)
from thermogui.learning.dinov2 import Backbone

_FACE_RADII = np.array([1.0, 1.3])
_POINT_SIGMA_PX = 2.4
_CLEAR_OF_A_FACE = 1.3  # tokens between a face's edge and here are neither, and teach nothing
_FIRST_LOGIT = -6  # of each cell, so that a heat map starts by saying "nowhere"
_EPOCHS, _BATCH = 14, 32
_Loss = Callable[[Tensor, Tensor], Tensor]


@dataclass(frozen=True, eq=False)
class Example:
    """A training picture, with its true faces and whether each one's eyes are covered."""

    picture: Image
    faces: list[Face]
    covered_eyes: list[bool]


@dataclass(frozen=True, eq=False)
class _CloseUp:
    """A close-up's tokens, and what is true of it."""

    tokens: Vector
    landmarks: Points
    """In the close-up, or NaN where it shows no face."""
    is_covered: bool


@dataclass(frozen=True, eq=False)
class Lesson:
    """The tokens of an example's overview and of some close-ups, with the heads' targets for them."""

    tokens: Vector
    distances: Vector
    """Of each of those tokens from the nearest face's middle. The face's edge is at 1."""
    whereabouts: Vector
    """Each token's offset from that middle in the face's size, and the logarithm of that size in tokens."""
    close_ups: list[_CloseUp]


def lesson_of(example: Example, backbone: Backbone, rng: np.random.Generator) -> Lesson:
    def tokens_of(picture: Image) -> Vector:
        return backbone.tokens(picture, READING).reshape(-1, READING.width).astype(np.float16)

    close_ups = []
    for guess, truth, is_covered in _guesses(example, rng):
        crop = CLOSE_UP.normalised(CLOSE_UP.crop(example.picture, guess))
        to_crop = np.linalg.inv(CLOSE_UP.to_picture(guess))
        landmarks = moved(truth.landmarks, to_crop) if truth else np.full((5, 2), np.nan)
        close_ups.append(_CloseUp(tokens_of(crop), landmarks, is_covered))
    overview = Overview.of(example.picture, OVERVIEW_TOKENS)
    return Lesson(tokens_of(overview.picture), *_nearest_faces(overview, example.faces), close_ups)


def _nearest_faces(overview: Overview, faces: list[Face]) -> tuple[Vector, Vector]:
    """Return a lesson's `distances` and `whereabouts`."""
    distances = np.full(len(overview.places), np.inf, np.float32)
    whereabouts = np.zeros((len(distances), 3), np.float32)
    for face in faces:
        size = face.size_px / overview.token_px
        radii = np.maximum(_FACE_RADII, 0.7 / size)  # so that even a tiny face has a token
        own = np.linalg.norm(in_face_coordinates(overview.places, face) / radii, axis=1)
        is_nearer = own < distances
        distances[is_nearer] = own[is_nearer]
        whereabouts[is_nearer, :2] = (overview.places[is_nearer] - face.centre) / face.size_px
        whereabouts[is_nearer, 2] = np.log(size)
    return distances, whereabouts


def _guesses(example: Example, rng: np.random.Generator) -> Iterator[tuple[Face, Face | None, bool]]:
    """Yield where to take close-ups, each with the true face there and whether its eyes are covered."""
    for face, is_covered in zip(example.faces, example.covered_eyes, strict=True):
        for error in (0.25, 1.0):  # as when tracking, and as after the overview
            middle = face.centre + error * face.size_px * rng.normal(0, 0.25, 2)
            size_px = face.size_px * np.exp(error * rng.normal(0, 0.22))
            yield Face.at(middle, size_px, face.roll_deg + error * rng.normal(0, 13)), face, is_covered
    extent = np.array(example.picture.shape[::-1])
    for _ in range(1 if example.faces else 3):
        elsewhere = Face.at(extent * rng.uniform(0.2, 0.8, 2), rng.uniform(12, 80))
        centre, reach_px = elsewhere.centre, 2 * elsewhere.size_px
        if all(np.linalg.norm(centre - face.centre) > reach_px + face.size_px for face in example.faces):
            yield elsewhere, None, False


def fit_heads(lessons: Sequence[Lesson], job: Job) -> Heads:
    torch.manual_seed(0)
    tokens = np.concatenate([lesson.tokens for lesson in lessons])
    distances = np.concatenate([lesson.distances for lesson in lessons])
    whereabouts = np.concatenate([lesson.whereabouts for lesson in lessons])
    is_face = distances < 1
    is_clear = is_face | (distances > _CLEAR_OF_A_FACE)
    views = [close_up for lesson in lessons for close_up in lesson.close_ups]
    close_ups = np.stack([view.tokens for view in views])
    landmarks = np.stack([view.landmarks for view in views])
    is_covered = np.array([view.is_covered for view in views])
    # The tokens at the eyes of each close-up that has them.
    has_face = ~np.isnan(landmarks[:, 0, 0])
    token_places = cell_places().mean(axis=1)
    at_eyes = np.linalg.norm(token_places - landmarks[has_face, :2, None], axis=3).argmin(axis=2)
    eyes = close_ups[np.flatnonzero(has_face)[:, None], at_eyes].reshape(-1, READING.width)
    # And those near its nose, or near the middle of one that has no face.
    middles = np.nan_to_num(landmarks[:, 2], nan=CLOSE_UP.side_px / 2)
    is_inner = np.linalg.norm(token_places - middles[:, None], axis=2) < INNER_PX
    return {
        "inner": _logistic(close_ups[is_inner], np.repeat(has_face, is_inner.sum(axis=1)), job),
        "face": _logistic(tokens[is_clear], is_face[is_clear], job),
        "whereabouts": _ridge(tokens[is_face], whereabouts[is_face]),
        "points": _heat_maps(close_ups, landmarks, job),
        "covered": _logistic(eyes, np.repeat(is_covered[has_face], 2), job),
    }


def _ridge(tokens: Vector, targets: Vector) -> Vector:
    inputs = np.column_stack([tokens, np.ones(len(tokens))])
    penalty = 0.02 * len(tokens) * np.diag([1.0] * READING.width + [0.0])
    return np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ targets).astype(np.float32)


def _logistic(tokens: Vector, labels: Mask, job: Job) -> Vector:
    targets = torch.tensor(labels, dtype=torch.float32)[:, None]

    def loss(logits: Tensor, batch: Tensor) -> Tensor:
        weight = torch.tensor(2.0)
        return functional.binary_cross_entropy_with_logits(logits, targets[batch], pos_weight=weight)

    return _descend(tokens, 1, loss, max(_BATCH, len(tokens) // 200), 4e-3, job)


def _heat_maps(close_ups: Vector, landmarks: Points, job: Job) -> Vector:
    places = torch.tensor(cell_places().reshape(1, -1, 1, 2), dtype=torch.float32)
    truths = torch.tensor(np.nan_to_num(landmarks, nan=-999), dtype=torch.float32)[:, None]

    def loss(logits: Tensor, batch: Tensor) -> Tensor:
        squared_px = ((places - truths[batch]) ** 2).sum(3)
        wanted = torch.exp((-squared_px / (2 * _POINT_SIGMA_PX**2)).clamp(min=-40))
        wanted = functional.pad(wanted, (0, 0, 0, 1), value=1e-3)
        logits = logits.reshape(len(batch), -1, 5)
        heat = functional.pad(logits + _FIRST_LOGIT, (0, 0, 0, 1)).log_softmax(
            1
        )  # the last place is "nowhere"
        return -(heat * wanted / wanted.sum(1, keepdim=True)).sum(1).mean()

    head = _descend(close_ups, 5 * CELLS**2, loss, _BATCH, 2e-4, job)
    head[-1] += _FIRST_LOGIT
    return head


def _descend(tokens: Vector, outputs: int, loss: _Loss, batch: int, penalty: float, job: Job) -> Vector:
    inputs = torch.from_numpy(tokens)
    head = torch.zeros(READING.width + 1, outputs, requires_grad=True)
    optimiser = torch.optim.Adam([head])
    for epoch in job.each("Fitting", range(_EPOCHS)):
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - epoch / _EPOCHS) ** 2
        for chosen in torch.split(torch.randperm(len(inputs)), batch):
            optimiser.zero_grad()
            logits = inputs[chosen].float() @ head[:-1] + head[-1]
            torch.autograd.backward(loss(logits, chosen) + penalty * head[:-1].square().sum())
            optimiser.step()
    return head.detach().numpy()
