"""Grade aggregation, corrections, and filtering of a corpus by grade."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from xentail.corpus.annotation_sheets import collect_annotation_items, get_annotation_items
from xentail.corpus.grades import (
    AGGREGATION_RULES,
    GRADE_SUBSETS,
    GRADES,
    MODEL_LABELLED,
    AnnotationItem,
    AnnotationSheet,
    SheetEntry,
    get_worst_grade,
)
from xentail.corpus.sheet_matching import match_entries_to_corpus
from xentail.corpus.sides import (
    GRADE_FIELD,
    GRADED_BY_FIELD,
    get_field_text,
    get_side_language,
    get_side_text,
    with_text,
)
from xentail.errors import InputError, validate_choice
from xentail.formats import Row, validate_rows

logger = logging.getLogger(__name__)

type EntriesByGrader = dict[str, SheetEntry]


@dataclass(frozen=True)
class AdjudicatedGrade:
    """The final grade of one item, the graders who determined it, and any correction."""

    grade: str | None
    graders: list[str]
    correction: str


def apply_grades(
    rows: Iterable[Row],
    sheets: Sequence[AnnotationSheet],
    *,
    rule: str = "majority",
    adjudicated_sheet: AnnotationSheet | None = None,
    corrections: bool = True,
) -> list[Row]:
    """Aggregate the grades in `sheets` into one grade for each pair.

    A model's grade is used only for items with no human grade. A pair with two translated sides
    gets the worse of their grades.

    Args:
        rows: A translated corpus.
        sheets: One sheet for each grader.
        rule: `majority` takes the median grade and `unanimity` the worst. `consensus` requires
            `adjudicated_sheet` to resolve every dispute.
        adjudicated_sheet: Jointly agreed grades and corrections, which override `sheets`.
        corrections: Whether corrections replace the translations.

    Returns:
        All rows, with the fields `translation_grade` and `translation_graded_by`.

    Raises:
        InputError: If a sheet is blank or does not match `rows`, or `consensus` is not reached.
    """
    validate_choice("rule", rule, AGGREGATION_RULES)
    rows = validate_rows(rows)
    items = collect_annotation_items(rows)
    entries = _group_entries_by_item(sheets, items)
    overrides = _group_entries_by_item([adjudicated_sheet] if adjudicated_sheet else [], items)
    if rule == "consensus":
        _validate_consensus(items, entries, overrides)
    final_grades = {
        item.key: _aggregate_entries(entries[item.key], overrides[item.key], rule) for item in items
    }
    conflicting_items = [
        item
        for item in items
        if len(_count_corrections(entries[item.key])) > 1
        and not _count_corrections(overrides[item.key])
    ]
    if corrections and conflicting_items:
        logger.warning(
            f"{len(conflicting_items):,} translations have conflicting corrections, first pair "
            f"{conflicting_items[0].id!r}. Using the most frequent, or the earliest sheet's"
        )
    return [_with_grade(row, final_grades, corrections) for row in rows]


def select(graded: Iterable[Row], keep: str = "good") -> list[Row]:
    """Filter a graded corpus.

    Args:
        graded: Rows from `apply_grades`.
        keep: `good`, `good+regular` or `all`.

    Returns:
        The rows with a grade in `keep`, and those with no translated side.

    Raises:
        InputError: If `keep` is not one of these values.
    """
    validate_choice("keep", keep, GRADE_SUBSETS)
    return [
        row
        for row in graded
        if get_grade(row) in GRADE_SUBSETS[keep] or not get_annotation_items(row)
    ]


def get_grade(row: Row) -> str | None:
    """Return the grade that `apply_grades` assigned to `row`, if any."""
    return get_field_text(row, GRADE_FIELD) or None


def is_model_labelled(row: Row) -> bool:
    """Return whether a model graded any side of `row`."""
    return MODEL_LABELLED in get_field_text(row, GRADED_BY_FIELD)


def _group_entries_by_item(
    sheets: Sequence[AnnotationSheet], items: Sequence[AnnotationItem]
) -> dict[str, EntriesByGrader]:
    entries_by_item: dict[str, EntriesByGrader] = {item.key: {} for item in items}
    for sheet in sheets:
        if not any(entry.annotation or entry.model_grade for entry in sheet.entries):
            raise InputError(f"the sheet of {sheet.grader} has no annotations")
        entries_by_key, unmatched_entries = match_entries_to_corpus(sheet, items)
        for key, entry in entries_by_key.items():
            entries_by_item[key][sheet.grader] = entry
        if ignored_entries := [entry for entry in unmatched_entries if entry.annotation]:
            logger.warning(
                f"{len(ignored_entries):,} annotations match no pair in the corpus, "
                f"first {ignored_entries[0].location}"
            )
    return entries_by_item


def _get_human_grades(entries: EntriesByGrader) -> dict[str, str]:
    return {grader: entry.grade for grader, entry in entries.items() if entry.grade}


def _count_corrections(entries: EntriesByGrader) -> Counter[str]:
    return Counter(entry.correction for entry in entries.values() if entry.correction)


def _aggregate_entries(
    entries: EntriesByGrader, overrides: EntriesByGrader, rule: str
) -> AdjudicatedGrade:
    human_grades = _get_human_grades(overrides) or _get_human_grades(entries)
    model_grades = [entry.model_grade for entry in entries.values() if entry.model_grade]
    votes = sorted(human_grades.values() or model_grades, key=GRADES.index)
    # Grades are ordinal: the majority grade is the best that over half of the votes reach.
    grade = votes[len(votes) // 2 if rule == "majority" else -1] if votes else None
    correction_counts = _count_corrections(overrides) or _count_corrections(entries)
    correction = max(correction_counts, key=correction_counts.__getitem__, default="")
    graders = list(human_grades) or ([MODEL_LABELLED] if model_grades else [])
    return AdjudicatedGrade(grade, graders, correction)


def _validate_consensus(
    items: Sequence[AnnotationItem],
    entries: dict[str, EntriesByGrader],
    overrides: dict[str, EntriesByGrader],
) -> None:
    disputed_items = [
        item
        for item in items
        if len(set(_get_human_grades(entries[item.key]).values())) > 1
        and not _get_human_grades(overrides[item.key])
    ]
    if disputed_items:
        raise InputError(
            f"there is no consensus on {len(disputed_items):,} translations, first pair "
            f"{disputed_items[0].id!r}. Write the disputes to a sheet with `xentail corpus "
            "agreement`, grade them together, and pass that as the settled (adjudicated) sheet"
        )


def _with_grade(row: Row, final_grades: dict[str, AdjudicatedGrade], corrections: bool) -> Row:
    results = [(item, final_grades[item.key]) for item in get_annotation_items(row)]
    if not results:
        return row
    grades = [result.grade for _, result in results if result.grade]
    graders = dict.fromkeys(name for _, result in results for name in result.graders)
    fields = row.fields | {
        GRADE_FIELD: get_worst_grade(*grades) if len(grades) == len(results) else "",
        GRADED_BY_FIELD: ", ".join(graders),
    }
    for item, result in results:
        if corrections and result.correction not in ("", get_side_text(row, item.side)):
            fields[f"{item.side}_uncorrected"] = item.translation
            row = with_text(row, item.side, result.correction, get_side_language(row, item.side))
    return replace(row, fields=fields)
