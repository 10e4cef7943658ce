"""Grey TIFF files, with one page or many."""

import logging
from pathlib import Path

import numpy as np
import tifffile

from thermogui.core.arrays import Counts
from thermogui.files.header_text import stated_origin, stated_unit, unit_named
from thermogui.files.pictures import grey_of
from thermogui.files.read_options import ReadOptions
from thermogui.files.stacks import Stack, require_within_limits

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # we say ourselves what is wrong with a file


def open_tiff(path: Path, read_options: ReadOptions) -> Stack:
    with tifffile.TiffFile(path) as file:
        first, file_size = file.pages.first, path.stat().st_size
        shape = (first.imagelength, first.imagewidth)
        lines = first.description.splitlines()
        require_within_limits((1, *shape))
        if first.imagedepth > 1 or first.samplesperpixel > 4:
            raise ValueError("it holds a volume or many channels. Save it with one frame a page")
        file.pages.cache = False
        pages = []
        for number in range(len(file.pages)):
            page = file.pages[number].aspage()
            ends = [start + size for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)]
            if not ends or max(ends) > file_size:
                is_cut = True
                break
            if page.is_reduced:  # a thumbnail
                continue
            if (page.shape, page.dtype) != (first.shape, first.dtype):
                raise ValueError(f"page {number + 1} differs from the first in size or depth")
            pages.append(number)
        else:
            is_cut = _next_page_offset(file) != 0
    if is_cut and not pages:
        raise ValueError("it ends inside its first frame")

    def read(start: int, stop: int) -> Counts:
        with tifffile.TiffFile(path) as file:
            return np.stack([_grey(file.pages[index].aspage(), read_options) for index in pages[start:stop]])

    notes = (f"is cut off; its {len(pages)} whole frame(s) were read",) if is_cut else ()
    unit = unit_named(stated_unit(lines))
    return Stack("Picture file", (len(pages), *shape), read, unit, stated_origin(lines), notes=notes)


def _next_page_offset(file: tifffile.TiffFile) -> int:
    file.filehandle.seek(file.pages.next_page_offset or 0)
    return int.from_bytes(file.filehandle.read(file.tiff.offsetsize).ljust(file.tiff.offsetsize, b"\xff"))


def _grey(page: tifffile.TiffPage, read_options: ReadOptions) -> Counts:
    values = page.asarray()
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None:
        values = (page.colormap.T[values] >> 8).astype(np.uint8)
    elif page.axes.startswith("S"):
        values = np.moveaxis(values, 0, -1)
    elif page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and values.dtype == np.uint8:
        values = 255 - values
    return grey_of(values, read_options)
