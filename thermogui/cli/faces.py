"""Commands for the network that faces need, and for the locator's heads."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogui.cli.output import print_result
from thermogui.cli.progress import job_with_progress
from thermogui.files.disk.outputs import require_output
from thermogui.learning.availability import provide_torch
from thermogui.station.samples.face_weights import face_locator, use_folder, weights_file


def weights(
    folder: Annotated[Path | None, Option(help="Take model.safetensors from here from now on.")] = None,
    hub: Annotated[bool, Option("--hub", help="Take it from the model hub again.")] = False,
) -> None:
    """Fetch the network that faces need, or say where it is."""
    if folder or hub:
        use_folder(folder)
    with job_with_progress() as job:
        face_locator(job)
        path = weights_file(job)
    print_result(f"Faces use {path}.")


def fit_locator(
    scenes: Annotated[Path, Argument(metavar="FOLDER", help="The real scenes that docs/faces.md lists.")],
    out: Annotated[Path, Argument(metavar="OUT.safetensors")],
    examples: Annotated[int, Option(min=20, max=20_000)] = 1800,
) -> None:
    """Refit the face locator's heads. It takes about three minutes."""
    require_output(out)
    with job_with_progress() as job:
        provide_torch("Refitting", job)
        from thermogui.station.experiments.locator_fitting import refit_locator

        refit_locator(scenes, out, face_locator(job).backbone, examples, job)
    print_result(f"Saved {out}. To use it, put it in place of thermogui/face/heads.safetensors.")
