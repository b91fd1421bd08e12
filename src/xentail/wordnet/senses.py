"""Word sense disambiguation with the simplified Lesk algorithm."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from xentail.text.parsing import Word
from xentail.wordnet.index import WORDNET_POS, WordNet, expand_slices, find_indices

# Proper nouns get only capitalized senses, so that "Bush" is not resolved to a shrub.
_LOOKUP_POS = WORDNET_POS | {"PROPN": "name"}


def disambiguate(wordnet: WordNet, contexts: Sequence[Sequence[Word]]) -> list[list[int | None]]:
    """Select for each word the sense whose gloss shares the most lemmas with its context.

    Ties go to the most frequent sense.

    Args:
        wordnet: The WordNet index.
        contexts: Word sequences, which are disambiguated independently.

    Returns:
        For each context, the synset ID of each word, or None if WordNet lacks the word.
    """
    words = [word for context in contexts for word in context]
    context_indices = np.arange(len(contexts)).repeat([len(context) for context in contexts])
    entries = find_indices(
        wordnet.entries, [f"{word.lemma}.{_LOOKUP_POS.get(word.pos)}" for word in words]
    )
    terms = find_indices(wordnet.terms, [word.lemma for word in words])

    # A column for each lemma of these contexts, and a last one for every other term.
    context_terms, columns = np.unique(terms, return_inverse=True)
    term_columns = np.full(len(wordnet.terms), len(context_terms))
    term_columns[context_terms[context_terms >= 0]] = np.flatnonzero(context_terms >= 0)
    in_context = np.zeros((len(contexts), len(context_terms) + 1), bool)
    in_context[context_indices, columns] = True

    known_indices = np.flatnonzero(entries >= 0)
    candidate_rows, indices = expand_slices(wordnet.sense_starts, entries[known_indices])
    candidates, candidate_words = wordnet.entry_senses[indices], known_indices[candidate_rows]
    gloss_rows, indices = expand_slices(wordnet.gloss_starts, candidates)
    gloss_terms, gloss_words = wordnet.glosses[indices], candidate_words[gloss_rows]
    is_overlap = in_context[context_indices[gloss_words], term_columns[gloss_terms]] & (
        gloss_terms != terms[gloss_words]
    )
    overlaps = np.bincount(gloss_rows[is_overlap], minlength=len(candidates))

    # The sort is stable, so each word's senses stay in frequency order when tied.
    ranked_candidates = candidates[np.lexsort((-overlaps, candidate_rows))]
    senses = np.full(len(words), None)
    senses[known_indices] = ranked_candidates[
        candidate_rows.searchsorted(np.arange(len(known_indices)))
    ]
    sense_iterator = iter(senses.tolist())
    return [list(islice(sense_iterator, len(context))) for context in contexts]
