"""Any file of thermal frames, behind one function."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.files.disk.outputs import require_output
from thermogui.files.kinds import HDF5_SUFFIXES, SUFFIXES, Kind, kind_of
from thermogui.files.read_options import ReadOptions
from thermogui.files.sequence import Recording
from thermogui.files.stacks import Stack, as_recording

_Reader = Callable[[Path, ReadOptions], Recording | Stack]
_READERS = {
    Kind.HDF5: "hdf5_files:open_hdf5",
    Kind.JPEG: "radiometric.makers:open_jpeg",
    Kind.FLIR: "radiometric.flir:open_frames",
    Kind.PICTURE: "pictures:open_picture",
    Kind.TIFF: "arrays.tiff:open_tiff",
    Kind.TEXT: "text.matrix:open_text",
    Kind.WORKBOOK: "text.matrix:open_workbook",
    Kind.MATLAB: "arrays.matlab:open_mat",
    Kind.NUMPY: "arrays.npy:open_npy",
}
"""By name, since loading all their libraries takes longer than reading a file."""


def open_recording(path: Path, read_options: ReadOptions) -> Recording:
    if path.is_dir():
        raise ThermoguiError(f"{path}: is a folder, not a file.")
    if not path.is_file():
        raise ThermoguiError(f"{path}: no such file.")
    with errors_naming(path):
        if not path.stat().st_size:
            raise ValueError("is empty")
        read: _Reader = resolve_name(f"thermogui.files.{_READERS[kind_of(path)]}")
        opened = read(path, read_options)
        return as_recording(path, opened, read_options) if isinstance(opened, Stack) else opened


def is_readable(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def require_new_hdf5(path: Path) -> None:
    """Refuse a path that is no new .h5 file. Call it before the work starts, so that none is wasted."""
    if path.suffix.lower() not in HDF5_SUFFIXES:
        raise ThermoguiError(f"{path}: the name must end in .h5.")
    require_output(path)
