"""Parquet input and output. Input columns keep their types, and verdicts are flattened."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from xentail.batch.records import build_output_record, flatten_record
from xentail.datatypes import Verdict
from xentail.errors import InputError
from xentail.formats import ReadOptions, Record, Row, convert_records_to_rows
from xentail.formats.columns import find_columns
from xentail.formats.records import RecordValues, RequiredColumns
from xentail.labels import LabelSet
from xentail.resources.storage import write_atomically

_CELL_TYPES = {float: pa.float64(), bool: pa.bool_()}


def read_input_schema(file: Path) -> pa.Schema | None:
    """Return None unless `file` has the Parquet signature. Hive's files have no extension."""
    with file.open("rb") as stream:
        if stream.read(4) != b"PAR1":
            return None
    with _wrap_parquet_errors(file):
        return pq.read_schema(file)


def read_pairs(file: Path, options: ReadOptions) -> Iterator[Row]:
    """Return the rows of a Parquet file, without gold labels."""
    if options.each:
        raise InputError(f"{file} is Parquet, to which the option each does not apply")
    return convert_records_to_rows(_read_records(file, options), options)


def build_output_schema(input_schema: pa.Schema, row: Row, labels: str) -> pa.Schema:
    """Return the output schema, which is equal for all shards of a file. `row` is any input row."""
    types = dict(zip(input_schema.names, input_schema.types, strict=True))
    names = LabelSet(labels).labels
    placeholder_verdict = Verdict(
        names[0], dict.fromkeys(names, 0.0), False, None, None, {}, "", (), (), {}
    )
    # With types in place of values, each input column gets its output name.
    cells = flatten_record(build_output_record(replace(row, record=types), placeholder_verdict))
    id_type = types.get(row.columns.get("id", ""), pa.string())
    cells |= {"id": id_type if pa.types.is_integer(id_type) else "", "error": ""}
    return pa.schema(
        (name, cell if isinstance(cell, pa.DataType) else _CELL_TYPES.get(type(cell), pa.string()))
        for name, cell in cells.items()
    )


def write_verdicts(records: Iterable[RecordValues], schema: pa.Schema, path: Path) -> None:
    """Write output records atomically, with the `schema` from `build_output_schema`."""
    convert_id = str if schema.field("id").type == pa.string() else int
    rows = [flatten_record(record) | {"id": convert_id(record["id"])} for record in records]
    with write_atomically(path) as temporary_path:
        pq.write_table(pa.Table.from_pylist(rows, schema), temporary_path)


def read_errors(path: Path) -> list[RecordValues]:
    """Return a record for each row of an output file, with only its error, if it has one."""
    errors = pq.ParquetFile(path).read(["error"])["error"].to_pylist()
    return [{"error": error} if error else {} for error in errors]


def _read_records(file: Path, options: ReadOptions) -> Iterator[Record]:
    required_columns = RequiredColumns(
        options.get_required_columns(), "Name them with text_column and hypothesis_column"
    )
    with _wrap_parquet_errors(file), pq.ParquetFile(file) as table:
        if required_columns.find_missing_columns(table.schema_arrow.names):
            raise required_columns.create_missing_columns_error(
                str(file), [table.schema_arrow.names]
            )
        id_keys = find_columns(tuple(table.schema_arrow.names), options).get("id", [])[:1]
        rows = (row for batch in table.iter_batches(1024) for row in batch.to_pylist())
        for row_number, values in enumerate(rows, 1):
            for key in id_keys:
                if not isinstance(values[key], int | None):  # such as a UUID or a decimal
                    values[key] = str(values[key])
            yield Record(f"{file}, row {row_number}", values)


@contextmanager
def _wrap_parquet_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{file} cannot be read as Parquet: {error}") from error
