"""What is a person's own and stays: the shape of a hand, its vessels and its creases."""

from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from thermogui.core.arrays import Image, Points
from thermogui.core.frames import Side
from thermogui.imaging.filters import blur
from thermogui.simulator import canvas
from thermogui.simulator.randomness import seeded

# Thumb to little finger of an average adult: base x and y, length, half width (mm), and angle at rest.
_DIGITS = np.array(
    [
        [-44.0, 16.0, 60.0, 13.0, -52.0],
        [-27.0, -38.0, 76.0, 10.2, -13.0],
        [-4.0, -43.0, 84.0, 10.2, 0.0],
        [17.0, -39.0, 78.0, 9.6, 12.0],
        [34.0, -25.0, 65.0, 8.8, 30.0],
    ]
)
_DIGIT_SPREAD = np.array([1.0, 2.2, 3.5, 0.45, 2.5])
# Heart, head and life lines as cubic Bezier curves. Everyone has them, in much the same place.
_PRINCIPAL_CREASES = np.array(
    [
        [[44, -8], [20, -12], [-2, -18], [-14, -36]],
        [[-38, -20], [-15, -16], [8, -6], [28, 10]],
        [[-38, -17], [-8, -8], [2, 22], [-6, 52]],
    ]
)
FLEX_VALUES = 23
_LOOK_ALIKE_SHARE, _FAMILIES = 0.2, 6
_PALMAR_ARCH = np.array([[20, 58], [26, 5], [0, -18], [-32, 2]])


@dataclass(frozen=True)
class Digit:
    """A finger or thumb at rest."""

    base_mm: Points
    length_mm: float
    half_width_mm: float
    angle_deg: float


@dataclass(frozen=True)
class Anatomy:
    """The lasting shape and vessels of one hand."""

    size: float
    """Relative to an average adult's hand."""
    digits: tuple[Digit, ...]
    heel_half_width_mm: float
    wrist_half_width_mm: float
    vessels_k: Image
    creases_k: Image
    smoothing_mm: float
    """Thick skin blurs the pattern. Such hands are the ones that look like each other."""


@lru_cache(maxsize=8)
def anatomy_of(person: str, side: Side, is_back: bool = False) -> Anatomy:
    """Return a person's hand. Some people take after one of a few ancestors, and so after each other."""
    own = _unrelated(person, side, is_back)
    if (family := family_of(person)) is None:
        return own
    ancestor = _unrelated(f"ancestor {family}", side, is_back)
    digits = tuple(
        Digit(
            *(0.8 * theirs + 0.2 * ours for theirs, ours in zip(astuple(first), astuple(second), strict=True))
        )
        for first, second in zip(ancestor.digits, own.digits, strict=True)
    )
    return replace(own, digits=digits, vessels_k=0.6 * ancestor.vessels_k + 0.8 * own.vessels_k)


def family_of(person: str) -> int | None:
    rng = seeded("family", person)
    return int(rng.integers(_FAMILIES)) if rng.random() < _LOOK_ALIKE_SHARE else None


def _unrelated(person: str, side: Side, is_back: bool) -> Anatomy:
    """Draw one hand. A person's two are near mirror images in shape, and unrelated in their vessels."""
    both = seeded("build", person)
    own = seeded("hand", person, side)
    breadth = both.normal(1, 0.04)
    table = _DIGITS + _DIGIT_SPREAD * (both.normal(size=(5, 5)) * 0.9 + own.normal(size=(5, 5)) * 0.3)
    table[:, [0, 3]] *= breadth
    table[:, 2] *= both.normal(1, 0.04)
    digits = tuple(Digit(row[:2], *map(float, row[2:])) for row in table)
    return Anatomy(
        size=float(np.clip(both.normal(1, 0.06), 0.85, 1.15)),
        digits=digits,
        heel_half_width_mm=both.normal(41, 1.5) * breadth,
        wrist_half_width_mm=both.normal(28, 1.5) * breadth,
        vessels_k=_dorsal_veins(own, digits) if is_back else _vessels(own, digits),
        creases_k=canvas.blank() if is_back else _creases(own, digits),
        smoothing_mm=both.uniform(1.5, 2.5) if both.random() < 0.2 else both.uniform(0.3, 0.9),
    )


