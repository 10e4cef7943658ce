"""The command that measures regions in files."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from thermogui.cli import options
from thermogui.cli.output import print_error, print_note, print_result
from thermogui.cli.progress import job_with_progress
from thermogui.cli.replacing import Overwrite, confirm_output
from thermogui.core.errors import ThermoguiError
from thermogui.core.words import counted
from thermogui.files.disk.outputs import require_output
from thermogui.files.read_options import ReadOptions
from thermogui.files.regions import Region
from thermogui.station.live.measurer import PART_GROUPS, load_regions, with_parts
from thermogui.station.review.measurements import Measured, measure_each, write_measurements
from thermogui.station.review.sequence import ReviewSequence, open_first

RegionsFile = Annotated[
    Path | None, Option(metavar="REGIONS.json", help="Regions, as the window saves them.")
]
Follow = Annotated[
    list[str] | None, Option(metavar="PARTS", help=f"Regions that follow the body: {', '.join(PART_GROUPS)}.")
]


def measure(
    files: options.Files,
    out: Annotated[Path, Option(metavar="OUT.csv", help="A row for each file, frame and region.")],
    regions: RegionsFile = None,
    follow: Follow = None,
    reference: Annotated[
        int | None, Option(metavar="FRAME", min=1, help="Add each mean's change since this frame.")
    ] = None,
    burst: options.BurstNumber = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    contrast: options.Contrast = False,
    frame_axis: options.FrameAxisChoice = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure regions in every frame of some files."""
    if not (wanted := regions_from(regions, follow)):
        raise ThermoguiError("Say what to measure, with --regions REGIONS.json or --follow fingertips.")
    if out.suffix.lower() != ".csv":
        raise ThermoguiError(f"{out}: the name must end in .csv.")
    for source in files:
        require_output(out, may_replace=True, source=source)
    confirm_output(out, overwrite)
    read_options = ReadOptions(unit, scale, is_contrast=contrast, frame_axis=frame_axis)
    index = reference - 1 if reference else None

    def open_file(path: Path) -> ReviewSequence:
        reviewed = open_first(path, read_options, burst)
        if reviewed.source.calibration is None and not contrast:
            raise ThermoguiError(
                f"{path}: is uncalibrated, and has no degrees. --contrast measures its counts."
            )
        return reviewed

    results = []
    with job_with_progress() as job:
        for result in measure_each(files, open_file, wanted, job, index):
            if isinstance(result, Measured):
                results.append(result)
                for note in result.notes:
                    print_note(note)
            else:  # it fails the command, but the rest go on
                print_error(result)
    if results:
        write_measurements(out, results, wanted, index)
        frames = sum(len(result.times_s) for result in results)
        print_result(
            f"Saved {counted(len(wanted), 'region')} in {counted(frames, 'frame')} "
            f"of {counted(len(results), 'file')} to {out}."
        )
    if len(results) < len(files):
        raise Exit(1)


def regions_from(path: Path | None, groups: list[str] | None) -> tuple[Region, ...]:
    listed = [group.strip() for text in groups or () for group in text.split(",")]
    return with_parts(load_regions(path) if path else (), listed)
