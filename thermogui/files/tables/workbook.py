"""The cells of an Excel workbook, as text."""

import re
import zipfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from thermogui.core.quiet import without_warnings
from thermogui.files.limits import SMALLEST_MATRIX_PX, unpacked_bytes

Rows = dict[int, list[str]]
"""Cells by line number."""

_MAX_UNPACKED_BYTES = 32 * 2**20
_MAX_CELLS = 2_000_000
_ROWS_WITH_FORMATS = 50
_CELL_TAGS = (b"<c ", b"<c>", b"<c/", b":c ")
_THOUSANDS = re.compile(r"\s*[-+]?\d{1,3}\.\d{3}\s*")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|([°\N{DEGREE CELSIUS}\N{DEGREE FAHRENHEIT}])')


@dataclass
class Sheet:
    """A visible sheet."""

    title: str
    rows: Rows = field(default_factory=dict)
    suffixes: set[str] = field(default_factory=set)
    """What the formats of its first rows show beside their numbers, such as °F."""
    has_points_in_text: bool = False
    """Whether a cell holds text such as 10.500, which unlike a stored number may be thousands."""
    stated_shape: tuple[int, int] = (0, 0)
    """Rows and columns. Some programs state them wrongly."""


def read_sheets(path: Path, longest_side: int | None = None) -> list[Sheet]:
    """Return the visible sheets in order. Dates are written as ISO 8601, and formulas as their results.

    `longest_side` limits the rows and columns of a sheet that is wide enough for a matrix.
    """
    import openpyxl  # slow to import, and seldom needed

    with zipfile.ZipFile(path) as archive:
        if unpacked_bytes(archive) > _MAX_UNPACKED_BYTES:
            raise ValueError(f"a workbook may unpack to {_MAX_UNPACKED_BYTES >> 20} MB")
        # Counted in the bytes first, since parsing that many takes long.
        parts = [archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")]
        _require_few_cells(sum(part.count(tag) for part in parts for tag in _CELL_TAGS))
        if longest_side and any(_is_longer(part, longest_side) for part in parts):
            advice = "Put each frame on a sheet of its own"
            raise ValueError(f"a sheet may have up to {longest_side:,} rows and columns. {advice}")
    sheets: list[Sheet] = []
    cell_count = 0
    with (
        without_warnings(),  # of styles and drop-down lists that openpyxl leaves out
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook,
    ):
        for stored in workbook.worksheets:
            if stored.sheet_state != "visible":
                continue
            stated_shape = stored.max_row or 0, stored.max_column or 0
            stored.reset_dimensions()
            sheets.append(sheet := Sheet(stored.title, stated_shape=stated_shape))
            for line, values in enumerate(stored.iter_rows(values_only=True), 1):
                cell_count += len(values) or 1
                _require_few_cells(cell_count)
                if values:
                    sheet.rows[line] = [_as_text(value) for value in values]
                    texts = (value for value in values if isinstance(value, str))
                    sheet.has_points_in_text |= any(map(_THOUSANDS.fullmatch, texts))
            first_rows = stored.iter_rows(max_row=_ROWS_WITH_FORMATS)
            formats = {cell.number_format for row in first_rows for cell in row if cell.number_format}
            sheet.suffixes = {"".join(map("".join, _LITERAL.findall(one.split(";")[0]))) for one in formats}
    return sheets


def _is_longer(xml: bytes, side: int) -> bool:
    from openpyxl.utils import get_column_letter

    def cells_in(column: int) -> int:
        return len(re.findall(rb' r="%b\d' % get_column_letter(column).encode(), xml))

    return cells_in(SMALLEST_MATRIX_PX) > side or cells_in(side + 1) > 0


def _require_few_cells(count: int) -> None:
    if count > _MAX_CELLS:
        raise ValueError(f"a workbook may have up to {_MAX_CELLS:,} cells")


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as Excel shows it, so that the code 12 is not 12.0
    return "" if value is None else str(value).removesuffix(" 00:00:00")
