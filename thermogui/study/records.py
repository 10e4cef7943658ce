"""The small text files of a study, checked as they are read."""

import hashlib
import tomllib
import zlib
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import tomli_w
from pydantic import AwareDatetime, BaseModel, Field, FiniteFloat, TypeAdapter, model_validator

from thermogui.core.arrays import Points
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.false_alarms import DEFAULT_FPIR, HIGHEST_FPIR, LOWEST_FPIR, checked_fpir
from thermogui.core.frames import DEFAULT_TRAIT, Origin, Trait, now
from thermogui.core.planck import ObjectParameters
from thermogui.files.disk.atomic import write_text
from thermogui.files.disk.outputs import MANIFEST as MANIFEST
from thermogui.files.disk.sharing import read_bytes
from thermogui.files.regions import Region
from thermogui.study.protocol import Answer, ConsentTerms, Protocol

FORMAT_VERSION = 2
SUBJECT_FILE = "subject.json"
_PER_RAW_POINT = 4.0  # 0.6 of a raw point made a false match ten times rarer, as 2.3 of a score does
_Record = TypeVar("_Record", bound=BaseModel)


FiveLandmarks = Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=5, max_length=5)]


class Recognition(BaseModel, extra="allow"):
    """The desk's methods, and what became of their models."""

    method: str = "default"
    """Of the default trait. Each other trait's is under <trait>_method."""
    stricter_by: dict[str, FiniteFloat] = {}
    """By method, how much stricter its last calibration was than the built-in one. It outlives the file."""
    missing: list[str] = []
    """Models and calibrations that went because someone whose data they saw was erased or relabelled."""

    @model_validator(mode="before")
    @classmethod
    def _migrate_raised_by(cls, table: Any) -> Any:
        """Convert what format 1 kept in the palm matcher's raw scores."""
        if not isinstance(table, dict) or "raised_by" not in table:
            return table
        raised_by = TypeAdapter(dict[str, FiniteFloat]).validate_python(table["raised_by"])
        others = {key: value for key, value in table.items() if key != "raised_by"}
        return {"stricter_by": {name: _PER_RAW_POINT * raw for name, raw in raised_by.items()}} | others

    @model_validator(mode="after")
    def _knows_every_key(self) -> Self:
        for key, value in (self.model_extra or {}).items():
            if key not in map(_method_key, Trait) or not isinstance(value, str):
                raise ValueError(f"{key} is not a known setting")
        return self

    def method_for(self, trait: Trait) -> str:
        return getattr(self, _method_key(trait), "default")

    def use_method(self, trait: Trait, method: str) -> None:
        setattr(self, _method_key(trait), method)


def _method_key(trait: Trait) -> str:
    return "method" if trait is DEFAULT_TRAIT else f"{trait}_method"


class DeskRules(BaseModel, extra="forbid"):
    """How strict the desk is, whether it keeps probes, and how it limits failed verifications."""

    fpir: float = Field(default=DEFAULT_FPIR, ge=LOWEST_FPIR, le=HIGHEST_FPIR)
    keep_probes: bool = False
    tries: int = Field(default=3, ge=1, le=10)
    """At verifying one claimed identity, before that claim is locked for a while."""
    lock_min: float = Field(default=5, gt=0, le=1440)

    def chosen_fpir(self, asked: float | None) -> float:
        """Return the rate that a command or a script asks for, or else the study's."""
        return self.fpir if asked is None else checked_fpir(asked)


class Simulation(BaseModel, extra="forbid"):
    """How a simulated study's people change, so that they come to the live simulator as they are."""

    drift: Literal["mild", "paper"] = "mild"
    last_day: int = Field(default=0, ge=0, le=10**6)
    """Of their last simulated visit."""


class Manifest(BaseModel, extra="forbid"):
    """The contents of study.toml."""

    format_version: int
    id: str | None = Field(default=None, pattern="^[0-9a-f]{32}$")
    """What this computer knows the study by, wherever it is moved. Format 1 has none."""
    origin: Origin
    protocol: Protocol = Protocol()
    recognition: Recognition = Recognition()
    desk: DeskRules = DeskRules()
    simulation: Simulation | None = None


class Consent(BaseModel):
    """One consent that was given, and its terms."""

    note: str
    recorded_at: AwareDatetime
    given_by: str = ""
    """Where it was not the person, but a guardian."""
    purpose: str = ConsentTerms().purpose  # a format 1 record may name none
    until: date | None = None


class Alias(BaseModel):
    """A record that was merged into another."""

    code: str
    name: str = ""


class Subject(BaseModel):
    """subject.json, the only file that may hold a person's name. Their code is its folder's name."""

    name: str = ""
    consents: list[Consent] = []
    consent_until: date | None = None
    """The last day on which they may be searched for."""
    aliases: list[Alias] = []
    is_name_corrected: bool = False
    """So that importing an old table again does not undo that."""

    @property
    def names(self) -> list[str]:
        return [self.name, *(alias.name for alias in self.aliases)]

    @property
    def has_expired(self) -> bool:
        return self.consent_until is not None and self.consent_until < now().date()

    def consent_to(self, purpose: str) -> Consent | None:
        return next((consent for consent in reversed(self.consents) if consent.purpose == purpose), None)

    def purpose_agreed(self, present: str) -> str:
        """Return the study's present purpose if they have agreed to it, or else the last that they have."""
        return present if self.consent_to(present) or not self.consents else self.consents[-1].purpose


