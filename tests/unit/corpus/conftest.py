from dataclasses import replace

import pytest

from xentail.corpus.annotation_sheets import collect_annotation_items, write_sheet
from xentail.corpus.grades import AnnotationSheet, SheetEntry
from xentail.datatypes import Pair
from xentail.formats import Row, write_pairs

TRANSLATIONS = [
    ("The cat is asleep.", "El gato está dormido.", "entailment"),
    ("=SUM(A1:A9) is a formula.", "=SUM(A1:A9) es una fórmula.", "neutral"),
    ("The shop closes on Sunday.", "La tienda cerca en domingo.", "contradiction"),
    ("Łódź is a city.", "Łódź es una ciudad; «grande», dicen.", "entailment"),
]


@pytest.fixture
def rows():
    """A translated corpus, with ids that a spreadsheet would change."""
    return [
        Row(
            row_id,
            f"pair {row_id}",
            Pair(f"The text of pair {row_id}.", spanish, "en", "es"),
            label,
            {"task": "QA", "hypothesis_original": english, "hypothesis_original_lang": "en"},
        )
        for row_id, (english, spanish, label) in zip(
            ["1", "2", "007", "1-2"], TRANSLATIONS, strict=True
        )
    ]


@pytest.fixture
def corpus_file(rows, tmp_path):
    write_pairs(rows, tmp_path / "corpus.xml")
    return tmp_path / "corpus.xml"


@pytest.fixture
def create_sheet(rows):
    """Return a sheet factory that takes one code for each item.

    The code is g, r or b for a human grade, uppercase for a model grade, or "." for no grade.
    """

    def build_sheet(grader, grade_codes, corrections=None, corpus_rows=rows):
        grades_by_code = {"g": "good", "r": "regular", "b": "bad"}
        entries = []
        for item, code in zip(collect_annotation_items(corpus_rows), grade_codes, strict=True):
            entry = SheetEntry(
                item, grades_by_code.get(code), correction=(corrections or {}).get(item.id, "")
            )
            if code.isupper():
                entry = replace(entry, model_grade=grades_by_code[code.lower()])
            entries.append(entry)
        return AnnotationSheet(grader, entries)

    return build_sheet


@pytest.fixture
def write_sheet_file(create_sheet, tmp_path):
    def write_file(name, *arguments):
        write_sheet(create_sheet(name, *arguments), tmp_path / name)
        return tmp_path / name

    return write_file
