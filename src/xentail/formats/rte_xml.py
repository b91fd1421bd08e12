"""The reader and writer of the RTE challenges' XML format.

The attributes and child elements of a `<pair>` become a record's values. A child's attributes are
prefixed with its tag, as in `e.confidence`. A key that is not a valid XML name is written as
`<field name="...">`, and a value that XML cannot represent as JSON with `json="true"`.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO
from xml.parsers import expat

from xentail.errors import InputError
from xentail.formats.encoding import open_output
from xentail.formats.json_records import format_unicode_escape, parse_json
from xentail.formats.records import (
    MAX_NESTING,
    MAX_RECORD_CHARACTERS,
    Layout,
    Record,
    RecordValues,
    RequiredColumns,
    TableOptions,
    create_record_length_error,
    format_cell,
)
from xentail.formats.xml_repair import repair_xml

_XML_NAME = re.compile(r"(?!xml|field$|pair$)[A-Za-z_][A-Za-z0-9_-]*")
_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ATTRIBUTE_ESCAPES = str.maketrans({'"': "&quot;", "\t": "&#9;", "\n": "&#10;"})
_BLOCK_TAGS = {"br", "p", "div", "li", "s", "sentence"}
_XML_WHITESPACE = " \t\r\n"
_MAX_ATTRIBUTE_LENGTH = 40
_MIN_COALESCING_LENGTH = 4096


def read_xml(
    stream: TextIO, name: str, required_columns: RequiredColumns, options: TableOptions
) -> Iterator[Record]:
    """Yield a record for each `<pair>` element. No external entity or DTD is loaded."""
    builder = _RecordBuilder(name)
    try:
        for chunk in builder.coalesce_chunks(repair_xml(stream, name)):
            builder.parser.Parse(chunk)
            yield from builder.pop_records()
        builder.parser.Parse("", True)
    except expat.ExpatError as error:
        yield from builder.pop_records()
        cause = expat.ErrorString(error.code)
        raise InputError(f"{name}, line {error.lineno}: not valid XML: {cause}") from None
    yield from builder.pop_records()
    if builder.element_count > 1 and not builder.pair_count:
        raise InputError(f"{name} has no <pair> element")


def write_xml(records: Iterable[RecordValues], path: Path, layout: Layout) -> None:
    """Write a `<pair>` element for each record."""
    with open_output(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<entailment-corpus>\n')
        file.writelines(map(_format_pair, records))
        file.write("</entailment-corpus>\n")


class _RecordBuilder:
    """Builds records from Expat's events. It installs no handler that could load a resource."""

    def __init__(self, name: str) -> None:
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._handle_start_tag
        self.parser.EndElementHandler = self._handle_end_tag
        self.parser.CharacterDataHandler = self._handle_text
        self.parser.EntityDeclHandler = self._reject_entity
        self.element_count = self.pair_count = 0
        self._name = name
        self._records: list[Record] = []
        self._depth = 0
        self._pair_depth: int | None = None
        self._pair_location, self._pair_offset = "", 0
        self._pair_values: dict[str, list[Any]] = {}
        self._open_field: tuple[str, dict[str, str], list[str]] | None = None

    def coalesce_chunks(self, chunks: Iterable[str]) -> Iterator[str]:
        """Yield growing chunks inside a long comment or tag, which Expat rescans for each chunk."""
        buffer: list[str] = []
        buffer_length = unparsed_length = 0
        for chunk in chunks:
            buffer.append(chunk)
            buffer_length += len(chunk)
            if unparsed_length + buffer_length > MAX_RECORD_CHARACTERS:
                raise create_record_length_error(self._location)
            if unparsed_length < _MIN_COALESCING_LENGTH or buffer_length >= unparsed_length:
                previous_offset = self.parser.CurrentByteIndex
                yield "".join(buffer)
                has_advanced = self.parser.CurrentByteIndex != previous_offset
                unparsed_length = 0 if has_advanced else unparsed_length + buffer_length
                buffer, buffer_length = [], 0
        yield "".join(buffer)

    def pop_records(self) -> list[Record]:
        records, self._records = self._records, []
        return records

    @property
    def _location(self) -> str:
        return f"{self._name}, line {self.parser.CurrentLineNumber}"

    def _reject_entity(self, entity: str, *_: object) -> None:
        raise InputError(f"{self._location}: XML that declares an entity ({entity}) is not allowed")

    def _handle_start_tag(self, tag: str, attributes: dict[str, str]) -> None:
        self.element_count += 1
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise InputError(
                f"{self._location}: elements are nested deeper than the limit of {MAX_NESTING}"
            )
        tag = tag.rpartition(":")[2]
        if self._pair_depth is None:
            if tag.lower() == "pair":
                self._pair_depth, self._pair_location = self._depth, self._location
                self._pair_offset = self.parser.CurrentByteIndex
                self._pair_values = {key: [value] for key, value in attributes.items()}
            return
        self._validate_pair_length()
        if self._open_field is None:
            self._open_field = tag, attributes, []
        elif tag.lower() in _BLOCK_TAGS:
            self._open_field[2].append("\n")

    def _handle_text(self, text: str) -> None:
        if self._open_field:
            self._validate_pair_length()
            self._open_field[2].append(text)

    def _validate_pair_length(self) -> None:
        if self.parser.CurrentByteIndex - self._pair_offset > MAX_RECORD_CHARACTERS:
            raise create_record_length_error(self._pair_location)

    def _handle_end_tag(self, tag: str) -> None:
        self._depth -= 1
        if self._open_field and self._depth == self._pair_depth:
            self._add_field(*self._open_field)
            self._open_field = None
        elif self._depth + 1 == self._pair_depth:
            values = {
                key: items[0] if len(items) == 1 else items
                for key, items in self._pair_values.items()
            }
            self._records.append(Record(self._pair_location, values))
            self.pair_count += 1
            self._pair_depth = None

    def _add_field(self, tag: str, attributes: dict[str, str], texts: list[str]) -> None:
        key = attributes.pop("name", tag) if tag == "field" else tag
        value = "".join(texts).strip(_XML_WHITESPACE)
        if attributes.pop("json", None) == "true":
            try:
                value = parse_json(value)
            except ValueError as error:
                raise InputError(f"{self._location}: <{tag}> is not valid JSON: {error}") from None
        self._pair_values.setdefault(key, []).append(value)
        for name, content in attributes.items():
            self._pair_values.setdefault(f"{key}.{name.rpartition(':')[2]}", []).append(content)


