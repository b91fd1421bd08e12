"""The GPU's back end, run on the CPU, against the ONNX graphs of real checkpoints."""

from functools import partial

import numpy as np
import pytest

from xentail.resources.hardware import RuntimeConfig
from xentail.runtime import MULTILINGUAL_CHECKPOINT, NliCrossEncoder, SentenceEncoder
from xentail.runtime.backends import pytorch

PAIRS = [
    ("El gato duerme en el sofá.", "An animal is asleep."),
    ("Der Zug fährt um neun Uhr ab.", "Le train est en retard."),
    ("La lluvia cayó toda la noche. " * 30 + "Luego salió el sol.", "The morning was sunny."),
]
GRAPH_CONFIG, TORCH_CONFIG = RuntimeConfig("fp32"), RuntimeConfig("fp32", device="cuda")


@pytest.fixture(autouse=True)
def use_cpu_as_gpu(monkeypatch):
    monkeypatch.setattr(pytorch, "require_gpu", lambda: None)
    monkeypatch.setattr(pytorch, "TorchSession", partial(pytorch.TorchSession, device="cpu"))


def test_cross_encoder_matches_onnx_graph():
    expected = NliCrossEncoder(MULTILINGUAL_CHECKPOINT, GRAPH_CONFIG).predict_outputs(PAIRS)
    actual = NliCrossEncoder(MULTILINGUAL_CHECKPOINT, TORCH_CONFIG).predict_outputs(PAIRS)
    np.testing.assert_allclose(actual.log_probabilities, expected.log_probabilities, atol=1e-3)
    np.testing.assert_allclose(actual.pooled_states, expected.pooled_states, atol=1e-3)


def test_sentence_encoder_matches_onnx_graph():
    texts = [text for pair in PAIRS for text in pair]
    results = (SentenceEncoder(config).encode(texts) for config in (TORCH_CONFIG, GRAPH_CONFIG))
    for actual, expected in zip(*results, strict=True):
        np.testing.assert_allclose(actual.vector, expected.vector, atol=1e-4)
        np.testing.assert_allclose(actual.word_vectors, expected.word_vectors, atol=5e-3)
