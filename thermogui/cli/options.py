"""Arguments and options that several commands share. `--help` imports this, so it imports no numpy."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogui.core.unit import Unit
from thermogui.files.read_options import FrameAxis
from thermogui.station.devices.forms import CAMERA_FORMS

CAMERA_HELP = f"One of {CAMERA_FORMS}."


StudyPath = Annotated[Path, Argument(metavar="STUDY", help="The study's folder.")]
Files = Annotated[list[Path], Argument(metavar="FILE...", help="Sessions, FLIR files, pictures or matrices.")]
Camera = Annotated[str, Option(help=CAMERA_HELP)]
Producer = Annotated[Path | None, Option(metavar="FILE.cti", help="The GenTL producer for genicam.")]
Consent = Annotated[str, Option(metavar="NOTE", help="How consent was given. Stored with the person.")]
ConsentUntil = Annotated[
    datetime | None,
    Option(formats=["%Y-%m-%d"], help="The last day of consent. [default: as the protocol says]"),
]
FalseColour = Annotated[bool, Option("--false-colour", help="Accept false-colour pictures, by brightness.")]
TakenWith = Annotated[str | None, Option(metavar="CAMERA", help="The camera's name, where files state none.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Frames = Annotated[int, Option(help="Frames in a burst.")]
Fps = Annotated[float, Option(help="Frames a second.")]
UnitChoice = Annotated[Unit | None, Option(case_sensitive=False, help="The unit of files that state none.")]
Scale = Annotated[
    float | None, Option(help="Degrees for each count of a file or a camera: kelvin, unless --unit.")
]
Contrast = Annotated[
    bool, Option("--contrast", help="Read files that state no scale as contrast, without temperatures.")
]
FrameAxisChoice = Annotated[
    FrameAxis | None, Option(case_sensitive=False, help="Which axis of an array counts its frames.")
]
BurstNumber = Annotated[int | None, Option(help="Which burst of a session file. [default: the first]")]
Operator = Annotated[str | None, Option(help="Who runs the camera. [default: the login name]")]
RoomTemperature = Annotated[float | None, Option(min=-30, max=60, help="In degrees C.")]
Wait = Annotated[float, Option(min=0, help="Seconds to wait for each good presentation.")]
BringBack = Annotated[bool, Option("--bring-back", help="Include what was erased from the study.")]
Fpir = Annotated[
    float | None,
    Option(metavar="RATE", help="The share of strangers who may get a name. [default: the study's, or 0.01]"),
]
