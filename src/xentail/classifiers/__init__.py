"""The baselines' classifiers. Their parameters are plain arrays that a model file can store."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from xentail.errors import InputError, validate_choice

if TYPE_CHECKING:
    import numpy as np

    from xentail.formats.model_file import ModelFile

# Each module defines `fit_parameters` and `create_scorer`, and is imported on first use.
CLASSIFIERS = {
    "svm": "xentail.classifiers.svm",
    "mlp": "xentail.classifiers.mlp",
    "bayes": "xentail.classifiers.bayes",
}

type Scorer = Callable[[np.ndarray], np.ndarray]
"""Maps a feature matrix to a matrix of class probabilities."""


def fit_classifier(
    name: str, features: np.ndarray, class_indices: np.ndarray, seed: int
) -> dict[str, Any]:
    """Train a classifier.

    Args:
        name: One of `CLASSIFIERS`.
        features: A matrix of shape `(examples, features)`.
        class_indices: Each example's class. Every index from 0 to the maximum must occur.
        seed: The random seed.

    Returns:
        The JSON-serializable parameters.

    Raises:
        InputError: If `name` is unknown.
    """
    validate_choice("classifier", name, CLASSIFIERS)
    arrays = resolve_name(CLASSIFIERS[name]).fit_parameters(features, class_indices, seed)
    return {"classifier": name, **{key: array.tolist() for key, array in arrays.items()}}


def load_classifier(model: ModelFile) -> tuple[tuple[str, ...], Scorer]:
    """Load the classifier of a model file.

    Args:
        model: The model file.

    Returns:
        The names of the classifier's input features in order, and its scoring function.

    Raises:
        InputError: If a parameter is missing or invalid.
    """
    match model.parameters:
        case {"classifier": str(name), "features": [*feature_names]} if name in CLASSIFIERS:
            module = resolve_name(CLASSIFIERS[name])
            scorer = module.create_scorer(model.parameters, len(feature_names), len(model.labels))
            return tuple(map(str, feature_names)), scorer
    raise InputError("parameters.classifier or parameters.features is missing or invalid")
