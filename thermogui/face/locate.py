"""Finding the one face in a thermal frame or a photo."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from thermogui.core.ahead import map_ahead
from thermogui.core.arrays import Image, Vector
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import MIRRORED_ORDER, Face, mirror_of, moved
from thermogui.face.heads import (
    CLOSE_UP,
    OVERVIEW_TOKENS,
    READING,
    SHIPPED,
    Overview,
    applied,
    face_probability,
    read_landmarks,
    sigmoid,
)
from thermogui.imaging.filters import fill_unknown
from thermogui.learning.dinov2 import PATCH_PX, Backbone
from thermogui.recognition.trait import Detection

SMALLEST_PX = 20
_MAX_YAW_DEG, _MIN_BREADTH = 34, 0.7
_MIN_GUESS, _MAX_GUESSES = 0.3, 4
_MIN_FURTHER_GUESS = 0.5  # once a face is found, a weaker guess is only its hair or a shoulder
_MIN_CONFIDENCE, _GIVE_UP_CONFIDENCE = 0.47, 0.04
_CONVERGED_STEP, _AGREEING_STEP = 0.1, 0.15
_MAX_PAIRS = 3
_PLAUSIBLE_MISFIT = 0.3
_STAGGER = PATCH_PX / 4 / CLOSE_UP.size_px  # either way, so half a patch in all
_BYSTANDER_SIZE = 0.5  # a face so much smaller than the nearest is someone in the background


@dataclass(frozen=True, eq=False)
class Found:
    """A face, how sure the locator is of it, and how likely its eyes are covered."""

    face: Face
    confidence: float
    covered: float
    masses: Vector
    """The share of each landmark's heat map that lies at it."""


