"""Neural inference: checkpoints are converted to ONNX graphs, which run without torch."""

from xentail.runtime.cross_encoder import MULTILINGUAL_CHECKPOINT, ModelOutput, NliCrossEncoder
from xentail.runtime.sentence_encoder import SentenceEmbedding, SentenceEncoder

__all__ = [
    "MULTILINGUAL_CHECKPOINT",
    "ModelOutput",
    "NliCrossEncoder",
    "SentenceEmbedding",
    "SentenceEncoder",
]
