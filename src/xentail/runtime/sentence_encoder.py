"""The multilingual sentence encoder, which embeds sentences and their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, chain
from typing import TYPE_CHECKING

import numpy as np

from xentail.resources.hardware import RuntimeConfig
from xentail.runtime.batching import unpack_token_rows
from xentail.runtime.manifest import TOKENIZER_FILE
from xentail.runtime.model_cache import CachedModel
from xentail.runtime.tokenizers import SentenceTokenizer

if TYPE_CHECKING:
    from xentail.runtime.model_builder import ModelSource

ENCODER_CHECKPOINT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Bounds the memory that token states take.
TEXT_BATCH_SIZE = 256
# A word's weight rises linearly with its surprisal (in nats) between these two values.
COMMON_WORD_SURPRISAL, RARE_WORD_SURPRISAL = 7.0, 14.0
MIN_WORD_WEIGHT = 0.03


@dataclass(frozen=True, slots=True)
class SentenceEmbedding:
    """The embeddings of a text and of its words.

    Attributes:
        vector: The text's unit vector.
        quantized_word_vectors: An int8 vector for each word. They make up most of an index.
        word_weights: A weight from 0 to 1 for each word, higher for rarer words.
    """

    vector: np.ndarray
    quantized_word_vectors: np.ndarray
    word_weights: np.ndarray

    @property
    def word_vectors(self) -> np.ndarray:
        """A unit vector for each word."""
        return _normalize_vectors(self.quantized_word_vectors.astype(np.float32))

    def match_words(self, others: Sequence[SentenceEmbedding]) -> np.ndarray:
        """Return the highest cosine similarity of each word in each of `others`.

        The result has a row for each of `others`, and a column for each word of this text.
        """
        word_vectors = self.word_vectors.T
        return np.stack([(other.word_vectors @ word_vectors).max(axis=0) for other in others])


class SentenceEncoder(CachedModel):
    """Embeds texts of any language in one vector space.

    Args:
        config: The precision, thread count and device.
    """

    def __init__(self, config: RuntimeConfig | None = None) -> None:
        super().__init__(ENCODER_CHECKPOINT, config)

    def encode(self, texts: Sequence[str]) -> list[SentenceEmbedding]:
        """Return an embedding for each of `texts`, which is the same alone and in any batch.

        Raises:
            SetupError: If the model cannot be downloaded, built or run.
        """
        embeddings: dict[str, SentenceEmbedding] = {}
        for batch in batched(sorted(dict.fromkeys(texts), key=len), TEXT_BATCH_SIZE, strict=False):
            embeddings.update(zip(batch, self._encode_batch(batch), strict=True))
        return [embeddings[text] for text in texts]

    def _encode_batch(self, texts: Sequence[str]) -> list[SentenceEmbedding]:
        self.session.preload_model(len(texts))
        piece_ids_by_text = list(map(self._tokenizer.encode_text, texts))
        windows_by_text = list(map(self._tokenizer.split_windows, piece_ids_by_text))
        sequences = list(chain.from_iterable(windows_by_text))
        states: dict[int, np.ndarray] = {}
        for batch, tensors in self.session.run_sequences(sequences):
            states |= unpack_token_rows(tensors["states"][0], batch, sequences)
        ordered_states = (states[index] for index in range(len(sequences)))
        return [
            self._pool_states(piece_ids, [next(ordered_states) for _ in windows])
            for piece_ids, windows in zip(piece_ids_by_text, windows_by_text, strict=True)
        ]

    def _pool_states(self, piece_ids: list[int], states: list[np.ndarray]) -> SentenceEmbedding:
        piece_indices, word_starts, surprisals = self._tokenizer.group_words(piece_ids)
        piece_states = np.concatenate([window[1:-1] for window in states])
        vectors = np.add.reduceat(piece_states[piece_indices], word_starts)
        weights = (np.array(surprisals, np.float32) - COMMON_WORD_SURPRISAL) / (
            RARE_WORD_SURPRISAL - COMMON_WORD_SURPRISAL
        )
        return SentenceEmbedding(
            _normalize_vectors(np.concatenate(states).sum(axis=0)),
            np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8),
            weights.clip(MIN_WORD_WEIGHT, 1),
        )

    @cached_property
    def _tokenizer(self) -> SentenceTokenizer:
        return SentenceTokenizer(self.directory / TOKENIZER_FILE)

    def _fetch_source(self) -> ModelSource:
        from xentail.runtime.architectures.bert import BertSource

        return BertSource(self.name, self.revision)


def _normalize_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
