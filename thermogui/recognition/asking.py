"""What to ask a person for next, if anything could still give them a name."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.recognition.evidence import UNREMARKABLE, Evidence, Part

TIMES_ASKED = 2
"""How often the desk asks for one part."""
_REPEAT_PROSPECT = 0.3, 1.5
_MIN_HOPE = 0.05  # so at most this share of enrolled people is sent away when more would have named them


@dataclass(frozen=True)
class Enrolled:
    """Who can be sought by one part, and what showing it will give them."""

    people: Set[str]
    prospect: tuple[float, float] | None
    """The mean and the standard deviation of a mate's log-likelihood ratio. None if it can name nobody."""


def most_helpful(
    turn: Sequence[Evidence],
    enrolled: Mapping[Part, Enrolled],
    sought: Sequence[str],
    scores: Mapping[str, float],
    needed: float,
) -> Part | None:
    """Return the part that is likeliest to lift one of the `sought` from their score to what is needed."""
    shown = Counter(evidence.part for evidence in turn)
    has = {part: np.array([code in by.people for code in sought]) for part, by in enrolled.items()}
    compared = sum((has[part] for part in has if shown[part]), start=np.zeros(len(sought)))
    so_far = np.array([scores.get(code, UNREMARKABLE * n) for code, n in zip(sought, compared, strict=True)])
    prospects = {
        part: _REPEAT_PROSPECT if shown[part] else by.prospect
        for part, by in enrolled.items()
        if by.prospect and shown[part] < TIMES_ASKED
    }

    def hopes(parts: Sequence[Part]) -> Vector:
        """Return each person's likelihood ratio, times the chance that these parts would name them."""
        from scipy.special import ndtr  # slow to load

        gain = np.sum([has[part] * prospects[part][0] for part in parts], axis=0)
        spread = np.sqrt(np.sum([has[part] * prospects[part][1] ** 2 for part in parts], axis=0))
        chances = (spread > 0) * ndtr((so_far + gain - needed) / np.maximum(spread, 1e-6))
        return np.asarray(np.exp(np.minimum(so_far, 100)) * chances)

    if not prospects:
        return None
    hope = hopes(list(prospects))
    # However few they are, people who enrolled none of what was shown must get their chance.
    if hope.mean() < _MIN_HOPE and not hope[compared == 0].any():
        return None
    return max(prospects, key=lambda part: float(hopes([part]).sum()))
