"""Conversion between records and rows of text pairs."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from xentail.datatypes import Pair
from xentail.errors import InputError
from xentail.formats.columns import (
    COLUMN_ALIASES,
    PAIR_ROLES,
    ReadOptions,
    find_columns,
    get_nested_value,
    make_unique_column_name,
)
from xentail.formats.encoding import InputPath, get_display_name, read_text
from xentail.formats.labels import (
    can_round_trip,
    format_unknown_label,
    infer_label_set,
    is_number,
    parse_labels,
)
from xentail.formats.records import (
    Record,
    RecordValues,
    format_cell,
    is_blank,
    normalize_column_name,
)
from xentail.formats.tables import get_output_format, read_records, write_records
from xentail.labels import LabelSet

logger = logging.getLogger(__name__)

# The keys under which a passage object has its text, in order of precedence.
PASSAGE_TEXT_KEYS = ("text", "content", "page_content", "passage", "sentence")

_MISSING_COLUMN_HINT = (
    "Name the columns with text_column, hypothesis_column and the like, "
    "or turn off the header option"
)
_ROW_NUMBER = re.compile("[1-9][0-9]{0,14}")
# How R, pandas and databases write a missing value. NA would otherwise be parsed as Nauruan.
_MISSING_LANGUAGE_VALUES = {"NA", "N/A", "NaN", "None", "null", "NULL"}
_XML_COLUMN_NAMES = {"text": "t", "hypothesis": "h", "label": "entailment"}
_XML_LABEL_COLUMNS = ("entailment", "value", None)
_XML_LABEL_SPELLINGS = {
    LabelSet.TWO_WAY: {"entailment": "YES", "no_entailment": "NO"},
    LabelSet.THREE_WAY: {
        "entailment": "ENTAILMENT",
        "neutral": "UNKNOWN",
        "contradiction": "CONTRADICTION",
    },
}


@dataclass(frozen=True)
class Row:
    """One row of a pair file. It has either a `pair` or an `error`.

    Attributes:
        id: The file's id for the row, or else the row's number.
        location: The file and line.
        pair: The pair, or None if the row is invalid.
        label: The gold label, or None.
        fields: The values of the columns that are not the id, the label or part of the pair.
        error: Why the row is invalid, starting with its location, or None.
        record: All values of the row, as they were read.
        columns: The key in `record` for each role.
    """

    id: str
    location: str
    pair: Pair | None
    label: str | None = None
    fields: RecordValues = field(default_factory=dict)
    error: str | None = None
    record: RecordValues = field(default_factory=dict, compare=False, repr=False)
    columns: dict[str, str] = field(default_factory=dict, compare=False, repr=False)

    def get_raw_value(self, role: str) -> Any:
        """Return the file's unparsed value for a role such as "id" or "label", or None."""
        return get_nested_value(self.record, self.columns[role]) if role in self.columns else None

    @property
    def output_id(self) -> str | int:
        """The id, as an integer if the file had an integer id or none."""
        raw_id = self.get_raw_value("id")
        is_row_number = self.record and is_blank(raw_id) and _ROW_NUMBER.fullmatch(self.id)
        is_integer = type(raw_id) is int and str(raw_id) == self.id
        return int(self.id) if is_row_number or is_integer else self.id


def read_pairs(source: InputPath, options: ReadOptions | None = None) -> Iterator[Row]:
    """Read a file of text pairs.

    Args:
        source: A path, or "-" for standard input.
        options: How to read the file. By default its format and columns are detected.

    Yields:
        Each row, in order. An invalid row has an `error` instead of a `pair`.

    Raises:
        InputError: If the file is unreadable, is malformed as a whole, or lacks a required column.
    """
    options = options or ReadOptions()
    records = read_records(source, options.get_required_columns(), options, _MISSING_COLUMN_HINT)
    rows = convert_records_to_rows(records, options)
    if options.gold:
        yield from _add_gold_labels(list(rows), get_display_name(source), options)
    else:
        yield from rows


