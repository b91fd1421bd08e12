"""The JSON and JSON Lines readers and writers."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from xentail.errors import InputError
from xentail.formats.records import (
    MAX_NESTING,
    MAX_RECORD_CHARACTERS,
    Header,
    Layout,
    Record,
    RecordValues,
    RequiredColumns,
    TableOptions,
    create_record_length_error,
    enumerate_lines,
)

_NESTING_ERROR = f"values are nested deeper than the limit of {MAX_NESTING}"
_UNSAFE_CHARACTER = re.compile("[\x7f-\x9f\u2028\u2029]")
_NON_WHITESPACE = re.compile(r"\S")


def _parse_finite_float(literal: str) -> float | None:
    """Return None for NaN, which Python writes for a missing value but JSON does not allow."""
    return value if math.isfinite(value := float(literal)) else None


def _build_object(items: list[tuple[str, Any]]) -> RecordValues:
    values: RecordValues = {}
    for key, value in items:
        if values.setdefault(key, value) is not value:
            raise ValueError(f"the key {key[:40]!r} occurs twice")
    return values


_DECODER = json.JSONDecoder(
    parse_float=_parse_finite_float,
    parse_constant=_parse_finite_float,
    object_pairs_hook=_build_object,
    strict=False,
)


def read_json_lines(
    stream: TextIO, name: str, required_columns: RequiredColumns, options: TableOptions
) -> Iterator[Record]:
    """Yield a record for each non-blank line. An invalid line's record has an error."""
    for line_number, line in enumerate_lines(stream, name):
        if line := line.strip():
            location = f"{name}, line {line_number}"
            try:
                yield _create_record(location, _DECODER.decode(line), options)
            except (ValueError, RecursionError) as error:
                yield Record(location, {"line": line}, _format_decode_error(error))


def read_json(
    stream: TextIO, name: str, required_columns: RequiredColumns, options: TableOptions
) -> Iterator[Record]:
    """Yield the items of an array, or concatenated objects, without loading the whole file."""
    scanner = _JsonScanner(stream, name)
    while scanner.peek_character():
        if not scanner.consume_character("["):
            yield _create_record(scanner.location, scanner.decode_value(), options)
            continue
        while not scanner.consume_character("]"):
            yield _create_record(scanner.location, scanner.decode_value(), options)
            if not scanner.consume_character(",") and scanner.peek_character() != "]":
                raise InputError(f"{scanner.location}: not valid JSON: expecting ',' or ']'")


def write_json_lines(records: Iterable[RecordValues], path: Path, layout: Layout) -> None:
    """Write one JSON object per line."""
    with path.open("wb") as file:
        file.writelines(map(encode_json_line, records))


def write_json(records: Iterable[RecordValues], path: Path, layout: Layout) -> None:
    """Write a JSON array with one object per line."""
    with path.open("wb") as file:
        file.write(b"[")
        for index, record in enumerate(records):
            file.write((b",\n" if index else b"\n") + encode_json_line(record).rstrip(b"\n"))
        file.write(b"\n]\n")


def parse_json(content: str) -> Any:
    """Parse one JSON value by the rules that apply to files.

    Raises:
        ValueError: If `content` is invalid, has a duplicate key, or exceeds `MAX_NESTING`.
    """
    try:
        value = _DECODER.decode(content)
    except RecursionError:
        raise ValueError(_NESTING_ERROR) from None
    if _exceeds_max_nesting(value):
        raise ValueError(_NESTING_ERROR)
    return value


def encode_json_line(value: object, indent: int | None = None) -> bytes:
    """Return `value` as UTF-8 JSON, with Unicode line separators and terminal controls escaped."""
    content = json.dumps(value, ensure_ascii=False, indent=indent)
    line = _UNSAFE_CHARACTER.sub(format_unicode_escape, content)
    return f"{line}\n".encode(errors="backslashreplace")


def format_unicode_escape(match: re.Match[str]) -> str:
    """Return the JSON escape sequence of the matched character."""
    return f"\\u{ord(match[0]):04x}"


class _JsonScanner:
    """Buffers a stream so that the standard decoder can parse one value at a time."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._buffer, self._offset, self._line_number = "", 0, 1

    @property
    def location(self) -> str:
        return f"{self._name}, line {self._line_number}"

    def peek_character(self) -> str:
        """Return the next non-whitespace character, or "" at the end of the stream."""
        while not (match := _NON_WHITESPACE.search(self._buffer, self._offset)):
            self._advance_offset(len(self._buffer))
            if not self._extend_buffer():
                return ""
        self._advance_offset(match.start())
        return match[0]

    def consume_character(self, character: str) -> bool:
        if is_next := self.peek_character() == character:
            self._offset += 1
        return is_next

    def decode_value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._offset)
            except json.JSONDecodeError as error:
                may_be_truncated = (
                    error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 20
                )
                if may_be_truncated and self._extend_buffer():
                    continue
                self._advance_offset(error.pos)
                raise InputError(f"{self.location}: {_format_decode_error(error)}") from None
            except (ValueError, RecursionError) as error:
                raise InputError(f"{self.location}: {_format_decode_error(error)}") from None
            if end - self._offset > MAX_RECORD_CHARACTERS:
                raise create_record_length_error(self.location)
            self._advance_offset(end)
            return value

    def _advance_offset(self, offset: int) -> None:
        self._line_number += self._buffer.count("\n", self._offset, offset)
        self._offset = offset

    def _extend_buffer(self) -> bool:
        unparsed_length = len(self._buffer) - self._offset
        if unparsed_length > MAX_RECORD_CHARACTERS:
            raise create_record_length_error(self.location)
        if chunk := self._stream.read(max(unparsed_length, 65_536)):
            self._buffer, self._offset = self._buffer[self._offset :] + chunk, 0
        return bool(chunk)


def _create_record(location: str, value: Any, options: TableOptions) -> Record:
    if _exceeds_max_nesting(value):
        return Record(location, {}, _NESTING_ERROR)
    if isinstance(value, dict):
        return Record(location, value)
    if isinstance(value, list) and not options.header:
        record = Header(location).create_record(location, value)
        return record or Record(location, {}, "the row is empty")
    error = "expected a JSON object (for arrays, turn off the header option)"
    return Record(location, {"line": value}, error)


def _exceeds_max_nesting(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for item in level
            if isinstance(item, dict | list)
            for child in (item.values() if isinstance(item, dict) else item)
        ]
        if not level:
            return False
    return True


def _format_decode_error(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return _NESTING_ERROR
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting').lower()}"
    return f"not valid JSON: {error}"
