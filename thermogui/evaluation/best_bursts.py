"""From the scores of bursts to a trial, in which a hand scores as its best enrolled burst."""

from collections.abc import Sequence

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.evaluation.metrics import Indices, Trial
from thermogui.evaluation.scenarios import Item, people_of

Hands = Sequence[Sequence[int]]
"""The items of each enrolled hand or face."""


def by_hand(table: Vector, hands: Hands) -> list[Vector]:
    """Split probes x enrolled items, which are in the order of the hands."""
    return np.split(table, np.cumsum([len(own) for own in hands])[:-1], axis=1)


def best_bursts(table: Vector, hands: Hands) -> tuple[Vector, Indices]:
    """Turn probes x enrolled items into probes x hands: the best score, and the item that gave it."""
    parts = by_hand(table, hands)
    nearest = [np.array(own)[part.argmax(axis=1)] for own, part in zip(hands, parts, strict=True)]
    return np.column_stack([part.max(axis=1) for part in parts]), np.column_stack(nearest)


def trial_of(
    items: Sequence[Item], hands: Hands, probes: Sequence[int], scores: Vector, nearest: Indices
) -> Trial:
    owners, people = [items[own[0]] for own in hands], people_of(items)
    columns = {owner.hand: column for column, owner in enumerate(owners)}
    return Trial(
        scores.astype(np.float32),
        mates=np.array([columns[items[probe].hand] for probe in probes], np.intp),
        hand_people=np.array([people[owner.subject] for owner in owners]),
        probes=np.array(probes, np.intp),
        nearest=nearest.astype(np.int32),
    )
