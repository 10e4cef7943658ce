"""The small text files of a study, checked as they are read."""

import tomllib
from pathlib import Path
from typing import TypeVar

import tomli_w
from pydantic import AwareDatetime, BaseModel, Field

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Origin
from thermogui.files.atomic import write_text

FORMAT_VERSION = 1
_Record = TypeVar("_Record", bound=BaseModel)


class Protocol(BaseModel, extra="forbid"):
    presentations: int = Field(default=3, ge=1, le=20)
    """Accepted bursts of each hand that complete a visit."""


class Recognition(BaseModel, extra="forbid"):
    method: str = "default"
    """What the desk uses."""
    raised_by: dict[str, float] = {}
    """By method, how far its last calibration lay above the built-in floor. Losing one never lowers it."""


class Manifest(BaseModel):
    """study.toml"""

    format_version: int
    origin: Origin
    protocol: Protocol = Protocol()
    recognition: Recognition = Recognition()


class Consent(BaseModel):
    note: str
    recorded_at: AwareDatetime


class Subject(BaseModel):
    """subject.json, the only file that may hold a person's name. Their code is its folder's name."""

    name: str = ""
    consents: list[Consent] = []


class SessionNotes(BaseModel):
    """<session>.json: what is said about a session after its bursts are saved."""

    excluded: dict[int, str] = {}
    """The reason, by burst number."""
    sha256: list[str] = []
    """Of each packed file, in order. Not by name, so that a session can be moved."""


def read_manifest(path: Path) -> Manifest:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        # Before anything else, since a newer version may mean other things by the same keys.
        if isinstance(version := table.get("format_version"), int) and version > FORMAT_VERSION:
            raise ThermoguiError(f"{path.parent}: study format {version} needs a newer thermogui.")
        return Manifest.model_validate(table)
    except ValueError as error:
        raise ThermoguiError(f"{path}: {explain(error)}.") from error


def write_manifest(path: Path, manifest: Manifest) -> None:
    write_text(path, tomli_w.dumps(manifest.model_dump(mode="json")))


def read_json(path: Path, kind: type[_Record]) -> _Record:
    try:
        return kind.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ThermoguiError(f"{path}: {explain(error)}.") from error


def write_json(path: Path, record: BaseModel) -> None:
    write_text(path, record.model_dump_json(indent=2) + "\n")
