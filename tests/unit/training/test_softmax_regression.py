import numpy as np
import pytest

from xentail.engines.fused.cascade import softmax
from xentail.training.softmax_regression import fit_softmax


def test_fit_softmax_recovers_weights_from_partial_labels():
    generator = np.random.default_rng(0)
    inputs, true_weights = (
        generator.normal(size=(6000, 2)),
        np.array([[1.0, -1.0, 0.0], [-0.5, -0.5, 1.0]]),
    )
    labels = (softmax(inputs @ true_weights).cumsum(axis=1) < generator.random((6000, 1))).sum(
        axis=1
    )
    label_masks = np.eye(3, dtype=bool)[labels]
    label_masks[::2, 1:] = (labels[::2] > 0)[:, None]  # half of the rows are two-way
    fitted_weights = fit_softmax(inputs, label_masks, np.ones(6000), np.zeros((2, 3)), np.ones(2))
    assert fitted_weights == pytest.approx(true_weights, abs=0.1)


def test_fit_softmax_dual_form_matches_primal_form():
    generator = np.random.default_rng(1)
    inputs, label_masks = (
        generator.normal(size=(20, 30)),
        np.eye(3, dtype=bool)[generator.integers(3, size=20)],
    )
    weights, regularization = (
        generator.random(20),
        (generator.normal(size=(30, 3)), 1 + generator.random(30)),
    )
    dual_weights = fit_softmax(inputs, label_masks, weights, *regularization)
    duplicated_data = np.tile(inputs, (2, 1)), np.tile(label_masks, (2, 1)), np.tile(weights / 2, 2)
    assert dual_weights == pytest.approx(fit_softmax(*duplicated_data, *regularization), abs=1e-8)
