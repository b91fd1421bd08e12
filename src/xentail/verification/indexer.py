"""Splits, embeds and caches the texts that claims are verified against."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from cachetools import LRUCache

from xentail.datatypes import InputText
from xentail.runtime import SentenceEmbedding, SentenceEncoder
from xentail.verification.claim_extraction import strip_citations
from xentail.verification.sentence_chunks import SentenceChunk, split_into_chunks
from xentail.verification.sentence_types import SentenceType, classify_sentence
from xentail.verification.source import SourceIndex

MAX_CACHED_TEXTS = 32
MAX_CACHED_CHARACTERS = 2_000_000


class SourceIndexer:
    """Builds retrieval indexes, and caches those of recent texts. Thread-safe.

    Args:
        encoder: The multilingual sentence encoder.
        classifier: Returns a sentence's type, given its text and its embedding by `encoder`.
    """

    def __init__(
        self,
        encoder: SentenceEncoder,
        classifier: Callable[[str, SentenceEmbedding], SentenceType] = classify_sentence,
    ) -> None:
        self._classifier = classifier
        self.encoder = encoder
        self._cache_lock = threading.Lock()
        self._cache: LRUCache[InputText, SourceIndex] = LRUCache(
            MAX_CACHED_CHARACTERS, _compute_cache_cost
        )

    def load_encoder(self) -> str:
        """Load and run the encoder now, and return its signature."""
        self.encoder.encode(["It is ready."])
        return self.encoder.get_signature()

    def classify_sentences(self, sentences: Sequence[str]) -> list[SentenceType]:
        """Return the type of each of `sentences`, ignoring its citations."""
        texts = list(map(strip_citations, sentences))
        return list(map(self._classifier, texts, self.encoder.encode(texts), strict=True))

    def index_sources(self, sources: Sequence[Sequence[SentenceChunk]]) -> list[SourceIndex]:
        """Return an index for each of `sources`. All their chunks are embedded in one batch."""
        texts = [chunk.text for source in sources for chunk in source]
        embeddings = iter(self.encoder.encode(texts))
        return [SourceIndex(source, list(islice(embeddings, len(source)))) for source in sources]

    def index_texts(self, texts: Sequence[InputText]) -> dict[InputText, SourceIndex]:
        """Return the index of each of the distinct `texts`, from the cache where possible."""
        with self._cache_lock:
            cached_indexes = {text: self._cache[text] for text in texts if text in self._cache}
        new_texts = [text for text in texts if text not in cached_indexes]
        sources = list(map(self.split_text, new_texts))
        new_indexes = dict(zip(new_texts, self.index_sources(sources), strict=True))
        with self._cache_lock:
            self._cache.update(new_indexes)
        return cached_indexes | new_indexes

    def split_text(self, input_text: InputText) -> list[SentenceChunk]:
        """Split a text into chunks.

        Args:
            input_text: The text. A supplied translation may have other sentence boundaries, so
                each chunk is assigned its most similar translated sentence.

        Returns:
            The chunks, in order.
        """
        text, language, translation = input_text
        chunks = split_into_chunks(text, language)
        if not translation or not translation.strip():
            return chunks
        if len(chunks) == 1:
            return [replace(chunks[0], english=translation)]
        original, english = self.index_sources([chunks, split_into_chunks(translation, "en")])
        retrievals = map(
            english.retrieve_sentences, original.texts, original.embeddings, strict=True
        )
        return [
            replace(chunk, english=english.texts[retrieval.sentence_indices[0]])
            for chunk, retrieval in zip(chunks, retrievals, strict=True)
        ]


def _compute_cache_cost(source: SourceIndex) -> int:
    """Return the source's length, with a minimum that enforces `MAX_CACHED_TEXTS`."""
    min_cost = MAX_CACHED_CHARACTERS // MAX_CACHED_TEXTS
    return min(max(source.chunks[-1].end, min_cost), MAX_CACHED_CHARACTERS)
