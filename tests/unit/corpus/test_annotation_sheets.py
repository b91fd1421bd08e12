import csv
import io
import unicodedata
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xentail.corpus.annotation_sheets import (
    collect_annotation_items,
    read_sheet,
    write_sheet,
)
from xentail.corpus.grades import GRADES, AnnotationItem, AnnotationSheet, SheetEntry
from xentail.corpus.sheet_file import SHEET_EXTENSIONS, SheetFile
from xentail.corpus.sheet_matching import match_entries_to_corpus
from xentail.corpus.sides import with_text
from xentail.errors import InputError

cell_texts = st.text(st.sampled_from("añ=+-@'\",;\t\n 1<&"), max_size=8).map(str.strip)


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save_table(path, table, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table)
    path.write_bytes(text.getvalue().encode(encoding, "replace"))


def read_annotations(path, rows):
    items = collect_annotation_items(rows)
    entries_by_key, _ = match_entries_to_corpus(read_sheet(path), items)
    return [(entries_by_key[item.key].grade, entries_by_key[item.key].correction) for item in items]


@pytest.mark.parametrize("extension", SHEET_EXTENSIONS)
@settings(max_examples=25)
@given(cell_texts, cell_texts, cell_texts, st.sampled_from([*GRADES, None]))
def test_sheet_round_trips_in_each_format(
    tmp_path_factory, extension, text, comment, correction, grade
):
    path = tmp_path_factory.mktemp("sheet") / f"ana{extension}"
    entries = [
        SheetEntry(
            AnnotationItem.from_texts("1", "text", "original", text),
            grade,
            comment,
            correction,
            "bad",
            "why",
        )
    ]
    write_sheet(AnnotationSheet("ana", entries), path)
    assert read_sheet(path) == AnnotationSheet("ana", entries)


def test_write_sheet_escapes_formulas(run, corpus_file, tmp_path):
    for name in "ana.xlsx", "ana.csv":
        assert run("corpus", "grade", corpus_file, "--blank", "-o", tmp_path / name).exit_code == 0
    cell = openpyxl.load_workbook(tmp_path / "ana.xlsx").active["D3"]
    assert (cell.value, cell.data_type) == ("=SUM(A1:A9) es una fórmula.", "s")
    assert read_table(tmp_path / "ana.csv")[2][3] == "'=SUM(A1:A9) es una fórmula."


def test_write_sheet_adds_instructions_to_workbook(write_sheet_file):
    table = openpyxl.load_workbook(write_sheet_file("ana.xlsx", "....")).active
    assert "three or more errors of syntax" in table["E1"].comment.text
    assert table.data_validations.dataValidation[0].formula1 == '"good,regular,bad"'
    assert table["D2"].alignment.wrap_text


def test_read_sheet_accepts_edited_workbook(run, rows, corpus_file, tmp_path):
    path = tmp_path / "ana.xlsx"
    run("corpus", "grade", corpus_file, "--blank", "-o", path)
    workbook = openpyxl.load_workbook(path)
    for row, grade in enumerate(["Good", " BAD ", "reg", "G"], 2):
        workbook.active.cell(row, 5, grade)
    workbook.active["G4"] = "La tienda cierra el domingo."
    workbook.active["A4"] = 7
    workbook.active.insert_rows(1, 2)
    workbook.active["A1"] = "Ana's grades"
    workbook.save(path)
    assert read_annotations(path, rows) == [
        ("good", ""),
        ("bad", ""),
        ("regular", "La tienda cierra el domingo."),
        ("good", ""),
    ]


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t"), ("utf-8-sig", ",")]
)
def test_read_sheet_accepts_excel_csv_dialects(write_sheet_file, rows, encoding, delimiter):
    path = write_sheet_file("ana.csv", "gbrg", {"007": "Cerró el domingo; sí."})
    header, *body = read_table(path)
    body[2][0], body[3][0] = "7", "02-Jan"
    table = [["Notas de Ana"], [], [name.title() for name in header], *body[::-1], [""] * 9]
    save_table(path, table, encoding, delimiter=delimiter)
    assert read_annotations(path, rows) == [
        ("good", ""),
        ("bad", ""),
        ("regular", "Cerró el domingo; sí."),
        ("good", ""),
    ]


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("grade", "bueno", "line 4: the grade must be good, regular or bad, not 'bueno'"),
        ("grade", "1", "line 4: the grade must be"),
        ("translation", "La tienda cierra en domingo.", "line 4: .* the correction column"),
        ("format", "xentail-grades-2", "format 2.*Upgrade"),
    ],
    ids=["unknown_grade", "numeric_grade", "edited_translation", "newer_format"],
)
def test_read_sheet_locates_invalid_cell(write_sheet_file, rows, column, value, message):
    path = write_sheet_file("ana.csv", "gggg")
    table = read_table(path)
    table[3][table[0].index(column)] = value
    save_table(path, table)
    with pytest.raises(InputError, match=message):
        read_annotations(path, rows)


