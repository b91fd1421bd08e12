import json

import pytest

from xentail.config import JudgeConfig
from xentail.formats import write_records
from xentail.reproduce import castillo, castillo_datasets
from xentail.reproduce.castillo_datasets import SplitInputs, build_datasets


def write_grades(path, **grades_by_id):
    write_records(
        (
            {"id": number, "grade": grades_by_id.get(f"p{number}", "good")}
            for number in range(1, 31)
        ),
        path,
    )
    return path


@pytest.fixture(scope="module")
def report(run, data_directory):
    arguments = "--data", data_directory, "--translator", "apertium", "--no-cache", "--json"
    return json.loads(run("reproduce", "castillo", *arguments).stdout)


def get_table_rows(report, name):
    return next(table["rows"] for table in report["tables"] if table["name"] == name)


@pytest.mark.parametrize(("table", "best_accuracy"), [("Table II", 63.5), ("Table III", 60.28)])
def test_report_has_cell_for_each_dataset_and_classifier(report, table, best_accuracy):
    rows = get_table_rows(report, table)
    cells = [cell for row in rows.values() for cell in row.values() if cell["published"]]
    assert (len(cells), max(cell["published"] for cell in cells)) == (6 * 2 * 2, best_accuracy)
    assert rows["RTE3-4C+RTE4-4C"]["full SVM"]["ours"] >= 90
    assert list(rows["fused"]) == ["full MLP", "full SVM"]
    assert rows["fused"]["full SVM"]["ours"] == 100


def test_report_lists_sizes_and_substitutions(report):
    sizes = {name: row["pairs"] for name, row in get_table_rows(report, "Sizes").items()}
    assert [size["published"] for size in sizes.values()] == [542, 704, 800, 800, 558, 2974, 3630]
    assert sizes["RTE3_DS_ENtoSP"]["ours"] == 30 < sizes["RTE3-4C"]["ours"] <= 4 * 30
    assert "grades are model-labelled" in " ".join(report["substitutions"])
    assert len(get_table_rows(report, "Expansion")) == 2 * 2 * 2


def test_build_datasets_uses_supplied_translations_and_grades(data_directory, judge, tmp_path):
    spanish = tmp_path / "es.csv"
    write_records(
        ({"id": number, "text": "x", "hypothesis": f"Frase {number}."} for number in range(1, 31)),
        spanish,
    )
    sheets = [
        write_grades(tmp_path / "annotator1.csv", p1="bad", p2="regular", p3="regular"),
        write_grades(tmp_path / "annotator2.csv", p1="bad", p2="regular"),
        write_grades(tmp_path / "annotator3.csv"),
    ]
    datasets = build_datasets(
        data_directory, SplitInputs(grades=sheets), SplitInputs(spanish, sheets), judge
    )
    sizes = {name: len(rows) for name, rows in datasets.rows.items()}
    assert (sizes[castillo_datasets.GOOD_REGULAR], sizes[castillo_datasets.GOOD]) == (
        29,
        28,
    )  # majority
    assert sizes[castillo_datasets.GOOD_TEST] == 27  # unanimity
    third_row = datasets.rows[castillo_datasets.TEST][2]
    assert (third_row.pair.hypothesis, third_row.pair.hypothesis_lang) == ("Frase 3.", "es")
    assert (third_row.label, third_row.fields["two_way_label"]) == (
        "contradiction",
        "no_entailment",
    )
    assert "model-labelled" not in " ".join(datasets.substitutions)
    assert {row.pair.hypothesis_lang for row in datasets.rows[castillo_datasets.EXPANDED]} == {"en"}


def test_run_experiments_scores_fused_on_annotator_graded_test_set(data_directory, tmp_path):
    inputs = SplitInputs(grades=[write_grades(tmp_path / "annotator1.csv", p1="bad")])
    report = castillo.run_experiments(
        data_directory,
        dev=inputs,
        test=inputs,
        config=JudgeConfig(translator="apertium", cache=False),
    )
    assert "Good SVM" in report.tables[1].rows["fused"]
    assert "(63.50)" in str(report)
