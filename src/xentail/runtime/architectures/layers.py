"""The graph components that all architectures share."""

import numpy as np

from xentail.runtime.onnx_writer import OnnxWriter

type Affine = tuple[np.ndarray, np.ndarray]
"""The weight and bias of a linear layer or a layer normalization."""


class LinearLayerWriter:
    """Writes linear layers in fp32. Subclasses observe or quantize them, keyed by `name`."""

    def write_linear(self, op: OnnxWriter, name: str, x: str, layer: Affine) -> str:
        """Apply the linear `layer` to `x`."""
        weight, bias = layer
        return op("Add", op("MatMul", x, weight.T), bias)

    def write_feed_forward(
        self, op: OnnxWriter, name: str, x: str, up: Affine, down: Affine
    ) -> str:
        """Apply `up`, GELU and `down` to `x`."""
        hidden = op("Gelu", self.write_linear(op, f"{name}.up", x, up))
        return self.write_linear(op, f"{name}.down", hidden, down)

    def gather_positions(self, op: OnnxWriter, table: np.ndarray, indices: str) -> str:
        """Select `indices` from a relative position `table` of shape [heads, 1, rows, size]."""
        return op("Gather", table, indices, axis=2)


class PackedLayout:
    """Declares the inputs that `pack_inputs` creates, and converts between two layouts.

    Linear layers use the packed layout, [1, tokens, hidden_size]. Only attention uses the padded
    layout, [heads, sequences, length, head_size].
    """

    def __init__(self, op: OnnxWriter, head_count: int, hidden_size: int) -> None:
        self._op, self._hidden_size, self._head_size = op, hidden_size, hidden_size // head_count
        self.embeddings = op.add_input("embeddings", np.float32, 1, "tokens", hidden_size)
        self.token_indices = op.add_input("token_indices", np.int64, "sequences", "length")
        self.cell_indices = op.add_input("cell_indices", np.int64, "tokens")
        attention_bias = op.add_input("attention_bias", np.float32, "sequences", "length")
        self.attention_bias = op("Unsqueeze", attention_bias, [0, 2])
        self.length = op("Shape", self.token_indices, start=1)

        # In each direction, one gather of head-sized rows both pads and transposes.
        heads = np.arange(head_count, dtype=np.int64)
        first_rows = op("Mul", self.token_indices, 3 * head_count)
        self._split_indices = [
            op("Add", first_rows, part * head_count + heads[:, None, None]) for part in range(3)
        ]
        head_offsets = op("Mul", heads, op("ReduceProd", op("Shape", self.token_indices)))
        self._merge_indices = op("Add", op("Unsqueeze", self.cell_indices, [1]), head_offsets)

    def split_heads(self, projections: str) -> list[str]:
        """Return padded queries, keys and values from their concatenated, packed `projections`."""
        rows = self._op("Reshape", projections, [-1, self._head_size])
        return [self._op("Gather", rows, indices) for indices in self._split_indices]

    def merge_heads(self, context: str) -> str:
        """Convert attention's padded output `context` to the packed layout."""
        op = self._op
        rows = op("Gather", op("Reshape", context, [-1, self._head_size]), self._merge_indices)
        return op("Reshape", rows, [1, -1, self._hidden_size])
