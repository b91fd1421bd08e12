"""One-time conversion of WordNet to NumPy arrays that support memory mapping and batch lookups."""

import logging
import re
from collections.abc import Callable, Collection
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from xentail.errors import SetupError
from xentail.resources.baseline_data import INFORMATION_CONTENT, WORDNET
from xentail.wordnet.database import Synset, SynsetKey, read_frequencies, read_senses, read_synsets

logger = logging.getLogger(__name__)

# The verbs have 559 separate hierarchies. As in NLTK, a virtual root joins them.
VERB_ROOT = Synset(("v", 0), [], [], "")

_INFLECTIONS = [
    *[("s", ""), ("es", ""), ("ies", "y"), ("men", "man")],
    *[("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e")],
]


def build_index(output_directory: Path) -> None:
    """Write each field of `WordNet` to `output_directory` as an `.npy` file.

    Raises:
        SetupError: If the installed data is missing, corrupt or not WordNet 3.0.
    """
    source_directory = WORDNET.require_directory()
    counts_path = INFORMATION_CONTENT.require_directory() / INFORMATION_CONTENT.marker_file
    logger.info("Building the WordNet index (first use only)")
    try:
        synsets = [*read_synsets(source_directory), VERB_ROOT]
        senses = read_senses(source_directory)
        frequencies = read_frequencies(counts_path)
        synset_ids = {synset.key: index for index, synset in enumerate(synsets)}
        if not frequencies or frequencies.keys() - synset_ids.keys():
            raise ValueError("their offsets differ, as in any other version or in Debian's build")
        arrays = _build_lexicon(synsets, senses, synset_ids) | _build_taxonomy(synsets, synset_ids)
    except (ValueError, LookupError, RecursionError, FileNotFoundError) as error:
        raise SetupError(
            f"{source_directory} and {counts_path} are not WordNet 3.0 and its frequency counts, "
            f"or are corrupt: {error}"
        ) from error
    arrays |= _compute_information_content(synsets, frequencies, arrays["links"])
    for name, array in arrays.items():
        np.save(output_directory / name, array)


def _build_lexicon(
    synsets: list[Synset],
    senses: dict[tuple[str, str], list[SynsetKey]],
    synset_ids: dict[SynsetKey, int],
) -> dict[str, np.ndarray]:
    def format_name(synset: Synset) -> str:
        if synset is VERB_ROOT:
            return "*root*"
        lemma, pos = synset.lemmas[0].lower(), synset.key[0]
        return f"{lemma}.{pos}.{senses[lemma, pos].index(synset.key) + 1:02}"

    entries = {f"{lemma}.{pos}": keys for (lemma, pos), keys in senses.items()}
    capitalized_senses = {
        (lemma.lower(), synset.key)
        for synset in synsets
        for lemma in synset.lemmas
        if synset.key[0] == "n" and lemma != lemma.lower()
    }
    for lemma in {lemma for lemma, _ in capitalized_senses}:
        entries[f"{lemma}.name"] = [
            key for key in senses[lemma, "n"] if (lemma, key) in capitalized_senses
        ]
    entries = dict(sorted(entries.items()))
    names = np.array([format_name(synset).encode() for synset in synsets])
    tokenize_gloss = _create_gloss_tokenizer({lemma for lemma, _ in senses})
    glosses = list(map(tokenize_gloss, synsets))
    term_ids = {term: index for index, term in enumerate(sorted(set(chain.from_iterable(glosses))))}
    return {
        "entries": np.array([entry.encode() for entry in entries]),
        "sense_starts": _compute_row_offsets(entries.values()),
        "entry_senses": np.array([synset_ids[key] for keys in entries.values() for key in keys]),
        "names": names,
        "name_order": names.argsort().argsort(),
        "pos": np.array([synset.key[0] for synset in synsets]),
        "gloss_starts": _compute_row_offsets(glosses),
        "glosses": np.array([term_ids[term] for gloss in glosses for term in gloss], np.int32),
        "terms": np.array([term.encode() for term in term_ids]),
    }


