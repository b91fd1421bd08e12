"""Conversion of a table to statements of the form `row header, column header: value.`."""

from dataclasses import dataclass, field
from itertools import takewhile

from xentail.formats.documents.builder import ContentBuilder, TextBuffer

EMPTY_CELL_TEXT = "(empty)"
MAX_TABLE_CELLS = 1_000_000
MAX_INFERRED_HEADER_LENGTH = 60

# The models do not read these symbols, and the short names are MkDocs' and GitHub's for them.
_WORDS_BY_SYMBOL = {
    **dict.fromkeys([*"✅✓✔☑🗸", ":white_check_mark:", ":heavy_check_mark:"], "yes"),
    **dict.fromkeys([*"❌❎✗✘✕✖🚫⛔", ":x:", ":material-close:"], "no"),
    ":material-check:": "yes",
}


@dataclass(eq=False)
class Cell:
    """A table cell. `source_offset` locates it even if it is empty."""

    source_offset: int
    is_header: bool = False
    column_span: int = 1
    row_span: int = 1
    buffer: TextBuffer = field(default_factory=TextBuffer)


type Row = list[Cell]


def add_table(builder: ContentBuilder, rows: list[Row], heading_path: tuple[str, ...]) -> None:
    """Append one block for each header row, and one for each cell after a row's first."""
    grid = _expand_spans(builder, [row for row in rows if row])
    header_rows = grid[: _count_header_rows(grid)]
    for row in header_rows:
        cells = [cell.buffer for cell in dict.fromkeys(row)]
        builder.add_block("table_header", _join_buffers(cells, " | "), heading_path=heading_path)
    column_headers = [
        _join_buffers([cell.buffer for cell in dict.fromkeys(column)], " ")
        for column in _transpose_rows(header_rows)
    ]
    for row in grid[len(header_rows) :]:
        if any(cell.buffer.length for cell in row):
            _add_row(builder, row, column_headers, heading_path)


def _add_row(
    builder: ContentBuilder,
    row: Row,
    column_headers: list[TextBuffer],
    heading_path: tuple[str, ...],
) -> None:
    row_header = row[0].buffer
    if all(cell is row[0] for cell in row):
        builder.add_block("table_cell", _get_value(row[0]), heading_path=heading_path)
        return
    if not any(header.length for header in column_headers):
        # Only its position identifies a column, so the row is one statement.
        value = _join_buffers([_get_value(cell) for cell in dict.fromkeys(row)][1:], " | ")
        text = row_header.get_text()
        builder.add_block(
            "table_cell", value, row_header, heading_path=heading_path, row_header=text
        )
        return
    subject = row_header
    if row_header.length and not any(map(str.isalpha, row_header.get_text())):
        subject = _join_buffers([column_headers[0], row_header], " ")  # "Year 2020"
    for index, cell in enumerate(row):
        if cell is not row[0]:
            column_header = column_headers[index] if index < len(column_headers) else TextBuffer()
            builder.add_block(
                "table_cell",
                _get_value(cell),
                _join_buffers([subject, column_header], ", "),
                heading_path=heading_path,
                row_header=row_header.get_text(),
                column_header=column_header.get_text(),
            )


def _get_value(cell: Cell) -> TextBuffer:
    text = cell.buffer.get_text().strip().removesuffix("\ufe0f")
    value = TextBuffer()
    if not text:
        value.add_text(EMPTY_CELL_TEXT, cell.source_offset, cell.source_offset)
    elif text in _WORDS_BY_SYMBOL:
        segments = cell.buffer.segments
        value.add_text(_WORDS_BY_SYMBOL[text], segments[0].source_start, segments[-1].source_end)
    else:
        return cell.buffer
    return value


def _join_buffers(buffers: list[TextBuffer], separator: str) -> TextBuffer:
    joined = TextBuffer()
    for buffer in buffers:
        if joined.length and buffer.length:
            joined.add_text(separator)
        joined.add_buffer(buffer)
    return joined


def _transpose_rows(rows: list[Row]) -> list[Row]:
    columns: list[Row] = [[] for _ in range(max(map(len, rows), default=0))]
    for row in rows:
        for column, cell in zip(columns, row, strict=False):
            column.append(cell)
    return columns


def _expand_spans(builder: ContentBuilder, rows: list[Row]) -> list[Row]:
    """Return the rows with a merged cell repeated at every position that it covers."""
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    cell_count, widths = 0, [0] * len(rows)
    for row_index, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[row_index]:
                column += 1
            for index in range(row_index, min(row_index + cell.row_span, len(rows))):
                # This counts the empty cells that `_fill_gaps` adds too.
                width = max(widths[index], column + cell.column_span)
                cell_count += max(width - widths[index], cell.column_span)
                widths[index] = width
                if cell_count > MAX_TABLE_CELLS:
                    message = f"a table has more than {MAX_TABLE_CELLS:,} cells"
                    raise builder.create_error(cell.source_offset, message)
                for position in range(column, column + cell.column_span):
                    grid[index].setdefault(position, cell)
    return list(map(_fill_gaps, grid, rows, strict=True))


def _fill_gaps(positions: dict[int, Cell], row: Row) -> Row:
    """Add empty cells between a short `row` and a cell that spans down from an earlier row."""
    return [
        positions.get(column) or Cell(row[-1].source_offset) for column in range(max(positions) + 1)
    ]


def _count_header_rows(grid: list[Row]) -> int:
    marked_count = len(list(takewhile(_is_marked_header, grid)))
    if len(grid) < 2 or marked_count == len(grid):
        return 0
    if marked_count or grid[0][0].is_header:
        return marked_count
    # Word processors seldom mark a header row, so a first row of short labels is taken for one.
    labels = [cell.buffer.get_text() for cell in grid[0][1:]]
    is_header = all(
        label[:1].isalpha() and len(label) <= MAX_INFERRED_HEADER_LENGTH for label in labels
    )
    return int(bool(labels) and is_header)


def _is_marked_header(row: Row) -> bool:
    return row[-1].is_header and all(cell.is_header or not cell.buffer.length for cell in row)
