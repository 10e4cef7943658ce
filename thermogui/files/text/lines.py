"""Which lines of a text are rows of a matrix, and which say something about it."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from statistics import mode

from thermogui.core.frames import MAX_SIDE_PX
from thermogui.files.limits import SMALLEST_MATRIX_PX
from thermogui.files.text.cells import is_value, number_in
from thermogui.files.units import unit_alone

Split = Callable[[str], list[str]]
"""From a line to its cells."""

NO_MATRIX = f"holds no matrix of numbers with at least {SMALLEST_MATRIX_PX} columns"
_MARGIN = 8  # rows or columns of labels, numbers and summaries beside the largest frame
_MAX_TEXT_LINES = 2000
_CELLS_TRIED = 12
_LINES_SAMPLED = 12
_FEW_DIGITS = re.compile(r" *\d{1,3} *")
# A comma comes last because it may be the decimal mark.
_SEPARATORS = "\t;| ,"


@dataclass
class Block:
    """Rows that follow each other."""

    heading: list[str]
    """The cells of the text line above it."""
    lines: list[int] = field(default_factory=list)
    """Counting from 0. A line of bare separators is among them, since it may be a row of unknown pixels."""


@dataclass
class Page:
    """A text or a sheet, with each line placed."""

    lines: Sequence[str]
    split: Split
    place: str
    """What an error calls a line, before its number."""
    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """The other lines, and the rows' labels."""

    def name(self, line: int) -> str:
        return f"{self.place} {line + 1}"


def separator_of(lines: Sequence[str]) -> str:
    """Return the separator that makes rows of the most lines."""
    long_enough = [line for line in lines if len(line) >= 2 * SMALLEST_MATRIX_PX - 1]
    sample = [line[:2000] for line in spread(long_enough) + sorted(long_enough, key=len)[-4:]]

    def rows(separator: str) -> int:
        return sum(_is_row(split_at(separator, line)) for line in sample if separator in line)

    return max(_SEPARATORS, key=rows)


