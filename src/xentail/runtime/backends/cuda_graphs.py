"""Replays a model's kernels from CUDA graphs, as launching them dominates a small batch's time."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from xentail.runtime.architectures.attention_torch import PackedBatch
from xentail.runtime.architectures.layers_torch import Encoder

# Each of these token counts has a graph, which is captured on its first use.
TOKEN_CAPACITIES = (64, 128, 256, 512)
SEQUENCE_CAPACITY = 8


def select_capacity(sequences: Sequence[Sequence[int]]) -> int | None:
    """Return the smallest token capacity for `sequences`, or None if they fit in no graph."""
    if len(sequences) > SEQUENCE_CAPACITY:
        return None
    # An unused sequence starts at the first padding token, so that token must exist.
    token_count = sum(map(len, sequences)) + 1
    return next((capacity for capacity in TOKEN_CAPACITIES if token_count <= capacity), None)


def pack_fixed_size(sequences: Sequence[Sequence[int]], capacity: int) -> np.ndarray:
    """Return `capacity` token ids, followed by the offsets of all sequences and the padding."""
    ends = np.cumsum(list(map(len, sequences)))
    values = np.zeros(capacity + SEQUENCE_CAPACITY + 2, np.int32)
    values[: ends[-1]] = list(chain(*sequences))
    values[capacity + 1 :] = ends[-1]
    values[capacity + 1 : capacity + 1 + len(ends)] = ends
    values[-1] = capacity
    return values


def view_fixed_size(values: Tensor, capacity: int) -> PackedBatch:
    """Return the batch that `pack_fixed_size` stored in `values`."""
    return PackedBatch(values[:capacity], values[capacity:], SEQUENCE_CAPACITY, capacity, capacity)


def trim_outputs(
    outputs: dict[str, Tensor], sequences: Sequence[Sequence[int]]
) -> dict[str, Tensor]:
    """Remove the rows of the padding tokens and of the unused sequences from `outputs`."""
    token_count = sum(map(len, sequences))
    return {
        name: output[:, :token_count] if output.ndim == 3 else output[: len(sequences)]
        for name, output in outputs.items()
    }


class CapturedModel:
    """A CUDA graph of `model`, which must use fused attention, for `capacity` tokens."""

    def __init__(self, model: Encoder, capacity: int) -> None:
        self._capacity = capacity
        values = torch.from_numpy(pack_fixed_size([[0]], capacity))
        self._inputs = values.to(model.embeddings.weight.device)
        batch = view_fixed_size(self._inputs, capacity)
        model(batch)  # Kernels cannot be compiled during the capture.
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
            self._outputs = model(batch)

    def run_batch(self, sequences: Sequence[Sequence[int]]) -> dict[str, Tensor]:
        """Return the model's outputs for `sequences`. The next call overwrites them."""
        values = torch.from_numpy(pack_fixed_size(sequences, self._capacity))
        self._inputs.copy_(values.pin_memory(), non_blocking=True)
        self._graph.replay()
        return trim_outputs(self._outputs, sequences)
