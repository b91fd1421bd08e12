"""The CSV and TSV reader, which turns each cell into a statement."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import islice

from xentail.formats.delimited import DELIMITERS, field_size_override
from xentail.formats.documents.builder import ContentBuilder
from xentail.formats.documents.model import Content
from xentail.formats.documents.tables import Cell, Row, add_table

SAMPLE_CHARACTERS = 100_000
SAMPLE_ROWS = 100

# Excel's declaration of the delimiter, or the fence of a Markdown code block.
_SYNTAX_LINE = re.compile(r"(?:sep=.|```\w*)\s*")


def read_csv(source: str, name: str) -> Content:
    """Return the statements of a table with a header row, and of any titles above it."""
    builder = ContentBuilder(source, name)
    with field_size_override:
        delimiter = max(DELIMITERS, key=lambda candidate: _score_delimiter(source, candidate))
        rows = _parse_rows(builder, delimiter)
    width = max(map(_get_width, rows), default=0)
    rows = [row[:width] for row in rows]
    header_index = _find_header(rows)
    for title in rows[:header_index]:
        add_table(builder, [[cell for cell in title if cell.buffer.length]], heading_path=())
    for cell in rows[header_index] if rows else ():
        cell.is_header = True
    add_table(builder, rows[header_index:], heading_path=())
    return builder.build_content()


def _score_delimiter(source: str, delimiter: str) -> tuple[int, int]:
    """Return how many of the first rows have the most frequent cell count, and that count."""
    sample = StringIO(source[:SAMPLE_CHARACTERS])
    rows = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, SAMPLE_ROWS) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _parse_rows(builder: ContentBuilder, delimiter: str) -> list[Row]:
    """Return the rows that have text."""
    source, rows, cursor = builder.source, [], 0
    reader = csv.reader(
        StringIO(source), delimiter=delimiter, strict=delimiter != "\t", skipinitialspace=True
    )
    try:
        for values in reader:
            end = builder.get_line_start(reader.line_num)
            if any(map(str.strip, values)) and not _SYNTAX_LINE.fullmatch(source, cursor, end):
                row = []
                for value in values:
                    spelling = value.replace('"', '""')
                    start = max(source.find(spelling, cursor, end), cursor)
                    cursor = min(start + len(spelling), end)
                    row.append(cell := Cell(start))
                    cell.buffer.add_text(value, start, None if spelling == value else cursor)
                rows.append(row)
            cursor = end
    except csv.Error as error:
        raise builder.create_error(cursor, f"invalid CSV: {error}") from None
    return rows


def _get_width(row: Row) -> int:
    """Return the number of cells up to the last one that has text."""
    return max((number for number, cell in enumerate(row, 1) if cell.buffer.length), default=0)


def _find_header(rows: list[Row]) -> int:
    """Return the index of the first row that labels most columns. The first needs no label."""
    widths = Counter(map(_get_width, rows[:SAMPLE_ROWS]))
    width = max(widths, key=lambda width: (width > 1, widths[width], width), default=0)
    label_counts = (sum(bool(cell.buffer.length) for cell in row[1:]) for row in rows[:SAMPLE_ROWS])
    return next((index for index, count in enumerate(label_counts) if 2 * count > width - 1), 0)
