"""The probabilities that aligned sentences have an omission or a conflict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xentail.datatypes import Pair, ScoredPair
from xentail.documents.comparison.alignment import SentenceAlignment
from xentail.pipeline import PairScorer
from xentail.text.length import estimate_text_length
from xentail.text.quantities import Quantity
from xentail.text.quantities.mismatch import find_unmatched_quantities, is_quantity_omitted
from xentail.text.tokenization import tokenize_words
from xentail.verification import RetrievalResult, SentenceChunk, SourceIndex
from xentail.verification.logistic import compute_log_odds, load_logistic_model
from xentail.verification.source import create_claim_pair

# A word counts as unmatched in proportion to how far its best cosine similarity is below this.
FULL_MATCH_SIMILARITY = 0.8
# The probability above which an omission or a conflict is reported.
FINDING_THRESHOLD = 0.5
# Below this entailment probability, an unsupported phrase or quantity is an omission.
MAX_OMISSION_ENTAILMENT = 0.2
# The length matters for Chinese and Japanese, where each character counts as a word.
MIN_PHRASE_WORDS, MIN_PHRASE_LENGTH = 3, 16
# A faithful translation is rarely longer than its source by more than this factor.
MAX_FAITHFUL_LENGTH_RATIO = 1.4


@dataclass(frozen=True)
class SentenceComparison:
    """A sentence scored against its matches in the other document.

    Attributes:
        alignment: The sentence's matches.
        word_weights: A weight for each of the sentence's words.
        pair: The matches as the premise, and the sentence as the hypothesis.
        scored_pair: The result for `pair`, or None if the top match is identical to the sentence.
    """

    alignment: SentenceAlignment
    word_weights: np.ndarray
    pair: Pair
    scored_pair: ScoredPair | None

    @cached_property
    def unmatched_quantities(self) -> tuple[Quantity, ...]:
        """The sentence's quantities that its matches lack."""
        return find_unmatched_quantities(self.pair)

    @cached_property
    def omission_probability(self) -> float:
        """The probability that the sentence has content that its matches lack."""
        if not self.scored_pair:
            return 0.0
        if any(is_quantity_omitted(quantity, self.pair) for quantity in self.unmatched_quantities):
            return 1.0
        model = load_logistic_model("sentence_omission")
        probabilities = [model.predict_probability(self.extract_omission_features())]
        # The model underrates a phrase of common words, which have little weight.
        if self.scored_pair.entailment_probability < MAX_OMISSION_ENTAILMENT:
            numerals = {item.text for item in self.unmatched_quantities if not item.is_spelled_out}
            probabilities += [
                span.score
                for span in self.scored_pair.prediction.spans
                if span.text in numerals or _is_phrase(span.text)
            ]
        return max(probabilities)

    def extract_omission_features(self) -> dict[str, float]:
        """Return the input of the `sentence_omission` model. `scored_pair` must be set."""
        assert self.scored_pair
        retrieval = self.alignment.retrieval
        is_unaligned = self.alignment.aligned_index is None
        word_deficits = (FULL_MATCH_SIMILARITY - retrieval.word_similarities).clip(0)
        coverage_deficit = max(FULL_MATCH_SIMILARITY - retrieval.coverage, 0)
        max_length = MAX_FAITHFUL_LENGTH_RATIO * max(estimate_text_length(self.pair.text), 1)
        length_ratio = estimate_text_length(self.pair.hypothesis) / max_length
        return {
            "entailment_log_odds": compute_log_odds(self.scored_pair.entailment_probability),
            "unmatched_word_weight": float(word_deficits @ self.word_weights) ** 0.5,
            "unaligned_coverage_deficit": is_unaligned * 10 * coverage_deficit,
            "log_length_excess": math.log(min(max(length_ratio, 1), 2)),
        }


def create_sentence_pair(
    sentence: SentenceChunk, others: Sequence[SentenceChunk], indices: Sequence[int]
) -> Pair:
    """Return the pair of the premise `others` at `indices` and the hypothesis `sentence`."""
    premise = " ".join(others[index].text for index in sorted(indices))
    language = others[min(indices)].detect_passage_language(premise)
    return create_claim_pair(premise, language, None, sentence)


