"""Size checks that run before a workbook is parsed.

The parser decompresses the whole file and allocates each sheet's bounding rectangle, so a small
file could otherwise exhaust memory.
"""

import io
import re
import zipfile

from xentail.errors import InputError
from xentail.formats.number_formats import parse_column_number

MAX_WORKBOOK_BYTES = 500_000_000
MAX_SHEET_CELLS = 30_000_000

_XLSX_TAG = re.compile(rb"<(?:\w+:)?(?:(row)|c)(?=[\s/>])([^<>]*)>")
_XLSX_REFERENCE = re.compile(rb"""\sr=["']([A-Z]{0,7})(\d{1,12})""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT_COUNT = re.compile(rb"""-repeated=["'](\d{1,12})""")


def validate_workbook_size(data: bytes, name: str) -> None:
    """Check the workbook `data`, read from the file `name`, against the size limits.

    Raises:
        InputError: If it exceeds `MAX_WORKBOOK_BYTES` when decompressed, or a sheet's bounding
            rectangle exceeds `MAX_SHEET_CELLS`.
    """
    size_error = InputError(
        f"{name} is larger than the limit of {MAX_WORKBOOK_BYTES:,} bytes when decompressed"
    )
    if len(data) > MAX_WORKBOOK_BYTES:
        raise size_error
    if not zipfile.is_zipfile(file := io.BytesIO(data)):
        return
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise size_error
        for entry_name in archive.namelist():
            count_cells = _count_ods_cells if entry_name == "content.xml" else _count_xlsx_cells
            if count_cells(archive.read(entry_name)) > MAX_SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet that spans more than {MAX_SHEET_CELLS:,} cells. "
                    "Delete any cell far outside the table, or save the sheet as CSV"
                )


def _count_xlsx_cells(sheet: bytes) -> int:
    """A row or cell without a reference follows the previous one."""
    row = column = height = width = 0
    for tag in _XLSX_TAG.finditer(sheet):
        if reference := _XLSX_REFERENCE.search(tag[2]):
            row, column = int(reference[2]), parse_column_number(reference[1].decode())
        else:
            row, column = (row + 1, 0) if tag[1] else (row, column + 1)
        if column and not tag[2].endswith(b"/"):
            height, width = max(height, row), max(width, column)
    return height * width


def _count_ods_cells(content: bytes) -> int:
    """Return the count for the largest sheet. One tag can repeat any number of rows or cells."""
    row = column = width = max_cell_count = 0
    for tag in _ODS_TAG.finditer(content):
        repeat_count = int(match[1]) if (match := _ODS_REPEAT_COUNT.search(tag[2])) else 1
        if tag[1] == b"table":
            row = width = 0
        elif tag[1] == b"table-row":
            row, column = row + repeat_count, 0
        else:
            column += repeat_count
            if b"office:" in tag[2]:  # the cell has a value
                width = max(width, column)
                max_cell_count = max(max_cell_count, row * width)
    return max_cell_count
