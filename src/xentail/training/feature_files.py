"""Reading and writing of feature tables as ARFF or tabular files."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from xentail.engines.registry import get_feature_engine_specs
from xentail.errors import InputError
from xentail.formats import ReadOptions, Record, read_records, write_records
from xentail.formats.arff import is_arff, read_arff, write_arff
from xentail.formats.columns import COLUMN_ALIASES, find_key, get_nested_value
from xentail.formats.labels import format_unknown_label, parse_labels
from xentail.formats.pair_files import read_label_file
from xentail.formats.records import format_cell, is_blank
from xentail.training.table import FeatureTable

logger = logging.getLogger(__name__)

FEATURE_NAMES_BY_ENGINE = {spec.name: spec.feature_names for spec in get_feature_engine_specs()}
MAX_FEATURE_VALUE = 1e9

_ANY_FEATURE_COLUMN = [tuple(name for names in FEATURE_NAMES_BY_ENGINE.values() for name in names)]


def write_features(table: FeatureTable, path: Path) -> None:
    """Write `table` to `path` in the format of its extension: ARFF or any tabular format."""
    values = table.values.tolist()
    if path.suffix.lower() == ".arff":
        rows = [[*row, label] for row, label in zip(values, table.labels, strict=True)]
        write_arff(path, table.engine, table.names, table.label_set, rows, table.groups)
        return
    group_columns = ["source_id"] if table.groups != table.ids else []
    records = (
        {
            "id": row_id,
            **dict.fromkeys(group_columns, group),
            **dict(zip(table.names, row, strict=True)),
            "label": label,
        }
        for row_id, group, row, label in zip(
            table.ids, table.groups, values, table.labels, strict=True
        )
    )
    write_records(records, path)


def is_feature_file(path: Path, options: ReadOptions) -> bool:
    """Return whether `path` is a regular file that contains features rather than pairs."""

    def has_columns(columns: Sequence[Sequence[str]]) -> bool:
        try:
            return next(read_records(path, columns, options), None) is not None
        except InputError:
            return False

    # A file of pairs may also have a column named "path" or "chunk".
    return path.is_file() and (
        is_arff(path)
        or (has_columns(_ANY_FEATURE_COLUMN) and not has_columns(options.get_required_columns()))
    )


def read_features(path: Path, options: ReadOptions | None = None) -> FeatureTable:
    """Read a feature file.

    Args:
        path: An ARFF or tabular file with some or all of one engine's features.
        options: The options for reading the file.

    Returns:
        A table of the features that the file contains.

    Raises:
        InputError: If the file is empty, mixes engines, or has an invalid value or label.
    """
    options = options or ReadOptions()
    if is_arff(path):
        records = list(read_arff(path, options.encoding))
    else:
        records = list(read_records(path, _ANY_FEATURE_COLUMN, options))
    for record in records:
        if record.error:
            raise InputError(f"{record.location}: {record.error}")
    if not records:
        raise InputError(f"{path} has no rows")
    engine, names = _identify_features(records[0], path)
    ids = [
        _get_cell_text(record, options.id_column or "id") or str(number)
        for number, record in enumerate(records, 1)
    ]
    return FeatureTable(
        engine,
        names,
        np.array([[_parse_feature_value(record, name) for name in names] for record in records]),
        _read_labels(records, path, options),
        tuple(ids),
        tuple(
            _get_cell_text(record, "source_id") or row_id
            for record, row_id in zip(records, ids, strict=True)
        ),
    )


def _identify_features(record: Record, path: Path) -> tuple[str, tuple[str, ...]]:
    names_by_engine = {
        engine: present_names
        for engine, names in FEATURE_NAMES_BY_ENGINE.items()
        if (present_names := tuple(name for name in names if find_key(record.values, name)))
    }
    if len(names_by_engine) != 1:
        expected_features = " or ".join(
            f"{engine} ({', '.join(names)})" for engine, names in FEATURE_NAMES_BY_ENGINE.items()
        )
        raise InputError(f"{path} must have the features of one engine: {expected_features}")
    engine, names = names_by_engine.popitem()
    if missing_names := [name for name in FEATURE_NAMES_BY_ENGINE[engine] if name not in names]:
        logger.warning(
            "%s has no column for %s, which the model omits", path, ", ".join(missing_names)
        )
    return engine, names


def _get_cell_text(record: Record, name: str) -> str:
    return format_cell(get_nested_value(record.values, name)).strip()


def _parse_feature_value(record: Record, name: str) -> float:
    value = get_nested_value(record.values, name)
    try:
        # No feature reaches the thousands, so a comma can only be a decimal separator.
        number = float(str(value).replace(",", "."))
    except ValueError:
        number = math.nan
    if not abs(number) <= MAX_FEATURE_VALUE:
        description = "missing" if is_blank(value) else repr(str(value)[:40])
        raise InputError(
            f"{record.location}: {name} is {description}, "
            f"not a number up to {MAX_FEATURE_VALUE:,.0f}"
        )
    return number


def _read_raw_labels(records: list[Record], path: Path, options: ReadOptions) -> list[str]:
    if options.label_file:
        return read_label_file(options.label_file, str(path), len(records), options.encoding)
    candidate_columns = (
        [options.label_column] if options.label_column else ["class", *COLUMN_ALIASES["label"]]
    )
    column = next((name for name in candidate_columns if find_key(records[0].values, name)), None)
    if column is None:
        raise InputError(f"{path} has no {candidate_columns[0]!r} column. Set label_column")
    return [_get_cell_text(record, column).replace("?", "") for record in records]


def _read_labels(records: list[Record], path: Path, options: ReadOptions) -> tuple[str | None, ...]:
    raw_labels = _read_raw_labels(records, path, options)
    labels_by_raw_label = parse_labels(set(raw_labels), options.label_order)
    for record, raw_label in zip(records, raw_labels, strict=True):
        if raw_label not in labels_by_raw_label:
            raise InputError(f"{record.location}: {format_unknown_label(raw_label)}")
    return tuple(map(labels_by_raw_label.get, raw_labels))
