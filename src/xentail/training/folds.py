"""Stratified, grouped k-fold cross-validation."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from xentail.errors import InputError
from xentail.formats import Row
from xentail.formats.columns import get_nested_value
from xentail.formats.records import format_cell


def get_source_id(row: Row) -> str:
    """Return the ID of the pair that corpus expansion derived `row` from, or "" if none."""
    return format_cell(get_nested_value(row.fields, "source_id")).strip()


def assign_folds(
    labels: Sequence[Hashable], groups: Sequence[Hashable], fold_count: int, seed: int = 0
) -> np.ndarray:
    """Assign rows to stratified folds, keeping each group in one fold.

    Args:
        labels: Each row's label.
        groups: Each row's group.
        fold_count: The number of folds.
        seed: The random seed.

    Returns:
        Each row's fold index.

    Raises:
        InputError: If `fold_count` is below 2 or exceeds the number of groups.
    """
    label_by_group = dict(zip(groups, labels, strict=True))
    if not 2 <= fold_count <= len(label_by_group):
        raise InputError(
            f"cannot make {fold_count} folds from {len(label_by_group)} independent pairs: "
            "folds must be at least 2, and at most the number of independent pairs"
        )
    distinct_groups = list(label_by_group)
    shuffled_groups = [
        distinct_groups[index]
        for index in np.random.default_rng(seed).permutation(len(distinct_groups))
    ]
    shuffled_groups.sort(key=lambda group: str(label_by_group[group]))
    fold_by_group = {group: index % fold_count for index, group in enumerate(shuffled_groups)}
    return np.array([fold_by_group[group] for group in groups])


def predict_out_of_fold(
    fold_indices: np.ndarray, fit_and_predict: Callable[[np.ndarray, np.ndarray], Sequence[str]]
) -> list[str]:
    """Predict each row's label with a model that is trained on the other folds.

    Args:
        fold_indices: Each row's fold index.
        fit_and_predict: Takes the training and test row indices, and returns the test labels.

    Returns:
        The predicted label of each row.
    """
    predicted_labels = np.empty(len(fold_indices), object)
    for fold_index in np.unique(fold_indices):
        is_test = fold_indices == fold_index
        train_indices, test_indices = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        predicted_labels[test_indices] = fit_and_predict(train_indices, test_indices)
    return predicted_labels.tolist()
