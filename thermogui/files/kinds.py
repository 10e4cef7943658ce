"""What kind of file this is, by its first bytes. A name may say anything."""

import re
import zipfile
from enum import Enum, auto
from pathlib import Path

_HEAD_BYTES = 256


class Kind(Enum):
    """The families of formats that are read."""

    FLIR = auto()
    JPEG = auto()
    PICTURE = auto()
    TIFF = auto()
    NUMPY = auto()
    MATLAB = auto()
    HDF5 = auto()
    WORKBOOK = auto()
    TEXT = auto()
    """And whatever has no signature."""


_SIGNATURES = {
    rb"[AF]FF\0": Kind.FLIR,
    rb"\xff\xd8\xff": Kind.JPEG,
    rb"\x89PNG|BM.{12}[\x0c-\x7c]\0\0\0|P[2356](\s+(#[^\n]*\n\s*)*\d+){3}\s": Kind.PICTURE,
    rb"II[*+]\0|MM\0[*+]": Kind.TIFF,
    rb"\x93NUMPY": Kind.NUMPY,
    rb"MATLAB \d.{116}[\0\1\2]{2}(IM|MI)": Kind.MATLAB,
    rb"\x89HDF": Kind.HDF5,
}
HDF5_SUFFIXES = (".h5", ".hdf5")
_BINARY_SUFFIXES = {
    **dict.fromkeys(HDF5_SUFFIXES, Kind.HDF5),
    **dict.fromkeys((".jpg", ".jpeg"), Kind.JPEG),
    **dict.fromkeys((".fff", ".seq", ".csq", ".img"), Kind.FLIR),
    **dict.fromkeys((".png", ".bmp", ".pgm"), Kind.PICTURE),
    **dict.fromkeys((".tif", ".tiff"), Kind.TIFF),
    ".mat": Kind.MATLAB,
    ".npy": Kind.NUMPY,
}
SUFFIXES = (*_BINARY_SUFFIXES, ".csv", ".tsv", ".txt", ".asc", ".xlsx")
"""The usual names, by which files are picked out of a folder. A file of any name can be opened."""
_AS_CSV = "Export its temperatures as CSV"
_AS_PICTURE = "Save it as PNG or JPEG"
_UNPACK = "Unpack it, and open what it holds"
_NOT_READ = {
    rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)": ("a HEIC picture", _AS_PICTURE),
    rb".{4}ftypavi[fs]": ("an AVIF picture", _AS_PICTURE),
    rb"RIFF.{4}WEBP": ("a WebP picture", _AS_PICTURE),
    rb"GIF8[79]a": ("a GIF picture", _AS_PICTURE),
    rb".{4}(ftyp|moov)|RIFF.{4}AVI |\x30\x26\xb2\x75|\x1a\x45\xdf\xa3": (
        "a video",
        "Export the radiometric recording, or its frames as TIFF, with the camera's software",
    ),
    rb"\xffIRB\0": ("InfraTec's .irb", "Export it as ASCII with IRBIS"),
    rb"FPF Public": ("FLIR's Public Format (.fpf)", f"{_AS_CSV} with FLIR's software"),
    rb"FLIR ATS": ("FLIR's .ats", f"{_AS_CSV} or TIFF with FLIR's software"),
    rb"CED\0": ("a Cedip recording (.ptw)", f"{_AS_CSV} or TIFF with FLIR's software"),
    rb"\xd0\xcf\x11\xe0": (
        "an old Excel workbook (.xls), or one with a password, or another Office file",
        "Save it as .xlsx or CSV",
    ),
    rb"%PDF": ("a PDF document", f"{_AS_CSV} with the camera's software"),
    rb".{128}DICM": ("a DICOM image", "Save it as TIFF"),
    rb"SIMPLE  =": ("a FITS image", "Save it as TIFF"),
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY": ("a compressed archive", _UNPACK),
    rb"\x80[\x02-\x05]": ("a Python pickle", "Save the array with numpy.save"),
    rb"version https://git-lfs": ("a Git LFS pointer", "Fetch the file itself with git lfs pull"),
}
_ARCHIVES = {
    r"xl/workbook\.bin": ("a binary Excel workbook (.xlsb)", "Save it as .xlsx or CSV"),
    r"content\.xml": ("an OpenDocument file", "Save it as .xlsx or CSV"),
    r"Images/Main/IR\.data": ("Fluke's .is2", f"{_AS_CSV} or text with Fluke's software"),
    r".*\.npy": ("a numpy archive (.npz)", "Save the one array with numpy.save"),
}
# These have no signature of their own. Testo's starts as an ordinary BMP, without the temperatures.
_KNOWN_BY_NAME = {
    ".bmt": ("Testo's .bmt", f"{_AS_CSV} or .xlsx with IRSoft"),
    ".is2": ("Fluke's .is2", f"{_AS_CSV} or text with Fluke's software"),
    ".raw": ("raw pixels of unstated size", "Save them as TIFF or .npy"),
}


def kind_of(path: Path) -> Kind:
    """Return a file's kind. A format that is known and not read is a ValueError, with the way out."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    suffix = path.suffix.lower()
    kind = next((kind for start, kind in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)
    if suffix in _KNOWN_BY_NAME and kind in (None, Kind.PICTURE) and b"\0" in head:
        raise _not_read(*_KNOWN_BY_NAME[suffix])
    if kind:
        return kind
    if head.startswith(b"PK\3\4"):
        return _kind_of_archive(path)
    for start, (name, advice) in _NOT_READ.items():
        if re.match(start, head, re.DOTALL):
            raise _not_read(name, advice)
    import h5py  # slow to load, and most files are known by now

    if b"\0" in head and h5py.is_hdf5(path):  # after a block of the user's own
        return Kind.HDF5
    # The oldest .mat files have no signature. Of a damaged file, its own reader says best what is wrong.
    may_be_matrix = b"\0" not in head and re.search(rb"\d", head)
    return Kind.TEXT if may_be_matrix else _BINARY_SUFFIXES.get(suffix, Kind.TEXT)


def _kind_of_archive(path: Path) -> Kind:
    if not zipfile.is_zipfile(path):
        raise ValueError("it is a workbook or a zip archive that is damaged or cut off")
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    if "xl/workbook.xml" in names or path.suffix.lower() == ".xlsx":
        return Kind.WORKBOOK
    for member, about in _ARCHIVES.items():
        if any(re.fullmatch(member, name) for name in names):
            raise _not_read(*about)
    raise _not_read("a zip archive", _UNPACK)


def _not_read(name: str, advice: str) -> ValueError:
    return ValueError(f"it is {name}, which thermogui does not read. {advice}")