def flexed(anatomy: Anatomy, amounts: Points) -> Anatomy:
    """Return the outline as it is held this time, from `FLEX_VALUES` deviates.

    Fingers bend and so look shorter, they swell and shrink with blood flow, and the knuckles give.
    """
    bend, swelling, heel = amounts[:3]
    each = amounts[3:].reshape(5, 4)
    digits = tuple(
        Digit(
            digit.base_mm + own[:2] * [0.5, 1.3],
            digit.length_mm * (1 + 0.025 * bend + 0.025 * own[2]),
            digit.half_width_mm * (1 + 0.02 * swelling + 0.025 * own[3]),
            digit.angle_deg,
        )
        for digit, own in zip(anatomy.digits, each, strict=True)
    )
    return replace(anatomy, digits=digits, heel_half_width_mm=anatomy.heel_half_width_mm + 0.3 * heel)


def _vessels(rng: np.random.Generator, digits: tuple[Digit, ...]) -> Image:
    deep, shallow = canvas.blank(), canvas.blank()
    arch = _bezier(_PALMAR_ARCH + rng.normal(0, 6, (4, 2)))
    canvas.stroke(deep, arch, rng.uniform(1.5, 3.5))
    for digit, share in zip(digits, (0.98, 0.85, 0.7, 0.55, 0.35), strict=True):
        branch = np.linspace(arch[int(share * len(arch))], digit.base_mm, 4) + rng.normal(0, 4, (4, 2))
        canvas.stroke(deep, _bezier(branch), rng.uniform(0.8, 2.5))
    for _ in range(rng.integers(6, 12)):
        start = rng.uniform([-45, -40], [45, 90])
        vein = start + np.cumsum(rng.normal([0, -7], 9, (4, 2)), axis=0)
        canvas.stroke(shallow, _bezier(vein), rng.uniform(0.4, 1.3))
    return blur(deep, 3.5 / canvas.MM_PER_PX) + blur(shallow, 1.6 / canvas.MM_PER_PX)


def _dorsal_veins(rng: np.random.Generator, digits: tuple[Digit, ...]) -> Image:
    """Draw the back's veins, which run from between the knuckles to the wrist, with links across."""
    veins = canvas.blank()
    trunks = []
    for first, second in pairwise(digits):
        start = (first.base_mm + second.base_mm) / 2
        course = np.linspace(start, [rng.uniform(-24, 24), 85], 4)
        course[1:3] += rng.normal(0, 11, (2, 2))
        trunks.append(_bezier(course))
        canvas.stroke(veins, trunks[-1], rng.uniform(1, 2.6))
    for one, other in pairwise(trunks):
        for start, end in rng.integers(3, 22, (rng.integers(1, 3), 2)):
            link = np.linspace(one[start], other[end], 4)
            link[1:3] += rng.normal(0, 4, (2, 2))
            canvas.stroke(veins, _bezier(link), rng.uniform(0.7, 2))
    return blur(veins, 2.2 / canvas.MM_PER_PX)


def _creases(rng: np.random.Generator, digits: tuple[Digit, ...]) -> Image:
    """Draw the creases. Each is a cavity, and so reads as a thin warm line."""
    lines = canvas.blank()
    for crease in _PRINCIPAL_CREASES:
        canvas.stroke(lines, _bezier(crease + rng.normal(0, 4, (4, 2))), rng.uniform(0.4, 1.1))
    for _ in range(rng.integers(4, 10)):
        start = rng.uniform(-38, 38, 2)
        run = canvas.heading(rng.uniform(0, 360)) * rng.uniform(10, 28)
        minor = np.linspace(start, start + run, 4) + rng.normal(0, 1.5, (4, 2))
        canvas.stroke(lines, _bezier(minor), rng.uniform(0.2, 0.6))
    for digit in digits:
        across = canvas.heading(digit.angle_deg + 90) * digit.half_width_mm
        for share in rng.normal([0.14, 0.44, 0.72], 0.015):
            joint = digit.base_mm + canvas.heading(digit.angle_deg) * digit.length_mm * share
            canvas.stroke(lines, np.array([joint - across, joint + across]), rng.uniform(0.3, 0.8))
    return blur(lines, 0.6 / canvas.MM_PER_PX)


def _bezier(controls: Points) -> Points:
    t = np.linspace(0, 1, 32)[:, None]
    return np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ controls
