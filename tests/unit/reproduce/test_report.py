from xentail.reproduce.report import Metric, Table


def test_format_lines_aligns_columns_and_marks_missing_cells():
    rows = {"[b]svm": {"dev": Metric(61.5, 60), "test": Metric(7, None, "d")}, "mlp": {}}
    assert Table("Table 1", "Accuracy", rows).format_lines() == [
        "Table 1. Accuracy",
        "        dev            test",
        "[b]svm  61.50 (60.00)  7",
        "mlp     -              -",
    ]
