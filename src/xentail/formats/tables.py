"""Reading and writing of records in any registered format."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path

from xentail.errors import InputError, validate_choice
from xentail.formats.encoding import (
    InputPath,
    get_display_name,
    open_bytes,
    open_text_stream,
    peek_ascii,
)
from xentail.formats.records import (
    MAX_ROWS_ABOVE_HEADER,
    Layout,
    Record,
    RecordValues,
    RequiredColumns,
    TableOptions,
    normalize_column_name,
)
from xentail.formats.registry import FORMATS
from xentail.resources.storage import write_atomically

_UNSUPPORTED_SIGNATURES = {
    b"\x1f\x8b": "is compressed; decompress it first",
    b"PAR1\x15": "is Parquet; convert it to JSON Lines first",
}
_UNSUPPORTED_OUTPUT_EXTENSIONS = (".xls", ".ods", ".parquet", ".gz", ".zip", ".html")


def read_records(
    source: InputPath,
    columns: Sequence[Sequence[str]] = (),
    options: TableOptions | None = None,
    error_hint: str = "",
) -> Iterator[Record]:
    """Read the records of a file, skipping blank rows and any title rows above the header.

    Args:
        source: A path, or "-" for standard input.
        columns: The accepted names of each required column. Matching ignores case, whitespace and
            punctuation.
        options: How to parse the file.
        error_hint: A sentence to append to the error for a missing column.

    Yields:
        Records whose keys are the file's own column names.

    Raises:
        InputError: If the file is unreadable, is malformed as a whole, or lacks a required column.
    """
    options = options or TableOptions()
    required_columns, name = RequiredColumns(columns, error_hint), get_display_name(source)
    with open_bytes(source) as file:
        format_name = options.format or detect_input_format(file, source)
        validate_choice("format", format_name, tuple(FORMATS))
        spec = FORMATS[format_name]
        with (
            nullcontext(file) if spec.is_binary else open_text_stream(file, name, options.encoding)
        ) as stream:
            records = spec.read(stream, name, required_columns, options)
            if not spec.is_tabular:
                records = expand_nested_records(records, required_columns, options.each)
                records = _validate_columns(records, name, required_columns)
            yield from records


def write_records(
    records: Iterable[RecordValues], path: Path, layout: Layout | None = None
) -> None:
    """Write records atomically.

    Args:
        records: The values of each row.
        path: The file to create or replace. Its extension selects the format.
        layout: Column styles, for a table that is meant to be edited in a spreadsheet.

    Raises:
        InputError: If the format cannot be written, or the records exceed its limits.
    """
    spec = FORMATS[get_output_format(path)]
    with write_atomically(path) as temporary_path:
        spec.write(records, temporary_path, layout or {})


def get_output_format(path: Path) -> str:
    """Return the format for the extension of `path`, or "jsonl" if the extension is unknown.

    Raises:
        InputError: If the extension belongs to a format that cannot be written.
    """
    format_name = _find_format_by_extension(path)
    if not format_name and path.suffix.lower() in _UNSUPPORTED_OUTPUT_EXTENSIONS:
        extensions = ", ".join(spec.extensions[0] for spec in FORMATS.values())
        raise InputError(f"cannot write {path}: end its name in {extensions}")
    return format_name or "jsonl"


def detect_input_format(file: io.BufferedReader, source: InputPath) -> str:
    """Return the format for the extension of `source`, or else for the content of `file`.

    A binary signature overrides the extension, and the content always distinguishes JSON from
    JSON Lines.

    Raises:
        InputError: If `file` is compressed or is Parquet.
    """
    sample = file.peek()
    for format_name, spec in FORMATS.items():
        if sample.startswith(spec.signatures):
            return format_name
    for signature, message in _UNSUPPORTED_SIGNATURES.items():
        if sample.startswith(signature):
            raise InputError(f"{get_display_name(source)} {message}")
    extension_format = _find_format_by_extension(Path(source))
    prefix = peek_ascii(file)
    if not prefix:
        return "csv"
    if extension_format and extension_format not in ("json", "jsonl"):
        return extension_format
    if re.match(rb"\{[^\r\n]*\}[ \t]*(?:[\r\n]|$)", prefix):
        return "jsonl"
    if re.match(rb"\[\s*(?:[{\[\]]|$)|\{[ \t]*[\r\n]", prefix):
        return "json"
    if extension_format:
        return extension_format
    if re.match(rb"\{[^\r\n]*[\[{,][\r\n]", prefix):
        return "json"
    if prefix.startswith((b"{", b'["')):
        return "jsonl"
    return "xml" if prefix.startswith(b"<") else "csv"


def expand_nested_records(
    records: Iterable[Record], required_columns: RequiredColumns, list_name: str | None
) -> Iterator[Record]:
    """Yield a record for each item of a nested list, with the parent's other values.

    Args:
        records: The top-level records.
        required_columns: The columns that identify a list of rows, as in `{"data": [...]}`.
        list_name: The key of the list. If None, only a record that lacks the required columns and
            has exactly one list of rows is expanded.
    """
    for record in records:
        values = record.values
        if list_name:
            normalized_name = normalize_column_name(list_name)
            keys = [key for key in values if normalize_column_name(key) == normalized_name]
        else:
            keys = [key for key, value in values.items() if _is_row_list(value, required_columns)]
        if record.error or (
            not list_name and (len(keys) != 1 or not required_columns.find_missing_columns(values))
        ):
            yield record
        elif not keys or not isinstance(values[keys[0]], list):
            yield Record(record.location, values, f"there is no list named {list_name!r}")
        else:
            list_key = keys[0]
            for item_number, item in enumerate(values[list_key], 1):
                item_values = item if isinstance(item, dict) else {list_key: item}
                parent_values = {
                    f"outer_{key}" if key in item_values else key: value
                    for key, value in values.items()
                    if key != list_key
                }
                location = f"{record.location}, {list_key} {item_number}"
                yield Record(location, parent_values | item_values)


def _find_format_by_extension(path: Path) -> str | None:
    extension = path.suffix.lower()
    return next((name for name, spec in FORMATS.items() if extension in spec.extensions), None)


def _is_row_list(value: object, required_columns: RequiredColumns) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and not required_columns.find_missing_columns(item) for item in value
    )


def _validate_columns(
    records: Iterator[Record], name: str, required_columns: RequiredColumns
) -> Iterator[Record]:
    """Reject the file if none of its first records has the columns. One that has them suffices."""
    sample = []
    for record in islice(records, MAX_ROWS_ABOVE_HEADER + 1):
        sample.append(record)
        key_paths = _iterate_key_paths(record.values)
        if not record.error and not required_columns.find_missing_columns(key_paths):
            return chain(sample, records)
    if valid_values := [record.values for record in sample if not record.error]:
        raise required_columns.create_missing_columns_error(name, valid_values)
    if sample:
        raise InputError(f"{sample[0].location}: {sample[0].error}")
    return iter(())


def _iterate_key_paths(values: RecordValues) -> Iterator[str]:
    for key, value in values.items():
        yield key
        if isinstance(value, dict):
            yield from (f"{key}.{child_path}" for child_path in _iterate_key_paths(value))
