from dataclasses import replace

import pytest

from xentail.corpus.filtering import apply_grades, get_grade, is_model_labelled, select
from xentail.corpus.grades import AnnotationSheet
from xentail.errors import InputError
from xentail.formats import read_pairs


def get_grade_codes(rows):
    return "".join((get_grade(row) or ".")[0] for row in rows)


@pytest.mark.parametrize(
    ("votes", "rule", "expected"),
    [
        (["gggb", "ggrb", "grbg"], "majority", "ggrb"),
        (["gggb", "ggrb", "grbg"], "unanimity", "grbb"),
        (["ggr.", "grb."], "majority", "grb."),
        (["gr..", "..b."], "unanimity", "grb."),
        (["grb."], "consensus", "grb."),
    ],
    ids=["majority", "unanimity", "majority_tie", "unanimity_disjoint", "consensus_single_grader"],
)
def test_apply_grades_aggregates_by_rule(rows, create_sheet, votes, rule, expected):
    sheets = [create_sheet(str(number), codes) for number, codes in enumerate(votes)]
    assert get_grade_codes(apply_grades(rows, sheets, rule=rule)) == expected


def test_consensus_requires_adjudication_of_every_dispute(rows, create_sheet):
    sheets = [create_sheet("ana", "gbgg"), create_sheet("luis", "grgb")]
    with pytest.raises(InputError, match="no consensus on 1 translations, first pair '1-2'"):
        apply_grades(rows, sheets, rule="consensus", adjudicated_sheet=create_sheet("all", ".g.."))
    graded_rows = apply_grades(
        rows, sheets, rule="consensus", adjudicated_sheet=create_sheet("all", ".g.r")
    )
    assert get_grade_codes(graded_rows) == "gggr"


def test_apply_grades_rejects_blank_sheet(rows, create_sheet):
    with pytest.raises(InputError, match="luis has no annotations"):
        apply_grades(rows, [create_sheet("ana", "gggg"), create_sheet("luis", "....")])


def test_select_returns_each_grade_subset(rows, create_sheet):
    graded_rows = apply_grades(rows, [create_sheet("ana", "grb.")])
    selected_ids = [
        [row.id for row in select(graded_rows, keep)] for keep in ("good", "good+regular", "all")
    ]
    assert selected_ids == [["1"], ["1", "2"], ["1", "2", "007", "1-2"]]


def test_apply_grades_prefers_human_grade_over_model_grade(rows, create_sheet):
    graded_rows = apply_grades(rows, [create_sheet("auto", "GGGB"), create_sheet("ana", "b...")])
    assert get_grade_codes(graded_rows) == "bggb"
    assert list(map(is_model_labelled, graded_rows)) == [False, True, True, True]


def test_apply_grades_uses_most_frequent_correction(rows, create_sheet):
    sheets = [
        create_sheet("ana", "ggrg", {"007": "Cierra.", "1": "Duerme."}),
        create_sheet("luis", "ggrg", {"007": "Cierra el domingo."}),
        create_sheet("eva", "ggrg", {"007": "Cierra el domingo."}),
    ]
    graded_rows = apply_grades(rows, sheets)
    assert [row.pair.hypothesis for row in graded_rows[::2]] == ["Duerme.", "Cierra el domingo."]
    assert graded_rows[2].fields["hypothesis_uncorrected"] == "La tienda cerca en domingo."
    assert apply_grades(graded_rows, sheets) == graded_rows
    adjudicated_rows = apply_grades(
        rows, sheets, adjudicated_sheet=create_sheet("all", "....", {"007": "Cerró."})
    )
    assert adjudicated_rows[2].pair.hypothesis == "Cerró."
    assert apply_grades(rows, sheets, corrections=False)[0].pair == rows[0].pair


def test_apply_grades_uses_worse_grade_of_two_sides(rows, create_sheet):
    two_sided_rows = [
        replace(row, fields=row.fields | {"text_original": "El texto."}) for row in rows
    ]
    assert (
        get_grade_codes(
            apply_grades(
                two_sided_rows, [create_sheet("ana", "gggrbgg.", corpus_rows=two_sided_rows)]
            )
        )
        == "grb."
    )


def test_apply_grades_accepts_partial_corpus_or_sheet(rows, create_sheet):
    assert get_grade_codes(apply_grades(rows[1:3], [create_sheet("ana", "grbg")])) == "rb"
    partial_sheet = AnnotationSheet("ana", create_sheet("ana", "grbg").entries[:2])
    assert get_grade_codes(apply_grades(rows, [partial_sheet])) == "gr.."


@pytest.mark.parametrize("extension", ["xml", "jsonl", "json", "csv", "tsv", "xlsx"])
def test_filter_command_preserves_fields_in_each_format(
    run, corpus_file, write_sheet_file, tmp_path, extension
):
    output = tmp_path / f"good.{extension}"
    sheet_path = write_sheet_file("ana.csv", "bGgr", {"007": "Cierra el domingo."})
    result = run("corpus", "filter", corpus_file, sheet_path, "-o", output)
    assert "2 good, 1 regular, 1 bad, 0 without a grade; 1 grades are model-lab" in result.stderr
    assert [
        (row.id, row.pair.hypothesis, row.label, row.fields["task"], is_model_labelled(row))
        for row in read_pairs(output)
    ] == [
        ("2", "=SUM(A1:A9) es una fórmula.", "neutral", "QA", True),
        ("007", "Cierra el domingo.", "contradiction", "QA", False),
    ]


def test_filter_command_rejects_sheet_as_output(run, corpus_file, write_sheet_file):
    sheet_path = write_sheet_file("ana.csv", "gggg")
    content = sheet_path.read_bytes()
    assert run("corpus", "filter", corpus_file, sheet_path, "-o", sheet_path).exit_code == 2
    assert sheet_path.read_bytes() == content
