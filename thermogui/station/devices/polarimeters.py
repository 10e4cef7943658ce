"""Putting a polarimeter together from a rig file's parts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from thermogui.cameras.camera import Camera
from thermogui.cameras.polarimeter.calibrated import CalibratedPolarimeter
from thermogui.cameras.polarimeter.ell14 import Ell14
from thermogui.cameras.polarimeter.fw102c import Fw102c
from thermogui.cameras.polarimeter.snapshot import SnapshotPolarimeter
from thermogui.cameras.polarimeter.stage import HandStage, Stage
from thermogui.cameras.polarimeter.sweeping import SweepingPolarimeter
from thermogui.cameras.rig_file import PolarimeterSection
from thermogui.core.polarisation import Layout
from thermogui.files.blackbody_file import load_blackbodies
from thermogui.simulator.polarimeter import SimulatedStage, simulated_blackbodies

_STAGES: dict[str, Callable[[PolarimeterSection], Stage]] = {
    "ell14": lambda rig: Ell14(rig.port, rig.address, rig.zero_deg, rig.reversed),
    "fw102c": lambda rig: Fw102c(rig.port, dict(zip(rig.angles_deg, rig.slot_numbers, strict=True))),
    "hand": lambda rig: HandStage(),
    "simulated": lambda rig: SimulatedStage(),
}


def make_stage(rig: PolarimeterSection) -> Stage | None:
    return _STAGES[rig.kind](rig) if rig.polarimetry.layout is Layout.SWEEP else None


def assemble(
    camera: Camera, stage: Stage | None, rig: PolarimeterSection, calibration: Path | None
) -> Camera:
    """Make a polarimeter. Without a calibration file it is the simulator, which calibrates itself."""
    polarimeter: Camera
    if stage:
        polarimeter = SweepingPolarimeter(camera, stage, rig.angles_deg, rig.settle_s)
    else:
        polarimeter = SnapshotPolarimeter(camera, rig.polarimetry, is_side_by_side=rig.side_by_side)
    if calibration:
        return CalibratedPolarimeter(polarimeter, partial(load_blackbodies, calibration))
    return CalibratedPolarimeter(polarimeter, partial(simulated_blackbodies, rig.polarimetry))
