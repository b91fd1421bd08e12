"""The registry of file formats. A new format is one module and one entry in `FORMATS`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xentail.formats import delimited, json_records, rte_xml, spreadsheet
from xentail.formats.records import Layout, Record, RecordValues, RequiredColumns, TableOptions


@dataclass(frozen=True)
class FormatSpec:
    """How to read and write one file format.

    Attributes:
        extensions: The lowercase file extensions. The first is the conventional one.
        read: Takes the open file, its display name, the required columns and the read options.
        write: Takes the records, a temporary path, and the column styles, which may be empty.
        options: The format-specific fields of `TableOptions` that apply.
        is_binary: Whether `read` takes a binary stream instead of decoded text.
        is_tabular: Whether the file has a header, in which `read` finds the required columns.
            Otherwise `read_records` expands nested lists and validates the columns.
        keeps_nesting: Whether verdicts are written as nested objects instead of flat columns.
        signatures: Leading bytes that identify the format, whatever the file's extension.
    """

    extensions: tuple[str, ...]
    read: Callable[[Any, str, RequiredColumns, TableOptions], Iterator[Record]]
    write: Callable[[Iterable[RecordValues], Path, Layout], None]
    options: tuple[str, ...] = ()
    is_binary: bool = False
    is_tabular: bool = False
    keeps_nesting: bool = False
    signatures: tuple[bytes, ...] = ()


FORMATS = {
    "jsonl": FormatSpec(
        (".jsonl", ".ndjson"),
        json_records.read_json_lines,
        json_records.write_json_lines,
        options=("each",),
        keeps_nesting=True,
    ),
    "json": FormatSpec(
        (".json",),
        json_records.read_json,
        json_records.write_json,
        options=("each",),
        keeps_nesting=True,
    ),
    "csv": FormatSpec(
        (".csv",),
        delimited.read_delimited,
        delimited.write_csv,
        options=("delimiter", "quotes"),
        is_tabular=True,
    ),
    "tsv": FormatSpec(
        (".tsv", ".tab"),
        delimited.read_delimited,
        delimited.write_tsv,
        options=("delimiter", "quotes"),
        is_tabular=True,
    ),
    "xlsx": FormatSpec(
        (".xlsx",),
        spreadsheet.read_workbook,
        spreadsheet.write_workbook,
        options=("sheet",),
        is_binary=True,
        is_tabular=True,
        signatures=(b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),  # zip (xlsx, ods) and OLE (xls)
    ),
    "xml": FormatSpec((".xml",), rte_xml.read_xml, rte_xml.write_xml, options=("each",)),
}
