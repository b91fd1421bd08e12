"""Aggregation of sense similarities into eight premise-hypothesis similarity features."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from xentail.text.parsing import Word
from xentail.wordnet import FEATURE_NAMES, similarity
from xentail.wordnet.index import WordNet
from xentail.wordnet.senses import disambiguate

BROWN_NOUN_COUNT = 1_915_712
CELL_BATCH_SIZE = 10_000

# Each measure's maximum. It caps infinite scores, and is the self-similarity of a word outside
# the taxonomies. Resnik's is the information content of a noun that occurs once in the corpus.
MAX_SIMILARITIES = {
    similarity.resnik: math.log(BROWN_NOUN_COUNT),
    similarity.lin: 1.0,
    similarity.jiang_conrath: 1.0,
    similarity.pirro_seco: 1.0,
    similarity.wu_palmer: 1.0,
    similarity.path: 1.0,
    similarity.leacock_chodorow: math.log(2 * similarity.NOUN_DEPTH),
    similarity.semsim: 1.0,
}


@dataclass(frozen=True)
class DisambiguatedText:
    """The words of a text, and the synset ID of each."""

    words: Sequence[Word]
    synsets: Sequence[int | None]


type WordSequencePair = tuple[Sequence[Word], Sequence[Word]]
type WordAlignment = tuple[int, int, float]
"""A hypothesis word's index, the aligned premise word's index, and their similarity."""


@dataclass(frozen=True)
class Comparison:
    """A disambiguated pair, and its word alignments by feature name."""

    premise: DisambiguatedText
    hypothesis: DisambiguatedText
    alignments: dict[str, list[WordAlignment]]

    @property
    def values(self) -> list[float]:
        """The feature values, in the order of `FEATURE_NAMES`.

        Each is the sum of its alignment scores divided by the longer side's word count, or for
        SemSim by the mean word count.
        """
        lengths = len(self.premise.words), len(self.hypothesis.words)
        return [
            math.fsum([score for _, _, score in alignments])
            / ((sum(lengths) / 2 if name == "semsim" else max(lengths)) or 1)
            for name, alignments in self.alignments.items()
        ]


def compare_pairs(wordnet: WordNet, pairs: Iterable[WordSequencePair]) -> Iterator[Comparison]:
    """Disambiguate and align each `(premise, hypothesis)` pair, ignoring stop words."""
    for batch in _batch_pairs(pairs):
        batch_synsets = disambiguate(
            wordnet, [[*premise, *hypothesis] for premise, hypothesis in batch]
        )
        disambiguated_pairs = [
            (
                DisambiguatedText(premise, senses[: len(premise)]),
                DisambiguatedText(hypothesis, senses[len(premise) :]),
            )
            for (premise, hypothesis), senses in zip(batch, batch_synsets, strict=True)
        ]
        for sides, matrices in zip(
            disambiguated_pairs, similarity_matrices(wordnet, disambiguated_pairs), strict=True
        ):
            yield Comparison(*sides, dict(zip(FEATURE_NAMES, map(align, matrices), strict=True)))


def similarity_matrices(
    wordnet: WordNet, pairs: Sequence[tuple[DisambiguatedText, DisambiguatedText]]
) -> list[np.ndarray]:
    """Score every hypothesis word against every premise word.

    Two nouns or two verbs are scored by their senses. Any other two words get the measure's
    maximum if they have the same lemma or sense, and otherwise 0.

    Args:
        wordnet: The WordNet index.
        pairs: The disambiguated `(premise, hypothesis)` pairs.

    Returns:
        For each pair, an array of shape `(measures, hypothesis words, premise words)`.
    """
    sides = [side for pair in pairs for side in pair]
    lemma_ids: dict[str, int] = {}
    lemmas = np.array(
        [lemma_ids.setdefault(word.lemma, len(lemma_ids)) for side in sides for word in side.words]
    )
    synsets = np.array(
        [-1 if synset is None else synset for side in sides for synset in side.synsets], int
    )
    pos = np.where(synsets < 0, "", wordnet.pos[synsets])
    in_taxonomy = (pos == "n") | (pos == "v")

    # All matrices are flattened into one array. Each cell compares one word from each side.
    lengths = np.array([len(side.words) for side in sides])
    starts = lengths.cumsum() - lengths
    sizes = lengths[::2] * lengths[1::2]
    offsets = sizes.cumsum() - sizes
    max_scores = np.array(list(MAX_SIMILARITIES.values()))[:, None]
    scores = np.empty((len(MAX_SIMILARITIES), sizes.sum()))
    for start in range(0, sizes.sum(), CELL_BATCH_SIZE):
        block = scores[:, start : start + CELL_BATCH_SIZE]
        cells = start + np.arange(block.shape[1])
        pair = offsets.searchsorted(cells, "right") - 1
        row, column = np.divmod(cells - offsets[pair], lengths[2 * pair])
        premise_indices, hypothesis_indices = starts[2 * pair] + column, starts[2 * pair + 1] + row
        block[:] = max_scores * (
            (lemmas[premise_indices] == lemmas[hypothesis_indices])
            | (
                (synsets[premise_indices] == synsets[hypothesis_indices])
                & (synsets[premise_indices] >= 0)
            )
        )
        is_comparable = in_taxonomy[premise_indices] & (
            pos[premise_indices] == pos[hypothesis_indices]
        )
        sense_pairs = similarity.SensePairs(
            wordnet,
            synsets[premise_indices[is_comparable]],
            synsets[hypothesis_indices[is_comparable]],
        )
        # Negative scores are clipped, because leaving a word unaligned scores 0.
        block[:, is_comparable] = np.clip(
            [measure(sense_pairs) for measure in MAX_SIMILARITIES], 0, max_scores
        )
    return [
        flat_scores.reshape(len(MAX_SIMILARITIES), len(hypothesis.words), len(premise.words))
        for flat_scores, (premise, hypothesis) in zip(
            np.split(scores, offsets[1:], 1), pairs, strict=True
        )
    ]


def align(matrix: np.ndarray) -> list[WordAlignment]:
    """Find the maximum-weight one-to-one word alignment with the Hungarian algorithm.

    Args:
        matrix: Scores of shape `(hypothesis words, premise words)`.

    Returns:
        The `(hypothesis index, premise index, score)` of each match with a nonzero score.
    """
    rows, columns = _import_assignment_solver()(matrix, maximize=True)
    alignments = zip(rows.tolist(), columns.tolist(), matrix[rows, columns].tolist(), strict=True)
    return [alignment for alignment in alignments if alignment[2]]


@cache
def _import_assignment_solver() -> Callable[..., tuple[np.ndarray, np.ndarray]]:
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment


def _batch_pairs(pairs: Iterable[WordSequencePair]) -> Iterator[list[WordSequencePair]]:
    """Remove stop words, and yield batches of about `CELL_BATCH_SIZE` cells to bound memory."""
    batch: list[WordSequencePair] = []
    cell_count = 0
    for pair in pairs:
        premise, hypothesis = ([word for word in side if not word.is_stop] for side in pair)
        batch.append((premise, hypothesis))
        cell_count += (len(premise) + 1) * (len(hypothesis) + 1)
        if cell_count >= CELL_BATCH_SIZE:
            yield batch
            batch, cell_count = [], 0
    if batch:
        yield batch
