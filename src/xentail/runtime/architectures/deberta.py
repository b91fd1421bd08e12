"""A DeBERTa-v3 NLI checkpoint as the source of a build."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np

from xentail.errors import SetupError
from xentail.resources.hub import fetch_model
from xentail.runtime.architectures.deberta_checkpoint import CHECKPOINT_FILES, DebertaCheckpoint
from xentail.runtime.architectures.deberta_graph import DebertaGraphWriter
from xentail.runtime.architectures.layers import LinearLayerWriter
from xentail.runtime.onnx_writer import OnnxWriter
from xentail.runtime.tokenizers import PairTokenizer
from xentail.text.subwords import convert_to_sentencepiece

# The maximum mean total variation distance between int8's and fp32's probabilities. The worst
# pairs are excluded, because any rounding changes a pair that lies on the decision boundary.
MAX_MEAN_DISTANCE = 0.015
EXCLUDED_PAIR_COUNT = 2


class DebertaSource:
    """Downloads the checkpoint `name` at `revision`, and implements `ModelSource` for it."""

    validation_output = "log_probabilities"

    def __init__(self, name: str, revision: str | None, adapter_path: Path | None = None) -> None:
        self.name = name
        self._checkpoint = DebertaCheckpoint(
            fetch_model(name, CHECKPOINT_FILES, revision), name, adapter_path
        )
        self.labels = list(self._checkpoint.labels)
        self.max_sequence_length = self._checkpoint.max_sequence_length

    def get_revision(self) -> str:
        """Return the commit hash, or a digest of the files of a local checkpoint."""
        directory = self._checkpoint.directory
        if not Path(self.name).is_dir():
            return directory.name
        digest = hashlib.sha256()
        for path in sorted(path for glob in CHECKPOINT_FILES for path in directory.glob(glob)):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def write_tokenizer(self, path: Path) -> None:
        """Write the vocabulary to `path` as a SentencePiece model."""
        directory = self._checkpoint.directory
        try:
            if (description_path := directory / "tokenizer.json").exists():
                path.write_bytes(
                    convert_to_sentencepiece(json.loads(description_path.read_bytes()))
                )
            else:
                shutil.copyfile(directory / "spm.model", path)
            PairTokenizer(path)
        except (FileNotFoundError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise SetupError(
                f"{directory} has no tokenizer.json or spm.model with a Unigram vocabulary: {error}"
            ) from error

    def read_embeddings(self) -> np.ndarray:
        """Return the word embedding table."""
        return self._checkpoint.read_embeddings()

    def export_weights(self) -> dict[str, np.ndarray]:
        """Return the tensors and settings that `DebertaClassifier` is created from."""
        from xentail.runtime.architectures.deberta_torch import export_weights

        return export_weights(self._checkpoint)

    def encode_samples(self, samples: list[list[str]], tokenizer_path: Path) -> list[list[int]]:
        """Return a sequence for each pair of a premise and one of its hypotheses."""
        tokenizer = PairTokenizer(tokenizer_path)
        sequences = [
            tokenizer.join_pair(premise, hypothesis)
            for premise, *hypotheses in (map(tokenizer.encode_text, texts) for texts in samples)
            for hypothesis in hypotheses
        ]
        return [sequence for sequence in sequences if len(sequence) <= self.max_sequence_length]

    def write_graph(
        self, op: OnnxWriter, layer_writer: LinearLayerWriter, max_layer_count: int | None = None
    ) -> None:
        """Write the classifier's graph."""
        DebertaGraphWriter(self._checkpoint, op, layer_writer).write_model(max_layer_count)

    def is_accurate(self, actual: np.ndarray, expected: np.ndarray) -> bool:
        """Return whether the log-probabilities `actual` are close enough to `expected`."""
        distances = np.abs(np.exp(actual) - np.exp(expected)).sum(axis=1) / 2
        return np.sort(distances)[:-EXCLUDED_PAIR_COUNT].mean() <= MAX_MEAN_DISTANCE
