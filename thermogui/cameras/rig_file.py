"""A rig file: a camera and everything about it that the defaults do not cover."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat, field_validator

from thermogui.cameras.genicam.controls import KNOBS
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Setting


class RigFile(BaseModel, extra="forbid"):
    camera: str
    producer: Path | None = None
    """Relative to the rig file."""
    kelvin_per_count: FiniteFloat | None = Field(default=None, gt=0)
    offset_k: FiniteFloat = 0.0
    controls: dict[str, FiniteFloat] = {}
    nodes: dict[str, Setting] = {}

    @field_validator("controls")
    @classmethod
    def _known(cls, controls: dict[str, float]) -> dict[str, float]:
        if unknown := controls.keys() - KNOBS.keys():
            raise ValueError(f"no control is called {min(unknown)!r}; there are {', '.join(KNOBS)}")
        return controls


def read_rig_file(path: Path) -> RigFile:
    try:
        rig = RigFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        raise ThermoguiError(f"{path}: {explain(error)}.") from error
    if rig.offset_k and rig.kelvin_per_count is None:
        raise ThermoguiError(f"{path}: offset_k needs kelvin_per_count.")
    return rig.model_copy(update={"producer": rig.producer and path.parent / rig.producer.expanduser()})
