"""The interfaces between the runtime and an inference library."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

type Tensors = dict[str, np.ndarray]


class InferenceSession(Protocol):
    """A thread-safe model on one device.

    Attributes:
        hidden_size: The size of a token's state.
    """

    hidden_size: int

    def preload_model(self, single_request: bool) -> None:
        """Start loading the model for a first call, which has one batch if `single_request`."""

    def run_sequences(self, sequences: Sequence[Sequence[int]]) -> list[tuple[np.ndarray, Tensors]]:
        """Return, for each batch, the indices of its `sequences` and the model's outputs."""


class Executor(Protocol):
    """A thread-safe copy of a model's weights in main memory."""

    def run_batch(self, inputs: Tensors) -> Tensors:
        """Return the graph's outputs for `inputs`."""

    def release_memory(self) -> None:
        """Free the working memory, unless a batch is running."""


class CpuBackend(Protocol):
    """A module that compiles and runs ONNX graphs on the CPU."""

    def list_float_types(self) -> list[str]:
        """Return the float types that this processor supports."""

    def compile_graph(self, graph_path: Path, directory: Path, float_type: str) -> None:
        """Convert the temporary graph to files in `directory` that `load_executor` reads."""

    def load_executor(
        self, directory: Path, float_type: str, stream_count: int, thread_count: int
    ) -> Executor:
        """Load a graph to run `stream_count` concurrent batches on `thread_count` threads."""
