"""Gaussian naive Bayes with WEKA's estimator.

Unlike the standard estimator, it integrates the density over each feature's precision. This matters
for a feature with few distinct values, such as the named entity match ratio.
"""

from typing import Any

import numpy as np
from scipy.special import ndtr, softmax

from xentail.classifiers import Scorer
from xentail.errors import InputError
from xentail.formats.model_file import parse_array

DEFAULT_PRECISION = 0.01
MIN_LIKELIHOOD = 1e-75


def fit_parameters(
    features: np.ndarray, class_indices: np.ndarray, seed: int
) -> dict[str, np.ndarray]:
    """Estimate the class priors, and a Gaussian for each class and feature. `seed` is unused."""
    precisions = np.array([_estimate_precision(column) for column in features.T])
    rounded = _round_to_precision(features, precisions)
    class_counts = np.bincount(class_indices)
    rows_by_class = [
        rounded[class_indices == class_index] for class_index in range(len(class_counts))
    ]
    return {
        "priors": (class_counts + 1) / (class_counts + 1).sum(),
        "precisions": precisions,
        "means": np.array([rows.mean(axis=0) for rows in rows_by_class]),
        "deviations": np.maximum([rows.std(axis=0) for rows in rows_by_class], precisions / 6),
    }


def create_scorer(parameters: dict[str, Any], feature_count: int, class_count: int) -> Scorer:
    """Validate the stored `parameters`, and return the function that predicts with them."""
    priors = parse_array(parameters, "priors", class_count)
    precisions = parse_array(parameters, "precisions", feature_count)
    means = parse_array(parameters, "means", class_count, feature_count)
    deviations = parse_array(parameters, "deviations", class_count, feature_count)
    if any((array <= 0).any() for array in (priors, precisions, deviations)):
        raise InputError("parameters.priors, precisions and deviations must be positive")

    def predict_probabilities(features: np.ndarray) -> np.ndarray:
        distances = np.abs(_round_to_precision(features, precisions)[:, None] - means)
        # Use the lower tail: far from the mean, the upper tail's CDF rounds to 1.
        mass = ndtr((precisions / 2 - distances) / deviations) - ndtr(
            (-precisions / 2 - distances) / deviations
        )
        likelihoods = np.maximum(mass, MIN_LIKELIHOOD)
        return softmax(np.log(priors) + np.log(likelihoods).sum(axis=2), axis=1)

    return predict_probabilities


def _estimate_precision(column: np.ndarray) -> float:
    gaps = np.diff(np.unique(column))
    return gaps.mean() if len(gaps) else DEFAULT_PRECISION


def _round_to_precision(features: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    return np.rint(features / precisions) * precisions