def _format_pair(record: RecordValues) -> str:
    child_attributes: dict[str, RecordValues] = {}
    pair_values: RecordValues = {}
    for key, value in record.items():
        tag, _, attribute = key.rpartition(".")
        if _XML_NAME.fullmatch(tag) and tag in record and _is_attribute(attribute, value):
            child_attributes.setdefault(tag, {})[attribute] = value
        elif value is not None:
            pair_values[key] = value
    attributes = {
        key: value
        for key, value in pair_values.items()
        if key not in ("t", "h", *child_attributes) and _is_attribute(key, value)
    }
    elements = "".join(
        _format_element(key, record[key], child_attributes.get(key, {}))
        for key in record
        if key in child_attributes or (key in pair_values and key not in attributes)
    )
    return f"  <pair{_format_attributes(attributes)}>\n{elements}  </pair>\n"


def _is_attribute(key: str, value: object) -> bool:
    return bool(
        _XML_NAME.fullmatch(key)
        and key != "json"
        and isinstance(value, str | int | float)
        and not isinstance(value, bool)
        and (key == "id" or len(format_cell(value)) <= _MAX_ATTRIBUTE_LENGTH)
        and not _INVALID_XML_CHARACTER.search(format_cell(value))
    )


def _format_attributes(attributes: RecordValues) -> str:
    return "".join(
        f' {key}="{_escape_text(format_cell(value)).translate(_ATTRIBUTE_ESCAPES)}"'
        for key, value in attributes.items()
    )


def _format_element(key: str, value: object, attributes: RecordValues) -> str:
    tag = key
    if not _XML_NAME.fullmatch(key):
        tag, attributes = "field", {"name": _INVALID_XML_CHARACTER.sub("\ufffd", key)}
    if not isinstance(value, str) or _INVALID_XML_CHARACTER.search(value):
        attributes = {**attributes, "json": "true"}
        content = json.dumps(value, ensure_ascii=False)
        value = _INVALID_XML_CHARACTER.sub(format_unicode_escape, content)
    return f"    <{tag}{_format_attributes(attributes)}>{_escape_text(value)}</{tag}>\n"


def _escape_text(text: str) -> str:
    return html.escape(text, quote=False).replace("\r", "&#13;")