def spread(lines: Sequence[str]) -> list[str]:
    """Return a few lines, from start to end."""
    return list(lines[:: max(1, len(lines) // _LINES_SAMPLED)])


def read_page(lines: Sequence[str], split: Split, place: str = "line") -> Page:
    """Place each line. Limits are checked here, before any number is read."""
    page = Page(lines, split, place)
    filled = [number for number, line in enumerate(lines) if line.strip(" \xa0")]
    # An empty line after each row comes from writing Windows line ends twice.
    spacing = mode([after - before for before, after in pairwise(filled)] or [1])
    heading: list[str] = []
    block: Block | None = None
    keys: list[list[str]] = []
    text_lines = height = 0
    for index, number in enumerate(filled):
        if len(lines[number]) > 64 * MAX_SIDE_PX:
            raise ValueError(f"{page.name(number)} is too long for a row of {MAX_SIDE_PX} pixels")
        cells = split(lines[number])
        if number != filled[-1] and _has_broken_heading(lines[number], cells):
            raise ValueError(f"{page.name(number)} ends inside quotes. Take the line break out of that cell")
        is_apart = index > 0 and number - filled[index - 1] > spacing
        if block and is_apart and len(block.lines) >= SMALLEST_MATRIX_PX:
            block, heading = None, []
        neighbours = [lines[other] for other in filled[max(index - 1, 0) : index + 2] if other != number]
        is_row = _is_row(cells) and not _is_padded_remark(cells, neighbours, split)
        if is_row or (block and _is_short_row(cells, is_last=number == filled[-1])):
            if block is None:
                page.blocks.append(block := Block(heading))
                height = 0
            block.lines.append(number)
            label, last_label = labels_of(cells)
            page.texts += filter(None, (label, last_label))
            keys = [*keys[-2:], cells[:2]]
            height = 0 if label or _may_start_a_frame(keys) else height + 1
            if max(height, len(cells)) > MAX_SIDE_PX + _MARGIN:
                raise ValueError(
                    f"a frame may be up to {MAX_SIDE_PX} pixels a side. Part several frames by empty lines"
                )
            text_lines = 0
        else:
            _require_no_lost_row(page, number, cells)
            page.texts.append(lines[number])
            block, heading = None, cells
            if (text_lines := text_lines + 1) > _MAX_TEXT_LINES:
                raise ValueError(f"{NO_MATRIX} in the {_MAX_TEXT_LINES} lines up to {page.name(number)}")
    return page


def labels_of(cells: Sequence[str]) -> tuple[str, str]:
    """Return the text in a row's first filled cell and in its last, each empty where that holds a value."""
    first, last = ("".join(_first_filled(order, 1)) for order in (cells, reversed(cells)))
    return ("" if is_value(first) else first), ("" if is_value(last) else last)


def split_at(separator: str, line: str) -> list[str]:
    if separator == " ":
        return [cell.strip('"') for cell in line.replace(" °", "°").replace("\t", " ").split(" ") if cell]
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell is over the reader's limit, and so is no number
        return [line]


def _first_filled(cells: Iterable[str], most: int) -> list[str]:
    return list(islice(filter(None, map(str.strip, cells)), most))


def _is_row(cells: Sequence[str]) -> bool:
    if len(cells) < SMALLEST_MATRIX_PX:
        return False
    tried = _first_filled(cells, _CELLS_TRIED)
    return not tried or 2 * sum(map(is_value, tried)) > len(tried)


def _has_broken_heading(line: str, cells: Sequence[str]) -> bool:
    """Detect a wrapped cell among headings, which would part them from their columns."""
    is_open = line.count('"') % 2 == 1 and line.rpartition('"')[0].endswith((",", ";"))
    return is_open and len(_first_filled(cells, _CELLS_TRIED)) >= SMALLEST_MATRIX_PX


def _is_short_row(cells: Sequence[str], *, is_last: bool) -> bool:
    """Detect a row that has lost its end, so that it is refused. A lone number may be the next frame's."""
    tried = _first_filled(cells, _CELLS_TRIED)
    is_short = len(cells) < SMALLEST_MATRIX_PX and len(tried) >= (1 if is_last else 2)
    return is_short and all(map(number_in, tried))


def _is_padded_remark(cells: Sequence[str], neighbours: Sequence[str], split: Split) -> bool:
    """Detect a size or a parameter, which a spreadsheet pads with separators to the width of a row."""
    tried = _first_filled(cells, SMALLEST_MATRIX_PX)
    if not 0 < len(tried) < SMALLEST_MATRIX_PX or tried != [cell.strip() for cell in cells[: len(tried)]]:
        return False
    if len(tried) == 1 and re.fullmatch("[0-9]{1,4}", tried[0]):  # or the number of an empty row
        return not {str(int(tried[0]) + step) for step in (-1, 1)} & {split(line)[0] for line in neighbours}
    return not is_value(tried[0]) or all(map(str.isdecimal, tried))


def _may_start_a_frame(keys: Sequence[Sequence[str]]) -> bool:
    """Detect row numbers that restart, or a frame number that changes, in three rows' first cells."""
    return len(keys) == 3 and any(
        now != before and _FEW_DIGITS.fullmatch(now) and (now.strip() in ("0", "1") or before == earlier)
        for earlier, before, now in zip(*keys, strict=False)
    )


def _require_no_lost_row(page: Page, number: int, cells: Sequence[str]) -> None:
    """Refuse a row of one word over and over. Headings differ from each other, unless they are a unit."""
    tried = _first_filled(cells, _CELLS_TRIED)
    if len(tried) < SMALLEST_MATRIX_PX or len(set(tried[1:])) > 1:
        return
    word = tried[1]
    is_ruler = not re.search(r"[\w#*]", word)
    if not (is_ruler or unit_alone(word) or word.lower().startswith("temp")):
        raise ValueError(f"{page.name(number)}: {word[:20]!r} is not a temperature")
