"""Grey TIFF files, with one page or many."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from thermogui.core.arrays import Counts
from thermogui.core.words import counted
from thermogui.files.arrays.axes import frame_axis_of
from thermogui.files.arrays.npy import stack_of
from thermogui.files.header_text import stated_origin, stated_scale
from thermogui.files.limits import require_unpackable, require_within_limits
from thermogui.files.pictures import grey_of, upright
from thermogui.files.read_options import FrameAxis, ReadOptions
from thermogui.files.stacks import Stack
from thermogui.files.units import unit_alone

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # we say ourselves what is wrong with a file

_GDAL_ROLE = re.compile(r'role="(scale|offset|unit)(?:type)?"[^>]*>([^<]*)<')
_IMAGEJ_STRAIGHT_LINE = 0
_IMAGEJ_SIGNED = (-32768, 1)
_IMAGEJ_NO_UNIT = "Gray Value"

_Pages = tuple[int, Callable[[int, int], Counts], bool]
"""How many are whole, what reads them, and whether the file is cut off after them."""


def open_tiff(path: Path, read_options: ReadOptions) -> Stack:
    with tifffile.TiffFile(path) as file:
        first = file.pages.first
        require_unpackable(max(first.nbytes, prod(first.chunks) * first.bitspersample // 8))
        imagej = file.imagej_metadata or {}
        lines = _imagej_lines(imagej) if imagej else first.description.splitlines()
        gdal_roles = _GDAL_ROLE.findall(first.tags.valueof("GDAL_METADATA", ""))
        lines += [f"{role} = {value}" for role, value in gdal_roles]
        described: dict[str, Any] = {"stated": stated_scale(lines), "origin": stated_origin(lines)}
        if as_array := _as_plain_array(path, file, read_options):
            return replace(as_array, kind="Picture file", **described)
        require_within_limits((1, first.imagelength, first.imagewidth))
        stated = imagej.get("images") or prod(_stated_shape(first)) // first.size
        if first.imagedepth > 1 or first.samplesperpixel > 4 or 1 < imagej.get("channels", 1) < stated:
            raise ValueError("it holds a volume or several channels. Save it with one frame a page")
        if len(file.pages) == 1 and stated > 1:
            count, read, is_cut = _unlisted_pages(path, first, stated, read_options)
        else:
            count, read, is_cut = _listed_pages(path, file, read_options)
        shape = upright(np.broadcast_to(0, (first.imagelength, first.imagewidth)), _orientation(first)).shape
    if is_cut and not count:
        raise ValueError("it ends inside its first frame")
    notes = (f"is cut off; {counted(count, 'whole frame')} could be read",) if is_cut else ()
    return Stack("Picture file", (count, *shape), _calibrated(read, imagej), notes=notes, **described)


def _imagej_lines(facts: dict[str, Any]) -> list[str]:
    """Return ImageJ's calibration of the values. Its own `unit` is as a rule that of length."""
    lines = str(facts.get("Info", "")).splitlines()
    unit = _imagej_unit(facts)
    if facts.get("cf", _IMAGEJ_STRAIGHT_LINE) != _IMAGEJ_STRAIGHT_LINE:
        raise ValueError("it is calibrated by a curve. Convert it to 32-bit in ImageJ")
    if unit_alone(unit):
        lines.append(f"unit = {unit}")
        if "cf" in facts:
            lines += [f"scale = {facts['c1']}", f"offset = {facts['c0']}"]
    elif "cf" in facts and facts.get("vunit", _IMAGEJ_NO_UNIT) != _IMAGEJ_NO_UNIT:
        lines.append(f"unit = {unit}")
    return lines


def _imagej_unit(facts: dict[str, Any]) -> str:
    return str(facts.get("vunit", facts.get("unit", "")))


def _calibrated(read: Callable[[int, int], Counts], facts: dict[str, Any]) -> Callable[[int, int], Counts]:
    """Apply ImageJ's straight line where it leads to no temperature, and so is not the file's scale."""
    if "cf" not in facts or unit_alone(_imagej_unit(facts)):
        return read
    offset, gain = float(facts["c0"]), float(facts["c1"])

    def read_calibrated(start: int, stop: int) -> Counts:
        stored = read(start, stop)
        if (offset, gain) == (0, 1):
            return stored
        values: Counts = stored.astype(np.float64) * gain + offset
        is_signed = stored.dtype.kind == "u" and (offset, gain) == _IMAGEJ_SIGNED  # these are still counts
        return values.astype(np.int16) if is_signed else values

    return read_calibrated


