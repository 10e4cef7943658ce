"""The radiometric JPEG of InfiRay's P2 Pro and its kin."""

import struct

import numpy as np

from thermogui.core.unit import Unit
from thermogui.files.limits import require_within_limits
from thermogui.files.meaning import StatedScale
from thermogui.files.radiometric.jpeg import APP2, APP3, Segments, names_maker
from thermogui.files.stacks import Stack

_SIGNATURE = b"IJPEG\0"
_LAYOUT = struct.Struct("<32xQ18x2H")  # the bytes of the picture before the counts; their width and height
_P2_LAYOUT = (98_304, 256, 192)
_SCALE = StatedScale(Unit.KELVIN, 1 / 64, words="InfiRay's 1/64 K a count")


def open_infiray(segments: Segments) -> Stack | None:
    """Open the counts in the joined APP3 segments, or return None for a JPEG of another make."""
    header = next((one for one in segments[APP2] if one[4:].startswith(_SIGNATURE)), b"")
    if not segments[APP3] or not (header or names_maker(segments, b"InfiRay", b"Infisense")):
        return None
    start, width, height = _LAYOUT.unpack_from(header) if len(header) >= _LAYOUT.size else (0, 0, 0)
    if not width * height:
        start, width, height = _P2_LAYOUT
    require_within_limits((1, height, width))
    data = b"".join(segments[APP3])
    if len(data) < start + 2 * width * height:
        raise ValueError("part of its InfiRay radiometric data is missing")
    counts = np.frombuffer(data, "<u2", width * height, start).reshape(1, height, width)
    return Stack("InfiRay camera", counts.shape, lambda *_: counts, _SCALE)
