"""The CSV and TSV reader and writer."""

import csv
import re
import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from xentail.errors import InputError
from xentail.formats.encoding import open_output
from xentail.formats.records import (
    MAX_RECORD_CHARACTERS,
    MAX_ROWS_ABOVE_HEADER,
    Header,
    Layout,
    Record,
    RecordValues,
    RequiredColumns,
    TableOptions,
    enumerate_lines,
    format_cell,
    is_blank,
)
from xentail.formats.spooling import spool_records

DELIMITERS = "\t,;|"
QUOTING_SAMPLE_LINES = 1000

# A spreadsheet evaluates such a cell as a formula, unless it is prefixed with an apostrophe.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
# A leading apostrophe that a later one closes, as in '-ing' or '+1 555', is a quotation mark.
_CLOSING_APOSTROPHE = re.compile(r"'(?!\w)")
# This escapes a formula that an apostrophe alone would turn into a quotation.
_JOINED_ESCAPE = "'\N{WORD JOINER}"
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")

_QUOTE_ERROR = 'a quote opens a cell but does not close it; inside a cell, write " as ""'

type NumberedLine = tuple[int, str]
type ParsedRow = tuple[int, list[str], str | None]
"""The number of the row's first line, its cells, and its parse error."""


class _FieldSizeOverride:
    """Raises the process-wide `csv.field_size_limit` while any thread is reading."""

    def __init__(self) -> None:
        self._lock = threading.RLock()  # garbage collection may close a reader at any time
        self._reader_count = 0
        self._original_limit = 0

    def __enter__(self) -> None:
        with self._lock:
            self._reader_count += 1
            if self._reader_count == 1:
                self._original_limit = csv.field_size_limit()
                csv.field_size_limit(max(self._original_limit, MAX_RECORD_CHARACTERS))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._reader_count == 1:
                csv.field_size_limit(self._original_limit)
            self._reader_count -= 1


field_size_override = _FieldSizeOverride()


def read_delimited(
    stream: TextIO, name: str, required_columns: RequiredColumns, options: TableOptions
) -> Iterator[Record]:
    """Yield the records below the header, detecting the delimiter and quoting unless set."""
    with field_size_override:
        lines = enumerate_lines(stream, name)
        if not (first_row := _find_first_row(lines, name, required_columns, options)):
            return
        (first_line_number, first_line), delimiter = first_row
        lines = chain([(first_line_number, first_line)], lines)
        quotes = options.quotes
        has_quoted_header = options.header and '\t"' in f"\t{first_line}"
        if quotes is None and (delimiter != "\t" or has_quoted_header):
            quotes = True
        if quotes is None:
            rows = _parse_tsv_rows(lines, first_line.count("\t") + 1)
        else:
            rows = (_parse_quoted_rows if quotes else _parse_unquoted_rows)(lines, delimiter)
        header_cells = next(rows)[1] if options.header else []
        header = Header(f"{name}, line {first_line_number}", header_cells)
        for line_number, cells, error in rows:
            location = f"{name}, line {line_number}"
            values = [_unescape_formula(cell, options.keeps_quotations) for cell in cells]
            record = header.create_record(location, values)
            if error:
                yield Record(location, record.values if record else {}, error)
            elif record:
                yield record


def write_csv(records: Iterable[RecordValues], path: Path, layout: Layout) -> None:
    """Write comma-separated values, with a byte-order mark if `layout` is not empty."""
    _write_delimited(records, path, layout, ",")


def write_tsv(records: Iterable[RecordValues], path: Path, layout: Layout) -> None:
    """Write tab-separated values, with a byte-order mark if `layout` is not empty."""
    _write_delimited(records, path, layout, "\t")


def _write_delimited(
    records: Iterable[RecordValues], path: Path, layout: Layout, delimiter: str
) -> None:
    with open_output(path) as file, spool_records(records) as (rows, columns):
        if layout:
            file.write("\ufeff")  # Excel needs it to detect UTF-8
        writer = csv.writer(file, delimiter=delimiter)
        if columns:
            writer.writerow(map(_escape_formula, columns))
        writer.writerows(
            [_escape_formula(format_cell(row.get(column))) for column in columns] for row in rows
        )


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _escape_formula(cell: str) -> str:
    if not _is_formula(cell):
        return cell
    return (_JOINED_ESCAPE if _CLOSING_APOSTROPHE.search(cell.lstrip("'")) else "'") + cell