def _stated_shape(first: tifffile.TiffPage) -> tuple[int, ...]:
    """Return the shape of the array that tifffile saved, or nothing for another program's file."""
    stated = re.match(r'\{"shape": \[([\d, ]{1,60})\]', first.description)
    return tuple(map(int, stated[1].split(","))) if stated else ()


def _as_plain_array(path: Path, file: tifffile.TiffFile, read_options: ReadOptions) -> Stack | None:
    """Open what numpy users save as rows x columns x frames, or as the colours of one page."""
    first = file.pages.first
    shape = _stated_shape(first)
    has_colours = first.samplesperpixel > 1 and first.bitspersample <= 8
    if len(shape) != 3 or has_colours or _has_opacity(first):
        return None

    @cache
    def whole() -> Counts:
        require_unpackable(prod(shape) * first.bitspersample // 8)
        return tifffile.imread(path)

    is_paged = first.samplesperpixel == 1
    if is_paged and frame_axis_of(path, shape, whole, FrameAxis.FIRST, read_options) is FrameAxis.FIRST:
        return None
    return stack_of(path, whole, read_options)


def _unlisted_pages(path: Path, first: tifffile.TiffPage, stated: int, read_options: ReadOptions) -> _Pages:
    """ImageJ describes only the first page of a large stack, and writes the others straight after it."""
    if not first.is_contiguous or first.dtype is None:
        count, read_first, _ = _listed_pages(path, first.parent, read_options)
        return count, read_first, True
    offset, dtype = first.dataoffsets[0], first.dtype.newbyteorder(first.parent.byteorder)
    count = max(0, min(stated, (path.stat().st_size - offset) // first.nbytes))

    def read(start: int, stop: int) -> Counts:
        values = np.fromfile(path, dtype, (stop - start) * first.size, offset=offset + start * first.nbytes)
        return np.stack([_grey(first, page, read_options) for page in values.reshape(-1, *first.shape)])

    return count, read, count < stated


def _listed_pages(path: Path, file: tifffile.TiffFile, read_options: ReadOptions) -> _Pages:
    first, file_size = file.pages.first, path.stat().st_size
    file.pages.cache = False
    offsets = []
    for number in range(len(file.pages)):
        page = file.pages[number].aspage()
        ends = [start + size for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)]
        if not ends or max(ends) > file_size:
            is_cut = True
            break
        if page.is_reduced or page.is_mask:  # a thumbnail, or an outline
            continue
        if (page.shape, page.dtype) != (first.shape, first.dtype):
            raise ValueError(f"page {number + 1} differs from the first in size or depth")
        offsets.append(page.offset)
    else:
        is_cut = _next_page_offset(file) != 0

    def read(start: int, stop: int) -> Counts:
        pages = []
        with tifffile.TiffFile(path) as file:
            for offset in offsets[start:stop]:
                file.filehandle.seek(offset)  # or it would walk through every earlier page
                page = tifffile.TiffPage(file, 0)
                pages.append(_grey(page, page.asarray(), read_options))
        return np.ma.stack(pages) if np.ma.isMaskedArray(pages[0]) else np.stack(pages)

    return len(offsets), read, is_cut


def _next_page_offset(file: tifffile.TiffFile) -> int:
    file.filehandle.seek(file.pages.next_page_offset or 0)
    return int.from_bytes(file.filehandle.read(file.tiff.offsetsize).ljust(file.tiff.offsetsize, b"\xff"))


def _has_opacity(page: tifffile.TiffPage) -> bool:
    return page.samplesperpixel == 2 and any(page.extrasamples)


def _orientation(page: tifffile.TiffPage) -> int:
    return int(page.tags.valueof("Orientation", 1))


def _grey(page: tifffile.TiffPage, values: Counts, read_options: ReadOptions) -> Counts:
    """Return a page's upright values, masked where it says that it has no data."""
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None:
        values = (page.colormap.T[values] >> 8).astype(np.uint8)
    elif page.axes.startswith("S"):
        values = np.moveaxis(values, 0, -1)
    elif page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and values.dtype == np.uint8:
        values = 255 - values
    values = upright(values, _orientation(page))
    if page.samplesperpixel == 2 and not _has_opacity(page):
        raise ValueError("it holds two channels. Save it with one frame a page")
    grey = grey_of(values, read_options)
    if "GDAL_NODATA" in page.tags:
        return np.ma.masked_array(grey, grey == page.nodata)
    if _has_opacity(page) and page.bitspersample > 8:
        return np.ma.masked_array(grey, values[..., 1] == 0)
    return grey
