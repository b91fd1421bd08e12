"""A one-vs-one linear SVM with the default hyperparameters of WEKA's SMO."""

import warnings
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import log_expit, softmax

from xentail.classifiers import Scorer
from xentail.formats.model_file import parse_array


def fit_parameters(
    features: np.ndarray, class_indices: np.ndarray, seed: int
) -> dict[str, np.ndarray]:
    """Train an SVM for each class pair, and fold scaling and calibration into its weights."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.svm import LinearSVC

    scale = MinMaxScaler().fit(features).scale_
    weights, biases = [], []
    for first, second in combinations(range(class_indices.max() + 1), 2):
        row_mask = np.isin(class_indices, (first, second))
        is_first = class_indices[row_mask] == first
        # liblinear takes linear time where SMO takes quadratic, but it penalizes the bias.
        # Centering the rows and scaling the intercept make that penalty negligible.
        mean = features[row_mask].mean(axis=0)
        inputs = (features[row_mask] - mean) * scale
        classifier = LinearSVC(
            C=1,
            loss="hinge",
            tol=1e-3,
            intercept_scaling=3,
            max_iter=10_000,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            classifier.fit(inputs, is_first)
        slope = _fit_platt_slope(classifier.decision_function(inputs), is_first)
        weights.append(slope * classifier.coef_[0] * scale)
        biases.append(slope * classifier.intercept_[0] - weights[-1] @ mean)
    return {"weights": np.array(weights), "biases": np.array(biases)}


def create_scorer(parameters: dict[str, Any], feature_count: int, class_count: int) -> Scorer:
    """Validate the stored `parameters`, and return the function that predicts with them."""
    class_pairs = list(combinations(range(class_count), 2))
    weights = parse_array(parameters, "weights", len(class_pairs), feature_count)
    biases = parse_array(parameters, "biases", len(class_pairs))

    def predict_probabilities(features: np.ndarray) -> np.ndarray:
        # Price's pairwise coupling: P(class) is proportional to 1 / (1 + sum of opposing odds).
        log_odds = features @ weights.T + biases
        pairwise_log_odds = np.zeros((len(features), class_count, class_count))
        for pair_index, (first, second) in enumerate(class_pairs):
            pairwise_log_odds[:, first, second] = -log_odds[:, pair_index]
            pairwise_log_odds[:, second, first] = log_odds[:, pair_index]
        return softmax(-np.logaddexp.reduce(pairwise_log_odds, axis=2), axis=1)

    return predict_probabilities


def _fit_platt_slope(margins: np.ndarray, is_first: np.ndarray) -> float:
    """Fit Platt scaling without an intercept, which preserves the decision boundary."""
    from scipy.optimize import minimize_scalar

    signed_margins = np.where(is_first, margins, -margins)
    target = 1 - 1 / (len(signed_margins) + 2)  # smoothed, so separable data has a finite slope

    def compute_loss(slope: float) -> float:
        return -np.mean(
            target * log_expit(slope * signed_margins)
            + (1 - target) * log_expit(-slope * signed_margins)
        )

    return minimize_scalar(compute_loss, bounds=(0.01, 100), method="bounded").x
