"""The cells of an Excel workbook, as text."""

import warnings
import zipfile
from contextlib import closing
from pathlib import Path

Rows = dict[int, list[str]]
"""Cells by line number."""

SUFFIXES = (".xlsx", ".xlsm")
_MAX_UNPACKED_BYTES = 32 * 2**20
_MAX_CELLS = 2_000_000


def read_sheets(path: Path) -> list[Rows]:
    """Return the visible sheets in order. Dates are written as ISO 8601, and formulas as their results."""
    import openpyxl  # slow to import, and seldom needed

    if not zipfile.is_zipfile(path):
        raise ValueError("it is not an .xlsx workbook, or is damaged, or has a password")
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise ValueError(f"a workbook may unpack to {_MAX_UNPACKED_BYTES >> 20} MB")
    sheets: list[Rows] = []
    cell_count = 0
    with (
        warnings.catch_warnings(action="ignore"),  # of styles and drop-down lists that openpyxl leaves out
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook,
    ):
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs state a wrong size
            sheets.append({})
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                cell_count += len(values) or 1
                if cell_count > _MAX_CELLS:
                    raise ValueError(f"a workbook may have up to {_MAX_CELLS:,} cells")
                if values:
                    sheets[-1][line] = [_as_text(value) for value in values]
    return sheets


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as Excel shows it, so that the code 12 is not 12.0
    return "" if value is None else str(value).removesuffix(" 00:00:00")
