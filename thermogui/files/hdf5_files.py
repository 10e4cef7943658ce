"""Which reader an HDF5 file needs: it may be a session, a recording, Stokes images or MATLAB's."""

from functools import lru_cache, partial
from pathlib import Path

from thermogui.core.frames import Burst
from thermogui.files import hdf5, session_file
from thermogui.files.arrays.matlab import open_mat
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording_file import is_recording, open_recording_file
from thermogui.files.sequence import FrameSequence, Recording, sequence_of
from thermogui.files.stacks import Stack
from thermogui.files.stokes_file import holds_stokes, read_stokes


def open_hdf5(path: Path, read_options: ReadOptions) -> Recording | Stack:
    if is_recording(path):
        return open_recording_file(path)
    if holds_stokes(path):
        burst = read_stokes(path)
        return Recording(path, burst.source.origin, (sequence_of(burst),))
    # Without MATLAB's header, only the name says that the axes are reversed.
    if path.suffix.lower() == ".mat" and not hdf5.is_ours(path):
        return open_mat(path, read_options)
    headers = session_file.read_headers(path)
    origins = {header.origin for header in headers.values()}
    if len(origins) != 1:
        raise ValueError("mixes real and simulated bursts" if origins else "holds no burst")
    load = lru_cache(maxsize=1)(partial(session_file.read_burst, path))

    def read(number: int, start: int, stop: int) -> Burst:
        return load(number).cut(start, stop)

    sequences = [
        FrameSequence(n, one.frames, partial(read, n), conditions=one, is_burst=True)
        for n, one in headers.items()
    ]
    return Recording(path, origins.pop(), tuple(sequences))
