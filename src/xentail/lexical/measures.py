"""Twelve string similarity measures in [0, 1], as defined by the SimMetrics library.

Each takes two non-empty strings. Tokens are separated by whitespace.
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from rapidfuzz.distance import Jaro, Levenshtein

_SIMILAR_CHARACTERS = ("dt", "gj", "lr", "mn", "bpv", "aeiou", ",.")


def compute_cosine_similarity(first: str, second: str) -> float:
    """Return the cosine similarity of the token sets."""
    first_items, second_items = set(first.split()), set(second.split())
    return len(first_items & second_items) / math.sqrt(len(first_items) * len(second_items))


def compute_dice_similarity(first: str, second: str) -> float:
    """Return the Dice coefficient of the token sets."""
    first_items, second_items = set(first.split()), set(second.split())
    return 2 * len(first_items & second_items) / (len(first_items) + len(second_items))


def compute_overlap_similarity(first: str, second: str) -> float:
    """Return the overlap coefficient of the token sets."""
    first_items, second_items = set(first.split()), set(second.split())
    return len(first_items & second_items) / min(len(first_items), len(second_items))


def compute_matching_coefficient(first: str, second: str) -> float:
    """Return the count of `first`'s tokens that occur in `second`, over the larger token count."""
    first_items, second_items = first.split(), second.split()
    return sum(map(set(second_items).__contains__, first_items)) / max(
        len(first_items), len(second_items)
    )


def compute_block_similarity(first: str, second: str) -> float:
    """Return 1 minus the normalized L1 distance between the token counts."""
    return _compute_multiset_dice(first.split(), second.split())


def compute_euclidean_similarity(first: str, second: str) -> float:
    """Return 1 minus the normalized L2 distance between the token counts."""
    differences = Counter(first.split())
    differences.subtract(second.split())
    max_distance = math.hypot(len(first.split()), len(second.split()))
    return 1 - math.hypot(*differences.values()) / max_distance


def compute_q_gram_similarity(first: str, second: str) -> float:
    """Return 1 minus the normalized L1 distance between the character trigram counts."""

    def extract_trigrams(text: str) -> Iterable[tuple[str, ...]]:
        padded = f"##{text}##"
        return zip(padded, padded[1:], padded[2:], strict=False)

    return _compute_multiset_dice(extract_trigrams(first), extract_trigrams(second))


def compute_levenshtein_similarity(first: str, second: str) -> float:
    """Return 1 minus the normalized edit distance."""
    return Levenshtein.normalized_similarity(first, second)


def compute_jaro_similarity(first: str, second: str) -> float:
    """Return the Jaro similarity."""
    return Jaro.similarity(first, second)


def compute_needleman_wunsch_similarity(first: str, second: str) -> float:
    """Return the normalized global alignment score, which is at least 0.5.

    A substitution costs 1, a leading gap 1, and any other gap 2.
    """
    aligner = _create_aligner(match_score=0, mismatch_score=-1, gap_score=-2, left_gap_score=-1)
    return 1 + aligner.score(first, second) / (2 * max(len(first), len(second)))


def compute_smith_waterman_similarity(first: str, second: str) -> float:
    """Return the normalized local alignment score (match 1, mismatch -2, gap -0.5)."""
    aligner = _create_aligner(mode="local", match_score=1, mismatch_score=-2, gap_score=-0.5)
    return aligner.score(first, second) / min(len(first), len(second))


def compute_monge_elkan_similarity(first: str, second: str) -> float:
    """Return the mean over `first`'s tokens of the best Smith-Waterman-Gotoh score in `second`."""
    tokens, second_tokens = first.split(), set(second.split())

    def get_best_score(token: str) -> float:
        return (
            1.0
            if token in second_tokens
            else max(
                _compute_gotoh_similarity(token, second_token) for second_token in second_tokens
            )
        )

    scores = {token: get_best_score(token) for token in set(tokens)}
    return math.fsum(scores[token] for token in tokens) / len(tokens)


# The keys appear in a verdict's `details["measures"]`.
MEASURES = {
    "cosine": compute_cosine_similarity,
    "levenshtein": compute_levenshtein_similarity,
    "euclidean": compute_euclidean_similarity,
    "monge_elkan": compute_monge_elkan_similarity,
    "needleman_wunsch": compute_needleman_wunsch_similarity,
    "smith_waterman": compute_smith_waterman_similarity,
    "block": compute_block_similarity,
    "jaro": compute_jaro_similarity,
    "matching_coefficient": compute_matching_coefficient,
    "dice": compute_dice_similarity,
    "overlap": compute_overlap_similarity,
    "q_grams": compute_q_gram_similarity,
}


def all_measures(first: str, second: str) -> dict[str, float]:
    """Compute all twelve string similarities.

    Args:
        first: Whitespace-separated tokens.
        second: Whitespace-separated tokens.

    Returns:
        The similarities by measure name. All are 0 if either string is empty.
    """
    return {
        name: measure(first, second) if first and second else 0.0
        for name, measure in MEASURES.items()
    }


def _create_aligner(**scoring: Any) -> Any:
    from Bio.Align import PairwiseAligner

    return PairwiseAligner(**scoring)


def _compute_multiset_dice(first: Iterable[object], second: Iterable[object]) -> float:
    """Return the multiset Dice coefficient, which equals 1 minus the normalized L1 distance."""
    first_items, second_items = Counter(first), Counter(second)
    return 2 * (first_items & second_items).total() / (first_items.total() + second_items.total())


def _compute_gotoh_similarity(first: str, second: str) -> float:
    characters = first + second
    # The aligner takes integer codes, so non-ASCII characters get codes local to this token pair.
    non_ascii_alphabet = (
        ""
        if characters.isascii()
        else "".join(sorted(character for character in set(characters) if not character.isascii()))
    )
    score = _get_gotoh_aligner().score(
        _encode_token(first, non_ascii_alphabet), _encode_token(second, non_ascii_alphabet)
    )
    return score / (5 * min(len(first), len(second)))


@lru_cache(10_000)
def _encode_token(token: str, non_ascii_alphabet: str) -> np.ndarray:
    return np.array(
        [
            ord(character)
            if character.isascii()
            else 128 + non_ascii_alphabet.index(character) % 256
            for character in token
        ],
        np.int32,
    )


@cache
def _get_gotoh_aligner() -> Any:
    scores = np.full((128 + 256,) * 2, -3.0)
    for letters in _SIMILAR_CHARACTERS:
        codes = list(letters.encode())
        scores[np.ix_(codes, codes)] = 3
    np.fill_diagonal(scores, 5)
    return _create_aligner(
        mode="local", substitution_matrix=scores, open_gap_score=-5, extend_gap_score=-1
    )
