"""The fused kernels and CUDA graphs. These run only where there is an NVIDIA GPU."""

import numpy as np
import pytest
import torch

from xentail.resources.hardware import RuntimeConfig
from xentail.runtime import MULTILINGUAL_CHECKPOINT, NliCrossEncoder, SentenceEncoder
from xentail.runtime.model_builder import load_samples

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")

FP16_CONFIG, FP32_CONFIG = RuntimeConfig(device="cuda"), RuntimeConfig("fp32", device="cuda")
PAIRS = [(premise, hypotheses[0]) for premise, *hypotheses in load_samples("validation")]


def test_cross_encoder_matches_fp32_alone_and_in_batch():
    expected = NliCrossEncoder(MULTILINGUAL_CHECKPOINT, FP32_CONFIG).predict_probabilities(PAIRS)
    model = NliCrossEncoder(MULTILINGUAL_CHECKPOINT, FP16_CONFIG)
    np.testing.assert_allclose(model.predict_probabilities(PAIRS), expected, atol=0.01)
    single_results = [model.predict_probabilities([pair])[0] for pair in PAIRS]
    np.testing.assert_allclose(single_results, expected, atol=0.01)
    assert model.get_signature().endswith(",fp16,cuda")


@pytest.mark.parametrize("text_count", [1, len(PAIRS)])
def test_sentence_encoder_matches_fp32(text_count):
    texts = [premise for premise, _ in PAIRS[:text_count]]
    results = (SentenceEncoder(config).encode(texts) for config in (FP16_CONFIG, FP32_CONFIG))
    for actual, expected in zip(*results, strict=True):
        assert actual.vector @ expected.vector > 0.999
