"""A blackbody calibration in HDF5: a file of its own, and a copy in every session that used it."""

from datetime import datetime
from pathlib import Path

import h5py

from thermogui.core.polarisation import BlackbodyCalibration
from thermogui.core.radiometry import RADIANCE_UNITS
from thermogui.files import hdf5

_FORMAT = "thermogui blackbody calibration"


def save_blackbodies(path: Path, calibration: BlackbodyCalibration) -> None:
    with hdf5.creating(path, _FORMAT) as file:
        write_group(file, calibration)


def load_blackbodies(path: Path) -> BlackbodyCalibration | None:
    """Load a calibration, or return None for a rig that has never been calibrated."""
    if not path.exists():
        return None
    with hdf5.reading(path, _FORMAT) as file:
        return read_group(file)


def write_group(group: h5py.Group, calibration: BlackbodyCalibration) -> None:
    hdf5.write_images(group, "gain", calibration.gain, f"signal per {RADIANCE_UNITS}")
    hdf5.write_images(group, "offset", calibration.offset, "signal")
    hdf5.write_images(group, "bad", calibration.bad.astype("u1"), "1 where the pixel is bad")
    group.attrs.update(cold_c=calibration.cold_c, hot_c=calibration.hot_c)
    group.attrs.update(made_at=calibration.made_at.isoformat(), rig=calibration.rig)


def read_group(group: h5py.Group) -> BlackbodyCalibration:
    gain, offset, bad = (hdf5.read_images(group[name]) for name in ("gain", "offset", "bad"))
    if not gain.shape == offset.shape == bad.shape or not (gain > 0).all():
        raise ValueError("its blackbody calibration is damaged")
    facts = hdf5.plain(group.attrs)
    made_at = datetime.fromisoformat(facts["made_at"])
    return BlackbodyCalibration(gain, offset, bad > 0, facts["cold_c"], facts["hot_c"], made_at, facts["rig"])
