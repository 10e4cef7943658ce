"""Any file of thermal frames, behind one function."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from thermogui.core.errors import ThermoguiError, errors_naming
from thermogui.core.frames import Burst
from thermogui.files import flir, session_file
from thermogui.files.disk.outputs import require_output
from thermogui.files.matrices import open_mat, open_npy
from thermogui.files.pictures import open_picture
from thermogui.files.read_options import AmbiguousError, ReadOptions
from thermogui.files.sequence import FrameSequence, Recording, sequence_of
from thermogui.files.stacks import Stack, as_recording
from thermogui.files.stokes_file import holds_stokes, read_stokes
from thermogui.files.text_matrix import read_text_matrix


def open_recording(path: Path, read_options: ReadOptions) -> Recording:
    if path.is_dir():
        raise ThermoguiError(f"{path}: is a folder, not a file.")
    if not path.is_file():
        raise ThermoguiError(f"{path}: no such file.")
    if not is_readable(path):
        raise ThermoguiError(f"{path}: not a kind of file that thermogui reads ({', '.join(OPENERS)}).")
    with errors_naming(path):
        if not path.stat().st_size:
            raise ValueError("is empty")
        opened = OPENERS[path.suffix.lower()](path, read_options)
        return as_recording(path, opened, read_options) if isinstance(opened, Stack) else opened


def is_readable(path: Path) -> bool:
    return path.suffix.lower() in OPENERS


def require_new_hdf5(path: Path) -> None:
    """Refuse a path that is no new .h5 file. Call it before the work starts, so that none is wasted."""
    if OPENERS.get(path.suffix.lower()) is not _open_session:
        raise ThermoguiError(f"{path}: the name must end in .h5.")
    require_output(path)


def _open_session(path: Path, _: ReadOptions) -> Recording:
    if holds_stokes(path):
        burst = read_stokes(path)
        return Recording(path, burst.source.origin, (sequence_of(burst),))
    headers = session_file.read_headers(path)
    origins = {header.origin for header in headers.values()}
    if len(origins) != 1:
        raise ValueError("mixes real and simulated bursts" if origins else "holds no burst")
    load = lru_cache(maxsize=1)(partial(session_file.read_burst, path))

    def read(number: int, start: int, stop: int) -> Burst:
        return load(number).cut(start, stop)

    sequences = [FrameSequence(n, one.frames, partial(read, n), conditions=one) for n, one in headers.items()]
    return Recording(path, origins.pop(), tuple(sequences))


def _open_text(path: Path, read_options: ReadOptions) -> Stack:
    matrix = read_text_matrix(path)
    is_explained = matrix.unit or read_options.unit or read_options.scale or read_options.is_linear
    if matrix.stated_unit and not (is_explained or read_options.is_contrast):
        unit = matrix.stated_unit[:40]
        raise AmbiguousError(f"{path}: its unit is {unit!r}.", "--scale, in kelvin a count")
    pages = matrix.values[None]
    return Stack("Text matrix", pages.shape, lambda *_: pages, matrix.unit, matrix.origin)


def _open_tiff(path: Path, read_options: ReadOptions) -> Stack:
    from thermogui.files.tiff import open_tiff  # tifffile is slow to load

    return open_tiff(path, read_options)


OPENERS: dict[str, Callable[[Path, ReadOptions], Recording | Stack]] = {
    **dict.fromkeys((".h5", ".hdf5"), _open_session),
    **dict.fromkeys((".jpg", ".jpeg"), lambda path, how: flir.open_jpeg(path) or open_picture(path, how)),
    **dict.fromkeys((".fff", ".seq", ".csq"), lambda path, _: flir.open_frames(path)),
    **dict.fromkeys((".png", ".bmp", ".pgm"), open_picture),
    **dict.fromkeys((".tif", ".tiff"), _open_tiff),
    **dict.fromkeys((".csv", ".tsv", ".txt"), _open_text),
    ".mat": open_mat,
    ".npy": open_npy,
}
