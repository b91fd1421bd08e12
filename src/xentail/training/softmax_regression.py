"""Multinomial logistic regression with partial labels."""

from collections.abc import Callable

import numpy as np

from xentail.engines.fused.cascade import softmax

_STEP_COUNT = 80


def fit_softmax(
    inputs: np.ndarray,
    label_masks: np.ndarray,
    sample_weights: np.ndarray,
    prior: np.ndarray,
    penalties: np.ndarray,
) -> np.ndarray:
    """Fit the weight matrix by L2-regularized maximum likelihood.

    The optimizer is Newton's method with Nesterov momentum and Böhning's constant bound on the
    Hessian, so that only one matrix is inverted.

    Args:
        inputs: A matrix of shape `(examples, features)`.
        label_masks: The labels that each example may have. "no_entailment" allows both neutral
            and contradiction, so it does not affect their ratio.
        sample_weights: A weight for each example. Zero excludes the example.
        prior: The matrix that the weights are regularized towards.
        penalties: The L2 penalty of each feature.

    Returns:
        A matrix of shape `(features, labels)`.
    """
    inputs, label_masks, sample_weights = (
        inputs[sample_weights > 0],
        label_masks[sample_weights > 0],
        sample_weights[sample_weights > 0, None],
    )
    prior_logits = inputs @ prior

    def compute_residuals(logit_change: np.ndarray) -> np.ndarray:
        logits = prior_logits + logit_change
        return sample_weights * (softmax(logits) - softmax(np.where(label_masks, logits, -np.inf)))

    if len(inputs) >= len(penalties):
        inverse = np.linalg.inv(inputs.T @ (inputs * sample_weights / 2) + np.diag(penalties))
        return prior + _minimize_with_momentum(
            lambda point: (
                inverse
                @ (inputs.T @ compute_residuals(inputs @ point) + penalties[:, None] * point)
            ),
            prior.shape,
        )
    # With fewer examples than features, the same iteration is cheaper in the dual form.
    scaled_inputs = inputs / penalties
    kernel = scaled_inputs @ inputs.T
    inverse = np.linalg.inv(kernel * sample_weights / 2 + np.eye(len(inputs)))
    return prior + scaled_inputs.T @ _minimize_with_momentum(
        lambda point: inverse @ (compute_residuals(kernel @ point) + point), label_masks.shape
    )


def _minimize_with_momentum(
    compute_step: Callable[[np.ndarray], np.ndarray], shape: tuple[int, ...]
) -> np.ndarray:
    point = lookahead = np.zeros(shape)
    for step in range(_STEP_COUNT):
        previous_point, point = point, lookahead - compute_step(lookahead)
        lookahead = point + step / (step + 3) * (point - previous_point)
    return point
