"""Frames of temperatures in text and workbooks, as thermography programs and spreadsheets save them."""

import re
from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from thermogui.core.frames import MAX_SIDE_PX
from thermogui.core.words import counted
from thermogui.files.arrays.axes import is_sensor_shaped
from thermogui.files.decoding import decode_text
from thermogui.files.header_text import stated_origin, stated_scale
from thermogui.files.kinds import SUFFIXES
from thermogui.files.limits import SMALLEST_MATRIX_PX, require_few_lines
from thermogui.files.read_options import ReadOptions
from thermogui.files.stacks import Stack
from thermogui.files.tables.workbook import Sheet, read_sheets
from thermogui.files.text import spelling
from thermogui.files.text.cells import CellReader
from thermogui.files.text.layout import Layout
from thermogui.files.text.lines import NO_MATRIX, Page, labels_of, read_page, separator_of, split_at
from thermogui.files.text.series import Matrix, as_frames

_MAX_BYTES = 64 * 2**20
_LONGEST_SHEET = MAX_SIDE_PX + 100  # with room for titles and summaries
_UNKNOWN_KIND = "not a kind of file that thermogui reads"


def open_text(path: Path, read_options: ReadOptions) -> Stack:
    lines = _lines_of(path)
    separator = separator_of(lines)
    page = read_page(lines, partial(split_at, separator))
    if not page.blocks and path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"{_UNKNOWN_KIND}: it {NO_MATRIX}")
    cells = spelling.sampled_cells(page)
    cut_row = page.name(page.blocks[-1].lines.pop()) if spelling.ends_inside_a_row(page) else ""
    if spelling.ends_inside_a_number(page, cells):
        lines[-1] = lines[-1].removesuffix(page.split(lines[-1])[-1]) + "NaN"
    factor = stated_scale(page.texts).factor or read_options.scale
    mark, is_sure = spelling.decimal_mark(cells, separator, factor)
    stack = _stack([page], mark, cut_row)
    first = stack.read(0, 1)[0]
    if separator == "," and spelling.looks_split_at_decimals(first):
        advice = "Export it with semicolons"
        raise ValueError(f"commas seem to be both its separator and its decimal mark. {advice}")
    if not (is_sure or stack.stated.unit) and spelling.may_be_thousands(first):
        example = next(cell for cell in cells if mark in cell)
        doubt = f"{example!r} may have decimals, or be counts with a thousands separator"
        return replace(stack, stated=replace(stack.stated, doubt=f"it states no unit, and {doubt}"))
    return stack


def open_workbook(path: Path, read_options: ReadOptions) -> Stack:
    pages = list(map(_page_of, read_sheets(path, _LONGEST_SHEET)))
    cells = [cell for page in pages for cell in spelling.sampled_cells(page)]
    factor = stated_scale(text for page in pages for text in page.texts).factor or read_options.scale
    mark, _ = spelling.decimal_mark(cells, ",", factor)  # for numbers that are stored as text
    stack = replace(_stack(pages, mark), kind="Workbook")
    is_unknown = np.isnan(stack.read(0, 1)[0])
    if not is_sensor_shaped(*is_unknown.shape) and max(is_unknown[-1].mean(), is_unknown[:, -1].mean()) > 0.5:
        note = (
            "ends at its last filled cells, so unknown rows below them or columns to their right may be lost"
        )
        return replace(stack, notes=(*stack.notes, note))
    return stack


def _lines_of(path: Path) -> list[str]:
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(
            f"a text matrix may be up to {_MAX_BYTES >> 20} MB, and otherwise it is {_UNKNOWN_KIND}"
        )
    try:
        # Only digits and units matter, so a header in yet another encoding does no harm.
        text = decode_text(path.read_bytes(), "replace")
    except ValueError:
        raise ValueError(f"{_UNKNOWN_KIND}. Export its temperatures as CSV or TIFF") from None
    require_few_lines(text)
    return text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _page_of(sheet: Sheet) -> Page:
    """Return a sheet as the tab-separated text that Excel would save."""
    width = max(map(len, sheet.rows.values()), default=0)
    height = max(sheet.rows, default=0)
    if is_sensor_shaped(*sheet.stated_shape):  # the empty cells around a masked picture are not stored
        height, width = max(height, sheet.stated_shape[0]), max(width, sheet.stated_shape[1])
    if width > 2 * MAX_SIDE_PX or width * height > MAX_SIDE_PX**2:
        raise ValueError(f"a frame may be up to {MAX_SIDE_PX} pixels a side")
    rows = (sheet.rows.get(number, []) for number in range(1, height + 1))
    lines = ["\t".join([cell.replace("\t", " ") for cell in row] + [""] * (width - len(row))) for row in rows]
    page = read_page(lines, lambda line: line.split("\t"), f"sheet {sheet.title!r}, row")
    page.title = sheet.title
    page.texts += [sheet.title, *sorted(sheet.suffixes)] if page.blocks else []
    return page


def _stack(pages: Sequence[Page], mark: str, cut_row: str = "") -> Stack:
    reader, texts = CellReader(mark), [text for page in pages for text in page.texts]
    no_data = np.array(stated_scale(texts).no_data, np.float32)
    matrices: list[Matrix] = []
    notes: list[str] = []
    for page in pages:
        layout, end, title = Layout(page, reader), 0, ""
        for grid in (grid for block in page.blocks for grid in layout.frames(block)):
            start = int(grid.lines[0])
            follows_gap = 0 < end < start and not re.search(r"\w", "".join(page.lines[end:start]))
            label = labels_of(page.split(page.lines[start]))[0]
            title = _title_in(page, page.lines[end:start]) or title
            values = np.where(np.isin(grid.values, no_data), np.nan, grid.values)
            matrices.append(Matrix(values, page.name(start), follows_gap, (page.title, title, label)))
            end = int(grid.lines[-1]) + 1
        notes += _notes_of(layout, page)
    if not matrices:
        raise ValueError(NO_MATRIX)
    frames, more_notes = as_frames(matrices, texts, cut_row)
    stated = stated_scale([*texts, *(f"unit = {unit}" for unit in sorted(reader.units))])
    if all(matrix.other_quantity for matrix in matrices) and not stated.doubt:
        stated = replace(
            stated, doubt=f"by its title {matrices[0].other_quantity!r} it holds no temperatures"
        )
    return Stack(
        "Text matrix",
        frames.shape,
        lambda start, stop: frames[start:stop],
        stated,
        stated_origin(texts),
        notes=(*notes, *more_notes),
    )


def _title_in(page: Page, lines: Sequence[str]) -> str:
    """Return the last line that is neither empty nor a row of headings."""
    filled = ([cell.strip() for cell in page.split(line) if cell.strip()] for line in reversed(lines))
    return next((" ".join(cells) for cells in filled if 0 < len(cells) < SMALLEST_MATRIX_PX), "")


def _and_more(items: Sized) -> str:
    return f" and {len(items) - 1} more" if len(items) > 1 else ""


def _notes_of(layout: Layout, page: Page) -> Iterable[str]:
    for lines, what in ((layout.summary_lines, "a summary"), (layout.empty_lines, "empty")):
        if lines:
            yield f"has {page.name(lines[0])}{_and_more(lines)} left out as {what}"
    for columns, why in (
        (layout.named_columns, "no pixels, by the heading"),
        (layout.empty_columns, "empty. Write NaN there if those are unknown pixels"),
    ):
        if columns:
            yield f"has column {min(columns) + 1}{_and_more(columns)} left out as {why}"
    if layout.summary_columns:
        yield f"has {counted(layout.summary_columns, 'column')} at its end left out as a summary"
