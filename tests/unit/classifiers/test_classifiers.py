import numpy as np
import pytest
from scipy.stats import norm
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from xentail.classifiers import CLASSIFIERS, fit_classifier, load_classifier, mlp
from xentail.errors import InputError
from xentail.formats.model_file import ModelFile
from xentail.labels import THREE_WAY_LABELS, TWO_WAY_LABELS


def make_blobs(classes, deviation):
    generator = np.random.default_rng(0)
    labels = generator.integers(classes, size=300)
    values = np.eye(3)[labels] + generator.normal(0, deviation, (300, 3))
    return np.c_[values * [1, 100, 0.01] + 5, np.ones(300)], labels


def fit_model(name, values, classes):
    parameters = fit_classifier(name, values, classes, seed=0)
    parameters["features"] = list("abcd")[: values.shape[1]]
    return ModelFile(
        "wordnet", THREE_WAY_LABELS if classes.max() == 2 else TWO_WAY_LABELS, parameters, {}
    )


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("classes", [2, 3])
def test_fit_classifier_learns_with_mixed_scales_and_constant_feature(name, classes, monkeypatch):
    monkeypatch.setattr(mlp, "EPOCH_COUNT", 100)
    values, labels = make_blobs(classes, 0.2)
    model = fit_model(name, values, labels)
    scores = load_classifier(model)[1](values)
    assert (scores.argmax(axis=1) == labels).mean() > 0.97
    assert scores.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_fit_classifier_is_deterministic(name, monkeypatch):
    monkeypatch.setattr(mlp, "EPOCH_COUNT", 2)
    values, labels = make_blobs(3, 0.2)
    assert fit_model(name, values, labels) == fit_model(name, values, labels)


@pytest.mark.parametrize("classes", [2, 3])
def test_svm_agrees_with_libsvm(classes):
    values, labels = make_blobs(classes, 0.7)
    libsvm_labels = (
        make_pipeline(MinMaxScaler(), SVC(kernel="linear")).fit(values, labels).predict(values)
    )
    probabilities = load_classifier(fit_model("svm", values, labels))[1](values)
    assert (probabilities.argmax(axis=1) == libsvm_labels).mean() > 0.98
    assert probabilities.max(axis=1).mean() == pytest.approx(
        (libsvm_labels == labels).mean(), abs=0.05
    )


def test_bayes_matches_closed_form_posterior():
    # The precision is 2. The classes have means 1 and 4, and deviations 1 and a sixth of 2.
    model = fit_model("bayes", np.array([[0.0], [2], [4]]), np.array([0, 0, 1]))
    first = 3 / 5 * (norm.cdf(3, 1, 1) - norm.cdf(1, 1, 1))
    second = 2 / 5 * (norm.cdf(3, 4, 1 / 3) - norm.cdf(1, 4, 1 / 3))
    scores = load_classifier(model)[1](np.array([[2.4]]))
    assert scores[0, 0] == pytest.approx(first / (first + second))


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("invalid_value", [None, "x", [], [[1]], {}, float("nan")], ids=repr)
def test_load_classifier_rejects_invalid_parameter(name, invalid_value, monkeypatch):
    monkeypatch.setattr(mlp, "EPOCH_COUNT", 1)
    model = fit_model(name, *(array[:20] for array in make_blobs(3, 0.2)))
    for key in model.parameters:
        with pytest.raises(InputError, match=r"parameters\."):
            load_classifier(
                ModelFile("wordnet", THREE_WAY_LABELS, {**model.parameters, key: invalid_value}, {})
            )
