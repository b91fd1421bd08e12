"""A multilayer perceptron with one sigmoid hidden layer and WEKA's default hyperparameters."""

import warnings
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from xentail.classifiers import Scorer
from xentail.formats.model_file import parse_array

EPOCH_COUNT = 500
# WEKA uses a batch size of 1, which would take minutes in Python.
UPDATES_PER_EPOCH = 8


def fit_parameters(
    features: np.ndarray, class_indices: np.ndarray, seed: int
) -> dict[str, np.ndarray]:
    """Train the network, and fold the feature scaling into its hidden layer."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import MinMaxScaler

    scaler = MinMaxScaler((-1, 1)).fit(features)
    network = MLPClassifier(
        hidden_layer_sizes=(features.shape[1] + class_indices.max() + 1) // 2,
        activation="logistic",
        solver="sgd",
        alpha=0,
        batch_size=-(-len(features) // UPDATES_PER_EPOCH),
        learning_rate_init=0.3,
        momentum=0.2,
        nesterovs_momentum=False,
        max_iter=EPOCH_COUNT,
        n_iter_no_change=EPOCH_COUNT,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(scaler.transform(features), class_indices)
    (hidden_weights, output_weights), (hidden_biases, output_biases) = (
        network.coefs_,
        network.intercepts_,
    )
    if len(output_biases) == 1:  # a binary network has one output, for class 1
        output_weights = np.pad(output_weights, ((0, 0), (1, 0)))
        output_biases = np.pad(output_biases, (1, 0))
    return {
        "hidden_weights": scaler.scale_[:, None] * hidden_weights,
        "hidden_biases": scaler.min_ @ hidden_weights + hidden_biases,
        "output_weights": output_weights,
        "output_biases": output_biases,
    }


def create_scorer(parameters: dict[str, Any], feature_count: int, class_count: int) -> Scorer:
    """Validate the stored `parameters`, and return the function that predicts with them."""
    hidden_weights = parse_array(parameters, "hidden_weights", feature_count, None)
    hidden_biases = parse_array(parameters, "hidden_biases", hidden_weights.shape[1])
    output_weights = parse_array(parameters, "output_weights", hidden_weights.shape[1], class_count)
    output_biases = parse_array(parameters, "output_biases", class_count)

    def predict_probabilities(features: np.ndarray) -> np.ndarray:
        return softmax(
            expit(features @ hidden_weights + hidden_biases) @ output_weights + output_biases,
            axis=1,
        )

    return predict_probabilities
