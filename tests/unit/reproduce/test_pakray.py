import pytest

from xentail.errors import InputError
from xentail.evaluation.metrics import compute_metrics
from xentail.reproduce import pakray

YES, NO = "entailment", "no_entailment"


def test_build_score_rows_reproduces_table_4_from_published_counts():
    gold = [YES] * (189 + 11) + [NO] * (125 + 75)
    predicted = [YES] * 189 + [NO] * 11 + [YES] * 125 + [NO] * 75
    metrics = compute_metrics(gold, predicted)
    table = pakray.build_score_rows("lexical", metrics, pakray.PUBLISHED_SCORES["test"])
    assert metrics.accuracy == 264 / 400
    assert {name: [str(metric) for metric in row.values()] for name, row in table.items()} == {
        "lexical, YES": ["0.602 (0.602)", "0.945 (0.945)", "0.735 (0.735)"],
        "lexical, NO": ["0.872 (0.872)", "0.375 (0.375)", "0.524 (0.524)"],
        "lexical, weighted": ["0.737 (0.737)", "0.660 (0.660)", "0.630 (0.630)"],
    }


def test_run_experiments_rejects_ambiguous_test_file(tmp_path):
    (tmp_path / "EVALITA-2009").mkdir()
    for name in "dev.xml", "test.xml", "test_gold.xml":
        (tmp_path / "EVALITA-2009" / name).touch()
    with pytest.raises(InputError, match=r"2 XML files with 'test'.*set dev and test"):
        pakray.run_experiments(tmp_path)