class Locator:
    """Finds faces in grey float32 pictures of any unit. Safe to call from any thread."""

    def __init__(self, backbone: Backbone, heads: Path = SHIPPED) -> None:
        self.backbone = backbone
        self._heads = load_file(heads)
        backbone.network(READING)  # now, and not during the first live frame

    def locate(self, picture: Image, *, thorough: bool = True) -> Detection[Face]:
        """Find the nearest face. Unless `thorough`, seek no tiny faces and place the landmarks once."""
        picture = fill_unknown(picture)
        found = self.find(picture, OVERVIEW_TOKENS, thorough=thorough)
        if thorough and not found:
            found = self.find(picture, 4 * OVERVIEW_TOKENS, thorough=True)
        if not found:
            return Detection(None, Rejection.NO_FACE)
        nearest, *others = sorted(found, key=lambda one: -one.face.size_px)
        if others and others[0].face.size_px > _BYSTANDER_SIZE * nearest.face.size_px:
            return Detection(nearest.face, Rejection.SEVERAL_FACES)
        return _check_quality(nearest, picture)

    def follow(self, picture: Image, face: Face) -> Detection[Face] | None:
        """Track the face that was here a moment ago, by one close-up. Return None where it has gone."""
        picture = fill_unknown(picture)
        found = self._close_up(picture, face)
        return _check_quality(found, picture) if found.confidence >= _MIN_CONFIDENCE else None

    def find(self, picture: Image, tokens: int, *, thorough: bool) -> list[Found]:
        """Return every face that an overview of so many tokens leads to."""
        found: list[Found] = []
        for score, guess in islice(self._guesses(picture, tokens), _MAX_GUESSES):
            if found and score < _MIN_FURTHER_GUESS:
                break
            if _is_new(guess, found):
                one = self._refined(picture, guess, found, thorough=thorough)
                if one.confidence >= _MIN_CONFIDENCE and _is_new(one.face, found):
                    found.append(one)
        return found

    def _guesses(self, picture: Image, tokens: int) -> Iterator[tuple[float, Face]]:
        """Yield scores and rough faces, surest first. Each token on a face votes for its middle and size."""
        overview = Overview.of(picture, tokens)
        seen = self.backbone.tokens(overview.picture, READING).reshape(-1, READING.width)
        scores = sigmoid(applied(self._heads["face"], seen))[:, 0]
        *offsets, log_sizes = applied(self._heads["whereabouts"], seen).T
        sizes_px = overview.token_px * np.exp(log_sizes)
        middles = overview.places - np.column_stack(offsets) * sizes_px[:, None]
        while (score := float(scores.max())) > _MIN_GUESS:
            best = scores.argmax()
            agree = np.linalg.norm(middles - middles[best], axis=1) < max(sizes_px[best], overview.token_px)
            weights = agree * scores**2
            size_px = float(np.exp(np.average(np.log(sizes_px), 0, weights)))
            guess = Face.at(np.average(middles, 0, weights), size_px)
            is_on_it = np.linalg.norm(overview.places - guess.centre, axis=1) < 1.6 * guess.size_px
            scores[agree | is_on_it] = 0
            yield score, guess

    def _refined(self, picture: Image, guess: Face, known: list[Found], *, thorough: bool) -> Found:
        """Take a close-up, and then pairs of them, each framed by the last answer, until they agree."""
        found = self._close_up(picture, guess)
        if not thorough and _step(guess, found.face) < _CONVERGED_STEP:
            return found
        for _ in range(_MAX_PAIRS if thorough else 1):
            if found.confidence < _GIVE_UP_CONFIDENCE or not _is_new(found.face, known):
                break
            guess = found.face
            mirrored, plain = self._pair_of_close_ups(picture, guess)
            found = _mean_of(found, mirrored, plain)
            if max(_step(guess, mirrored.face), _step(guess, plain.face)) < _AGREEING_STEP:
                break
        return found

    def _pair_of_close_ups(self, picture: Image, guess: Face) -> list[Found]:
        """Take a mirrored close-up and a plain one, staggered, on a thread each.

        Their mean cancels the heads' slight bias to one side, and what depends on where in its patch a
        landmark lies.
        """

        def staggered(is_mirrored: bool) -> Found:
            aside_px = (-_STAGGER if is_mirrored else _STAGGER) * guess.size_px
            return self._close_up(picture, Face(guess.landmarks + aside_px), mirrored=is_mirrored)

        return list(map_ahead(staggered, (True, False)))

    def _close_up(self, picture: Image, guess: Face, *, mirrored: bool = False) -> Found:
        crop = CLOSE_UP.normalised(CLOSE_UP.crop(picture, guess))
        tokens = self.backbone.tokens(crop[:, ::-1] if mirrored else crop, READING)
        landmarks, masses = read_landmarks(self._heads, tokens)
        columns, rows = np.clip(landmarks[:2] // PATCH_PX, 0, len(tokens) - 1).astype(int).T
        covered = float(sigmoid(applied(self._heads["covered"], tokens[rows, columns])).mean())
        confidence = float(masses.mean()) * face_probability(self._heads, tokens, landmarks[2])
        if mirrored:
            landmarks, masses = mirror_of(landmarks, CLOSE_UP.side_px), masses[MIRRORED_ORDER]
        face = Face(moved(landmarks, CLOSE_UP.to_picture(guess)))
        if not 0.4 < face.size_px / guess.size_px < 2.5:
            return Found(guess, 0.0, 0.0, masses)
        plausibility = float(np.exp(-((face.misfit / _PLAUSIBLE_MISFIT) ** 4)))
        return Found(face, confidence * plausibility, covered, masses)


def _step(guess: Face, found: Face) -> float:
    """Return how far a close-up shifted, turned or scaled its guess, in distances between the eyes."""
    return float(np.abs(found.to_picture - guess.to_picture).max()) / guess.size_px


def _mean_of(earlier: Found, mirrored: Found, plain: Found) -> Found:
    """Average a pair of close-ups and the answer that framed them, each landmark by how clearly it was seen.

    The mirrored one counts as much as both others. The earlier one may be poorly framed, so it only helps to
    place the face.
    """
    weights = np.stack([earlier.masses**2, 2 * mirrored.masses**2, plain.masses**2])[..., None] + 1e-9
    seen = np.stack([view.face.landmarks for view in (earlier, mirrored, plain)])
    face = Face((weights * seen).sum(axis=0) / weights.sum(axis=0))
    confidence = (mirrored.confidence + plain.confidence) / 2
    return Found(face, confidence, (mirrored.covered + plain.covered) / 2, plain.masses)


def _is_new(face: Face, known: list[Found]) -> bool:
    return all(np.linalg.norm(face.centre - one.face.centre) >= 1.2 * one.face.size_px for one in known)


def check_landmarks(face: Face, picture: Image) -> Rejection | None:
    """Check what the landmarks alone show, whoever placed them."""
    if face.size_px < SMALLEST_PX:
        return Rejection.FACE_TOO_SMALL
    if face.landmarks.min() < 0 or (face.landmarks > np.array(picture.shape[::-1]) - 1).any():
        return Rejection.FACE_CUT_OFF
    # A short nose understates a turn, which the eyes then show by closing up.
    limit_deg = _MAX_YAW_DEG * (1 if face.breadth > _MIN_BREADTH else 0.6)
    return Rejection.TURNED_AWAY if abs(face.yaw_deg) > limit_deg else None


def _check_quality(found: Found, picture: Image) -> Detection[Face]:
    rejection = check_landmarks(found.face, picture) or (Rejection.GLASSES if found.covered > 0.5 else None)
    return Detection(found.face, rejection)
