"""File readers and writers. A file is parsed into records, which are converted to pair rows."""

from xentail.formats.columns import ReadOptions
from xentail.formats.labels import convert_label, infer_label_set
from xentail.formats.pair_files import (
    Row,
    convert_records_to_rows,
    read_pairs,
    validate_rows,
    write_pairs,
)
from xentail.formats.records import ColumnStyle, Record, TableOptions
from xentail.formats.tables import get_output_format, read_records, write_records

__all__ = [
    "ColumnStyle",
    "ReadOptions",
    "Record",
    "Row",
    "TableOptions",
    "convert_label",
    "convert_records_to_rows",
    "get_output_format",
    "infer_label_set",
    "read_pairs",
    "read_records",
    "validate_rows",
    "write_pairs",
    "write_records",
]
