"""From a buffer to counts. The buffer is trusted, not the nodes: some producers convert without saying."""

import numpy as np

from thermogui.cameras.genicam.device import Buffer
from thermogui.core.arrays import Counts
from thermogui.core.errors import ThermoguiError

_MONO14 = 0x01100025
_MAX_METADATA_ROWS = 8


def decode(buffer: Buffer, sensor_rows: tuple[int, ...]) -> Counts:
    # A pixel format's code holds a colour flag and the bits a pixel, so makers' own formats work too.
    is_colour = buffer.pixel_format & 0x02000000
    bits = buffer.pixel_format >> 16 & 0xFF
    if is_colour or bits not in (8, 16):
        raise ThermoguiError(
            f"The camera sends colour or packed pixels (format {buffer.pixel_format:#010x}). "
            "Set PixelFormat to one of Mono8 to Mono16."
        )
    size = bits // 8
    rows = next((n for n in sensor_rows if 0 < buffer.height - n <= _MAX_METADATA_ROWS), buffer.height)
    stride = buffer.width * size + buffer.padding_x
    if len(buffer.data) < rows * stride - buffer.padding_x:
        cause = "The driver delivers less data than its own image size needs."
        raise ThermoguiError(f"{cause} Try the other back end.")
    counts: Counts = np.ndarray((rows, buffer.width), f"<u{size}", buffer.data, strides=(stride, size)).copy()
    return counts & 0x3FFF if buffer.pixel_format == _MONO14 else counts


def is_byte_swapped(counts: Counts) -> bool | None:
    """Detect the wrong byte order, in which a count of noise is a step of 256. None for a flat picture."""
    sample = counts[::16]
    plain, swapped = (np.abs(np.diff(order.astype(np.int32))).mean() for order in (sample, sample.byteswap()))
    if plain > 4 * swapped:
        return True
    return False if swapped > 4 * plain else None
