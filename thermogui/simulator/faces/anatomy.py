"""One person's head, in millimetres from the point between the eyes: x to the right, y down, z forward."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from thermogui.simulator.randomness import seeded


@dataclass(frozen=True)
class Head:
    """The lasting shape of one head."""

    person: str
    crown: float
    chin: float
    half_widths: tuple[float, float, float, float]
    """At the temples, the cheekbones, the jaw's angle and the chin."""
    depths: tuple[float, float, float, float]
    """Of the profile at the brow, the eyes, the mouth and the chin."""
    flatness: float
    eye_x: float
    eye_size: tuple[float, float]
    eye_slant: float
    socket: float
    brow_y: float
    brow_arch: float
    brow_slant: float
    brow_thickness: float
    nose_y: float
    nose_height: float
    nose_half_width: float
    bridge: float
    cheek: tuple[float, float, float]
    """Its place, and how far it stands out."""
    fold: float
    mouth_y: float
    mouth_half_width: float
    lips: tuple[float, float]
    ear: tuple[float, float]
    """Half its height, and how far it sticks out."""
    neck_half_width: float
    hairline: float
    receding: float


@dataclass(frozen=True)
class Hair:
    """A hairstyle, as on one day."""

    volume: float
    length: float
    """How far down it hangs."""
    fringe: float
    parting: float
    beard: float
    is_bald: bool


@dataclass(frozen=True)
class Expression:
    """A facial expression. Each part is about 0 to 1."""

    smile: float = 0.0
    opening: float = 0.0
    squint: float = 0.0
    raised_brows: float = 0.0


@lru_cache(maxsize=16)
def head_of(person: str) -> Head:
    rng = seeded("head", person)

    def about(mean: float, deviation: float) -> float:
        return mean + deviation * float(np.clip(rng.normal(), -2.3, 2.3))

    breadth, length = about(1, 0.04), about(1, 0.045)
    nose_y = about(38, 2.6) * length
    mouth_y = nose_y + about(29, 2.2) * length
    return Head(
        person,
        crown=about(-103, 5),
        chin=mouth_y + about(47, 4) * length,
        half_widths=(
            about(74, 2) * breadth,
            about(71, 2.5) * breadth,
            about(59, 4.5) * breadth,
            about(31, 4) * breadth,
        ),
        depths=(about(90, 2), about(87, 1), about(92, 3), about(85, 4)),
        flatness=about(0.72, 0.07),
        eye_x=about(31.5, 1.5),
        eye_size=(about(14, 1.1), about(5, 0.7)),
        eye_slant=about(0.04, 0.07),
        socket=about(9, 2),
        brow_y=about(-18, 2.5),
        brow_arch=about(4, 1.8),
        brow_slant=about(0, 0.09),
        brow_thickness=about(3.2, 0.8),
        nose_y=nose_y,
        nose_height=about(21, 3),
        nose_half_width=about(17, 2),
        bridge=about(7.5, 1.1),
        cheek=(about(44, 4), about(30, 5), about(5, 2)),
        fold=abs(about(0.9, 0.6)),
        mouth_y=mouth_y,
        mouth_half_width=about(25, 2.4),
        lips=(about(6.5, 1.5), about(9, 1.8)),
        ear=(about(30, 2.5), about(11, 3.5)),
        neck_half_width=about(52, 4.5) * breadth,
        hairline=about(-66, 7),
        receding=about(3, 7),
    )


def hair_of(person: str, day: int) -> Hair:
    """Return a person's hair. They mostly keep their style, and one day in five they have another."""
    daily = seeded("hair", person, day)
    style = seeded("hair", person, "changed", day) if daily.random() < 0.2 else seeded("hair", person)
    is_long = style.random() < 0.4
    return Hair(
        volume=style.uniform(3, 17) * daily.uniform(0.8, 1.2),
        length=(style.uniform(60, 230) if is_long else 0) * daily.uniform(0.9, 1.1),
        fringe=(style.uniform(8, 36) if style.random() < 0.3 else 0) + daily.uniform(0, 5),
        parting=style.uniform(-1, 1) + daily.normal(0, 0.15),
        beard=style.uniform(0.3, 1) if not is_long and style.random() < 0.4 else 0.0,
        is_bald=not is_long and seeded("bald", person).random() < 0.1,
    )


def speaking(rng: np.random.Generator) -> Expression:
    """Draw an expression of counting aloud, as in the face paper."""
    return Expression(rng.uniform(-0.3, 1), rng.uniform(0, 1), rng.uniform(0, 0.6), rng.uniform(-0.2, 0.8))
