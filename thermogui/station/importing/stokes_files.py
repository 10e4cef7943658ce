"""Stokes images from files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from thermogui.core.arrays import Counts
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Frame, Source
from thermogui.core.jobs import Tell
from thermogui.core.polarisation import Layout, Polarimetry
from thermogui.core.unit import Unit
from thermogui.core.words import counted
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording, require_new_hdf5
from thermogui.files.stokes_file import write_stokes
from thermogui.polarimetry.stokes import Stokes, from_planes, require_solvable
from thermogui.recognition.reduction import reduce_frame


def stokes_from_files(
    paths: Sequence[Path],
    out: Path,
    given: Polarimetry | None,
    read_options: ReadOptions,
    *,
    burst_number: int | None,
    register: bool,
    tell: Tell,
) -> Stokes:
    """Compute and save Stokes images. `given` says how the files were taken, unless they say so."""
    require_new_hdf5(out)
    recordings = [open_recording(path, read_options) for path in paths]
    bursts = [recording.sequence(burst_number).load() for recording in recordings]
    for note in dict.fromkeys(note for recording in recordings for note in recording.notes):
        tell(f"{paths[0]} (and any like it): {note}.")
    stokes, source = stokes_of(bursts, given, register=register)
    write_stokes(out, stokes, source)
    return stokes


def layout_of(
    angles_deg: Sequence[float] | None, mosaic_deg: Sequence[float] | None, *, is_ready_made: bool
) -> Polarimetry | None:
    """Return how the user says that some files were taken, if they do."""
    given = [Polarimetry(Layout.STOKES)] if is_ready_made else []
    if angles_deg is not None:
        given.append(Polarimetry(Layout.SWEEP, tuple(angles_deg)))
    if mosaic_deg is not None:
        given.append(Polarimetry(Layout.MOSAIC, tuple(mosaic_deg)))
    if len(given) > 1:
        raise ThermoguiError("Give only one of --angles, --mosaic and --ready-made.")
    if mosaic_deg is not None and len(mosaic_deg) != 4:
        raise ThermoguiError("A mosaic has four angles, such as 90,45,135,0.")
    if given and not is_ready_made:
        require_solvable(given[0].angles_deg)
    return given[0] if given else None


def options_for_stokes(unit: Unit | None, scale: float | None, *, is_linear: bool) -> ReadOptions:
    if is_linear and (unit or scale):
        raise ThermoguiError("--unit and --scale are for temperatures, which these files are not.")
    return ReadOptions(unit, scale, takes_counts=True, is_linear=is_linear)


def stokes_of(bursts: list[Burst], given: Polarimetry | None, *, register: bool) -> tuple[Stokes, Source]:
    """Return the mean Stokes images of all frames, with what they were computed from."""
    if any(burst.source.polarimetry for burst in bursts):
        recorded = bursts[0].source.polarimetry
        if len(bursts) > 1 or not recorded or (given and given.angles_deg != recorded.angles_deg):
            raise ThermoguiError(
                "A polarimeter's recording states its own angles. Give it alone, without them."
            )
        frames = [bursts[0].frame(index) for index in range(len(bursts[0]))]
        register = True
    elif given:
        frames = assemble_frames(bursts, given)
    else:
        raise ThermoguiError("Say how the files were taken: --angles, --mosaic or --ready-made.")

    reduced = [reduce_frame(frame, register=register) for frame in frames]
    if any(item.has_moved for item in reduced):
        raise ThermoguiError("The subject moved too much between the angles to be registered.")
    s0, s1, s2 = np.mean([(item.stokes.s0, item.stokes.s1, item.stokes.s2) for item in reduced], axis=0)
    valid = np.logical_and.reduce([item.stokes.valid for item in reduced])
    return from_planes(s0, s1, s2, valid), frames[0].source


def assemble_frames(bursts: list[Burst], given: Polarimetry) -> list[Frame]:
    first = bursts[0]
    if len({(b.counts.shape[1:], b.counts.dtype, b.source.calibration, b.source.origin) for b in bursts}) > 1:
        raise ThermoguiError("The files differ in size, bit depth, unit or origin.")
    if any(np.isnan(burst.counts.min()) for burst in bursts):
        raise ThermoguiError("Some pixels are unknown, and Stokes images need a number for each.")
    scale = None if given.layout is Layout.STOKES else first.source.calibration
    polarimetry = replace(given, camera_scale=scale)
    source = Source(first.source.camera, first.source.origin, None, polarimetry=polarimetry)
    stacks: Sequence[Counts]
    if given.layout is Layout.MOSAIC:
        stacks = [counts for burst in bursts for counts in burst.counts]
    else:
        wanted = len(given.angles_deg) or 3
        if len(bursts) == 1 and len(first) == wanted:  # one page for each
            stacks = [first.counts]
        elif len(bursts) == wanted:
            stacks = [np.stack(counts) for counts in zip(*(burst.counts for burst in bursts), strict=False)]
        else:
            raise ThermoguiError(
                f"That needs {wanted} files, or one with {wanted} pages. Got {counted(len(bursts), 'file')}."
            )
    return [Frame(counts, source, 0.0, 1) for counts in stacks]
