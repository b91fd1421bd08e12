"""Detection of a PDF's tables from the alignment of its text, as PDF has no table structure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median_low

from xentail.formats.documents.pdf_text import Fragment

MAX_COLUMNS = 100
# A first cell with more lines is a column of the page's layout.
MAX_ROW_HEADER_LINES = 8

_LIST_MARKER = re.compile(r"[^\w\s]|o|\(?\w{1,3}[.)]|\[\w+\]|\d+(?:\.\d+)+")
_MONOSPACE_FONT = re.compile(rb"Mono(?!type)|NimbusMon|Courier|Consolas|Menlo|CMTT")

type Interval = tuple[float, float]


@dataclass
class TextCell:
    """Fragments that are stacked in one column, with their bounding box."""

    fragments: list[Fragment]
    left: float = field(init=False)
    right: float = field(init=False)
    top: float = field(init=False)
    bottom: float = field(init=False)

    def __post_init__(self) -> None:
        self.left = min(fragment.left for fragment in self.fragments)
        self.right = max(fragment.right for fragment in self.fragments)
        self.top, self.bottom = self.fragments[0].top, self.fragments[-1].bottom

    def add_fragment(self, fragment: Fragment) -> None:
        """Append a line."""
        self.fragments.append(fragment)
        self.left, self.right = min(self.left, fragment.left), max(self.right, fragment.right)
        self.bottom = fragment.bottom


@dataclass
class TextTable:
    """Consecutive rows whose cells are aligned.

    Attributes:
        rows: Each row's non-empty cells.
        columns: The horizontal extent of each column.
    """

    rows: list[list[TextCell]]
    columns: list[Interval]

    def add_row(self, row: list[TextCell]) -> bool:
        """Append `row` and return True, unless it is not aligned with the columns."""
        columns: list[Interval] = []
        for left, right in sorted([*self.columns, *((cell.left, cell.right) for cell in row)]):
            if columns and left <= columns[-1][1]:
                columns[-1] = columns[-1][0], max(columns[-1][1], right)
            else:
                columns.append((left, right))
        # Earlier rows may have empty cells, so a fuller row may add columns.
        has_same_columns = len(self.columns) <= len(columns) <= max(len(self.columns), len(row))
        if not has_same_columns or any(
            len({_find_column(columns, left) for left in lefts}) < len(lefts)
            for lefts in ([cell.left for cell in row], [left for left, _ in self.columns])
        ):
            return False
        self.rows.append(row)
        self.columns = columns
        return True

    def get_grid(self) -> list[list[list[Fragment]]]:
        """Return the fragments of each cell, by row and column. An empty cell has none."""
        grid = []
        for row in self.rows:
            cells = {_find_column(self.columns, cell.left): cell.fragments for cell in row}
            grid.append([cells.get(index, []) for index in range(len(self.columns))])
        return grid


def find_tables(fragments: Sequence[Fragment]) -> Iterator[TextTable | list[Fragment]]:
    """Yield the tables, and the fragments outside them, in order."""
    candidates: list[TextTable] = []
    for row in _group_rows(fragments):
        may_extend = len(row) > 1 and candidates and len(candidates[-1].columns) > 1
        if not (may_extend and candidates[-1].add_row(row)):
            candidates.append(TextTable([row], [(cell.left, cell.right) for cell in row]))
    for is_table, tables in groupby(candidates, _is_table):
        if is_table:
            yield from tables
        else:
            cells = (cell for table in tables for row in table.rows for cell in row)
            yield [fragment for cell in cells for fragment in cell.fragments]


def _is_table(table: TextTable) -> bool:
    """Exclude a list, a code listing, and two lines whose one wide gap may be aligned by chance."""
    if len(table.rows) < 2 or len(table.rows) + len(table.columns) < 5:
        return False
    if all(_MONOSPACE_FONT.search(cell.fragments[0].font) for cell in table.rows[0]):
        return False
    first_texts = (row[0].fragments[0].text for row in table.rows)
    # A justified line of a list item may have a second wide gap.
    return median_low(map(len, table.rows)) > 2 or not all(map(_LIST_MARKER.fullmatch, first_texts))


def _find_column(columns: list[Interval], position: float) -> int:
    return next(index for index, (_, right) in enumerate(columns) if position <= right)


def _group_rows(fragments: Sequence[Fragment]) -> Iterator[list[TextCell]]:
    """Yield rows of adjacent cells, which writers draw one at a time. Prose is a single cell."""
    row = [TextCell([fragment]) for fragment in fragments[:1]]
    for previous, fragment in pairwise(fragments):
        is_same_page = previous.page_index == fragment.page_index
        is_below = fragment.top < previous.top - 0.5 * previous.height
        if not is_same_page or len(row) > MAX_COLUMNS:
            yield from _split_prose(row)
            row = [TextCell([fragment])]
        elif fragment.left > previous.right and _is_in_next_column(row, fragment):
            row.append(TextCell([fragment]))
        elif is_below and (len(row) == 1 or _continues_cell(row, fragment)):
            row[-1].add_fragment(fragment)
        else:
            yield from _split_prose(row)
            row = [TextCell([fragment])]
    if row:
        yield from _split_prose(row)


def _is_in_next_column(row: list[TextCell], fragment: Fragment) -> bool:
    """Return whether `fragment` is right of the row's last cell, and not below all its cells."""
    is_right = len(row) == 1 or fragment.left > row[-1].right
    return is_right and fragment.top > min(cell.bottom for cell in row) + 0.25 * fragment.height


def _continues_cell(row: list[TextCell], fragment: Fragment) -> bool:
    cell = row[-1]
    is_adjacent = cell.bottom - fragment.top < 1.5 * fragment.height
    return is_adjacent and row[-2].right < fragment.left < cell.right and cell.left < fragment.right


def _split_prose(row: list[TextCell]) -> Iterator[list[TextCell]]:
    """Yield `row`, after the lines above it that were collected into its first cell."""
    if len(row) > 1:
        lines, cells = row[0].fragments, row[1:]
        top, bottom = max(cell.top for cell in cells), min(cell.bottom for cell in cells)
        # A vertically centered cell has as many lines above its neighbors as below them.
        above_count = sum(line.bottom > top - 0.25 * line.height for line in lines)
        below_count = sum(line.top < bottom + 0.25 * line.height for line in lines)
        prose_count = min(max(above_count - below_count, 0), len(lines) - 1)
        if prose_count:
            yield [TextCell(lines[:prose_count])]
        row = [TextCell(lines[prose_count:]), *cells]
        if row[0].right >= row[1].left or len(row[0].fragments) > MAX_ROW_HEADER_LINES:
            row = [TextCell([fragment for cell in row for fragment in cell.fragments])]
    yield row
