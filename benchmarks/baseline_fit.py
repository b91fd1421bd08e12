"""Refits the baseline engines' default models.

They are fitted on RTE-3 dev in all three language settings, to cover original and translated text.
"""

from dataclasses import replace

from benchmarks.arguments import create_parser
from benchmarks.baseline_sets import (
    LANGUAGE_SETTINGS,
    create_baseline_judge,
    read_rte3_rows,
    read_three_way_labels,
)
from xentail.engines.baselines.engine import get_default_model_path
from xentail.engines.registry import get_feature_engine_specs
from xentail.formats.model_file import write_model
from xentail.training.fitting import build_cross_validation_report, fit
from xentail.training.table import extract_features, get_feature_signature, merge_tables


def main() -> None:
    data_directory = create_parser(__doc__).parse_args().data_directory
    for spec in get_feature_engine_specs():
        engine, classifier = spec.name, spec.default_classifier
        judge = create_baseline_judge(engine)
        two_way_tables, three_way_tables = [], []
        for setting in LANGUAGE_SETTINGS:
            rows = read_rte3_rows(data_directory, setting, "dev", judge)
            table = extract_features(rows, judge)
            two_way_tables.append(table)
            labels = read_three_way_labels(data_directory, rows, "dev")
            three_way_tables.append(table.with_labels(labels))
        for label_count, tables in (2, two_way_tables), (3, three_way_tables):
            table = merge_tables(tables)
            model = fit(table, classifier)
            report = build_cross_validation_report(table, classifier)
            provenance = model.provenance | {
                "corpora": [f"RTE-3 dev, {setting}" for setting in LANGUAGE_SETTINGS],
                "command": "python -m benchmarks.baseline_fit",
                "features": get_feature_signature(judge),
                "cross_validation": report,
            }
            path = get_default_model_path(engine, label_count)
            write_model(path, replace(model, provenance=provenance))
            print(f"{engine}, {label_count}-way: {report['accuracy']:.1%}")


if __name__ == "__main__":
    main()
