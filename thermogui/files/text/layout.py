"""From a block of rows to its frames, without headings, labels, row numbers and summaries."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np

from thermogui.core.arrays import Image, Vector
from thermogui.core.words import counted
from thermogui.files.arrays.axes import is_sensor_shaped
from thermogui.files.limits import SMALLEST_MATRIX_PX
from thermogui.files.text.cells import EMPTY, TEXT, CellReader
from thermogui.files.text.headings import SUMMARY, count_numbered, named_columns
from thermogui.files.text.lines import Block, Page, labels_of
from thermogui.files.text.numbering import (
    Indices,
    count_summaries,
    is_foreign,
    is_frame_numbering,
    is_numbering,
)

MAX_KEY_COLUMNS = 3
_MOSTLY_FILLED = 0.85  # an oval mask fills less


@dataclass(frozen=True, eq=False)
class Row:
    """A line's values, one for each cell."""

    line: int
    values: Vector
    label: str

    @cached_property
    def is_empty(self) -> bool:
        return bool((self.values == EMPTY).all())


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells, and where they stand on their page."""

    values: Image
    lines: Indices
    first_column: int = 0

    def rows(self, which: slice | Indices) -> "Grid":
        return replace(self, values=self.values[which], lines=self.lines[which])

    def columns(self, start: int, stop: int | None = None) -> "Grid":
        return replace(self, values=self.values[:, start:stop], first_column=self.first_column + start)


class Layout:
    """Finds the frames of one page, and keeps the lines of numbers that it leaves out."""

    def __init__(self, page: Page, reader: CellReader) -> None:
        self._page, self._reader = page, reader
        self.summary_lines: list[int] = []
        self.empty_lines: list[int] = []
        self.summary_columns = 0
        self.named_columns: set[int] = set()
        self.empty_columns: set[int] = set()

    def frames(self, block: Block) -> Iterator[Grid]:
        """Yield a block's frames, in which NaN is the only mark of an unknown pixel."""
        rows, heading = [self._row(line) for line in block.lines], block.heading
        numbering = _numbering_lines(rows)  # its last cell heads a column, and is no label of the row
        rows = self._without_summaries([replace(r, label="") if r.line in numbering else r for r in rows])
        parts = [rows]
        if numbering := _numbering_lines(rows):
            heading = self._page.split(self._page.lines[min(numbering)])
            starts = [index for index, row in enumerate(rows) if row.line in numbering]
            parts = [rows[start + 1 : stop] for start, stop in pairwise([*starts, len(rows)])]
        for part in (part for headed in parts for part in _cut_at_labels(headed)):
            if all(row.is_empty for row in part):
                continue
            whole = self._grid(part)
            named = self._named_in(whole, heading)
            has_last_name = max(named, default=0) >= SMALLEST_MATRIX_PX
            for keyed in _cut_at_keys(_without_last_text(whole)):
                unnamed = self._without_columns(keyed, named, heading)
                # As where spaces part the cells, and so the two words of "Row mean".
                if has_last_name and unnamed.values.shape[1] < count_numbered(heading):
                    raise self._misplaced(unnamed, "fewer")
                self._require_no_stray_cells(unnamed)
                for grid in self._without_margins(unnamed):
                    yield self._as_pixels(self._without_means(grid))

    def _row(self, line: int) -> Row:
        cells = self._page.split(self._page.lines[line])
        left, right = labels_of(cells)
        return Row(line, self._reader.values(cells), right if SUMMARY.match(right) else left)

    def _without_summaries(self, rows: list[Row]) -> list[Row]:
        """Leave out rows that are called a summary, and last rows whose labels are unlike the others'."""
        filled = [row for row in rows if not row.is_empty]
        summaries = {row.line for row in filled if SUMMARY.match(row.label)}
        kinds = [re.sub(r"\d", "", row.label) for row in filled]
        usual, count = Counter(kinds).most_common(1)[0] if kinds else ("", 0)
        if count >= SMALLEST_MATRIX_PX:
            end = len(kinds) - len(list(takewhile(lambda kind: kind not in ("", usual), reversed(kinds))))
            margin = np.array([row.values[0] for row in filled[end - SMALLEST_MATRIX_PX : end]])
            # A word in the place of a first pixel is no label.
            is_numbered = np.isfinite(margin).all() and (np.diff(margin) == 1).all()
            has_margin = is_numbered or np.isinf(margin).all()
            width = len(filled[end - 1].values)
            summaries |= {row.line for row in filled[end:] if has_margin or len(row.values) > width}
        elif all(kinds) and len(kinds) < SMALLEST_MATRIX_PX:
            summaries = {row.line for row in filled}
        self.summary_lines += sorted(summaries)
        return [row for row in rows if row.line not in summaries]

    def _grid(self, rows: list[Row]) -> Grid:
        """Put rows of one width together. They may differ in a separator at the end."""
        filled = [row for row in rows if not row.is_empty]
        widths = [len(row.values) for row in filled]
        if len(set(widths)) > 1:
            widths = [int(np.flatnonzero(row.values != EMPTY)[-1]) + 1 for row in filled]
        width = Counter(widths).most_common(1)[0][0]
        for row, own in zip(filled, widths, strict=True):
            if own != width:
                raise ValueError(
                    f"{self._page.name(row.line)} has {counted(own, 'value')} where the others have {width}"
                )
        values = np.full((len(rows), width), EMPTY, np.float32)
        for target, row in zip(values, rows, strict=True):
            target[: len(row.values)] = row.values[:width]
        return Grid(values, np.array([row.line for row in rows]))

    def _named_in(self, grid: Grid, heading: list[str]) -> set[int]:
        """Return the columns whose heading says that they are no pixels."""
        named, width = named_columns(heading), grid.values.shape[1]
        headed = [column for column, cell in enumerate(heading) if cell.strip()]
        if len(headed) < SMALLEST_MATRIX_PX:
            return set(named) if len(heading) == width and 0 not in named else set()
        if len(heading) == width:
            return {*range(headed[0]), *named}
        # R gives the row names no heading, and numpy starts with a #. So the ends are what lines up.
        has_last_name = headed[-1] in named
        is_used = grid.values != EMPTY if has_last_name else ~np.isinf(grid.values)
        shift = int(max(np.flatnonzero(is_used.any(axis=0)), default=0)) - headed[-1]
        if named and shift > (1 if has_last_name else 0):
            raise self._misplaced(grid, "more")
        return {column + shift for column in named}

    def _misplaced(self, grid: Grid, how_many: str) -> ValueError:
        place, advice = self._page.name(int(grid.lines[0])), "Give each column a heading of one word"
        return ValueError(f"{place} has {how_many} values than headings. {advice}")

    def _without_columns(self, grid: Grid, named: set[int], heading: list[str]) -> Grid:
        own = range(grid.first_column, grid.first_column + grid.values.shape[1])
        kept = [index for index, column in enumerate(own) if column not in named]
        # Empty columns after the last name are separators at the end of the rows.
        is_empty = (grid.values == EMPTY).all(axis=0)
        last = max(named, default=-1) - grid.first_column
        if last >= SMALLEST_MATRIX_PX and is_empty[last + 1 :].all():
            kept = [index for index in kept if index < last]
        if not kept:
            return grid
        if inside := named.intersection(own[kept[0] : kept[-1]]):
            place = f"column {min(inside) + 1} from {self._page.name(int(grid.lines[0]))}"
            raise ValueError(f"{place} has a name, among numbered columns of pixels. Delete that column")
        left_out = named.intersection(np.compress(~is_empty, own).tolist())
        if left_out and (first := min(left_out)) < own[kept[0]] and not "".join(heading[: first + 1]).strip():
            place = f"column {first + 1} from {self._page.name(int(grid.lines[0]))}"
            raise ValueError(f"{place} has no heading, unlike the others. Give it one, or delete the column")
        self.named_columns |= left_out
        return grid.columns(kept[0], kept[-1] + 1)

    def _require_no_stray_cells(self, grid: Grid) -> None:
        """Refuse a time or a mean in a row or column of its own, unless the picture is masked anyway."""
        is_filled = grid.values != EMPTY
        in_row, in_column = is_filled.sum(axis=1), is_filled.sum(axis=0)
        rows, columns = (4 * counts > counts.max(initial=0) for counts in (in_row, in_column))
        matrix = np.outer(rows, columns)
        strays = np.argwhere(is_filled & ~matrix)
        if len(strays) and matrix.any() and is_filled[matrix].mean() > _MOSTLY_FILLED:
            row, column = strays[0]
            place = f"{self._page.name(int(grid.lines[row]))}, column {grid.first_column + column + 1}"
            raise ValueError(
                f"{place} stands apart from the matrix. Delete such cells, or if they are pixels, "
                "write NaN in the empty ones around them"
            )

    def _without_margins(self, grid: Grid) -> Iterator[Grid]:
        """Tell empty rows and columns that are spacing from those that are unknown pixels.

        They are pixels where an outline masks the picture, or where they complete a sensor's shape.
        """
        is_empty = grid.values == EMPTY
        if not is_empty.any():
            yield grid
            return
        rows, columns = np.flatnonzero(~is_empty.all(axis=1)), np.flatnonzero(~is_empty.all(axis=0))
        if not rows.size:
            return
        narrow = grid.columns(columns[0], columns[-1] + 1)
        inside = is_empty[np.ix_(rows, columns)]
        is_masked = inside.mean() > 0.1 and np.count_nonzero(inside[[0, -1]][:, [0, -1]]) >= 2
        is_complete = not is_masked and is_sensor_shaped(len(rows), narrow.values.shape[1])
        wider = [grid, grid.columns(0, -1)] if is_empty[:, -1].all() else [grid]  # a separator may end rows
        wider += [] if is_masked else [narrow, grid.rows(rows)]
        whole = next((one for one in wider if is_sensor_shaped(*one.values.shape)), None)
        if is_masked or (whole and not is_complete):
            yield whole or grid
            return
        if len(columns) < narrow.values.shape[1] and not is_complete:
            gap = grid.first_column + columns[np.argmax(np.diff(columns) > 1)] + 2
            raise ValueError(
                f"column {gap} is empty. Delete it, or write NaN there if its pixels are unknown"
            )
        if not is_complete:
            edges = [*range(columns[0]), *range(columns[-1] + 1, is_empty.shape[1])]
            self.empty_columns.update(grid.first_column + column for column in edges)
        self.empty_lines += np.delete(grid.lines, rows).tolist()
        gaps = [gap for gap in 1 + np.flatnonzero(np.diff(rows) > 1) if gap >= SMALLEST_MATRIX_PX]
        yield from (narrow.rows(part) for part in np.split(rows, gaps))

    def _without_means(self, grid: Grid) -> Grid:
        """Leave out summaries without a name, which start with the mean of the rows or columns before."""
        if count := count_summaries(grid.values):
            self.summary_lines += grid.lines[-count:].tolist()
            grid = grid.rows(slice(-count))
        if count := count_summaries(grid.values.T):
            self.summary_columns = max(self.summary_columns, count)
            grid = grid.columns(0, -count)
        return grid

    def _as_pixels(self, grid: Grid) -> Grid:
        if len(texts := np.argwhere(grid.values == TEXT)):
            row, column = texts[0]
            line, column = int(grid.lines[row]), column + grid.first_column
            cell = self._page.split(self._page.lines[line])[column].strip()
            raise ValueError(
                f"{self._page.name(line)}, column {column + 1}: {cell[:20]!r} is not a temperature"
            )
        columns = grid.values.T
        for column, edge in ((0, columns[:3]), (len(columns) - 1, columns[::-1][:3])):  # each from outside in
            if is_foreign(edge):
                place = f"column {grid.first_column + column + 1} from {self._page.name(int(grid.lines[0]))}"
                raise ValueError(
                    f"{place} holds whole numbers that are unlike its pixels. Delete that column"
                )
        return replace(grid, values=np.where(grid.values == EMPTY, np.nan, grid.values))