def test_matching_accepts_decomposed_accents(write_sheet_file, rows):
    path = write_sheet_file("ana.csv", "gggb")
    path.write_text(unicodedata.normalize("NFD", path.read_text("utf-8")), "utf-8")
    assert [grade for grade, _ in read_annotations(path, rows)] == ["good", "good", "good", "bad"]


def test_matching_accepts_numeric_ids(rows, tmp_path):
    path = tmp_path / "ana.csv"
    path.write_text("id,grade\n1.0,good\n2.0,good\n7,bad\n1-2,good\n")
    assert [grade for grade, _ in read_annotations(path, rows)] == ["good", "good", "bad", "good"]


def test_read_sheet_rejects_ambiguous_b_grade(tmp_path):
    path = tmp_path / "ana.csv"
    path.write_text("id,grade\n1,B\n2,R\n")
    with pytest.raises(InputError, match="not 'B'"):
        read_sheet(path)
    path.write_text("id,grade\n1,B\n2,G\n")
    assert [entry.grade for entry in read_sheet(path).entries] == ["bad", "good"]


def test_matching_rejects_conflicting_annotations(rows, tmp_path):
    path = tmp_path / "ana.csv"
    path.write_text("id,grade\n1,good\n2,good\n1,bad\n")
    with pytest.raises(InputError, match=r"line 4: .* conflicts with that at .*line 2"):
        read_annotations(path, rows)


def test_matching_rejects_sheet_of_other_translation(write_sheet_file, rows):
    path = write_sheet_file("ana.csv", "gggg")
    rows[0] = with_text(rows[0], "hypothesis", "El gato duerme.", "es")
    with pytest.raises(InputError, match="created from another file"):
        read_annotations(path, rows)


def test_grade_command_preserves_annotations_and_extra_columns(run, corpus_file, write_sheet_file):
    path = write_sheet_file("ana.csv", "gb..")
    header, *body = read_table(path)
    save_table(path, [[*header, "minutes"], [*body[1], "3"], [*body[0], ""]])
    run("corpus", "grade", corpus_file, "--blank", "-o", path)
    entries = read_sheet(path).entries
    assert [entry.grade for entry in entries] == ["good", "bad", None, None]
    assert entries[1].extra == {"minutes": "3"}


def test_grade_command_does_not_overwrite_other_table(run, corpus_file, tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("id,text,hypothesis\n1,a,b\n")
    result = run("corpus", "grade", corpus_file, "--blank", "-o", path)
    assert (result.exit_code, path.read_text()) == (2, "id,text,hypothesis\n1,a,b\n")
    assert "not a grade sheet" in result.stderr


def test_sheet_file_rejects_multiple_worksheets(write_sheet_file):
    path = write_sheet_file("ana.xlsx", "g...")
    workbook = openpyxl.load_workbook(path)
    workbook.create_sheet("notes")
    workbook.save(path)
    with pytest.raises(InputError, match="2 worksheets"):
        SheetFile(path)


def test_sheet_file_detects_concurrent_write(write_sheet_file):
    path = write_sheet_file("ana.csv", "....")
    first, second = SheetFile(path), SheetFile(path)
    first.sheet.entries[0] = replace(first.sheet.entries[0], grade="good")
    first.save_sheet()
    with pytest.raises(InputError, match="another program changed"):
        second.save_sheet()
    assert read_sheet(path).entries[0].grade == "good"


def test_collect_items_rejects_untranslated_corpus(rows):
    with pytest.raises(InputError, match="corpus translate"):
        collect_annotation_items([replace(row, fields={}) for row in rows])


def test_read_sheet_unescapes_formula_with_closing_apostrophe(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,grade,original,translation\n1,,'-ing','=a\n")
    (entry,) = read_sheet(path).entries
    assert (entry.item.original, entry.item.translation) == ("-ing'", "=a")
