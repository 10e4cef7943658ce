"""A user's two methods, made into a `Matcher`."""

import weakref
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from numbers import Real
from threading import RLock
from typing import Any, Protocol, Self

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.recognition.matcher import LARGEST_SCORE, Model, Template, Training
from thermogui.recognition.trait import Sample
from thermogui.station.matching.aligned import AlignedSample, Aligner
from thermogui.station.matching.own.code import MethodError, OwnCode, running
from thermogui.station.matching.own.surroundings import Chance

_SEED = "seed"
_HINTS = {"nan": " The crop is NaN off the skin.", "a NoneType": " Does it lack a `return`?"}


class UserMatcher(Protocol):
    """What a user writes. It may also have `fit(samples, labels)`, and `needs_picture = True`."""

    def template(self, sample: AlignedSample, /) -> Any: ...

    def score(self, probe: Any, reference: Any, /) -> float:
        """Return how alike two templates are; higher is more alike."""


class OwnMatcher:
    """Runs a user's matcher, one call at a time.

    What the study keeps of it is only aligned samples: as its templates, and as its model. The user's own
    templates and fitted state can be any objects, which could not be stored without pickle, and so without
    running code from a study's files. They are made again in each process.
    """

    is_network = False
    run_notes = ""

    def __init__(self, code: OwnCode, seed: int = 0) -> None:
        self.code = code
        self._theirs: Any = code.instance
        self._chance = Chance(seed)
        self._aligner = Aligner(bool(getattr(code.instance, "needs_picture", False)))
        self._made: dict[tuple[int, int], tuple[weakref.ref[Any], object]] = {}
        self._lock = RLock()

    @property
    def version(self) -> int:
        return int(self.code.digest[:12], 16)

    @property
    def template_kind(self) -> str:
        return self._aligner.template_kind

    @property
    def learns(self) -> bool:
        return hasattr(self.code.instance, "fit")

    def template(self, sample: Sample) -> Template:
        return self._aligner.template(sample)

    def fit(self, training: Training) -> Model:
        """Return the samples to learn from, as LABEL/NUMBER/ARRAY. `with_model` does the learning."""
        if not (self.learns and training.classes):
            return {}
        model = {_SEED: np.array([training.seed])}
        for label, templates in enumerate(training.classes):
            for number, template in enumerate(templates):
                numeric = {name: array for name, array in template.items() if array.dtype.kind != "U"}
                model |= {f"{label}/{number}/{name}": array for name, array in numeric.items()}
        return model

    def with_model(self, model: Model) -> Self:
        if not model:
            return self
        templates: dict[tuple[int, int], dict[str, Any]] = defaultdict(dict)
        for key in model.keys() - {_SEED}:
            label, number, name = key.split("/")
            templates[int(label), int(number)][name] = model[key]
        order = sorted(templates)
        samples, labels = [AlignedSample(templates[key]) for key in order], [label for label, _ in order]
        fitted = type(self)(self.code, int(model[_SEED][0]))
        with fitted._running("in fit(samples, labels)"):
            fitted._theirs = self.code.make_another()
            fitted._theirs.fit(samples, labels)
        return fitted

    def references(self, templates: Sequence[Template]) -> Sequence[Template]:
        return templates

    def scores(self, probes: Sequence[Template], references: Sequence[Template]) -> Vector:
        with self._lock:
            with self._running("in template(sample)"):
                sought = [self._theirs_of(one) for one in probes]
                known = [self._theirs_of(one) for one in references]
            with self._running("in score(probe, reference)"):
                rows = [[self._checked(self._theirs.score(probe, one)) for one in known] for probe in sought]
        return np.array(rows, np.float32).reshape(len(probes), len(references))

    def _running(self, when: str) -> AbstractContextManager[None]:
        return running(self.code.label, when, self._chance, self.code.neighbours)

    def _theirs_of(self, template: Template) -> object:
        """Return the user's template. It is made once, and forgotten with the crop that it is of."""
        crop, made = template["crop"], self._made
        key = id(crop), len(template)  # the same crop comes with and without its polarisation
        if key not in made:
            theirs = self._theirs.template(AlignedSample(template))
            made[key] = weakref.ref(crop, lambda _: made.pop(key, None)), theirs
        return made[key][1]

    def _checked(self, score: Any) -> float:
        if not isinstance(score, float) and getattr(score, "shape", None) in ((), (1,), (1, 1)):
            score = score.item()
        if isinstance(score, float | Real) and abs(float(score)) < LARGEST_SCORE:
            return float(score)
        said = repr(float(score)) if isinstance(score, Real) else f"a {type(score).__name__}"
        hint = _HINTS.get(said, "")
        raise MethodError(
            f"The method {self.code.label} gave {said} as a score, and not a finite number.{hint}"
        )