class Correction(BaseModel):
    """Other object parameters for a burst. They change what Review shows, and never the record."""

    objects: ObjectParameters
    applied: ObjectParameters | None = None
    """What its temperatures already include, where the record does not say."""


class Rest(BaseModel, frozen=True):
    """One acclimatisation: how long was asked for, and how long it was until the next burst."""

    began_at: AwareDatetime
    asked_min: FiniteFloat = Field(ge=0)
    rested_min: FiniteFloat | None = Field(default=None, ge=0)
    """None while the person is still resting."""
    due_min: FiniteFloat = Field(default=0.0, ge=0)
    """Until their visit was due. They wait for that too, but to come early skips no rest."""

    @property
    def wait_min(self) -> float:
        return max(self.asked_min, self.due_min)

    @property
    def elapsed_min(self) -> float:
        return max(0.0, (now() - self.began_at).total_seconds() / 60)

    @property
    def remaining_s(self) -> float:
        return 60 * max(0.0, self.wait_min - self.elapsed_min)

    @property
    def is_skipped(self) -> bool:
        return self.rested_min is not None and self.rested_min < self.asked_min

    def ended(self) -> "Rest":
        rested_min = round(self.elapsed_min, 2) if self.rested_min is None else self.rested_min
        return self.model_copy(update={"rested_min": rested_min})


def rest_facts(rest: Rest | None) -> dict[str, Answer]:
    """Return a finished rest under the keys that searches, evaluations and exports know it by."""
    if rest is None or rest.rested_min is None:
        return {}
    outcome = "skipped" if rest.is_skipped else "full"
    return {"acclimatisation": outcome, "rest_asked_min": rest.asked_min, "rested_min": rest.rested_min}


class SessionNotes(BaseModel):
    """<session>.json: what is said about a session, beside its frames. Whole numbers are those of bursts."""

    excluded: dict[int, str] = {}
    """With the reason."""
    sha256: list[str] = []
    """Of each packed file, in order. Not by name, so that a session can be moved."""
    began_at: AwareDatetime | None = None
    is_unfinished: bool = False
    """A guided visit that was begun, and that the operator has not ended."""
    rests: list[Rest] = []
    """Oldest first. Only the last can be under way."""
    answers: dict[str, Answer] = {}
    corrected_answers: list[str] = []
    """Their keys, so that importing an old table again does not undo that."""
    points: dict[int, FiveLandmarks] = {}
    """Of a face, as an operator placed them."""
    measurements: dict[int, list[Region]] = {}
    corrections: dict[int, Correction] = {}
    superseded: dict[int, list[str]] = {}
    """How imports read a burst before they were put right, so that running one again does not undo that."""

    @property
    def by_burst(self) -> list[dict[int, Any]]:
        return [self.excluded, self.points, self.measurements, self.corrections, self.superseded]

    @property
    def finished_rests(self) -> list[Rest]:
        return [rest for rest in self.rests if rest.rested_min is not None]

    @property
    def running_rest(self) -> Rest | None:
        return next((rest for rest in self.rests if rest.rested_min is None), None)

    def rest_before(self, moment: datetime) -> Rest | None:
        return next((rest for rest in reversed(self.finished_rests) if rest.began_at <= moment), None)

    def record_rest(self, rest: Rest) -> None:
        """Add a rest, in the place of one that is under way or that began at the same moment."""
        self.rests = [*(other for other in self.finished_rests if other.began_at != rest.began_at), rest]


def five_landmarks(points: Points) -> FiveLandmarks:
    return [(round(float(x), 2), round(float(y), 2)) for x, y in points]


def landmarks_tag(points: FiveLandmarks | None) -> str:
    """Return a suffix for the key of a template, which other landmarks would change."""
    return f"-{zlib.crc32(repr(points).encode()):08x}" if points else ""


def read_manifest(path: Path) -> Manifest:
    try:
        table = tomllib.loads(read_bytes(path).decode("utf-8-sig"))
        # Before anything else, since a newer version may mean other things by the same keys.
        if isinstance(version := table.get("format_version"), int) and version > FORMAT_VERSION:
            raise ThermoguiError(f"{path.parent}: study format {version} needs a newer thermogui.")
        return Manifest.model_validate(table)
    except ValueError as error:
        raise ThermoguiError(f"{path}: {explain(error)}.") from error


def read_study_id(root: Path) -> str:
    """Return the study's id. Until it has one, it is known by its path."""
    return read_manifest(root / MANIFEST).id or hashlib.sha256(bytes(root.resolve())).hexdigest()[:8]


def write_manifest(path: Path, manifest: Manifest) -> None:
    write_text(path, tomli_w.dumps(manifest.model_dump(mode="json", exclude_none=True)))


def read_json(path: Path, kind: type[_Record]) -> _Record:
    try:
        return kind.model_validate_json(read_bytes(path).decode("utf-8-sig"))
    except (ValueError, ThermoguiError) as error:
        raise ThermoguiError(f"{path}: {explain(error)}.") from error


def write_json(path: Path, record: BaseModel) -> None:
    write_text(path, record.model_dump_json(indent=2) + "\n")
