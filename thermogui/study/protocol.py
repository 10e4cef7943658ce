"""What a study asks of each person. It is read from a TOML file, and kept in study.toml."""

import math
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import NEUTRAL, Side, Surface, Trait
from thermogui.core.words import counted

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("protocols").glob("*.toml"))}
_MAX_BYTES = 2**20
_MAX_FAULTS = 5

Answer = str | float


class Question(BaseModel, extra="forbid"):
    """One item of the questionnaire."""

    key: str = Field(pattern=r"^[^\W\d]\w{0,39}$")
    label: str = Field(min_length=1, max_length=200)
    kind: Literal["text", "number"] = "text"
    choices: list[str] = []
    unit: str = ""
    limits: tuple[FiniteFloat, FiniteFloat] | None = None
    required: bool = False
    once: bool = False
    """Later visits start from the last answer."""
    share: bool = False
    """The answers go into an export without names."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.limits and (self.kind != "number" or self.limits[0] > self.limits[1]):
            raise ValueError('limits must be [lowest, highest], and need kind = "number"')
        if self.choices and self.kind == "number":
            raise ValueError("a question has choices or is a number, not both")
        return self

    def parse(self, text: str) -> Answer | None:
        """Return the answer that a text gives, or None for a question left open."""
        if not (text := text.strip()):
            if self.required:
                raise ThermoguiError(f"{self.label} needs an answer.")
            return None
        if self.choices:
            for choice in self.choices:
                if choice.casefold() == text.casefold():
                    return choice
            raise ThermoguiError(f"{self.label} must be one of {', '.join(self.choices)}, not {text[:40]!r}.")
        if self.kind == "text":
            return text
        low, high = self.limits or (-math.inf, math.inf)
        number = as_number(text.removesuffix(self.unit))
        if number is None or not low <= number <= high:
            within = f" from {low:g} to {high:g}" if self.limits else ""
            raise ThermoguiError(f"{self.label} must be a number{within}, not {text[:40]!r}.")
        return number


class ConsentTerms(BaseModel, extra="forbid"):
    """What people consent to, and for how long."""

    purpose: str = "Thermal images, for enrolment and recognition in this study."
    months: int | None = Field(default=None, ge=1, le=1200)


@dataclass(frozen=True)
class Step:
    """One thing that a person shows, as many times as the protocol asks."""

    trait: Trait
    side: Side | None = None
    range_m: float | None = None
    expression: str = ""
    surface: Surface = Surface.PALM

    def __str__(self) -> str:
        if self.side and self.surface is Surface.BACK:
            return self.trait.in_words(self.surface, self.side).capitalize()
        if self.side:
            return f"{self.side.capitalize()} hand"
        where = f" at {self.range_m:g} m" if self.range_m else ""
        expression = f", {self.expression}" if self.expression not in ("", NEUTRAL) else ""
        return f"{self.trait.capitalize()}{where}{expression}"


class Protocol(BaseModel, extra="forbid"):
    """What a study captures and asks at each visit, and how its visits are spaced."""

    title: str = ""
    traits: list[Trait] = []
    """With none, a visit is for the trait that the window is set to."""
    sides: list[Side] = Field(default=list(Side), min_length=1)
    surface: Surface = Surface.PALM
    ranges_m: list[Annotated[float, Field(gt=0, le=1000)]] = []
    expressions: list[str] = []
    presentations: int = Field(default=3, ge=1, le=20)
    """Accepted bursts of each step that complete a visit."""
    photos: int = Field(default=0, ge=0, le=20)
    visits: int = Field(default=1, ge=1, le=100)
    spacing_days: list[Annotated[float, Field(ge=0, le=36500)]] = []
    """From each visit to the next."""
    acclimatisation_min: float = Field(default=0, ge=0, le=240)
    consent: ConsentTerms = ConsentTerms()
    questions: list[Question] = Field(default=[], max_length=100)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if len(self.spacing_days) != self.visits - 1:
            values_needed = counted(self.visits - 1, "value")
            raise ValueError(f"spacing_days must have {values_needed} for {counted(self.visits, 'visit')}")
        for name in ("traits", "sides", "ranges_m", "expressions", "questions"):
            values = [getattr(item, "key", item) for item in getattr(self, name)]
            if len(set(values)) < len(values):
                raise ValueError(f"{name} lists something twice")
        return self

    @property
    def is_chosen(self) -> bool:
        return self != _NO_PROTOCOL

    @property
    def name(self) -> str:
        return self.title or ("An untitled protocol" if self.is_chosen else "No protocol chosen")

    @property
    def shared_keys(self) -> list[str]:
        return [question.key for question in self.questions if question.share]

    def steps(self, otherwise: Trait) -> list[Step]:
        """Return a visit's steps: for the protocol's traits, or if it names none for `otherwise`."""
        return [step for trait in self.traits or [otherwise] for step in self._steps_of(trait)]

    def _steps_of(self, trait: Trait) -> list[Step]:
        if trait.has_sides:
            return [Step(trait, side, surface=self.surface) for side in self.sides]
        ranges_m: list[float | None] = [*self.ranges_m] or [None]
        return [Step(trait, None, m, expression) for m in ranges_m for expression in self.expressions or [""]]


_NO_PROTOCOL = Protocol()


def read_protocol(name: str) -> Protocol:
    """Read a protocol, given its name in `SHIPPED` or its path."""
    path = SHIPPED.get(name, Path(name).expanduser())
    if not path.is_file():
        raise ThermoguiError(f"{path}: no such file. Name a TOML file, or {' or '.join(SHIPPED)}.")
    if path.stat().st_size > _MAX_BYTES:
        raise ThermoguiError(f"{path}: a protocol may be up to 1 MB.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if not table:  # which would otherwise replace a protocol with the defaults
            raise ValueError("is empty")
        return Protocol.model_validate(table.get("protocol", table))  # another study's study.toml will do
    except ValidationError as error:
        faults = [_fault_in_words(one["loc"], one["type"], one["msg"]) for one in error.errors()]
        more = f" And {len(faults) - _MAX_FAULTS} more." if len(faults) > _MAX_FAULTS else ""
        raise ThermoguiError(f"{path}: {' '.join(faults[:_MAX_FAULTS])}{more}") from error
    except UnicodeDecodeError as error:
        raise ThermoguiError(f"{path}: is not text in UTF-8. Save it as that.") from error
    except ValueError as error:
        raise ThermoguiError(f"{path}: {explain(error)}.") from error


def _fault_in_words(location: tuple[int | str, ...], kind: str, message: str) -> str:
    """Say where a fault is as its author would count, from 1, and which key a misspelt one is near."""
    parts = [
        f"number {part + 1}" if isinstance(part, int) else " ".join(part[:40].split()) for part in location
    ]
    cause = message.removeprefix("Value error, ") + "."
    if kind == "missing":
        cause = "is missing."
    elif kind == "string_pattern_mismatch":
        cause = "must be one word of up to 40 letters, digits or _, that starts with no digit."
    elif kind == "extra_forbidden":
        inner: dict[str, type[BaseModel]] = {"questions": Question, "consent": ConsentTerms}
        keys = inner.get(parts[0], Protocol).model_fields
        if parts[-1] in Protocol.model_fields:  # TOML gives a key to the last heading above it
            cause = "belongs at the top, above the first heading in brackets."
        elif near := get_close_matches(parts[-1], keys, 1):
            cause = f"no such key. Did you mean {near[0]}?"
        else:
            cause = f"no such key. There are {', '.join(keys)}."
    return f"{', '.join(parts)}: {cause}" if parts else cause


def answer_text(answer: Answer | None) -> str:
    """Return an answer as it would be typed, with all its digits."""
    if answer is None:
        return ""
    return answer if isinstance(answer, str) else f"{answer:.15g}"


def as_number(text: str) -> float | None:
    """Parse a finite number with a decimal point or a decimal comma, or return None."""
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None
