"""A reference implementation of the eight WordNet features on NLTK."""

import re
from functools import cache
from math import log

import numpy as np
from nltk.corpus import wordnet, wordnet_ic
from scipy.optimize import linear_sum_assignment

from xentail.wordnet.features import MAX_SIMILARITIES
from xentail.wordnet.index import WORDNET_POS

TAXONOMY_SIZES = {"n": 82_115, "v": 13_767}
UPPER_BOUNDS = np.array(list(MAX_SIMILARITIES.values()))


@cache
def load_brown_information_content():
    return wordnet_ic.ic("ic-brown.dat")


@cache
def get_gloss_words(synset):
    text = " ".join([*synset.lemma_names(), synset.definition(), *synset.examples()])
    words = set(re.findall("[a-z0-9]+", text.lower()))
    return words | {base_form for word in words for base_form in get_base_forms(word)}


@cache
def get_base_forms(word):
    return {wordnet.morphy(word, pos) for pos in "nv"} - {None}


@cache
def get_senses(lemma, tag):
    if tag not in WORDNET_POS:
        return []
    entries = wordnet.lemmas(lemma, WORDNET_POS[tag])
    return [entry.synset() for entry in entries if tag != "PROPN" or not entry.name().islower()]


@cache
def compute_intrinsic_information(synset):
    descendants = set(synset.closure(lambda node: node.hyponyms() + node.instance_hyponyms()))
    return 1 - log(len(descendants) + 1) / log(TAXONOMY_SIZES[synset.pos()])


@cache
def get_hypernym_distances(synset):
    """Map each ancestor of `synset` to its shortest distance."""
    return dict(sorted(synset.hypernym_distances(), key=lambda entry: -entry[1]))


def compute_similarities(a, b):
    """Return the similarities of two synsets, in the order of `MAX_SIMILARITIES`."""
    a_distances, b_distances = get_hypernym_distances(a), get_hypernym_distances(b)
    ancestors = a_distances.keys() & b_distances.keys()
    pirro_seco = (
        3 * max(map(compute_intrinsic_information, ancestors), default=0)
        - compute_intrinsic_information(a)
        - compute_intrinsic_information(b)
    )
    subsumer = min(
        ancestors,
        key=lambda node: (a_distances[node] + b_distances[node], -node.min_depth()),
        default=None,
    )
    root_offset = a.pos() == "v"  # Verbs have a virtual root.
    depth = subsumer.min_depth() + root_offset if subsumer else 0
    information_content = load_brown_information_content()
    return [
        a.res_similarity(b, information_content),
        1 if a == b else a.lin_similarity(b, information_content),
        a.jcn_similarity(b, information_content),
        1 if a == b else pirro_seco,
        a.wup_similarity(b),
        a.path_similarity(b),
        a.lch_similarity(b),
        1 if a == b else 2 * depth / (a.min_depth() + b.min_depth() + 2 * root_offset),
    ]


def extract_features(premise, hypothesis):
    """Return the eight features of two sequences of tagged words."""
    premise, hypothesis = (
        [word for word in side if not word.is_stop] for side in (premise, hypothesis)
    )
    lemmas = {word.lemma for word in premise + hypothesis}

    def select_sense(word):
        context = lemmas - {word.lemma}
        senses = get_senses(word.lemma, word.pos)
        return max(senses, key=lambda sense: len(get_gloss_words(sense) & context), default=None)

    matrices = np.zeros((len(premise), len(hypothesis), len(UPPER_BOUNDS)))
    hypothesis_senses = list(map(select_sense, hypothesis))
    for row, a in enumerate(map(select_sense, premise)):
        for column, b in enumerate(hypothesis_senses):
            if a and b and a.pos() == b.pos() and a.pos() in "nv":
                matrices[row, column] = compute_similarities(a, b)
            elif premise[row].lemma == hypothesis[column].lemma or (a and b and a == b):
                matrices[row, column] = UPPER_BOUNDS
    matrices = matrices.clip(0, UPPER_BOUNDS).transpose(2, 0, 1)
    sums = np.array(
        [matrix[linear_sum_assignment(matrix, maximize=True)].sum() for matrix in matrices]
    )
    lengths = len(premise), len(hypothesis)
    return [*sums[:-1] / (max(lengths) or 1), 2 * sums[-1] / (sum(lengths) or 1)]
