"""The reader of Excel and OpenDocument workbooks, and the xlsx writer."""

import datetime
import io
import logging
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from xentail.errors import InputError
from xentail.formats.number_formats import CellIndex, read_display_texts
from xentail.formats.records import (
    MAX_COLUMNS,
    MAX_ROWS_ABOVE_HEADER,
    ColumnStyle,
    Header,
    Layout,
    Record,
    RecordValues,
    RequiredColumns,
    TableOptions,
    format_cell,
    is_blank,
)
from xentail.formats.spooling import spool_records
from xentail.formats.workbook_limits import MAX_WORKBOOK_BYTES, validate_workbook_size

logger = logging.getLogger(__name__)

MAX_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767

_CONTINUATION_COLUMN = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)


def read_workbook(
    file: IO[bytes], name: str, required_columns: RequiredColumns, options: TableOptions
) -> Iterator[Record]:
    """Yield the records of `options.sheet`, or of the first visible sheet with the columns."""
    rejected_rows: list[list[Any]] = []
    for sheet, rows, texts, has_other_sheets in _iterate_sheets(file, name, options.sheet):
        nonblank_rows = (
            (index, f"{name}, sheet {sheet}, row {index + 1}", list(map(_convert_cell, cells)))
            for index, cells in enumerate(rows)
            if not all(map(is_blank, cells))
        )
        for index, location, cells in islice(nonblank_rows, MAX_ROWS_ABOVE_HEADER + 1):
            if options.header and required_columns.find_missing_columns(cells):
                rejected_rows.append([cell for cell in cells if not is_blank(cell)])
                continue
            if options.header:
                required_columns.validate_unique_names(location, cells)
            if has_other_sheets:
                logger.info("Reading only the sheet %r of %s", sheet, name)
            header = Header(location, cells if options.header else ())
            first_rows = [] if options.header else [(index, location, cells)]
            for row_index, row_location, row_cells in chain(first_rows, nonblank_rows):
                if record := header.create_record(row_location, row_cells):
                    display_texts = {
                        header.get_key(column): text
                        for column, cell in enumerate(row_cells if texts else ())
                        if (text := texts.get((row_index, column))) and text != str(cell)
                    }
                    values = _join_continued_cells(record.values)
                    yield Record(row_location, values, record.error, display_texts)
            return
    if rejected_rows:
        raise required_columns.create_missing_columns_error(name, rejected_rows)


def write_workbook(records: Iterable[RecordValues], path: Path, layout: Layout) -> None:
    """Write an xlsx workbook with one sheet. A string is never written as a formula or a link."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    buffer = _UnclosableBuffer()
    with (
        spool_records(map(_split_long_cells, records)) as (rows, columns),
        tempfile.TemporaryDirectory() as directory,
    ):
        if len(columns) > MAX_COLUMNS:
            raise InputError(f"a sheet is limited to {MAX_COLUMNS:,} columns; write JSON Lines")
        book = Workbook(buffer, {"constant_memory": True, "tmpdir": directory, "use_zip64": True})
        sheet = book.add_worksheet()
        # With the number format "@", a cell stays text when it is edited.
        text_format = book.add_format(
            {"num_format": "@", "text_wrap": bool(layout), "valign": "top"}
        )
        sheet.freeze_panes(1, 0)
        header_format = book.add_format({"bold": True})
        for column, name in enumerate(columns):
            style = layout.get(name, ColumnStyle())
            sheet.set_column(column, column, style.width, text_format if layout else None)
            _write_text(sheet, 0, column, name, header_format)
            if style.note:
                sheet.write_comment(0, column, style.note, {"x_scale": 3, "y_scale": 2})
            if style.choices:
                rule = {"validate": "list", "source": list(style.choices), "show_error": False}
                sheet.data_validation(1, column, MAX_ROWS, column, rule)
        for row, record in enumerate(rows, 1):
            if row > MAX_ROWS:
                raise InputError(f"a sheet is limited to {MAX_ROWS:,} rows; write CSV")
            for column, value in enumerate(map(record.get, columns)):
                if isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
                    sheet.write(row, column, value)
                elif cell := format_cell(value):
                    _write_text(sheet, row, column, cell, text_format)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(buffer.getbuffer())


class _UnclosableBuffer(io.BytesIO):
    """After an error, XlsxWriter's archive writes again when it is garbage-collected."""

    def close(self) -> None:
        pass


def _write_text(sheet: Any, row: int, column: int, text: str, cell_format: Any) -> None:
    text = text.encode(errors="replace").decode()
    if text.startswith("<r>"):  # XlsxWriter would treat this as rich text markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], cell_format)
    else:
        sheet.write_string(row, column, text, cell_format)


def _split_long_cells(record: RecordValues) -> RecordValues:
    """Move text beyond `MAX_CELL_CHARACTERS` to continuation columns."""
    values = {}
    for name, value in record.items():
        values[name] = value
        cell = format_cell(value)
        # Excel counts UTF-16 code units, of which a character may need two.
        size = MAX_CELL_CHARACTERS // (1 if max(cell, default="") <= "\uffff" else 2)
        if len(cell) > size:
            for index, start in enumerate(range(0, len(cell), size)):
                key = f"{name} (continued {index})" if index else name
                values[key] = cell[start : start + size]
    return values


def _join_continued_cells(record: RecordValues) -> RecordValues:
    values: RecordValues = {}
    for name, value in record.items():
        if (match := _CONTINUATION_COLUMN.fullmatch(name)) and match[1] in values:
            if value != "":
                values[match[1]] = format_cell(values[match[1]]) + format_cell(value)
        else:
            values[name] = value
    return values


def _iterate_sheets(
    file: IO[bytes], name: str, selected_sheet: str | None
) -> Iterator[tuple[str, list[list[Any]], dict[CellIndex, str], bool]]:
    """Yield each sheet's name, rows and displayed numbers, and whether others are candidates."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    data = file.read(MAX_WORKBOOK_BYTES + 1)
    try:
        validate_workbook_size(data, name)
        supports_merges = b"opendocument.spreadsheet" not in data[:100]
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if selected_sheet is not None and selected_sheet not in book.sheet_names:
            sheet_names = ", ".join(map(repr, book.sheet_names))
            raise InputError(f"{name} has no sheet {selected_sheet!r}, only {sheet_names}")
        visible_sheets = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
        candidates = [selected_sheet] if selected_sheet else visible_sheets
        for sheet_name in candidates:
            sheet = book.get_sheet_by_name(sheet_name, load_merged_cells=supports_merges)
            rows = sheet.to_python(skip_empty_area=False)
            texts = read_display_texts(data, sheet_name, rows)
            _fill_merged_cells(rows, texts, sheet.merged_cell_ranges if supports_merges else [])
            yield sheet_name, rows, texts, len(candidates) > 1
    except InputError, KeyboardInterrupt, GeneratorExit:
        raise
    except BaseException as error:  # a panic in the Rust parser does not derive from Exception
        raise InputError(f"{name} is corrupt, encrypted or not a workbook: {error}") from error


def _fill_merged_cells(
    rows: list[list[Any]], texts: dict[CellIndex, str], merged_ranges: list[Any]
) -> None:
    """Copy a vertically merged cell, such as a premise with several hypotheses, to each row."""
    for (top, column), (bottom, _) in merged_ranges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            cells = rows[row]
            if column >= len(cells) or cells[column] != "" or rows[top][column] == "":
                break
            cells[column] = rows[top][column]
            if (top, column) in texts:
                texts[row, column] = texts[top, column]


def _convert_cell(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return cell
