"""What an evaluation was run with and on: enough to describe it in a paper, and to run it again."""

import html
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter

from thermogui.core.errors import errors_naming
from thermogui.core.frames import Trait
from thermogui.files.decoding import decode_text

SPLITS, MAX_SPLITS, MAX_SEED = 10, 100, 2**31
_IN_REPORT = re.compile(r'<meta name="thermogui-settings" content="([^"]*)">')
_HEAD_BYTES = 2**20


@dataclass(frozen=True)
class Settings:
    """All that decides an evaluation's numbers."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    version: str
    trait: Trait
    methods: list[str]
    splits: int | None
    seed: int
    data: str
    """A checksum of the bursts and photos, and of whose and of which session each is."""
    code: dict[str, str] = field(default_factory=dict)
    """A checksum of each of the user's own methods."""
    imported: dict[str, str] = field(default_factory=dict)
    """A checksum of each file of scores, by its name."""
    single_frame: bool = False
    training_people: int | None = None
    stages: dict[str, str] = field(default_factory=dict)
    subset: str = ""
    by: list[str] = field(default_factory=list)
    answers: str = ""
    """A checksum of the answers at the visits that were evaluated. An earlier release's report has none."""

    @property
    def as_json(self) -> str:
        return TypeAdapter(Settings).dump_json(self, indent=2).decode()

    @property
    def command(self) -> str:
        """Return the command that these settings stand for."""
        options: list[tuple[str, object]] = [("trait", self.trait)]
        options += [("method", method) for method in self.methods]
        options += [("import-scores", path) for path in self.imported]
        options += [("splits", self.splits), ("seed", self.seed), ("train-people", self.training_people)]
        options += [(f"{stage}-study", path) for stage, path in self.stages.items()]
        options += [("subset", self.subset or None), *(("by", key) for key in self.by)]
        words = [word for name, value in options if value is not None for word in (f"--{name}", str(value))]
        words += ["--single-frame"] if self.single_frame else []
        return shlex.join(["thermogui", "evaluate", "STUDY", *words])


@dataclass(frozen=True)
class StudyFacts:
    """What a methods section says of the study, each as a list of phrases."""

    codes: list[str]
    """Of everyone who was in the study, also those who were left out."""
    participants: list[str] = field(default_factory=list)
    cameras: list[str] = field(default_factory=list)
    exclusions: list[str] = field(default_factory=list)
    parameters: dict[str, str] = field(default_factory=dict)
    """Of each method."""


def read_settings(path: Path) -> Settings:
    """Read them from a report, or from a paper's settings.json."""
    with errors_naming(path):
        with path.open("rb") as file:
            text = decode_text(file.read(_HEAD_BYTES).partition(b"<style>")[0])
        if found := _IN_REPORT.search(text):
            text = html.unescape(found[1])
        elif not text.lstrip().startswith("{"):
            raise ValueError("it holds no settings. Name a report of this version, or a settings.json")
        return TypeAdapter(Settings).validate_json(text)
