import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats import inter_rater

from xentail.corpus import kappa
from xentail.corpus.agreeing import agreement
from xentail.corpus.annotation_sheets import read_sheet
from xentail.corpus.sheet_file import write_dispute_sheet
from xentail.errors import InputError

ratings = st.integers(2, 6).flatmap(
    lambda graders: st.lists(
        st.lists(st.integers(0, 2), min_size=graders, max_size=graders), min_size=1, max_size=30
    )
)


@given(ratings)
def test_kappa_matches_statsmodels(grades):
    assume(len({grade for row in grades for grade in row}) == 3)
    counts = [[row.count(grade) for grade in range(3)] for row in grades]
    assert kappa.compute_fleiss_kappa(counts) == pytest.approx(
        inter_rater.fleiss_kappa(counts), abs=1e-12
    )
    for grade in range(3):
        table, _ = inter_rater.aggregate_raters(np.array(grades) == grade)
        expected = inter_rater.fleiss_kappa(table)
        assert kappa.compute_category_kappa(counts, grade) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("value", "band"),
    [
        (-0.01, "poor"),
        (0, "slight"),
        (0.2, "slight"),
        (0.21, "fair"),
        (0.6, "moderate"),
        (0.68, "substantial"),
        (0.81, "almost perfect"),
    ],
)
def test_landis_koch_band_includes_upper_bound(value, band):
    assert kappa.get_landis_koch_band(value) == band


def test_agreement_computes_metrics_for_three_graders(create_sheet):
    result = agreement(
        [create_sheet("ana", "ggbr"), create_sheet("luis", "ggbg"), create_sheet("eva", "grbb")]
    )
    raw = (1 + 1 / 3 + 1 + 0) / 4
    expected_agreement = (6 / 12) ** 2 + (2 / 12) ** 2 + (4 / 12) ** 2
    assert result.overall.raw == pytest.approx(raw)
    assert result.overall.kappa == pytest.approx(
        (raw - expected_agreement) / (1 - expected_agreement)
    )
    assert result.unanimous == 2 / 4
    assert result.by_grade["good"].raw == pytest.approx((3 * 2 + 2 * 1) / (6 * 2))
    assert [dispute.item.id for dispute in result.disputed] == ["2", "1-2"]
    assert result.disputed[0].grades == {"ana": "good", "luis": "good", "eva": "regular"}


def test_agreement_has_no_kappa_for_single_category(create_sheet):
    result = agreement([create_sheet("ana", "gggg"), create_sheet("luis", "gggg")])
    assert (result.overall.raw, result.overall.kappa, result.overall.band) == (1, None, None)


def test_agreement_excludes_items_with_one_grade(create_sheet):
    result = agreement([create_sheet("ana", "gb.."), create_sheet("luis", "gbr.")])
    assert (result.compared, result.left_out, result.overall.kappa) == (2, 2, 1)


def test_agreement_ignores_model_grades_in_human_sheets(create_sheet):
    result = agreement([create_sheet("ana", "gGGG"), create_sheet("luis", "bGGG")])
    assert (result.compared, result.overall.raw) == (1, 0)


def test_agreement_marks_model_sheet_as_model_labelled(create_sheet):
    result = agreement([create_sheet("ana", "ggbr"), create_sheet("auto", "GGBB")])
    assert result.graders == ["ana", "auto (model-labelled)"]
    assert str(result.disputed[0]) == "ana: regular; auto (model-labelled): bad"


@pytest.mark.parametrize(
    ("grade_codes", "message"),
    [(["gggg"], "two or more"), (["gggg", "...."], "no grades"), (["gg..", "..gg"], "in two")],
    ids=["one_sheet", "blank_sheet", "disjoint_items"],
)
def test_agreement_rejects_sheets_without_overlap(create_sheet, grade_codes, message):
    with pytest.raises(InputError, match=message):
        agreement([create_sheet(str(number), codes) for number, codes in enumerate(grade_codes)])


def test_agreement_matches_keyless_sheet_by_id(run, write_sheet_file, tmp_path):
    manual_path = tmp_path / "luis.csv"
    manual_path.write_text("ID;Grade\n1-2;Bad\n007;REG\n2;Good\n1;good\n")
    result = run("corpus", "agreement", write_sheet_file("ana.xlsx", "ggrg"), manual_path, "--json")
    result = json.loads(result.stdout)
    assert (result["compared"], result["raw"]) == (4, 3 / 4)
    assert result["disputed"][0]["grades"] == {"ana": "good", "luis": "bad"}


def test_agreement_command_preserves_grades_in_dispute_sheet(run, write_sheet_file, tmp_path):
    sheets = write_sheet_file("ana.csv", "ggbr"), write_sheet_file("luis.csv", "ggbg")
    dispute_path = tmp_path / "settled.csv"
    result = run("corpus", "agreement", *sheets, "-o", dispute_path)
    assert "pair 1-2 hypothesis  ana: regular; luis: good" in result.stdout
    dispute_path.write_bytes(dispute_path.read_bytes().replace(b'dicen.",,', b'dicen.",regular,'))
    run("corpus", "agreement", *sheets, "-o", dispute_path)
    [entry] = read_sheet(dispute_path).entries
    assert (entry.grade, entry.extra) == ("regular", {"disputed": "ana: regular; luis: good"})


def test_write_dispute_sheet_lists_conflicting_grades(create_sheet, tmp_path):
    result = agreement([create_sheet("ana", "ggbr"), create_sheet("luis", "ggbg")])
    write_dispute_sheet(result.disputed, tmp_path / "disputes.csv")
    [entry] = read_sheet(tmp_path / "disputes.csv").entries
    assert (entry.item.id, entry.grade) == ("1-2", None)
    assert entry.extra == {"disputed": "ana: regular; luis: good"}


def test_agreement_command_rejects_repeated_paths(run, write_sheet_file):
    ana, luis = write_sheet_file("ana.csv", "ggbr"), write_sheet_file("luis.csv", "ggbg")
    assert "listed twice" in run("corpus", "agreement", ana, ana).stderr
    content = luis.read_bytes()
    assert run("corpus", "agreement", ana, luis, "-o", luis).exit_code == 2
    assert luis.read_bytes() == content
