"""Runs sequences of token ids through an ONNX graph on the CPU."""

from collections.abc import Sequence

import numpy as np

from xentail.runtime.backends.cpu import CpuSession
from xentail.runtime.backends.protocols import Tensors
from xentail.runtime.batching import pack_inputs, plan_batches
from xentail.runtime.embeddings import EmbeddingTable


class GraphSession:
    """Implements `InferenceSession` with the graph in `session` and its word `embeddings`."""

    def __init__(self, session: CpuSession, embeddings: EmbeddingTable) -> None:
        self._session, self._embeddings = session, embeddings
        self.hidden_size = embeddings.hidden_size

    def preload_model(self, single_request: bool) -> None:
        """Start loading the model for a first call, which has one batch if `single_request`."""
        self._session.preload_model(single_request)

    def run_sequences(self, sequences: Sequence[Sequence[int]]) -> list[tuple[np.ndarray, Tensors]]:
        """Return, for each batch, the indices of its `sequences` and the graph's outputs."""
        session = self._session
        lengths = list(map(len, sequences))
        batches = plan_batches(lengths, session.batch_token_count, session.worker_count)
        rows, row_indices = self._embeddings.gather_rows(sequences)
        outputs = session.run_batches(
            batches, lambda batch: pack_inputs([row_indices[i] for i in batch], rows)
        )
        return list(zip(batches, outputs, strict=True))
