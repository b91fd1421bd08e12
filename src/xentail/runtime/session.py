"""Runs sequences of token ids through a built model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from xentail.resources.hardware import RuntimeConfig
from xentail.resources.integrity import verify_checksums
from xentail.runtime.backends import create_session
from xentail.runtime.backends.protocols import Tensors
from xentail.runtime.manifest import read_manifest, wrap_model_errors


class ModelSession:
    """A thread-safe loaded model.

    Args:
        directory: The built model's directory.
        config: The thread count and device.

    Raises:
        SetupError: If the model is corrupt or the device is unavailable.
    """

    def __init__(self, directory: Path, config: RuntimeConfig) -> None:
        verify_checksums(directory)
        self._directory = directory
        with wrap_model_errors(directory):
            self._session = create_session(directory, read_manifest(directory), config)
        self.hidden_size = self._session.hidden_size

    def preload_model(self, sequence_count: int) -> None:
        """Start loading in the background, while the caller tokenizes `sequence_count` inputs."""
        self._session.preload_model(single_request=sequence_count == 1)

    def run_sequences(self, sequences: Sequence[Sequence[int]]) -> list[tuple[np.ndarray, Tensors]]:
        """Return, for each batch, the indices of its `sequences` and the model's outputs."""
        if not sequences:
            return []
        with wrap_model_errors(self._directory):
            return self._session.run_sequences(sequences)
