"""WordNet as immutable, memory-mapped arrays. A synset ID is an index into these arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from xentail.errors import InputError, SetupError
from xentail.resources.storage import ensure_directory_built, get_cache_directory
from xentail.wordnet.build import build_index

FORMAT_VERSION = 3
SIGNATURE = "3.0,ic-brown"
SENSE_CACHE_SIZE = 50_000

# Auxiliaries are excluded: "has" in "has gone" is none of the senses of "have".
WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


@dataclass(frozen=True, eq=False)
class WordNet:
    """The WordNet 3.0 lexicon and taxonomy. Each `*_starts` array holds CSR row offsets."""

    # For each of the sorted `entries`, such as b"dog.n", a slice of `entry_senses`.
    entries: np.ndarray
    sense_starts: np.ndarray
    entry_senses: np.ndarray
    # For each synset.
    names: np.ndarray
    name_order: np.ndarray
    pos: np.ndarray
    min_depth: np.ndarray
    max_depth: np.ndarray
    information: np.ndarray
    intrinsic_information: np.ndarray
    # For each synset, a slice of `glosses`: the indices in the sorted `terms` of the words in
    # its lemmas, definition and examples, and of their base forms.
    gloss_starts: np.ndarray
    glosses: np.ndarray
    terms: np.ndarray
    # For each synset and each of its ancestors, itself included: the sorted codes
    # synset * synset_count + ancestor, the upward edge count, and the shortest path's edge count.
    link_starts: np.ndarray
    links: np.ndarray
    link_climb: np.ndarray
    link_distance: np.ndarray

    def get_senses(self, lemma: str, pos: str) -> tuple[int, ...]:
        """Return the synset IDs of a lemma in descending order of frequency.

        Args:
            lemma: A lowercase lemma.
            pos: "n", "v", "a" or "r", or "name" for the noun synsets that capitalize the lemma.
        """
        return _lookup_senses(self, lemma, pos)

    def synset(self, name: str) -> int:
        """Look up a synset.

        Args:
            name: A synset name such as "dog.n.01".

        Returns:
            The synset ID.

        Raises:
            InputError: If no synset has that name.
        """
        try:
            lemma, pos, sense = name.rsplit(".", 2)
            return dict(enumerate(self.get_senses(lemma, pos), 1))[int(sense)]
        except ValueError, KeyError:
            raise InputError(f"WordNet has no synset named {name!r}") from None

    def get_synset_name(self, synset: int) -> str:
        """Return the name of a synset ID, such as "dog.n.01"."""
        return self.names[synset].decode()

    def has_ancestor(self, synset: int, ancestor: int) -> bool:
        """Return whether `ancestor` is `synset` or one of its transitive hypernyms."""
        ancestor_links = self.links[self.link_starts[synset] : self.link_starts[synset + 1]]
        return synset * len(self.names) + ancestor in ancestor_links.tolist()


def find_indices(sorted_keys: np.ndarray, keys: Sequence[str]) -> np.ndarray:
    """Return the index of each key in a sorted array of byte strings, or -1 if it is absent."""
    encoded_keys = (key.encode() for key in keys)
    queries = np.array(
        [key if len(key) <= sorted_keys.itemsize else b"" for key in encoded_keys],
        sorted_keys.dtype,
    )
    indices = sorted_keys.searchsorted(queries) % len(sorted_keys)
    return np.where(sorted_keys[indices] == queries, indices, -1)


def expand_slices(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Concatenate the slices of several rows of a CSR array.

    Args:
        starts: The array's row offsets.
        rows: The rows to select.

    Returns:
        For each selected element, its row's index in `rows`, and its index in the array.
    """
    sizes = starts[rows + 1] - starts[rows]
    row_indices = np.arange(len(rows)).repeat(sizes)
    return row_indices, np.arange(len(row_indices)) + (
        starts[rows] - sizes.cumsum() + sizes
    ).repeat(sizes)


@lru_cache(SENSE_CACHE_SIZE)
def _lookup_senses(wordnet: WordNet, lemma: str, pos: str) -> tuple[int, ...]:
    (entry,) = find_indices(wordnet.entries, [f"{lemma}.{pos}"])
    if entry < 0:
        return ()
    start, end = wordnet.sense_starts[entry : entry + 2]
    return tuple(wordnet.entry_senses[start:end].tolist())


def get_index_directory() -> Path:
    """Return the cache directory of the WordNet index."""
    return get_cache_directory() / "papers" / f"prepared-wordnet-{FORMAT_VERSION}"


def load_wordnet() -> WordNet:
    """Load the WordNet index, building it from the installed data on first use.

    Returns:
        The index, which is shared by the whole process.

    Raises:
        SetupError: If the WordNet data or the index is missing or corrupt.
    """
    return _load_arrays(ensure_directory_built(get_index_directory(), build_index))


@cache
def _load_arrays(directory: Path) -> WordNet:
    try:
        paths = [directory / f"{field.name}.npy" for field in fields(WordNet)]
        return WordNet(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))
    except (OSError, ValueError, EOFError) as error:
        raise SetupError(
            f"{directory} is corrupt ({error}). Delete it to rebuild the index"
        ) from error
