"""The command that writes temperatures in other formats."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogui.cli import options
from thermogui.cli.output import print_note, print_result
from thermogui.cli.progress import job_with_progress
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.core.words import counted
from thermogui.files.read_options import SCALE_OPTION, AmbiguousError, ReadOptions, UnscaledError
from thermogui.files.recording import open_recording
from thermogui.station.review.sequence import ReviewSequence, export_frames

_INSTEAD = "In place of the recorded one."


def convert(
    file: Annotated[Path, Argument(metavar="FILE")],
    out: Annotated[Path, Argument(metavar="OUT.(npy|tif|csv|mat)")],
    frame: Annotated[int | None, Option(min=1, help="Only this one. [default: all]")] = None,
    burst: options.BurstNumber = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    frame_axis: options.FrameAxisChoice = None,
    emissivity: Annotated[float | None, Option(min=0.01, max=1, help=_INSTEAD)] = None,
    reflected: Annotated[float | None, Option(metavar="C", min=-273, max=4000, help=_INSTEAD)] = None,
    distance: Annotated[float | None, Option(metavar="METRES", min=0, max=100_000, help=_INSTEAD)] = None,
    air: Annotated[float | None, Option(metavar="C", min=-100, max=200, help=_INSTEAD)] = None,
    humidity: Annotated[float | None, Option(metavar="PERCENT", min=0, max=100, help=_INSTEAD)] = None,
    window: Annotated[float | None, Option(metavar="C", min=-273, max=4000, help=_INSTEAD)] = None,
    window_transmission: Annotated[float | None, Option(min=0.01, max=1, help=_INSTEAD)] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace OUT if it exists.")] = False,
) -> None:
    """Write a file's frames in degrees C. Further frames of a .csv go into OUT_2.csv and so on."""
    try:
        recording = open_recording(file, ReadOptions(unit, scale, frame_axis=frame_axis))
    except UnscaledError as error:  # contrast has no degrees to write
        raise AmbiguousError(error.doubt, SCALE_OPTION) from error
    temperatures_c = {"reflected_k": reflected, "air_k": air, "window_k": window}
    given = {name: None if c is None else c + ZERO_CELSIUS_K for name, c in temperatures_c.items()}
    given |= {"emissivity": emissivity, "distance_m": distance, "window_transmission": window_transmission}
    given["humidity"] = None if humidity is None else humidity / 100
    overrides = {name: value for name, value in given.items() if value is not None}
    reviewed = ReviewSequence.of(str(file), recording.sequence(burst), recording.file_notes, file)
    reviewed = reviewed.overridden(overrides)
    with job_with_progress() as job:
        paths = export_frames(reviewed, out, job, only=frame - 1 if frame else None, overwrite=overwrite)
    for note in reviewed.notes:
        print_note(f"{file}: {note}.")
    if len(recording.sequences) > 1 and not burst:
        print_note(f"{file}: has {len(recording.sequences)} bursts; --burst chooses another.")
    saved = 1 if frame else reviewed.sequence.frames
    further = f" and on to {paths[-1].name}" if len(paths) > 1 else ""
    print_result(f"Saved {counted(saved, 'frame')} to {out}{further}.")