def _create_gloss_tokenizer(lemmas: set[str]) -> Callable[[Synset], list[str]]:
    @cache
    def expand_base_forms(word: str) -> list[str]:
        stems = [
            word.removesuffix(suffix) + replacement
            for suffix, replacement in _INFLECTIONS
            if word.endswith(suffix)
        ]
        return [word, *(stem for stem in stems if stem in lemmas and len(stem) > 2)]

    def tokenize_gloss(synset: Synset) -> list[str]:
        words = re.findall("[a-z0-9]+", " ".join([*synset.lemmas, synset.gloss]).lower())
        return sorted(set(chain.from_iterable(map(expand_base_forms, words))))

    return tokenize_gloss


def _build_taxonomy(
    synsets: list[Synset], synset_ids: dict[SynsetKey, int]
) -> dict[str, np.ndarray]:
    parents = [[synset_ids[key] for key in synset.hypernyms] for synset in synsets]

    @cache
    def get_ancestor_distances(synset: int) -> dict[int, int]:
        """Return the minimum number of hypernym edges to each ancestor, including `synset`."""
        distances = {synset: 0}
        for parent in parents[synset]:
            for ancestor, edges in get_ancestor_distances(parent).items():
                distances[ancestor] = min(edges + 1, distances.get(ancestor, edges + 1))
        return distances

    @cache
    def get_depth_range(synset: int) -> tuple[int, int]:
        parent_depths = [get_depth_range(parent) for parent in parents[synset]] or [(-1, -1)]
        return min(min_depth for min_depth, _ in parent_depths) + 1, max(
            max_depth for _, max_depth in parent_depths
        ) + 1

    links, upward_edge_counts, distances, ancestor_counts = (list[int]() for _ in range(4))
    for synset in range(len(synsets)):
        upward_distances = shortest_distances = get_ancestor_distances(synset)
        if len(upward_distances) > get_depth_range(synset)[0] + 1:
            # With several parents, the shortest path to an ancestor may end with downward edges.
            shortest_distances = {
                ancestor: min(
                    upward_distances[subsumer] + edges
                    for subsumer, edges in get_ancestor_distances(ancestor).items()
                )
                for ancestor in upward_distances
            }
        if synsets[synset].key[0] == "v" and synsets[synset] is not VERB_ROOT:
            root = {synset_ids[VERB_ROOT.key]: max(upward_distances.values()) + 1}
            upward_distances, shortest_distances = (
                upward_distances | root,
                shortest_distances | root,
            )
        ancestors = sorted(upward_distances)
        links += [synset * len(synsets) + ancestor for ancestor in ancestors]
        upward_edge_counts += map(upward_distances.__getitem__, ancestors)
        distances += map(shortest_distances.__getitem__, ancestors)
        ancestor_counts.append(len(ancestors))
    min_depth, max_depth = np.array(
        [get_depth_range(synset) for synset in range(len(synsets))]
    ).T.copy()
    return {
        "links": np.array(links),
        "link_starts": np.cumsum([0, *ancestor_counts]),
        "link_climb": np.array(upward_edge_counts, np.int16),
        "link_distance": np.array(distances, np.int16),
        "min_depth": min_depth,
        "max_depth": max_depth,
    }


def _compute_information_content(
    synsets: list[Synset], frequencies: dict[SynsetKey, float], links: np.ndarray
) -> dict[str, np.ndarray]:
    counts = np.array([frequencies.get(synset.key, 0.0) for synset in synsets])
    is_root = np.array([not synset.hypernyms for synset in synsets])
    subtree_sizes = np.bincount(links % len(synsets))  # descendants, and the synset itself
    corpus, intrinsic = np.zeros((2, len(synsets)))
    for pos in "nv":
        has_pos = np.array([synset.key[0] == pos and synset is not VERB_ROOT for synset in synsets])
        with np.errstate(divide="ignore"):
            corpus[has_pos] = np.log(counts[has_pos & is_root].sum() / counts[has_pos])
        intrinsic[has_pos] = 1 - np.log(subtree_sizes[has_pos]) / np.log(has_pos.sum())
    return {"information": corpus, "intrinsic_information": intrinsic}


def _compute_row_offsets(rows: Collection[Collection[object]]) -> np.ndarray:
    return np.array(list(accumulate(map(len, rows), initial=0)))
