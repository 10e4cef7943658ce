"""The command without a name: the window."""

from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option

from thermogui import __version__
from thermogui.cli import options
from thermogui.cli.output import print_result
from thermogui.core.errors import ThermoguiError
from thermogui.core.starting import without_collecting
from thermogui.files.read_options import ReadOptions


def window(
    context: Context,
    study: Annotated[Path | None, Option(help="The study to open, or to create.")] = None,
    camera: Annotated[str | None, Option(help=options.CAMERA_HELP)] = None,
    frames: Annotated[int | None, Option(help="Frames in a burst. [default: 10, or as last set]")] = None,
    fps: Annotated[float | None, Option(help="Frames a second. [default: 6.3, or as last set]")] = None,
    producer: options.Producer = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    contrast: options.Contrast = False,
    frame_axis: options.FrameAxisChoice = None,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """A station for thermal biometrics. Without a command, opens the window."""
    if version:
        print_result(f"thermogui {__version__}")
        raise Exit
    if context.invoked_subcommand:
        if given := [
            name for name, value in context.params.items() if value is not None and value is not False
        ]:
            option = given[0].replace("_", "-")
            raise ThermoguiError(
                f"--{option} before a command is for the window. Put options after the command."
            )
        return
    with without_collecting():
        from thermogui.cli.starting import start_window  # loads the station, which no command needs whole

    start_window(
        study,
        camera,
        frames,
        fps,
        producer,
        ReadOptions(unit, scale, is_contrast=contrast, frame_axis=frame_axis),
    )
