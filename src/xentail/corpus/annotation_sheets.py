"""Reading and writing grade sheets."""

import codecs
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from xentail.corpus.grades import (
    GRADE_DEFINITIONS,
    GRADES,
    AnnotationItem,
    AnnotationSheet,
    SheetEntry,
)
from xentail.corpus.sides import SIDES, get_field_text, get_side_text
from xentail.errors import InputError
from xentail.formats import (
    ColumnStyle,
    Record,
    Row,
    TableOptions,
    read_records,
    validate_rows,
    write_records,
)
from xentail.formats.columns import find_key
from xentail.formats.records import RecordValues, format_cell, normalize_column_name

FORMAT_NAME = "xentail-grades"
FORMAT_VERSION = 1

_ANNOTATION_COLUMNS = ("grade", "comment", "correction")
_MODEL_COLUMNS = ("model_grade", "model_reason")
_COLUMNS = (
    "id",
    "side",
    "original",
    "translation",
    *_ANNOTATION_COLUMNS,
    *_MODEL_COLUMNS,
    "key",
    "format",
)
_COLUMN_STYLES = {
    "id": ColumnStyle(8),
    "side": ColumnStyle(11),
    "original": ColumnStyle(45),
    "translation": ColumnStyle(45, note="Leave this as it is. A better one goes under correction."),
    "grade": ColumnStyle(
        10, GRADES, "\n".join(f"{name}: {text}" for name, text in GRADE_DEFINITIONS.items())
    ),
    "correction": ColumnStyle(45, note="Optional. The grade is for the translation, not for this."),
    "model_grade": ColumnStyle(13, note="Proposed by a model. Your own goes under grade."),
    "model_reason": ColumnStyle(45),
}
# The paper writes REG.
_GRADE_ALIASES = {alias: grade for grade in GRADES for alias in (grade, grade[:3], grade[0])}


def get_annotation_items(row: Row) -> list[AnnotationItem]:
    """Return an item for each translated side of `row`, ignoring applied corrections."""
    return [
        AnnotationItem.from_texts(
            row.id,
            side,
            original,
            get_field_text(row, f"{side}_uncorrected") or get_side_text(row, side),
        )
        for side in SIDES
        if (original := get_field_text(row, f"{side}_original"))
    ]


def collect_annotation_items(rows: Iterable[Row]) -> list[AnnotationItem]:
    """Return the distinct items of a corpus.

    Raises:
        InputError: If a row is invalid, or no row has a translated side.
    """
    items = {item.key: item for row in validate_rows(rows) for item in get_annotation_items(row)}
    if not items:
        raise InputError(
            "there is no translation to grade: no pair has a hypothesis_original or a "
            "text_original, as `xentail corpus translate` writes them"
        )
    return list(items.values())


def read_sheet(
    path: Path, grader: str | None = None, encoding: str | None = None
) -> AnnotationSheet:
    """Read a sheet that `write_sheet` wrote, or any table with the columns id and grade.

    Args:
        path: The sheet's file.
        grader: The grader's name. The default is the stem of `path`.
        encoding: The text encoding, detected by default. It is ignored for a file in the form that
            `write_sheet` produces, so that a command can be repeated after it rewrote the sheet.

    Raises:
        InputError: If a required column is missing, or a grade or format version is invalid.
    """
    encoding = None if encoding and _is_declared_utf8(path) else encoding
    options = TableOptions(encoding=encoding, keeps_quotations=False)
    records = read_records(path, [("id", "key"), ("grade",)], options, "It is not a grade sheet")
    parsed_records = [(record, *_split_record(record)) for record in records]
    grade_cells = {normalize_column_name(values["grade"]) for _, values, _ in parsed_records}
    # "B" means bad only if "G" also occurs: in Spanish B/R/M grades, it means "bueno".
    aliases = {
        alias: grade
        for alias, grade in _GRADE_ALIASES.items()
        if alias != "b" or "g" in grade_cells
    }
    entries = []
    for record, values, extra in parsed_records:
        _validate_format_version(values["format"], record.location)
        if not (values["id"] or values["key"] or any(values[name] for name in _ANNOTATION_COLUMNS)):
            continue
        item = AnnotationItem(
            id=values["id"],
            side=values["side"].lower(),
            original=values["original"],
            translation=values["translation"],
            key=values["key"].lower(),
        )
        entries.append(
            SheetEntry(
                item,
                _parse_grade(values["grade"], aliases, record.location),
                values["comment"],
                values["correction"],
                _parse_grade(values["model_grade"], aliases, record.location),
                values["model_reason"],
                record.location,
                extra,
            )
        )
    return AnnotationSheet(grader or path.stem, entries)


def _is_declared_utf8(path: Path) -> bool:
    """Return whether `path` is JSON, or a regular file that starts with a UTF-8 byte-order mark."""
    if path.suffix.lower() in (".json", ".jsonl"):
        return True
    if not path.is_file():  # a pipe cannot be read twice
        return False
    with path.open("rb") as file:
        return file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8


def read_sheets(paths: Sequence[Path], encoding: str | None = None) -> list[AnnotationSheet]:
    """Read one sheet for each grader, named by file stem, or by path if stems collide.

    Raises:
        InputError: If a sheet is invalid, or two paths are the same file.
    """
    for index, path in enumerate(paths):
        if any(path.samefile(previous_path) for previous_path in paths[:index]):
            raise InputError(f"{path} is listed twice; pass one sheet for each grader")
    has_distinct_stems = len({path.stem for path in paths}) == len(paths)
    return [read_sheet(path, None if has_distinct_stems else str(path), encoding) for path in paths]


def write_sheet(sheet: AnnotationSheet, path: Path) -> None:
    """Write `sheet` atomically, in the format given by the extension of `path`."""
    has_model_grades = any(entry.model_grade for entry in sheet.entries)
    columns = [name for name in _COLUMNS if has_model_grades or name not in _MODEL_COLUMNS]

    def serialize_entry(entry: SheetEntry) -> RecordValues:
        values = entry.item.to_dict() | {
            "grade": entry.grade,
            "comment": entry.comment,
            "correction": entry.correction,
            "model_grade": entry.model_grade,
            "model_reason": entry.model_reason,
            "format": f"{FORMAT_NAME}-{FORMAT_VERSION}",
        }
        return {name: values[name] or "" for name in columns} | entry.extra

    write_records(map(serialize_entry, sheet.entries), path, _COLUMN_STYLES)


def _split_record(record: Record) -> tuple[dict[str, str], RecordValues]:
    """Return the text of each standard column, and the values of the additional columns."""
    if record.error:
        raise InputError(f"{record.location}: {record.error}")
    extra = dict(record.values)
    values = {
        name: format_cell(extra.pop(find_key(extra, name) or "", "")).strip() for name in _COLUMNS
    }
    return values, extra


def _parse_grade(cell: str, aliases: dict[str, str], location: str) -> str | None:
    if cell and normalize_column_name(cell) not in aliases:
        raise InputError(f"{location}: the grade must be good, regular or bad, not {cell[:40]!r}")
    return aliases.get(normalize_column_name(cell))


def _validate_format_version(cell: str, location: str) -> None:
    if (match := re.fullmatch(rf"{FORMAT_NAME}-(\d{{1,9}})", cell.lower())) and int(
        match[1]
    ) > FORMAT_VERSION:
        raise InputError(
            f"{location}: the grade sheet has format {match[1]}, but this version reads "
            f"format {FORMAT_VERSION}. Upgrade xentail"
        )
