"""Vectorized WordNet similarity measures for pairs of noun senses or of verb senses.

Every measure is symmetric, and is maximal for identical senses. IC is information content, and LCS
is the least common subsumer.
"""

import numpy as np
from numpy.typing import ArrayLike

from xentail.errors import InputError
from xentail.wordnet.index import WordNet, expand_slices

# The maximum edge count from the root noun, and from the verbs' virtual root.
NOUN_DEPTH = 19
VERB_DEPTH = 13


class SensePairs:
    """A batch of sense pairs with their common subsumers.

    Args:
        wordnet: The WordNet index.
        first: The first synset ID of each pair, or a single ID.
        second: The second synset ID of each pair, or a single ID.

    Attributes:
        subsumers: The common subsumers of all pairs, concatenated.
        pair_indices: The index of the pair that each subsumer belongs to.

    Raises:
        InputError: If a pair is not two nouns or two verbs.
    """

    def __init__(self, wordnet: WordNet, first: ArrayLike, second: ArrayLike) -> None:
        self.wordnet = wordnet
        self.first, self.second = np.atleast_1d(first), np.atleast_1d(second)
        self.is_identical = self.first == self.second
        pos = wordnet.pos[self.first]
        self.is_verb = pos == "v"
        if not ((pos == wordnet.pos[self.second]) & (self.is_verb | (pos == "n"))).all():
            raise InputError("only two nouns or two verbs can be compared")

        pair_indices, first_links = expand_slices(wordnet.link_starts, self.first)
        ancestors = wordnet.links[first_links] % len(wordnet.names)
        link_codes = self.second[pair_indices] * len(wordnet.names) + ancestors
        second_links = wordnet.links.searchsorted(link_codes)
        is_common = wordnet.links[second_links] == link_codes

        self.pair_indices, self.subsumers = pair_indices[is_common], ancestors[is_common]
        self._links = first_links[is_common], second_links[is_common]
        self._starts = self.pair_indices.searchsorted(np.arange(len(self.first)))
        self.upward_edge_counts = self.sum_edge_counts(wordnet.link_climb)
        self.path_node_counts = 1 - self.reduce_max(-self.upward_edge_counts)

    def sum_edge_counts(self, link_edges: np.ndarray) -> np.ndarray:
        """Return for each subsumer the sum of `link_edges` from both senses to it."""
        return (link_edges[self._links[0]] + link_edges[self._links[1]]).astype(int)

    def reduce_max(self, values: np.ndarray) -> np.ndarray:
        """Return for each pair the maximum of `values`, which has an element for each subsumer."""
        return np.maximum.reduceat(values, self._starts)

    def reduce_argmax(self, ranks: np.ndarray) -> np.ndarray:
        """Return for each pair the index of its subsumer with the highest integer in `ranks`."""
        return self.reduce_max(ranks * len(ranks) + np.arange(len(ranks))) % len(ranks)

    def get_information_content(
        self, information: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the IC of the first sense, the second, and their most informative subsumer."""
        lcs_ic = self.reduce_max(information[self.subsumers])
        return information[self.first], information[self.second], lcs_ic


def resnik(pairs: SensePairs) -> np.ndarray:
    """Compute the Resnik similarity, IC(LCS).

    Args:
        pairs: The sense pairs `(s, t)`.

    Returns:
        Non-negative scores, infinite where the subsumer does not occur in the corpus.
    """
    return pairs.get_information_content(pairs.wordnet.information)[2]


def lin(pairs: SensePairs) -> np.ndarray:
    """Compute the Lin similarity, 2 IC(LCS) / (IC(s) + IC(t)).

    Args:
        pairs: The sense pairs `(s, t)`.

    Returns:
        Scores in [0, 1].
    """
    first_ic, second_ic, lcs_ic = pairs.get_information_content(pairs.wordnet.information)
    with np.errstate(invalid="ignore"):
        return np.where(
            (lcs_ic == first_ic) & (lcs_ic == second_ic), 1, 2 * lcs_ic / (first_ic + second_ic)
        )


def jiang_conrath(pairs: SensePairs) -> np.ndarray:
    """Compute the Jiang-Conrath similarity, 1 / (IC(s) + IC(t) - 2 IC(LCS)).

    Args:
        pairs: The sense pairs `(s, t)`.

    Returns:
        Scores that are infinite at distance 0, and 0 against the root noun.
    """
    first_ic, second_ic, lcs_ic = pairs.get_information_content(pairs.wordnet.information)
    with np.errstate(invalid="ignore", divide="ignore"):
        scores = np.where(np.isinf(lcs_ic), np.inf, 1 / (first_ic + second_ic - 2 * lcs_ic))
    return np.where(((first_ic == 0) | (second_ic == 0)) & ~pairs.is_identical, 0, scores)


def pirro_seco(pairs: SensePairs) -> np.ndarray:
    """Compute the Pirro-Seco similarity, 3 IC(LCS) - IC(s) - IC(t), with intrinsic IC.

    Args:
        pairs: The sense pairs `(s, t)`.

    Returns:
        Scores in [-2, 1], and 1 for identical senses.
    """
    first_ic, second_ic, lcs_ic = pairs.get_information_content(pairs.wordnet.intrinsic_information)
    return np.where(pairs.is_identical, 1, 3 * lcs_ic - (first_ic + second_ic))


def wu_palmer(pairs: SensePairs) -> np.ndarray:
    """Compute the Wu-Palmer similarity, 2 N3 / (N1 + N2 + 2 N3).

    N3 counts the nodes from the root to the LCS, and N1 and N2 those from the LCS to s and t.

    Args:
        pairs: The sense pairs `(s, t)`.

    Returns:
        Scores in (0, 1].
    """
    wordnet, subsumers = pairs.wordnet, pairs.subsumers
    # NLTK's choice of subsumer, made symmetric: the deepest, then one of the two, then by name.
    is_pair_member = (subsumers == pairs.first[pairs.pair_indices]) | (
        subsumers == pairs.second[pairs.pair_indices]
    )
    rank = 2 * wordnet.min_depth[subsumers] + is_pair_member
    lcs_indices = pairs.reduce_argmax(rank * len(wordnet.names) - wordnet.name_order[subsumers])
    depth = wordnet.max_depth[subsumers[lcs_indices]] + 1
    edges = pairs.sum_edge_counts(wordnet.link_distance)[lcs_indices]
    return np.where(pairs.is_identical, 1, 2 * depth / (edges + 2 * depth))


def path(pairs: SensePairs) -> np.ndarray:
    """Compute the path similarity, 1 / (node count of the shortest path).

    Args:
        pairs: The sense pairs `(s, t)`.

    Returns:
        Scores in (0, 1].
    """
    return 1 / pairs.path_node_counts


def leacock_chodorow(pairs: SensePairs) -> np.ndarray:
    """Compute the Leacock-Chodorow similarity, -ln(path node count / (2 taxonomy depth)).

    Args:
        pairs: The sense pairs `(s, t)`.

    Returns:
        Scores up to ln 38.
    """
    return np.log(2 * np.where(pairs.is_verb, VERB_DEPTH, NOUN_DEPTH) / pairs.path_node_counts)


def semsim(pairs: SensePairs) -> np.ndarray:
    """Compute SemSim, 2 depth(LCS) / (depth(s) + depth(t)).

    Depth is the minimum edge count to the root. The LCS is where upward breadth-first searches
    from s and t meet: the nearest subsumer, with ties going to the deepest.

    Args:
        pairs: The sense pairs `(s, t)`.

    Returns:
        Scores in [0, 1].
    """
    wordnet = pairs.wordnet
    verb_root = len(wordnet.names) - 1

    def get_depth(synsets: np.ndarray, is_verb: np.ndarray) -> np.ndarray:
        return wordnet.min_depth[synsets] + (is_verb & (synsets != verb_root))

    depths = get_depth(pairs.subsumers, pairs.is_verb[pairs.pair_indices])
    lcs_depth = depths[pairs.reduce_argmax(depths - (NOUN_DEPTH + 1) * pairs.upward_edge_counts)]
    depth_sum = get_depth(pairs.first, pairs.is_verb) + get_depth(pairs.second, pairs.is_verb)
    # A sense with a shorter second path to the root can be shallower than its subsumer.
    return np.where(pairs.is_identical, 1, np.minimum(2 * lcs_depth / np.maximum(depth_sum, 1), 1))