def convert_records_to_rows(
    records: Iterable[Record], options: ReadOptions, start: int = 1
) -> Iterator[Row]:
    """Yield a row without a gold label for each record. Missing ids are numbered from `start`."""
    for row_number, record in enumerate(records, start):
        values = record.values
        candidates = find_columns(tuple(values), options)
        columns = {role: keys[0] for role, keys in candidates.items()}
        if len(candidates.get("label", ())) > 1 and not options.label_order:
            columns["label"] = min(candidates["label"], key=lambda key: is_number(values[key]))
        if record.display_texts:
            text_keys = {key for role, key in columns.items() if role != "label"}
            values = values | {
                key: text for key, text in record.display_texts.items() if key in text_keys
            }
        if row_number == 1:
            _log_ambiguous_columns(candidates, record.location)
        raw_values = {role: get_nested_value(values, key) for role, key in columns.items()}
        pair, error = None, record.error
        if not error:
            try:
                pair = _parse_pair(raw_values)
            except InputError as pair_error:
                error = str(pair_error)
        role_keys = {key for role, key in columns.items() if options.gold or role != "label"}
        yield Row(
            id=format_cell(raw_values.get("id")).strip() or str(row_number),
            location=record.location,
            pair=pair,
            fields={key: value for key, value in values.items() if key not in role_keys},
            error=error and f"{record.location}: {error}",
            record=values,
            columns=columns,
        )


def validate_rows(rows: Iterable[Row]) -> list[Row]:
    """Return `rows` as a list, for a job that must not skip any.

    Raises:
        InputError: If a row has an error. The message has the first error and counts the others.
    """
    rows = list(rows)
    if errors := [row.error for row in rows if row.error]:
        suffix = f" (and {len(errors) - 1:,} more)" if len(errors) > 1 else ""
        raise InputError(f"{errors[0]}{suffix}")
    return rows


def write_pairs(rows: Iterable[Row], path: Path) -> None:
    """Write a pair file atomically, so that `read_pairs` reads it back without options.

    Args:
        rows: The rows. Their labels keep the original spellings where these stay unambiguous.
        path: The file to create or replace. Its extension selects the format.

    Raises:
        InputError: If the format cannot be written, or the rows exceed its limits.
    """
    rows = list(rows)
    is_xml = get_output_format(path) == "xml"
    labels = [row.label for row in rows]
    spellings = [row.get_raw_value("label") for row in rows]
    needs_rte_labels = is_xml and any(
        row.columns.get("label") not in _XML_LABEL_COLUMNS for row in rows
    )
    if needs_rte_labels or not can_round_trip(spellings, labels):
        rte_spellings = _XML_LABEL_SPELLINGS.get(infer_label_set(labels), {}) if is_xml else {}
        spellings = [rte_spellings.get(label or "", label) for label in labels]
    column_names = _XML_COLUMN_NAMES if is_xml else {}
    records = (
        _convert_row_to_record(row, spelling, column_names)
        for row, spelling in zip(rows, spellings, strict=True)
    )
    write_records(records, path)


def read_label_file(
    path: Path, pair_file_name: str, pair_count: int, encoding: str | None = None
) -> list[str]:
    """Return the label spelling on each line of `path`.

    Raises:
        InputError: If the line count is not `pair_count`, the row count of `pair_file_name`.
    """
    spellings = [line.strip() for line in read_text(path, encoding).rstrip().split("\n")]
    if len(spellings) != pair_count:
        raise InputError(
            f"{path} has {len(spellings):,} lines, but {pair_file_name} has {pair_count:,} pairs"
        )
    return spellings


