"""Measures the baseline engines' accuracy on RTE-3, and compares their classifiers with WEKA's."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.arguments import create_parser
from benchmarks.baseline_sets import (
    LANGUAGE_SETTINGS,
    create_baseline_judge,
    read_rte3_rows,
    read_three_way_labels,
)
from benchmarks.weka_peer import predict_with_weka
from xentail.classifiers import CLASSIFIERS
from xentail.engines.baselines.engine import get_default_model_path
from xentail.evaluation.metrics import compute_metrics
from xentail.formats.model_file import read_model
from xentail.training.feature_files import write_features
from xentail.training.fitting import build_cross_validation_report, fit, predict
from xentail.training.table import FeatureTable, extract_features

# The language setting in which each engine's paper evaluates it.
PUBLISHED_SETTINGS = {"wordnet": "Spanish hypotheses", "lexical": "Italian"}


def format_accuracy(table: FeatureTable, predictions: Sequence[str]) -> str:
    metrics = compute_metrics(table.labels, predictions)
    lower, upper = metrics.interval
    return f"{100 * metrics.accuracy:.1f} ({100 * lower:.1f} to {100 * upper:.1f})"


def compare_with_weka(dev_table: FeatureTable, test_table: FeatureTable) -> None:
    print("| classifier | dev, 10 folds | test | WEKA on test | agreement |")
    with tempfile.TemporaryDirectory() as directory:
        dev_path, test_path = Path(directory, "dev.arff"), Path(directory, "test.arff")
        write_features(dev_table, dev_path)
        write_features(test_table, test_path)
        for classifier in CLASSIFIERS:
            predictions = predict(fit(dev_table, classifier), test_table)
            weka_predictions = predict_with_weka(classifier, dev_path, test_path)
            dev_accuracy = build_cross_validation_report(dev_table, classifier)["accuracy"]
            print(
                f"| {classifier} | {100 * dev_accuracy:.1f} "
                f"| {format_accuracy(test_table, predictions)} "
                f"| {100 * compute_metrics(test_table.labels, weka_predictions).accuracy:.1f} "
                f"| {compute_metrics(predictions, weka_predictions).accuracy:.1%} |"
            )


def evaluate_engine(engine: str, data_directory: Path) -> None:
    judge, published_setting = create_baseline_judge(engine), PUBLISHED_SETTINGS[engine]
    test_rows = {
        setting: read_rte3_rows(data_directory, setting, "test", judge)
        for setting in LANGUAGE_SETTINGS
    }
    test_tables = {setting: extract_features(rows, judge) for setting, rows in test_rows.items()}
    print(f"\n{engine}, fitted and tested on {published_setting}, two-way")
    dev_rows = read_rte3_rows(data_directory, published_setting, "dev", judge)
    compare_with_weka(extract_features(dev_rows, judge), test_tables[published_setting])
    print(f"\n{engine}'s default models\n| test | two-way | three-way |")
    for setting, two_way_table in test_tables.items():
        labels = read_three_way_labels(data_directory, test_rows[setting], "test")
        cells = []
        for label_count, table in (2, two_way_table), (3, two_way_table.with_labels(labels)):
            model = read_model(get_default_model_path(engine, label_count))
            cells.append(format_accuracy(table, predict(model, table)))
        print(f"| {setting} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    data_directory = create_parser(__doc__).parse_args().data_directory
    for engine in PUBLISHED_SETTINGS:
        evaluate_engine(engine, data_directory)


if __name__ == "__main__":
    main()