def _unescape_formula(cell: str, keeps_quotations: bool) -> str:
    if not cell.startswith("'"):
        return cell
    text = cell.removeprefix(_JOINED_ESCAPE) if cell.startswith(_JOINED_ESCAPE) else cell[1:]
    if keeps_quotations:
        return text if _escape_formula(text) == cell else cell
    return text if _is_formula(text) else cell


def _find_first_row(
    lines: Iterator[NumberedLine],
    name: str,
    required_columns: RequiredColumns,
    options: TableOptions,
) -> tuple[NumberedLine, str] | None:
    """Return the header line, or the first data line if there is no header, and its delimiter."""
    rejected_rows: list[tuple[str, list[str]]] = []
    nonblank_lines = (line for line in lines if line[1].strip(DELIMITERS + ' "\r\n'))
    for line in _iterate_header_candidates(islice(nonblank_lines, MAX_ROWS_ABOVE_HEADER + 1)):
        prefix = re.sub("[\r\n]", " ", line[1][:1_000_000]).rstrip(" ")
        cells_by_delimiter = {
            delimiter: next(csv.reader([prefix], delimiter=delimiter, skipinitialspace=True), [])
            for delimiter in options.delimiter or DELIMITERS
        }
        if not options.header:
            return line, options.delimiter or _detect_delimiter(cells_by_delimiter, prefix, name)
        for delimiter, cells in sorted(cells_by_delimiter.items(), key=lambda item: -len(item[1])):
            if not required_columns.find_missing_columns(cells):
                required_columns.validate_unique_names(f"{name}, line {line[0]}", cells)
                return line, delimiter
            if len(rejected_rows) < 10 * len(DELIMITERS):
                rejected_rows.append((delimiter, cells))
    if rejected_rows:
        header = _select_likely_header(rejected_rows, required_columns)
        raise required_columns.create_missing_columns_error(name, [header])
    return None


def _select_likely_header(
    rows: list[tuple[str, list[str]]], required_columns: RequiredColumns
) -> list[str]:
    """Return the row to list in the error for missing columns.

    It has the most required columns. Ties go to the first row that is as wide as the table, split
    at the delimiter that gives the most rows of equal width.

    Args:
        rows: Each delimiter, with the cells into which it splits each of the first lines.
        required_columns: The required columns.
    """
    shapes = Counter((delimiter, len(cells)) for delimiter, cells in rows if len(cells) > 1)
    table_delimiter, width = shapes.most_common(1)[0][0] if shapes else ("", 0)
    return min(
        rows,
        key=lambda row: (
            len(required_columns.find_missing_columns(row[1])),
            row[0] != table_delimiter,
            len(row[1]) < width,
        ),
    )[1]


def _iterate_header_candidates(lines: Iterable[NumberedLine]) -> Iterator[NumberedLine]:
    """Yield each line, and also the joined lines of a quoted column name with line breaks."""
    quoted_lines: list[NumberedLine] = []
    for line in lines:
        has_unpaired_quote = line[1].count('"') % 2
        if quoted_lines or has_unpaired_quote:
            quoted_lines.append(line)
        if has_unpaired_quote and len(quoted_lines) > 1:
            yield quoted_lines[0][0], "".join(content for _, content in quoted_lines)
            quoted_lines = []
        yield line


def _detect_delimiter(cells_by_delimiter: dict[str, list[str]], line: str, name: str) -> str:
    if "\t" in line:
        return "\t"
    candidates = [delimiter for delimiter, cells in cells_by_delimiter.items() if len(cells) > 1]
    if len(candidates) > 1:  # in a sentence, a comma or semicolon is followed by a space
        candidates = [delimiter for delimiter in candidates if re.search(rf"[{delimiter}]\S", line)]
    if len(candidates) != 1:
        raise InputError(f"{name}: the first row's delimiter is ambiguous; set delimiter")
    return candidates[0]


