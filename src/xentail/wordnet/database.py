"""Parsers for WordNet's database files, in the format of the wndb(5WN) manual page."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}

type SynsetKey = tuple[str, int]
"""A part of speech and a byte offset in its data file."""

# Princeton's release makes "inhibit" and "restrain" each other's hypernym. This is NLTK's fix.
_CORRECTED_HYPERNYMS = {("v", 2423762): [("v", 612841)]}


class Synset(NamedTuple):
    """One record of a WordNet data file."""

    key: SynsetKey
    lemmas: list[str]
    hypernyms: list[SynsetKey]
    gloss: str


def read_synsets(directory: Path) -> Iterator[Synset]:
    """Yield every synset in the `data.*` files of `directory`."""
    for pos, line in _read_lines(directory, "data"):
        head, _, gloss = line.partition("|")
        fields = head.split()
        key = (pos, int(fields[0]))
        lemmas_end = 4 + 2 * int(fields[3], 16)
        lemmas = [word.partition("(")[0] for word in fields[4:lemmas_end:2]]
        pointer_indices = range(lemmas_end + 1, lemmas_end + 1 + 4 * int(fields[lemmas_end]), 4)
        hypernyms = [
            (pos, int(fields[index + 1]))
            for index in pointer_indices
            if fields[index] in ("@", "@i")
        ]
        yield Synset(key, lemmas, _CORRECTED_HYPERNYMS.get(key, hypernyms), gloss)


def read_senses(directory: Path) -> dict[tuple[str, str], list[SynsetKey]]:
    """Return the synsets of each `(lemma, pos)` in descending order of frequency."""
    senses = {}
    for pos, line in _read_lines(directory, "index"):
        lemma, _, count, *fields = line.split()
        senses[lemma, pos] = [(pos, int(offset)) for offset in fields[-int(count) :]]
    return senses


def read_frequencies(path: Path) -> dict[SynsetKey, float]:
    """Return the corpus frequency of each noun and verb synset, including its hyponyms."""
    _header, *lines = path.read_text(encoding="ascii").splitlines()
    return {(key[-1], int(key[:-1])): float(count) for key, count, *_ in map(str.split, lines)}


def _read_lines(directory: Path, file_type: str) -> Iterator[tuple[str, str]]:
    for pos, name in PARTS_OF_SPEECH.items():
        with (directory / f"{file_type}.{name}").open(encoding="utf-8") as file:
            yield from ((pos, line) for line in file if not line.startswith("  "))  # license header
