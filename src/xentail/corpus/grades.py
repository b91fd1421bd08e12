"""Translation quality grades and the data types of a grade sheet."""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

# Best first. Castillo and Cardenas's definitions, generalized to any language.
GRADE_DEFINITIONS = {
    "good": "A native speaker understands it perfectly, and it means what the original means.",
    "regular": "It means what the original means, but takes a little effort to understand "
    "or has one or two errors of syntax.",
    "bad": "A native speaker cannot understand it, it has three or more errors of syntax, "
    "or its meaning differs from the original's.",
}
GRADES = tuple(GRADE_DEFINITIONS)

# The grades in each of the paper's three subsets. None means ungraded.
GRADE_SUBSETS: dict[str, tuple[str | None, ...]] = {
    "good": GRADES[:1],
    "good+regular": GRADES[:2],
    "all": (*GRADES, None),
}
AGGREGATION_RULES = ("majority", "unanimity", "consensus")

MODEL_LABELLED = "model-labelled"


def normalize_text(text: str) -> str:
    """Normalize whitespace and accents, which file formats and editors can change."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@dataclass(frozen=True)
class AnnotationItem:
    """The unit of annotation: the translation of one side of one pair.

    Attributes:
        id: The pair's id.
        side: `text` or `hypothesis`.
        original: The text before translation.
        translation: The text to grade.
        key: A content hash that identifies the item even if a spreadsheet program alters the
            other cells. Empty in a sheet that xentail did not write.
    """

    id: str
    side: str
    original: str
    translation: str
    key: str

    @classmethod
    def from_texts(cls, id: str, side: str, original: str, translation: str) -> AnnotationItem:
        """Create an item and compute its `key`. The hash inputs must not change."""
        content = json.dumps([id, side, normalize_text(original), normalize_text(translation)])
        # The "k" prefix stops spreadsheet programs from parsing the key as a number.
        key = "k" + hashlib.sha256(content.encode()).hexdigest()[:12]
        return cls(id, side, original, translation, key)

    @property
    def normalized_id(self) -> str:
        """The id without numeric formatting, because spreadsheets conflate 007, 7 and 7.0."""
        return re.sub(r"^0*([0-9]{1,18})(?:[.,]0+)?$", r"\1", self.id)

    def to_dict(self) -> dict[str, str]:
        """Return the values by sheet column name, which is also the JSON key."""
        return {
            "id": self.id,
            "side": self.side,
            "original": self.original,
            "translation": self.translation,
            "key": self.key,
        }


@dataclass(frozen=True)
class SheetEntry:
    """One row of a grade sheet.

    Attributes:
        item: The translation that the row refers to.
        grade: The human grade.
        comment: The grader's comment.
        correction: The grader's corrected translation.
        model_grade: The model's grade. It has a separate column, so that no edit of a sheet can
            make it look like a human grade.
        model_reason: The explanation of `model_grade`.
        location: The file and line, for error messages.
        extra: The values of any additional columns.
    """

    item: AnnotationItem
    grade: str | None = None
    comment: str = ""
    correction: str = ""
    model_grade: str | None = None
    model_reason: str = ""
    location: str = field(default="", compare=False)
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def annotation(self) -> tuple[str | None, ...]:
        """The human grade, comment and correction, or () if all are empty."""
        values = (self.grade, self.comment, self.correction)
        return values if any(values) else ()


@dataclass(frozen=True)
class AnnotationSheet:
    """One grader's entries."""

    grader: str
    entries: list[SheetEntry]

    @property
    def is_model_labelled(self) -> bool:
        """Whether the sheet has model grades and no human grade."""
        return not any(entry.grade for entry in self.entries) and any(
            entry.model_grade for entry in self.entries
        )


def get_worst_grade(*grades: str) -> str:
    """Return the worst of `grades`."""
    return max(grades, key=GRADES.index)