def _parse_unquoted_rows(lines: Iterable[NumberedLine], delimiter: str) -> Iterator[ParsedRow]:
    for line_number, line in lines:
        yield line_number, line.rstrip("\r\n").split(delimiter), None


def _parse_quoted_rows(lines: Iterator[NumberedLine], delimiter: str) -> Iterator[ParsedRow]:
    """Yield rows by RFC 4180. After a quoting error, the row's later lines are parsed again."""
    first_line = next(lines)
    pending_lines = deque([first_line])
    row_lines: list[NumberedLine] = []
    error_line_number = 0

    def iterate_lines() -> Iterator[str]:
        size = 0
        while line := pending_lines.popleft() if pending_lines else next(lines, None):
            size = len(line[1]) + (size if row_lines else 0)
            row_lines.append(line)
            # A cell that is open across a line of a failed row would fail where that row did.
            # Stopping here keeps the time linear.
            if len(row_lines) > 1 and (
                line[0] <= error_line_number or size > MAX_RECORD_CHARACTERS
            ):
                raise csv.Error
            yield line[1]

    # A file with a space after every delimiter also has one before an opening quote.
    has_spaces = first_line[1].count(f"{delimiter} ") == first_line[1].count(delimiter)
    while True:
        try:
            for cells in csv.reader(
                iterate_lines(), delimiter=delimiter, strict=True, skipinitialspace=has_spaces
            ):
                yield row_lines[0][0], cells, None
                row_lines.clear()
            return
        except csv.Error:
            error = _QUOTE_ERROR
            if sum(len(line) for _, line in row_lines) > MAX_RECORD_CHARACTERS:
                error += f". The limit for a row is {MAX_RECORD_CHARACTERS:,} characters"
            line_number, cells, _ = next(_parse_unquoted_rows(row_lines, delimiter))
            yield line_number, cells, error
            error_line_number = max(error_line_number, row_lines[-1][0])
            pending_lines.extendleft(reversed(row_lines[1:]))
            row_lines.clear()


def _parse_tsv_rows(lines: Iterator[NumberedLine], width: int) -> Iterator[ParsedRow]:
    """Detect quoting from the first quotes: Excel quotes TSV cells, and NLI corpora do not."""
    for line in lines:
        if '"' in line[1]:
            break
        yield from _parse_unquoted_rows([line], "\t")
    else:
        return
    sample, size = [line], 0
    for line in islice(lines, QUOTING_SAMPLE_LINES - 1):
        sample.append(line)
        if (size := size + len(line[1])) > MAX_RECORD_CHARACTERS // 10:
            break
    parse_rows = _parse_quoted_rows if _is_quoted(sample, width) else _parse_unquoted_rows
    yield from parse_rows(chain(sample, lines), "\t")


def _is_quoted(sample: list[NumberedLine], width: int) -> bool:
    def count_invalid_rows(rows: Iterable[ParsedRow]) -> int:
        return sum(
            bool(error) or (len(cells) != width and not all(map(is_blank, cells)))
            for _, cells, error in rows
        )

    nonblank_lines = [line for _, line in sample if line.strip()]
    if sum("\t" not in line for line in nonblank_lines) > len(nonblank_lines) / 2:
        return True  # these are the lines of one cell, which may end after the sample
    unquoted_rows = list(_parse_unquoted_rows(sample, "\t"))
    quoted_rows = list(_parse_quoted_rows(iter(sample), "\t"))
    if difference := count_invalid_rows(unquoted_rows) - count_invalid_rows(quoted_rows):
        return difference > 0
    if len(unquoted_rows) != len(quoted_rows):
        # Either a cell contains an empty line, or two unpaired quotes would merge complete rows.
        return sum(len(cells) == width for _, cells, _ in unquoted_rows) <= len(quoted_rows)
    # A writer that quotes emits no bare quote, and quotes either all cells or those that need it.
    cells_with_quotes = [cell for _, cells, _ in unquoted_rows for cell in cells if '"' in cell]
    return all(cell.startswith('"') for cell in cells_with_quotes) and (
        any(re.search('[",;]', cell[1:-1]) for cell in cells_with_quotes)
        or len(cells_with_quotes) == width * len(unquoted_rows)
    )
