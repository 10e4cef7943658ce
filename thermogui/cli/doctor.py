"""The command that says what to fix."""

from pathlib import Path
from typing import Annotated

from typer import Option

from thermogui.cli import options
from thermogui.cli.output import say
from thermogui.files.atomic import replacing
from thermogui.station.cameras import Acquisition
from thermogui.station.doctor import examine


def doctor(
    camera: Annotated[str | None, Option(help="Try only this one. [default: look on every network]")] = None,
    producer: options.Producer = None,
    report: Annotated[Path, Option(help="Where to write the report.")] = Path("thermogui-doctor.txt"),
) -> None:
    """Say what is installed, which cameras answer, and what to fix."""
    with replacing(report) as partial, partial.open("w", encoding="utf-8") as file:
        for line in examine(camera, Acquisition(producer=producer)):
            say(line)
            print(line, file=file)
    say(f"This report is in {report}. Attach it to a bug report.")
