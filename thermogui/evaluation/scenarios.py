"""Which bursts enrol and which probe. A burst is one trial, and is on one side only."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

ENROLLED_SHARE = 0.85
PHOTO = 0
"""The session that photos are said to be of."""
Hand = tuple[str, str]
"""A person's code, and the side."""


@dataclass(frozen=True)
class Item:
    """One burst, or one photo."""

    subject: str
    side: str
    session: int
    """Its person's first session is 1."""
    session_name: str
    number: int | str
    taken_at: datetime | None
    is_acquired: bool
    range_m: float | None = None
    is_neutral: bool = True
    id: str = ""
    """From its pixels, and so the same under any code."""

    @property
    def hand(self) -> Hand:
        return self.subject, self.side

    def __str__(self) -> str:
        return f"{self.subject} / {self.session_name} / {self.number}"


@dataclass(frozen=True)
class Scenario:
    """The sessions that enrol, and the one that probes."""

    enrolled: tuple[int, ...]
    probed: int

    def __str__(self) -> str:
        return "+".join(f"S{session}" for session in self.enrolled) + f"-S{self.probed}"

    def covers(self, item: Item) -> bool:
        return item.session == self.probed


@dataclass(frozen=True)
class PhotoScenario:
    """A row of the face paper's Table 1."""

    is_polar: bool
    has_expression: bool | None = None
    range_m: float | None = None

    @property
    def probe(self) -> str:
        return "polar" if self.is_polar else "thermal"

    @property
    def condition(self) -> str:
        if self.range_m:
            return f"{self.range_m:g}m"
        return "expressions" if self.has_expression else "overall"

    def __str__(self) -> str:
        return f"{self.probe}-{self.condition}"

    def covers(self, item: Item) -> bool:
        fits_expression = self.has_expression is None or self.has_expression != item.is_neutral
        return item.session != PHOTO and fits_expression and self.range_m in (None, item.range_m)


AnyScenario = Scenario | PhotoScenario


@dataclass(frozen=True)
class Split:
    """One draw of a scenario, as indices of items."""

    scenario: AnyScenario
    number: int
    """From 1."""
    gallery: list[list[int]]
    """The items of each enrolled hand or face."""
    probes: list[int]
    training: list[int]
    """Other people's, against photos. Otherwise a method learns from the gallery."""

    @property
    def enrolled(self) -> list[int]:
        return [index for own in self.gallery for index in own]


def people_of(items: Sequence[Item]) -> dict[str, int]:
    """Return each person's number."""
    return {code: number for number, code in enumerate(dict.fromkeys(item.subject for item in items))}


def draw_splits(items: Sequence[Item], scenario: Scenario, seeds: Sequence[int]) -> list[Split]:
    galleries = (draw_gallery(items, scenario.enrolled, seed) for seed in seeds)
    return [
        Split(scenario, number, list(gallery.values()), probes_of(items, scenario, gallery), [])
        for number, gallery in enumerate(galleries, 1)
    ]


def scenarios_for(items: Sequence[Item]) -> list[Scenario]:
    """Return the scenarios that the sessions allow. With three sessions these are the paper's four."""
    sessions = sorted({item.session for item in items} - {PHOTO}) or [1]  # a subset may lack some
    from_first = [Scenario((sessions[0],), session) for session in sessions]
    *earlier, last = sessions
    return from_first + ([Scenario(tuple(earlier), last)] if len(earlier) > 1 else [])


def draw_gallery(items: Sequence[Item], sessions: tuple[int, ...], seed: int) -> dict[Hand, list[int]]:
    """Draw 85 % of each hand's bursts in each session, leaving at least one out wherever there are two."""
    groups: dict[tuple[Hand, int], list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        if item.is_acquired:
            groups[item.hand, item.session].append(index)
    rng = np.random.default_rng(seed)
    gallery: dict[Hand, list[int]] = defaultdict(list)
    for (hand, session), indices in groups.items():
        chosen = rng.permutation(indices)[: max(1, int(ENROLLED_SHARE * len(indices)))]
        if session in sessions:
            gallery[hand] += sorted(chosen.tolist())
    return dict(gallery)


def probes_of(items: Sequence[Item], scenario: Scenario, gallery: dict[Hand, list[int]]) -> list[int]:
    """Return the probes whose own hand is enrolled, along with the same hand of someone else."""
    enrolled = {index for indices in gallery.values() for index in indices}
    sides = [side for _, side in gallery]
    contested = {side for side in set(sides) if sides.count(side) > 1}
    return [
        index
        for index, item in enumerate(items)
        if item.session == scenario.probed and item.is_acquired and index not in enrolled
        if item.hand in gallery and item.side in contested
    ]


def what_is_missing(scenario: Scenario, part: str) -> str:
    if scenario.probed in scenario.enrolled:
        need = f"two accepted bursts of a {part} in session {scenario.probed}"
    else:
        need = f"accepted bursts of one {part} in sessions {scenario.enrolled[0]} and {scenario.probed}"
    return f"{scenario} needs {need}, and that {part} of a second person."
