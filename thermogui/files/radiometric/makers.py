"""Which reader a JPEG needs, by whose data it holds."""

from pathlib import Path

from thermogui.files.radiometric import flir, jpeg
from thermogui.files.radiometric.infiray import open_infiray
from thermogui.files.read_options import ReadOptions
from thermogui.files.sequence import Recording
from thermogui.files.stacks import Stack, as_recording

_OTHER_MAKERS = (b"DJI", b"HIKMICRO", b"Hikvision", b"Autel", b"Seek Thermal", b"Fluke", b"Testo", b"FLIR")


def open_jpeg(path: Path, read_options: ReadOptions) -> Recording | Stack:
    segments = jpeg.read_segments(path)
    if container := flir.container_in(segments):
        return flir.open_container(path, container)
    if stack := open_infiray(segments):
        return stack
    if segments[jpeg.APP3] and jpeg.names_maker(segments, b"DJI"):
        advice = "Export its temperatures as TIFF or CSV with DJI's software"
        raise ValueError(f"it is in DJI's own radiometric format, not FLIR's. {advice}")
    from thermogui.files.pictures import FalseColourError, open_picture  # Pillow is slow to load

    try:
        return as_recording(path, open_picture(path, read_options), read_options)
    except FalseColourError as error:
        maker = next((maker for maker in _OTHER_MAKERS if jpeg.names_maker(segments, maker)), None)
        if maker is None:
            raise
        cause = f"it is a {maker.decode()} picture without radiometric data that thermogui reads"
        raise ValueError(f"{cause}, and {error}, or its temperatures as CSV") from error