def list_pending_pairs(
    source: SourceIndex, target: SourceIndex, alignments: Sequence[SentenceAlignment]
) -> list[Pair]:
    """Return the pairs that `compare_sentences` scores, so that a caller can batch them."""
    return [pair for pair, is_copy in _create_pairs(source, target, alignments) if not is_copy]


def compare_sentences(
    source: SourceIndex,
    target: SourceIndex,
    alignments: Sequence[SentenceAlignment],
    scorer: PairScorer,
) -> list[SentenceComparison]:
    """Score each sentence of one document against its matches in another.

    Args:
        source: The document whose sentences are the hypotheses.
        target: The document that supplies the premises.
        alignments: An alignment for each sentence of `source`.
        scorer: Scores the pairs. Identical sentences are not scored.

    Returns:
        A comparison for each sentence of `source`.
    """
    pairs = _create_pairs(source, target, alignments)
    pending_pairs = [pair for pair, is_copy in pairs if not is_copy]
    results = dict(zip(pending_pairs, scorer.score_pairs(pending_pairs), strict=True))
    return [
        SentenceComparison(alignment, embedding.word_weights, pair, results.get(pair))
        for alignment, embedding, (pair, _) in zip(
            alignments, source.embeddings, pairs, strict=True
        )
    ]


def compare_group(
    source: SourceIndex, target: SourceIndex, indices: range, others: range, scorer: PairScorer
) -> SentenceComparison:
    """Score the joined sentences of `source` at `indices` against `target` at `others`."""
    embeddings = [source.embeddings[index] for index in indices]
    other_embeddings = [target.embeddings[index] for index in others]
    weights = np.concatenate([embedding.word_weights for embedding in embeddings])
    similarities = np.concatenate(
        [embedding.match_words(other_embeddings).max(axis=0) for embedding in embeddings]
    )
    coverage = float(np.average(similarities, weights=weights))
    retrieval = RetrievalResult(tuple(others), (), coverage, coverage, similarities)
    text = " ".join(source.texts[index] for index in indices)
    pair = create_sentence_pair(
        replace(source.chunks[indices[0]], text=text), target.chunks, others
    )
    (scored_pair,) = scorer.score_pairs([pair])
    return SentenceComparison(SentenceAlignment(others[0], retrieval), weights, pair, scored_pair)


def extract_conflict_features(a: SentenceComparison, b: SentenceComparison) -> dict[str, float]:
    """Return the input of the `sentence_conflict` model for the scored sentences `a` and `b`."""
    assert a.scored_pair and b.scored_pair
    log_odds = [
        compute_log_odds(result.contradiction_probability)
        for result in (a.scored_pair, b.scored_pair)
    ]
    return {
        "min_contradiction_log_odds": min(log_odds),
        "max_contradiction_log_odds": max(log_odds),
    }


def compute_conflict_probability(a: SentenceComparison, b: SentenceComparison) -> float:
    """Return the probability that the scored sentences `a` and `b` contradict each other."""
    model = load_logistic_model("sentence_conflict")
    return model.predict_probability(extract_conflict_features(a, b))


def _is_phrase(text: str) -> bool:
    is_long = estimate_text_length(text) >= MIN_PHRASE_LENGTH
    return is_long and len(tokenize_words(text)) >= MIN_PHRASE_WORDS


def _create_pairs(
    source: SourceIndex, target: SourceIndex, alignments: Sequence[SentenceAlignment]
) -> list[tuple[Pair, bool]]:
    """Return each sentence's pair, and whether its top match is identical to it."""
    return [
        (
            create_sentence_pair(chunk, target.chunks, alignment.matched_indices),
            chunk.text.split() == target.texts[alignment.matched_indices[0]].split(),
        )
        for chunk, alignment in zip(source.chunks, alignments, strict=True)
    ]
