"""The record type that every format is parsed into, and the types that readers share."""

import json
import operator
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, TextIO

from xentail.errors import InputError

MAX_RECORD_CHARACTERS = 50_000_000
MAX_COLUMNS = 16_384
MAX_NESTING = 100
MAX_ROWS_ABOVE_HEADER = 100

type RecordValues = dict[str, Any]


@dataclass(frozen=True)
class Record:
    """One row of a file.

    Attributes:
        location: The file and line, for error messages.
        values: The values by column name.
        error: Why the row is invalid, or None.
        display_texts: The text that a spreadsheet displays for each formatted number in `values`.
    """

    location: str
    values: RecordValues
    error: str | None = None
    display_texts: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class TableOptions:
    """How to parse a file. An option that is None is detected from the file.

    Attributes:
        format: A key of `xentail.formats.registry.FORMATS`.
        encoding: The text encoding.
        delimiter: The CSV or TSV delimiter.
        quotes: Whether CSV or TSV cells are quoted.
        header: Whether there is a header row. Without one, columns are numbered from 1.
        sheet: The name of the workbook sheet to read.
        each: The name of a JSON or XML list whose items each become a record.
        keeps_quotations: Whether a CSV or TSV cell such as `'-ing'` is a quotation. If False, its
            first apostrophe is a formula escape, as in a grade sheet that 0.4.0 wrote.
    """

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quotes: bool | None = None
    header: bool = True
    sheet: str | None = None
    each: str | None = None
    keeps_quotations: bool = field(default=True, kw_only=True)


@dataclass(frozen=True)
class ColumnStyle:
    """The style of a column in a spreadsheet that annotators edit.

    Attributes:
        width: The width in characters.
        choices: The values of the cells' drop-down list.
        note: The comment on the header cell.
    """

    width: int = 24
    choices: Sequence[str] = ()
    note: str = ""


type Layout = Mapping[str, ColumnStyle]


@dataclass(frozen=True)
class RequiredColumns:
    """The columns that a file must have.

    Attributes:
        columns: The accepted names of each column. Error messages use the first.
        error_hint: A sentence to append to the error for a missing column.
    """

    columns: Sequence[Sequence[str]] = ()
    error_hint: str = ""

    def find_missing_columns(self, header: Iterable[object]) -> list[str]:
        """Return the first name of each required column that `header` lacks."""
        header_names = {normalize_column_name(str(name)) for name in header}
        return [
            aliases[0]
            for aliases, normalized in zip(self.columns, self._normalized_aliases, strict=True)
            if normalized.isdisjoint(header_names)
        ]

    def validate_unique_names(self, location: str, header: Iterable[object]) -> None:
        """Raise `InputError` if a required column's name occurs twice in `header`."""
        counts = Counter(normalize_column_name(str(name)) for name in header)
        for name in chain.from_iterable(self.columns):
            if counts[normalize_column_name(name)] > 1:
                raise InputError(f"{location}: more than one column is named {name!r}; rename one")

    def create_missing_columns_error(
        self, file_name: str, candidates: Iterable[Collection[object]]
    ) -> InputError:
        """Return the error for a file in which none of the rows `candidates` is a valid header."""
        header = min(
            candidates, key=lambda names: (len(self.find_missing_columns(names)), -len(names))
        )
        missing_names = " or ".join(map(repr, self.find_missing_columns(header)))
        header_names = ", ".join(repr(str(name)[:40]) for name in list(header)[:20])
        message = f"{file_name} has no {missing_names} column, only {header_names}."
        return InputError(f"{message} {self.error_hint}".strip())

    @cached_property
    def _normalized_aliases(self) -> list[set[str]]:
        return [set(map(normalize_column_name, aliases)) for aliases in self.columns]


def normalize_column_name(name: str) -> str:
    """Return `name` case-folded and without whitespace and punctuation."""
    return _normalize_name_prefix(name[:200])  # truncated to bound the cache's memory


@lru_cache(maxsize=1024)
def _normalize_name_prefix(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name))).casefold() or name


def is_blank(value: object) -> bool:
    """Return whether `value` is None or a string with only whitespace."""
    return value is None or (isinstance(value, str) and not value.strip())


def format_cell(value: object) -> str:
    """Return `value` as cell text: a string unchanged, None as "", and anything else as JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def create_record_length_error(location: str) -> InputError:
    """Return the error for a record at `location` that exceeds `MAX_RECORD_CHARACTERS`."""
    return InputError(
        f"{location}: a row is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters"
    )


def enumerate_lines(stream: TextIO, name: str) -> Iterator[tuple[int, str]]:
    """Yield each line of the file `name` with its number, from 1.

    Raises:
        InputError: If a line is longer than `MAX_RECORD_CHARACTERS`.
    """
    lines = iter(lambda: stream.readline(MAX_RECORD_CHARACTERS + 1), "")
    for line_number, line in enumerate(lines, 1):
        if len(line) > MAX_RECORD_CHARACTERS:
            raise create_record_length_error(f"{name}, line {line_number}")
        yield line_number, line.lstrip("\ufeff")  # concatenated files each have a byte-order mark


class Header:
    """A table's header, which converts rows of cells to records.

    Args:
        location: The header's file and line.
        cells: The header row. If it is empty, columns are numbered from 1.
    """

    def __init__(self, location: str, cells: Sequence[object] = ()) -> None:
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"{location}: there are more than {MAX_COLUMNS:,} columns")
        self._normalized_cells = list(map(_normalize_cell, cells))
        self._is_named: dict[str, bool] = {}
        for column_number, cell in enumerate(cells, 1):
            key = format_cell(cell).strip() or "column"
            while key in self._is_named or (is_blank(cell) and key == "column"):
                key += f"_{column_number}"
            self._is_named[key] = not is_blank(cell)
        self._keys = list(self._is_named)

    def create_record(self, location: str, cells: list[Any]) -> Record | None:
        """Return None for a blank row, or for a repeated header, as concatenated files have."""
        if len(cells) > MAX_COLUMNS:
            return Record(location, {}, f"there are more than {MAX_COLUMNS:,} cells")
        if all(map(is_blank, cells)) or self._is_repeated_header(cells):
            return None
        if not self._keys:
            return Record(location, {str(number): cell for number, cell in enumerate(cells, 1)})
        width = len(self._keys)
        padded_cells = cells + [""] * (width - len(cells))
        values = {
            key: cell
            for (key, is_named), cell in zip(self._is_named.items(), padded_cells, strict=False)
            if is_named or not is_blank(cell)
        }
        # Extra blank cells are valid, unless an unquoted comma in a sentence has shifted the row.
        is_shifted = len(cells) > width > 2 and any(
            format_cell(cell).startswith(" ") for cell in cells[1:width]
        )
        if all(map(is_blank, cells[width:])) and not is_shifted:
            return Record(location, values)
        values |= {self.get_key(index): cell for index, cell in enumerate(cells[width:], width)}
        return Record(
            location,
            values,
            f"the row has {len(cells)} cells and the header {width}; "
            "a cell that contains the delimiter must be quoted",
        )

    def get_key(self, index: int) -> str:
        """Return the key that `create_record` assigns to the cell at `index`, from 0."""
        if not self._keys:
            return str(index + 1)
        return self._keys[index] if index < len(self._keys) else f"column_{index + 1}"

    def _is_repeated_header(self, cells: list[Any]) -> bool:
        return len(cells) == len(self._normalized_cells) and all(
            map(operator.eq, map(_normalize_cell, cells), self._normalized_cells, strict=True)
        )


def _normalize_cell(cell: object) -> str:
    return format_cell(cell).strip().casefold()
