"""Training, prediction and cross-validation of the baseline classifiers on feature tables."""

from collections import Counter
from typing import Any

import numpy as np

from xentail import __version__
from xentail.classifiers import fit_classifier, load_classifier
from xentail.errors import InputError
from xentail.evaluation.metrics import compute_metrics
from xentail.formats.model_file import ModelFile
from xentail.labels import THREE_WAY_LABELS
from xentail.training.folds import assign_folds, predict_out_of_fold
from xentail.training.table import FeatureTable

DEFAULT_FOLD_COUNT = 10


def fit(table: FeatureTable, classifier: str, seed: int = 0) -> ModelFile:
    """Train a classifier.

    Args:
        table: The labeled feature vectors.
        classifier: "svm", "mlp" or "bayes".
        seed: The random seed.

    Returns:
        A three-way model if all labels are three-way, and otherwise a two-way model.

    Raises:
        InputError: If a row has no label, or a label has no row.
    """
    return _fit_model(_validate_training_table(table), table.label_set, classifier, seed)


def predict(model: ModelFile, table: FeatureTable) -> list[str]:
    """Predict the label of each row.

    Args:
        model: A model from `fit`.
        table: A table that includes the model's features, in any order.

    Returns:
        The most probable label of each row.

    Raises:
        InputError: If `table` lacks a feature of `model`.
    """
    feature_names, scorer = load_classifier(model)
    return [
        model.labels[label_index]
        for label_index in scorer(table.select_features(*feature_names).values).argmax(axis=1)
    ]


def cross_validate(
    table: FeatureTable, classifier: str, folds: int = DEFAULT_FOLD_COUNT, seed: int = 0
) -> list[str]:
    """Run stratified, grouped k-fold cross-validation.

    Args:
        table: The labeled feature vectors.
        classifier: "svm", "mlp" or "bayes".
        folds: The number of folds.
        seed: The random seed.

    Returns:
        Each row's label, predicted by a model that was trained without the row's group.

    Raises:
        InputError: If a row has no label, or there are too few rows for `folds`.
    """
    table = _validate_training_table(table)

    def fit_and_predict(train_indices: np.ndarray, test_indices: np.ndarray) -> list[str]:
        train_table = table.select_rows(train_indices)
        if missing_labels := set(table.label_set) - set(train_table.labels):
            raise InputError(
                f"too few pairs are labeled {min(missing_labels)} to cross-validate: add more, "
                "or set folds to 0"
            )
        model = _fit_model(train_table, table.label_set, classifier, seed)
        return predict(model, table.select_rows(test_indices))

    fold_indices = assign_folds(table.labels, table.groups, folds, seed)
    return predict_out_of_fold(fold_indices, fit_and_predict)


def build_cross_validation_report(
    table: FeatureTable, classifier: str, folds: int = DEFAULT_FOLD_COUNT, seed: int = 0
) -> dict[str, Any]:
    """Run `cross_validate`, and return its metrics in the format of a model's provenance."""
    table = _validate_training_table(table)
    predicted_labels = cross_validate(table, classifier, folds, seed)
    metrics = compute_metrics(list(map(str, table.labels)), predicted_labels, table.label_set)
    return {
        "folds": folds,
        "accuracy": metrics.accuracy,
        "interval": list(metrics.interval),
        "confusion": metrics.confusion,
    }


def _validate_training_table(table: FeatureTable) -> FeatureTable:
    if None in table.labels:
        raise InputError(f"pair {table.ids[table.labels.index(None)]} has no label")
    is_three_way = table.label_set == THREE_WAY_LABELS
    table = table if is_three_way else table.to_two_way()
    for label in table.label_set:
        if label not in table.labels:
            hint = ": set labels to 2" if is_three_way and label != "entailment" else ""
            raise InputError(f"no pair is labeled {label}, so it cannot be learned{hint}")
    return table


def _fit_model(
    table: FeatureTable, labels: tuple[str, ...], classifier: str, seed: int
) -> ModelFile:
    class_indices = np.array([labels.index(str(label)) for label in table.labels])
    parameters = fit_classifier(classifier, table.values, class_indices, seed)
    label_counts = Counter(table.labels)
    return ModelFile(
        table.engine,
        labels,
        {"features": list(table.names), **parameters},
        {
            "xentail": __version__,
            "seed": seed,
            "pairs": {name: label_counts[name] for name in labels},
        },
    )
