"""The real checkpoints."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from xentail import Judge
from xentail.resources.hardware import RuntimeConfig
from xentail.runtime import MULTILINGUAL_CHECKPOINT, NliCrossEncoder
from xentail.runtime.model_builder import load_samples

PAIRS = [
    ("El gato duerme en el sofá.", "An animal is asleep."),
    ("Der Zug fährt um neun Uhr ab.", "Le train est en retard."),
    ("她在图书馆工作了十年。", "She has never had a job."),
    (
        "La lluvia cayó toda la noche. " * 30 + "Por la mañana salió el sol.",
        "The morning was sunny.",
    ),
]
# What transformers 5.27 gives in fp32.
EXPECTED_PROBABILITIES = [
    [0.9954, 0.0044, 0.0002],
    [0.8052, 0.1415, 0.0533],
    [0.0001, 0.0002, 0.9997],
    [0.9760, 0.0220, 0.0020],
]
FILLER = "The committee met again and went through the minutes of its last meeting. " * 50


@pytest.fixture(scope="module")
def model():
    return NliCrossEncoder(MULTILINGUAL_CHECKPOINT, RuntimeConfig(threads=2))


def test_fp32_matches_transformers_probabilities():
    actual = NliCrossEncoder(MULTILINGUAL_CHECKPOINT, RuntimeConfig("fp32")).predict_probabilities(
        PAIRS
    )
    np.testing.assert_allclose(actual, EXPECTED_PROBABILITIES, atol=2e-4)


def test_int8_matches_transformers_labels(model):
    assert (
        model.predict_probabilities(PAIRS).argmax(axis=1).tolist()
        == np.argmax(EXPECTED_PROBABILITIES, axis=1).tolist()
    )


def test_default_models_pass_int8_validation():
    pytest.importorskip("onnxruntime")  # Without VNNI, OpenVINO is faster in fp32.
    assert all(",int8" in signature for signature in Judge().load_models())


def test_predict_is_invariant_to_batch_and_thread(model):
    pairs = [
        (text, hypothesis)
        for text, *hypotheses in load_samples("validation")
        for hypothesis in hypotheses
    ] + PAIRS
    random.Random(1).shuffle(pairs)
    batched = model.predict_probabilities(pairs)
    with ThreadPoolExecutor(3) as pool:
        unbatched = list(pool.map(lambda pair: model.predict_probabilities([pair])[0], pairs))
    np.testing.assert_allclose(unbatched, batched, atol=1e-6)
    one_thread = NliCrossEncoder(
        MULTILINGUAL_CHECKPOINT, RuntimeConfig(threads=1)
    ).predict_probabilities(pairs[::3])
    np.testing.assert_allclose(one_thread, batched[::3], atol=1e-6)


def test_predict_uses_end_of_long_premise(model):
    assert len(FILLER.split()) > model.manifest.max_sequence_length
    endings = "The bridge was closed on Monday.", "The bridge has never been closed."
    closed, opened = model.predict_probabilities(
        [(FILLER + end, "The bridge was closed.") for end in endings]
    )
    assert closed[0] > 5 * opened[0]


def test_predict_accepts_empty_batch(model):
    assert model.predict_probabilities([]).shape == (0, 3)


def test_predict_accepts_zero_width_text(model):
    assert model.predict_probabilities([("\u200b", "\x00")]).sum() == pytest.approx(1)
