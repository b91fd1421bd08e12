"""DeBERTa-v3 as an ONNX graph that gives transformers' outputs with less computation.

- Relative position keys and queries are computed once, when the graph is written.
- Query, key and value are one matrix product, with the attention scale folded in.
- Tokens are packed, with no padding outside attention.
- The last layer computes only the first token, which is all that the classifier uses.
- Word embeddings are an input, so that their table stays on disk.
"""

import numpy as np

from xentail.runtime.architectures.deberta_checkpoint import DebertaCheckpoint
from xentail.runtime.architectures.layers import LinearLayerWriter, PackedLayout
from xentail.runtime.batching import LENGTH_MULTIPLE
from xentail.runtime.onnx_writer import OnnxWriter


class DebertaGraphWriter:
    """Writes the graph of `checkpoint` with `op`, and its linear layers with `layer_writer`."""

    def __init__(
        self, checkpoint: DebertaCheckpoint, op: OnnxWriter, layer_writer: LinearLayerWriter
    ) -> None:
        self._checkpoint, self._op, self._layer_writer = checkpoint, op, layer_writer
        self._head_count = checkpoint.head_count
        self._head_size = checkpoint.hidden_size // checkpoint.head_count
        self._layout = PackedLayout(op, self._head_count, checkpoint.hidden_size)
        self._position_embeddings = checkpoint.compute_position_embeddings()

        sequence_count, length = op("Shape", self._layout.token_indices, end=1), self._layout.length
        self._scores_shape = op("Concat", [self._head_count], sequence_count, [-1], length, axis=0)
        block_count = op("Div", length, [LENGTH_MULTIPLE])
        self._image_shape = op("Concat", [-1], block_count, [LENGTH_MULTIPLE], length, axis=0)

        # A length of L needs the buckets of 2L + 1 offsets.
        buckets, center = checkpoint.compute_position_buckets(), checkpoint.max_sequence_length
        span = op("Sub", [center], length), op("Add", [center + 1], length)
        self._ascending_buckets = op("Slice", buckets, *span)
        self._descending_buckets = op("Slice", buckets[::-1], *span)
        first_token_span = [center], op("Add", [center], length)
        self._first_token_buckets = op("Slice", buckets[::-1], *first_token_span)

    def write_model(self, max_layer_count: int | None = None) -> None:
        """Write the graph, whose outputs are `log_probabilities` and the pooled `states`.

        With a token classifier, `token_log_probabilities` has a row for each token.
        """
        op, checkpoint = self._op, self._checkpoint
        x = self._write_layer_norm(self._layout.embeddings, "deberta.embeddings.LayerNorm")
        layer_indices = range(checkpoint.layer_count)[:max_layer_count]
        for index in layer_indices:
            is_last = index == layer_indices[-1]
            if is_last and checkpoint.has_token_classifier:
                head = checkpoint.read_affine("token_classifier")
                logits = LinearLayerWriter().write_linear(op, "token_classifier", x, head)
                op.add_output("token_log_probabilities", op("LogSoftmax", logits))
            x = self._write_layer(x, f"deberta.encoder.layer.{index}", first_token_only=is_last)
        weight, bias = checkpoint.read_affine("pooler.dense")
        states = op("Gelu", op("Gemm", op("Squeeze", x, [0]), weight, bias, transB=1))
        weight, bias = checkpoint.read_affine("classifier")
        indices = checkpoint.label_indices
        logits = op("Gemm", states, weight[indices], bias[indices], transB=1)
        op.add_output("log_probabilities", op("LogSoftmax", logits))
        op.add_output("states", states)

    def _write_layer(self, x: str, key: str, first_token_only: bool) -> str:
        op, read_affine = self._op, self._checkpoint.read_affine
        context = self._write_attention(x, f"{key}.attention.self", first_token_only)
        if first_token_only:
            x = op("Gather", x, op("Gather", self._layout.token_indices, 0, axis=1), axis=1)
        name = f"{key}.attention.output.dense"
        x = op("Add", self._layer_writer.write_linear(op, name, context, read_affine(name)), x)
        x = self._write_layer_norm(x, f"{key}.attention.output.LayerNorm")
        up, down = read_affine(f"{key}.intermediate.dense"), read_affine(f"{key}.output.dense")
        x = op("Add", self._layer_writer.write_feed_forward(op, key, x, up, down), x)
        return self._write_layer_norm(x, f"{key}.output.LayerNorm")

    def _write_attention(self, x: str, key: str, first_token_only: bool) -> str:
        op = self._op
        (query_weight, query_bias), (key_weight, key_bias), (value_weight, value_bias) = (
            self._checkpoint.read_affine(f"{key}.{part}_proj") for part in ("query", "key", "value")
        )
        scale = np.float32((3 * self._head_size) ** -0.5)
        query_weight, query_bias = query_weight * scale, query_bias * scale
        weight = np.concatenate([query_weight, key_weight, value_weight])
        bias = np.concatenate([query_bias, key_bias, value_bias])
        projections = self._layer_writer.write_linear(op, key, x, (weight, bias))
        queries, keys, values = self._layout.split_heads(projections)

        position_keys = self._project_positions(key_weight, key_bias)
        position_queries = self._project_positions(query_weight, query_bias)
        if first_token_only:
            queries = op("Slice", queries, [0], [1], [2])
            buckets = self._first_token_buckets
            c2p = self._write_dot_products(queries, self._gather_positions(position_keys, buckets))
            p2c = op("Mul", keys, self._gather_positions(position_queries, buckets))
            p2c = op("Unsqueeze", op("ReduceSum", p2c, [3], keepdims=0), [2])
        else:
            c2p = self._write_position_scores(queries, position_keys, self._descending_buckets)
            p2c = self._write_position_scores(keys, position_queries, self._ascending_buckets)
            p2c = self._transpose_scores(p2c)
        scores = self._write_dot_products(queries, keys)
        for term in c2p, p2c, self._layout.attention_bias:  # OpenVINO fuses a chain of additions.
            scores = op("Add", scores, term)
        context = op("MatMul", op("Softmax", scores, axis=-1), values)
        if not first_token_only:
            return self._layout.merge_heads(context)
        context = op("Transpose", context, perm=[1, 2, 0, 3])
        return op("Reshape", context, [1, -1, self._checkpoint.hidden_size])

    def _write_position_scores(self, tokens: str, table: np.ndarray, buckets: str) -> str:
        """Return at [i, j] the score of token i against the `table` row of its offset from j."""
        op = self._op
        tokens = op("Reshape", tokens, [self._head_count, 1, -1, self._head_size])
        scores = self._write_dot_products(tokens, self._gather_positions(table, buckets))
        # Of its 2L + 1 scores, token i needs the L that start at column L - i.
        # With a sequence's scores reshaped to rows of L, those are exactly the odd rows.
        return op("Slice", op("Reshape", scores, self._scores_shape), [1], [2**31 - 1], [2], [2])

    def _transpose_scores(self, scores: str) -> str:
        # Written as a conversion from NHWC to NCHW, which has a much faster kernel.
        op = self._op
        images = op("Transpose", op("Reshape", scores, self._image_shape), perm=[0, 3, 1, 2])
        return op("Reshape", images, self._scores_shape)

    def _gather_positions(self, table: np.ndarray, buckets: str) -> str:
        return self._layer_writer.gather_positions(self._op, table, buckets)

    def _write_dot_products(self, left: str, right: str) -> str:
        return self._op("MatMul", left, self._op("Transpose", right, perm=[0, 1, 3, 2]))

    def _project_positions(self, weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
        table = self._position_embeddings @ weight.T + bias
        return table.reshape(-1, 1, self._head_count, self._head_size).transpose(2, 1, 0, 3)

    def _write_layer_norm(self, x: str, key: str) -> str:
        weight, bias = self._checkpoint.read_affine(key)
        return self._op("LayerNormalization", x, weight, bias, epsilon=self._checkpoint.epsilon)
