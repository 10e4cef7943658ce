"""What to evaluate: as the user asks, or as an earlier evaluation recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_TRAIT, Trait
from thermogui.evaluation.folders import LEFT_OUT, free_label, saved_labels, settings_to_save
from thermogui.evaluation.settings import MAX_SEED, MAX_SPLITS, SPLITS, Settings, read_settings
from thermogui.recognition.matcher import Matcher
from thermogui.station.experiments.pretraining import Stages
from thermogui.station.matching.methods import Method, is_built_in, label_of


@dataclass(frozen=True)
class EvaluationPlan:
    """Which methods to evaluate, and how."""

    methods: Sequence[Method]
    splits: int | None = None
    """Ten unless given, and for a network one."""
    seed: int = 0
    single_frame: bool = False
    trait: Trait = DEFAULT_TRAIT
    stages: Stages = field(default_factory=dict)
    training_people: int | None = None
    """Of those with a photo and a thermal face. Otherwise 25 in 60."""
    subset: str = ""
    by: Sequence[str] = ()
    imported: Sequence[Path] = ()
    """Files of scores that were computed elsewhere."""
    repeats: Settings | None = None
    """Of the evaluation that this runs again."""

    def __post_init__(self) -> None:
        if not self.methods:
            raise ThermoguiError("Choose at least one method.")
        if self.splits is not None and not _is_between(self.splits, 1, MAX_SPLITS):
            raise ThermoguiError(f"There may be 1 to {MAX_SPLITS} splits, not {self.splits}.")
        if not _is_between(self.seed, 0, MAX_SEED):
            raise ThermoguiError(f"The seed is a whole number from 0 to {MAX_SEED}, not {self.seed}.")
        if (self.training_people or 0) < 0:
            raise ThermoguiError(f"A split cannot train on {self.training_people} people.")

    def seeds(self, matcher: Matcher[Any] | None = None) -> range:
        default_splits = 1 if matcher and matcher.is_network else SPLITS
        return range(self.seed, self.seed + (self.splits or default_splits))


def _is_between(number: object, lowest: int, highest: int) -> bool:
    return isinstance(number, Integral) and lowest <= int(number) <= highest


def labelled(trait: Trait, methods: Sequence[Method]) -> dict[str, Method]:
    """Give each method what its results are called. One that is named twice counts once."""
    labels: dict[str, Method] = {}
    for method in dict.fromkeys(methods):
        labels[free_label(label_of(trait, method), labels)] = method
    return labels


def named_files(paths: Sequence[Path]) -> dict[str, Path]:
    """Give each file what a report calls it, which leaves out its folder."""
    names: dict[str, Path] = {}
    for path in dict.fromkeys(paths):
        names[free_label(path.name, names)] = path
    return names


def plan_to_repeat(
    path: Path, named: Sequence[Method], score_files: Sequence[Path] = (), stages: Stages | None = None
) -> EvaluationPlan:
    """Return the plan that a report records. It runs no code and holds no folder: the user names those."""
    settings = read_settings(path)
    given = labelled(settings.trait, named)
    saved = saved_labels(given)
    theirs = {label if label in settings.methods else saved[label]: one for label, one in given.items()}
    if extra := theirs.keys() - set(settings.methods):
        raise ThermoguiError(f"{path}: has no method {min(extra)}. It has {', '.join(settings.methods)}.")
    for label in (label for label in settings.methods if label not in theirs):
        if not is_built_in(settings.trait, label) or label in settings.code:
            raise ThermoguiError(
                f"{path}: has the method {label}, which is code. To run it, name it as a method too."
            )
        if LEFT_OUT in label:
            raise ThermoguiError(f"{path}: has the method {label}. Name it again, with its whole path.")
    return EvaluationPlan(
        [theirs.get(label, label) for label in settings.methods],
        settings.splits,
        settings.seed,
        settings.single_frame,
        settings.trait,
        _earlier_studies(path, settings, stages or {}),
        settings.training_people,
        settings.subset,
        settings.by,
        _score_files(path, settings, score_files),
        repeats=settings,
    )


def _earlier_studies(report: Path, settings: Settings, given: Stages) -> Stages:
    """Return the studies that a report was pretrained on: as they are given again, or else beside it."""
    if extra := given.keys() - settings.stages.keys():
        raise ThermoguiError(f"{report}: has no {min(extra)} study.")
    roots = dict(given)
    for stage, root in settings.stages.items():
        if stage not in given:
            roots[stage] = report.parent / Path(root).name if root.startswith(LEFT_OUT) else Path(root)
            if not roots[stage].is_dir():
                raise ThermoguiError(
                    f"{report}: has the {stage} study {root}. Put that beside it, or give --{stage}-study."
                )
    return roots


def _score_files(report: Path, settings: Settings, given: Sequence[Path]) -> list[Path]:
    """Return the files of scores that a report names: as they are given again, or else beside it."""
    theirs = named_files(given)
    if extra := theirs.keys() - settings.imported.keys():
        raise ThermoguiError(f"{report}: has no scores from {min(extra)}.")
    files = {name: theirs.get(name, report.parent / Path(name).name) for name in settings.imported}
    for name, file in files.items():
        if name not in theirs and not file.is_file():
            raise ThermoguiError(f"{report}: has scores from {name}. Put that beside it, or import it again.")
    return list(files.values())


def changes_since(before: Settings, now: Settings) -> list[str]:
    """Return a line for each thing that could give a rerun other numbers."""
    before, now = settings_to_save(before), settings_to_save(now)
    files = before.code | before.imported
    changed = [name for name, digest in (now.code | now.imported).items() if files.get(name) != digest]
    changed += ["The study's data"] if before.data != now.data else []
    is_comparable = before.answers and before.data == now.data  # other people have other answers
    changed += ["An answer"] if is_comparable and before.answers != now.answers else []
    changed += [f"thermogui, then {before.version},"] if before.version != now.version else []
    return [f"{what} has changed since that evaluation, so the numbers may differ." for what in changed]
