"""The MiniLM sentence encoder, a BERT model, as the source of a build."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from xentail.resources.hub import fetch_model
from xentail.runtime.architectures.layers import LinearLayerWriter, PackedLayout
from xentail.runtime.onnx_writer import OnnxWriter
from xentail.runtime.tokenizers import SentenceTokenizer

WEIGHTS_FILE, VOCABULARY_FILE = "model.safetensors", "sentencepiece.bpe.model"
LAYER_COUNT, HEAD_COUNT, HIDDEN_SIZE = 12, 12, 384
EPSILON = 1e-12
# The minimum mean cosine similarity between int8's and fp32's token states.
MIN_MEAN_SIMILARITY = 0.98


class BertSource:
    """Downloads the checkpoint `name` at `revision`, and implements `ModelSource` for it."""

    validation_output = "states"
    max_sequence_length = SentenceTokenizer.MAX_SEQUENCE_LENGTH

    def __init__(self, name: str, revision: str | None) -> None:
        self.name = name
        self.labels: list[str] = []
        self._directory = fetch_model(name, (WEIGHTS_FILE, VOCABULARY_FILE), revision)
        self._tensors = load_file(self._directory / WEIGHTS_FILE)

    def get_revision(self) -> str:
        """Return the commit hash."""
        return self._directory.name

    def write_tokenizer(self, path: Path) -> None:
        """Copy the SentencePiece model to `path`."""
        shutil.copyfile(self._directory / VOCABULARY_FILE, path)

    def read_embeddings(self) -> np.ndarray:
        """Return the word embedding table in float16."""
        return self._tensors["embeddings.word_embeddings.weight"].astype(np.float16)

    def export_weights(self) -> dict[str, np.ndarray]:
        """Return the tensors and settings that `BertEncoder` is created from."""
        return self._tensors | {
            "embeddings.word_embeddings.weight": self.read_embeddings(),
            "layer_count": np.array(LAYER_COUNT),
            "head_count": np.array(HEAD_COUNT),
            "epsilon": np.array(EPSILON),
        }

    def encode_samples(self, samples: list[list[str]], tokenizer_path: Path) -> list[list[int]]:
        """Return a sequence for each text in `samples`."""
        tokenizer = SentenceTokenizer(tokenizer_path)
        texts = (text for sample in samples for text in sample)
        return [tokenizer.split_windows(tokenizer.encode_text(text))[0] for text in texts]

    def write_graph(
        self, op: OnnxWriter, layer_writer: LinearLayerWriter, max_layer_count: int | None = None
    ) -> None:
        """Write the encoder's graph, whose output `states` has a row for each token."""
        tensors, layout = self._tensors, PackedLayout(op, HEAD_COUNT, HIDDEN_SIZE)

        def get_affine(key: str) -> tuple[np.ndarray, np.ndarray]:
            return tensors[f"{key}.weight"], tensors[f"{key}.bias"]

        def write_linear(x: str, name: str, *keys: str) -> str:
            weight, bias = map(np.concatenate, zip(*map(get_affine, keys or [name]), strict=True))
            return layer_writer.write_linear(op, name, x, (weight, bias))

        def write_layer_norm(x: str, key: str) -> str:
            return op("LayerNormalization", x, *get_affine(f"{key}.LayerNorm"), epsilon=EPSILON)

        def write_attention(x: str, key: str) -> str:
            projections = write_linear(x, key, f"{key}.query", f"{key}.key", f"{key}.value")
            queries, keys, values = layout.split_heads(projections)
            scores = op("MatMul", queries, op("Transpose", keys, perm=[0, 1, 3, 2]))
            scores = op("Mul", scores, np.float32((HIDDEN_SIZE // HEAD_COUNT) ** -0.5))
            scores = op("Add", scores, layout.attention_bias)
            return layout.merge_heads(op("MatMul", op("Softmax", scores, axis=-1), values))

        positions = tensors["embeddings.position_embeddings.weight"]
        positions = positions + tensors["embeddings.token_type_embeddings.weight"][0]
        offsets = op("Mod", layout.cell_indices, layout.length)
        x = op("Add", layout.embeddings, op("Gather", positions, offsets))
        x = write_layer_norm(x, "embeddings")
        for index in range(LAYER_COUNT)[:max_layer_count]:
            key = f"encoder.layer.{index}"
            context = write_attention(x, f"{key}.attention.self")
            x = op("Add", write_linear(context, f"{key}.attention.output.dense"), x)
            x = write_layer_norm(x, f"{key}.attention.output")
            up, down = get_affine(f"{key}.intermediate.dense"), get_affine(f"{key}.output.dense")
            x = op("Add", layer_writer.write_feed_forward(op, key, x, up, down), x)
            x = write_layer_norm(x, f"{key}.output")
        op.add_output("states", x)

    def is_accurate(self, actual: np.ndarray, expected: np.ndarray) -> bool:
        """Return whether the token states `actual` are close enough to `expected`."""
        norms = np.linalg.norm(actual, axis=1) * np.linalg.norm(expected, axis=1)
        return ((actual * expected).sum(axis=1) / norms).mean() >= MIN_MEAN_SIMILARITY