def _parse_pair(raw_values: RecordValues) -> Pair:
    match raw_values.get("text"), raw_values.get("hypothesis"):
        case [*premises], [*hypotheses] if len(premises) == len(hypotheses) > 1:
            raise InputError(
                f"the row has lists of {len(premises):,} texts and {len(hypotheses):,} hypotheses; "
                "write an object for each pair"
            )
    arguments: RecordValues = {}
    for role in PAIR_ROLES:
        value = raw_values.get(role)
        if role in ("text", "hypothesis"):
            if value is None:
                raise InputError(f"the {role} is missing")
            arguments[role] = _convert_to_text(value)
        elif not is_blank(value):
            is_language = role.endswith("lang")
            arguments[role] = (
                _parse_language(format_cell(value)) if is_language else _convert_to_text(value)
            )
    return Pair(**arguments)


def _convert_to_text(value: Any) -> Any:
    """Join a list of passages. An unconvertible value is returned for `Pair` to reject."""
    if type(value) in (int, float):
        return str(value)
    if isinstance(value, dict):
        return next((value[key] for key in PASSAGE_TEXT_KEYS if key in value), value)
    if isinstance(value, list):
        passages = [_convert_to_text(passage) for passage in value if not is_blank(passage)]
        if all(isinstance(passage, str) for passage in passages):
            return "\n\n".join(passages)
    return value


@lru_cache(maxsize=256)
def _parse_language(code: str) -> str | None:
    from xentail.text.languages import normalize_language

    return None if code.strip() in _MISSING_LANGUAGE_VALUES else normalize_language(code.strip())


def _log_ambiguous_columns(candidates: dict[str, list[str]], location: str) -> None:
    for role in "text", "hypothesis":
        if len(keys := candidates.get(role, [])) > 1:
            logger.info("%s: the %s is read from %r, not from %r", location, role, *keys[:2])


def _add_gold_labels(rows: list[Row], name: str, options: ReadOptions) -> Iterator[Row]:
    if options.label_file:
        spellings = read_label_file(options.label_file, name, len(rows), options.encoding)
    else:
        spellings = [format_cell(row.get_raw_value("label")) for row in rows]
    labels = parse_labels(set(spellings), options.label_order)
    if not options.label_order and not any(labels.values()):
        _reject_numeric_labels(rows, spellings)
    for row, spelling in zip(rows, spellings, strict=True):
        if spelling in labels or row.error:
            yield replace(row, label=labels.get(spelling))
        else:
            error = f"{row.location}: {format_unknown_label(spelling)}"
            yield replace(row, pair=None, error=error)


def _reject_numeric_labels(rows: Sequence[Row], spellings: Sequence[str]) -> None:
    for row, spelling in zip(rows, spellings, strict=True):
        if is_number(spelling):
            raise InputError(
                f"{row.location}: the label {spelling.strip()} is a number, and corpora number "
                "labels differently. Set label_order to the labels numbered from 0, "
                "such as entailment,neutral,contradiction"
            )


def _convert_row_to_record(row: Row, label: object, column_names: dict[str, str]) -> RecordValues:
    pair_values = {
        role: getattr(row.pair, role) if row.pair else row.get_raw_value(role)
        for role in PAIR_ROLES
    }
    if row.error and not row.label:
        label = row.get_raw_value("label")
    record = {
        column_names.get(role, role): value
        for role, value in {"id": row.output_id, **pair_values, "label": label}.items()
        if value is not None
    }
    reserved_names = _get_reserved_names(
        tuple(column_names.get(role, role) for role in COLUMN_ALIASES)
    )
    for key, value in row.fields.items():
        is_reserved = normalize_column_name(key) in reserved_names
        record[make_unique_column_name(key, record, row.fields) if is_reserved else key] = value
    return record


@lru_cache
def _get_reserved_names(output_names: tuple[str, ...]) -> set[str]:
    """Return each role's output name and the aliases that take precedence over it."""
    return {
        normalize_column_name(alias)
        for aliases, output_name in zip(COLUMN_ALIASES.values(), output_names, strict=True)
        for alias in aliases[: aliases.index(output_name) + 1]
    }
