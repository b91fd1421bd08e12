"""Inter-annotator agreement on translation grades."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xentail.corpus import kappa
from xentail.corpus.grades import GRADES, MODEL_LABELLED, AnnotationItem, AnnotationSheet
from xentail.corpus.sheet_matching import match_entries
from xentail.errors import InputError


@dataclass(frozen=True)
class AgreementMetrics:
    """Observed and chance-corrected agreement. A metric is None where it would be 0/0.

    Attributes:
        raw: The observed agreement.
        kappa: Fleiss' kappa.
    """

    raw: float | None
    kappa: float | None

    @property
    def band(self) -> str | None:
        """The Landis and Koch interpretation of `kappa`."""
        return None if self.kappa is None else kappa.get_landis_koch_band(self.kappa)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON representation."""
        return {"raw": self.raw, "kappa": self.kappa, "band": self.band}


@dataclass(frozen=True)
class Dispute:
    """An item with conflicting grades. `grades` and `comments` are keyed by grader."""

    item: AnnotationItem
    grades: dict[str, str]
    comments: dict[str, str]

    def __str__(self) -> str:
        """Return each grader's grade and comment on one line."""
        return "; ".join(
            f"{grader}: {grade}"
            + (f" ({self.comments[grader]})" if grader in self.comments else "")
            for grader, grade in self.grades.items()
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON representation."""
        return self.item.to_dict() | {"grades": dict(self.grades), "comments": dict(self.comments)}


@dataclass(frozen=True)
class Agreement:
    """The result of `agreement`. The attribute names match the JSON keys.

    Attributes:
        graders: The graders' names, in sheet order.
        compared: The number of items with at least two grades. The metrics cover only these.
        left_out: The number of other items.
        unanimous: The fraction of compared items whose grades are all equal.
        overall: The metrics over all grades.
        by_grade: The metrics of each grade against the other two.
        disputed: The compared items that are not unanimous.
    """

    graders: list[str]
    compared: int
    left_out: int
    unanimous: float
    overall: AgreementMetrics
    by_grade: dict[str, AgreementMetrics]
    disputed: list[Dispute]

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON representation, with the `overall` metrics at the top level."""
        return {
            "graders": list(self.graders),
            "compared": self.compared,
            "left_out": self.left_out,
            "unanimous": self.unanimous,
            "by_grade": {grade: metrics.to_dict() for grade, metrics in self.by_grade.items()},
            **self.overall.to_dict(),
            "disputed": [dispute.to_dict() for dispute in self.disputed],
        }


def agreement(sheets: Sequence[AnnotationSheet]) -> Agreement:
    """Measure inter-annotator agreement.

    Args:
        sheets: One sheet for each grader. A sheet with only model grades counts as a grader,
            whose name is marked as model-labelled.

    Returns:
        The agreement metrics and the disputed items.

    Raises:
        InputError: If there are fewer than two sheets, a sheet has no grade, or no item has two.
    """
    if len(sheets) < 2:
        raise InputError(f"agreement requires two or more sheets, got {len(sheets)}")
    graders = [
        f"{sheet.grader} ({MODEL_LABELLED})" if sheet.is_model_labelled else sheet.grader
        for sheet in sheets
    ]
    items = _collect_distinct_items(sheets)
    grades: dict[str, dict[str, str]] = defaultdict(dict)
    comments: dict[str, dict[str, str]] = defaultdict(dict)
    for grader, sheet in zip(graders, sheets, strict=True):
        is_model = sheet.is_model_labelled
        if not is_model and not any(entry.grade for entry in sheet.entries):
            raise InputError(f"the sheet of {grader} has no grades")
        entries_by_key, _ = match_entries(sheet, items)
        for key, entry in entries_by_key.items():
            if grade := entry.model_grade if is_model else entry.grade:
                grades[key][grader] = grade
                if comment := entry.model_reason if is_model else entry.comment:
                    comments[key][grader] = comment
    compared_items = [item for item in items if len(grades[item.key]) > 1]
    if not compared_items:
        raise InputError("no translation has a grade in two of the sheets")
    counts = [
        [list(grades[item.key].values()).count(grade) for grade in GRADES]
        for item in compared_items
    ]
    disputes = [
        Dispute(item, grades[item.key], comments[item.key])
        for item in compared_items
        if len(set(grades[item.key].values())) > 1
    ]
    return Agreement(
        graders=graders,
        compared=len(compared_items),
        left_out=len(items) - len(compared_items),
        unanimous=1 - len(disputes) / len(compared_items),
        overall=AgreementMetrics(
            float(kappa.compute_observed_agreement(counts)), kappa.compute_fleiss_kappa(counts)
        ),
        by_grade={
            grade: AgreementMetrics(
                kappa.compute_specific_agreement(counts, index),
                kappa.compute_category_kappa(counts, index),
            )
            for index, grade in enumerate(GRADES)
        },
        disputed=disputes,
    )


def _collect_distinct_items(sheets: Sequence[AnnotationSheet]) -> list[AnnotationItem]:
    """Return the items of all sheets. An item without a key is identified by its id and side."""
    all_items = [entry.item for sheet in sheets for entry in sheet.entries]
    items_by_key: dict[str, AnnotationItem] = {}
    sides_by_id: dict[str, set[str]] = defaultdict(set)
    for item in sorted(all_items, key=lambda item: (not item.key, not item.side)):
        if not item.key:
            seen_sides = sides_by_id[item.normalized_id]
            if seen_sides and (not item.side or item.side in seen_sides):
                continue
            item = AnnotationItem.from_texts(item.id, item.side, item.original, item.translation)
        items_by_key.setdefault(item.key, item)
        sides_by_id[item.normalized_id].add(item.side)
    return list(items_by_key.values())