def _numbering_lines(rows: list[Row]) -> set[int]:
    """Return the first row and its repeats, if it numbers the columns."""
    filled = [row for row in rows if not row.is_empty]
    if not (filled and is_numbering([row.values for row in filled[:3]])):
        return set()
    return {row.line for row in filled if np.array_equal(row.values, filled[0].values, equal_nan=True)}


def _without_last_text(grid: Grid) -> Grid:
    """Leave out the last columns where they hold text, such as a unit."""
    stop = int(max(np.flatnonzero(~np.isinf(grid.values).all(axis=0)), default=-1)) + 1
    has_text = (grid.values[:, stop:] == TEXT).any()
    return grid.columns(0, stop) if stop and has_text else grid


def _cut_at_labels(rows: list[Row]) -> list[list[Row]]:
    """Start a frame at each of a few labels, or wherever labels on every row start again or change."""
    filled = [(index, row) for index, row in enumerate(rows) if not row.is_empty]
    labels = [(index, row.label) for index, row in filled if row.label and row.values[0] == TEXT]
    if 2 * len(labels) <= len(filled):
        has_label_column = all(np.isinf(row.values[0]) for _, row in filled)
        starts = [index for index, _ in labels if has_label_column]
    elif len(labels) == 1 or labels[0][1] == labels[1][1]:
        starts = [index for (_, before), (index, label) in pairwise(labels) if label != before]
    else:
        starts = [index for index, label in labels if label == labels[0][1]]
    return [rows[start:stop] for start, stop in pairwise([0, *starts, len(rows)])]


def _cut_at_keys(grid: Grid) -> Iterator[Grid]:
    """Leave out the first columns where they hold labels, or number the rows or the frames."""
    filled = np.flatnonzero((grid.values != EMPTY).any(axis=1))
    values = grid.values[filled]
    used = np.flatnonzero((values != EMPTY).any(axis=0))
    start, firsts = 0, np.array([0])
    for column in used[:MAX_KEY_COLUMNS]:
        key, beside = values[:, column], values[:, used[used > column][:2]].T
        if np.isinf(key).all():
            start = column + 1
        elif np.isfinite(key).all():
            again, changes = np.flatnonzero(key == key[0]), np.flatnonzero(np.diff(key, prepend=np.nan))
            height = again[1] if len(again) > 1 else len(key)
            repeats = np.array_equal(key, np.resize(key[:height], len(key)))
            if repeats and is_numbering([key[:height], *beside[:, :height]]):
                start, firsts = column + 1, again
            elif is_frame_numbering(key, changes, beside):
                start, firsts = column + 1, changes
    for first, last in pairwise([0, *filled[firsts[1:]], len(grid.lines)]):
        yield grid.rows(slice(first, last)).columns(start)
