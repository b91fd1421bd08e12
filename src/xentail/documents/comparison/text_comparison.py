"""The model stage of `diff`: aligns and scores two texts, with a result that holds no text."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from xentail.documents.comparison.alignment import align_sentences
from xentail.documents.comparison.result_cache import CachingScorer, ResultCache
from xentail.documents.comparison.scoring import (
    FINDING_THRESHOLD,
    SentenceComparison,
    compare_group,
    compare_sentences,
    compute_conflict_probability,
    list_pending_pairs,
)
from xentail.documents.comparison.swaps import (
    MAX_SWAP_DISTANCE,
    SwapWindow,
    find_swap_distance,
    list_swap_windows,
)
from xentail.judge import Judge
from xentail.runtime import SentenceEmbedding
from xentail.text.quantities.mismatch import find_differing_quantities
from xentail.text.spans import project_spans
from xentail.verification import SentenceChunk, SourceIndex

TEXT_BATCH_SIZE = 128
# Source embeddings are kept for the other target languages. A word takes about 400 bytes.
MAX_CACHED_SOURCE_WORDS = 200_000


class TextPair(NamedTuple):
    """Two texts to compare. Neither is empty.

    Attributes:
        chunks: The sentences of A and of B.
        block_ids: The block of each of those sentences.
        is_aligned: Whether two single sentences correspond however dissimilar they are.
    """

    chunks: Sequence[Sequence[SentenceChunk]]
    block_ids: Sequence[Sequence[int]]
    is_aligned: bool = False


class SentenceResult(NamedTuple):
    """One sentence's relation to the other text.

    Attributes:
        is_aligned: Whether it has a counterpart, alone or as a part of a split sentence.
        matched_indices: The sentences that it was scored against, the best match first.
        entailment_probability: The probability that they entail it.
        omission_probability: The probability that it has content that they lack.
        spans: The start, end and score of its unsupported words.
    """

    is_aligned: bool
    matched_indices: Sequence[int]
    entailment_probability: float
    omission_probability: float
    spans: Sequence[tuple[int, int, float]]

    @property
    def has_omission(self) -> bool:
        """Whether `omission_probability` exceeds `FINDING_THRESHOLD`."""
        return self.omission_probability > FINDING_THRESHOLD


class Correspondence(NamedTuple):
    """Two sentences that correspond and are not identical."""

    a_index: int
    b_index: int
    conflict_probability: float
    has_different_quantities: bool


class TextComparison(NamedTuple):
    """A result for each sentence of A and of B, and the correspondences in the order of A."""

    sentences: Sequence[Sequence[SentenceResult]]
    correspondences: Sequence[Correspondence]


class TextComparer:
    """Runs the models on the texts that are not in the cache.

    Args:
        judge: Supplies the encoder and the engine.
        cache_directory: The directory of the result cache, or None to store nothing.
    """

    def __init__(self, judge: Judge, cache_directory: Path | None) -> None:
        self._judge, self._cache = judge, ResultCache(judge, cache_directory)
        self._source_embeddings: LRUCache[str, SentenceEmbedding] = LRUCache(
            MAX_CACHED_SOURCE_WORDS, lambda embedding: len(embedding.word_weights)
        )
        self._recent_vectors: LRUCache[str, np.ndarray] = LRUCache(
            4 * (TEXT_BATCH_SIZE + MAX_SWAP_DISTANCE)
        )

    def compare_texts(self, pairs: Sequence[TextPair]) -> Iterator[TextComparison]:
        """Yield a comparison for each of `pairs`, in order."""
        for batch in batched(pairs, TEXT_BATCH_SIZE, strict=False):
            keys = list(map(_create_cache_key, batch))
            for value in self._compute_cached_values(keys, batch, self._run_models):
                yield _restore_comparison(*value)

    def find_swap_distances(self, pairs: Sequence[TextPair]) -> Iterator[int]:
        """Yield the distance to the preceding pair with which each of `pairs` is swapped, or 0.

        Only the first chunks are compared. A caller that iterates over this in step with
        `compare_texts` reuses its embeddings.
        """
        texts = [(pair.chunks[0][0].text, pair.chunks[1][0].text) for pair in pairs]
        for batch in batched(list_swap_windows(texts), TEXT_BATCH_SIZE, strict=False):
            yield from self._compute_cached_values(batch, batch, self._compare_windows)

    def _compute_cached_values[T](
        self,
        keys: Sequence[object],
        inputs: Sequence[T],
        compute_values: Callable[[list[T]], Sequence[object]],
    ) -> list[Any]:
        """Return the value of each of `keys`, computing and storing those that the cache lacks."""
        values = dict(zip(keys, self._cache.get_values(keys), strict=True))
        missing = {key: item for key, item in zip(keys, inputs, strict=True) if values[key] is None}
        if missing:
            new_values = dict(zip(missing, compute_values([*missing.values()]), strict=True))
            self._cache.put_values(new_values)
            values |= new_values
        return [values[key] for key in keys]

    def _compare_windows(self, windows: Sequence[SwapWindow]) -> list[int]:
        texts = dict.fromkeys(text for window in windows for pair in window for text in pair)
        cache = self._recent_vectors
        vectors = {text: cache[text] for text in texts if text in cache}
        new_texts = [text for text in texts if text not in vectors]
        embeddings = self._judge.verifier.indexer.encoder.encode(new_texts)
        vectors.update(zip(new_texts, (item.vector for item in embeddings), strict=True))
        return [find_swap_distance(window, vectors) for window in windows]

    def _run_models(self, pairs: Sequence[TextPair]) -> list[TextComparison]:
        embeddings = self._encode_sentences(pairs)
        tasks, pending_pairs = [], []
        for pair in pairs:
            a, b = (
                SourceIndex(chunks, [embeddings[chunk.text] for chunk in chunks])
                for chunks in pair.chunks
            )
            a_alignments, b_alignments = align_sentences(a, b, pair.block_ids, pair.is_aligned)
            tasks.append((a, b, a_alignments, b_alignments))
            pending_pairs += list_pending_pairs(a, b, a_alignments)
            pending_pairs += list_pending_pairs(b, a, b_alignments)
        scorer = CachingScorer(self._judge, self._cache)
        scorer.score_pairs(pending_pairs)
        return [
            _summarize_comparisons(
                (a, b),
                compare_sentences(a, b, a_alignments, scorer),
                compare_sentences(b, a, b_alignments, scorer),
                scorer,
            )
            for a, b, a_alignments, b_alignments in tasks
        ]

    def _encode_sentences(self, pairs: Sequence[TextPair]) -> dict[str, SentenceEmbedding]:
        a_texts, b_texts = (
            [chunk.text for pair in pairs for chunk in pair.chunks[side]] for side in (0, 1)
        )
        cache = self._source_embeddings
        embeddings = {text: cache[text] for text in a_texts if text in cache}
        new_texts = [text for text in dict.fromkeys(a_texts + b_texts) if text not in embeddings]
        encoder = self._judge.verifier.indexer.encoder
        embeddings.update(zip(new_texts, encoder.encode(new_texts), strict=True))
        cache.update((text, embeddings[text]) for text in a_texts)
        self._recent_vectors.update((text, item.vector) for text, item in embeddings.items())
        return embeddings


def _create_cache_key(pair: TextPair) -> tuple[Any, ...]:
    sides = tuple(
        tuple(
            (chunk.text, chunk.line, chunk.language, chunk.is_language_explicit, block_id)
            for chunk, block_id in zip(chunks, block_ids, strict=True)
        )
        for chunks, block_ids in zip(pair.chunks, pair.block_ids, strict=True)
    )
    return sides, pair.is_aligned


def _restore_comparison(sentences: Any, correspondences: Any) -> TextComparison:
    return TextComparison(
        [list(map(SentenceResult._make, side)) for side in sentences],
        list(map(Correspondence._make, correspondences)),
    )


def _summarize_comparisons(
    indexes: tuple[SourceIndex, SourceIndex],
    a_comparisons: Sequence[SentenceComparison],
    b_comparisons: Sequence[SentenceComparison],
    scorer: CachingScorer,
) -> TextComparison:
    """Reduce the comparisons to numbers.

    A part of a split sentence lacks context, so a difference in a group counts only as far as the
    group's joined sentences confirm it. So does an omission next to an unaligned sentence.
    """

    def compare_joined(side: int, comparison: SentenceComparison) -> SentenceComparison:
        assert comparison.alignment.group
        return compare_group(indexes[side], indexes[1 - side], *comparison.alignment.group, scorer)

    def summarize_sentence(side: int, index: int, comparison: SentenceComparison) -> SentenceResult:
        text = indexes[side].texts[index]
        alignment, scored_pair = comparison.alignment, comparison.scored_pair
        probability = comparison.omission_probability
        if alignment.group and probability > FINDING_THRESHOLD:
            probability = min(probability, compare_joined(side, comparison).omission_probability)
        elif (match := alignment.extended_match) and probability > FINDING_THRESHOLD:
            sentence = range(index, index + 1)
            extended = compare_group(indexes[side], indexes[1 - side], sentence, match, scorer)
            probability = min(probability, extended.omission_probability)
        spans = scored_pair.prediction.spans if scored_pair else ()
        return SentenceResult(
            alignment.aligned_index is not None or alignment.group is not None,
            list(map(int, alignment.matched_indices)),
            scored_pair.entailment_probability if scored_pair else 1.0,
            float(probability),
            [
                (span.start, span.end, span.score)
                for span in project_spans(spans, comparison.pair.hypothesis, text)
            ],
        )

    correspondences = []
    for i, a in enumerate(a_comparisons):
        for j in map(int, a.alignment.retrieval.sentence_indices):
            b = b_comparisons[j]
            if not (a.scored_pair and b.scored_pair and _are_corresponding(a, i, b, j)):
                continue
            probability = compute_conflict_probability(a, b)
            if a.alignment.group and j in a.alignment.group[1] and probability > FINDING_THRESHOLD:
                joined = compare_joined(0, a), compare_joined(1, b)
                probability = min(probability, compute_conflict_probability(*joined))
            has_different_quantities = bool(
                a.unmatched_quantities or b.unmatched_quantities
            ) and all(find_differing_quantities(a.pair, b.pair))
            correspondences.append(
                Correspondence(i, j, float(probability), has_different_quantities)
            )
    sentences = [
        [
            summarize_sentence(side, index, comparison)
            for index, comparison in enumerate(comparisons)
        ]
        for side, comparisons in enumerate((a_comparisons, b_comparisons))
    ]
    return TextComparison(sentences, correspondences)


def _are_corresponding(a: SentenceComparison, i: int, b: SentenceComparison, j: int) -> bool:
    """Return whether sentences `i` and `j` are aligned, or one is a split part of the other."""
    if i not in b.alignment.retrieval.sentence_indices:
        return False
    a_match, b_match = a.alignment.aligned_index, b.alignment.aligned_index
    # One part of a split sentence is unaligned, and is adjacent to the aligned part.
    return (
        a_match == j
        or (a_match is None and b_match in (i - 1, i + 1))
        or (b_match is None and a_match in (j - 1, j + 1))
    )
