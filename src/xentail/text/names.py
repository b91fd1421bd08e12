"""Extraction of names, and matching across spellings and scripts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex
from anyascii import anyascii
from rapidfuzz import fuzz, process

# The similarity (0 to 100) at which two spellings match: "Schueller" and "Shueller".
MIN_NAME_SIMILARITY = 84
# A fuzzy search scans all names of the other text, so the number of searches is limited.
MAX_FUZZY_SEARCHES = 30

_WORD = regex.compile(r"[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]*")
_SENTENCE_START = regex.compile(r"(?<=(?:\A|[.!?:¿¡\"“«\n])\s{0,3})")
# Spellings of one phoneme that vary between languages.
_PHONETIC_SUBSTITUTIONS = (
    ("ph", "f"), ("kh", "h"), ("th", "t"), ("x", "ks"), ("[cq]", "k"), ("w", "v"),
    ("[yj]", "i"), ("z", "s"), (r"(.)\1", r"\1"),
)  # fmt: skip


@dataclass(frozen=True)
class Name:
    """A capitalized word and its character offsets. A sentence-initial one may not be a name."""

    text: str
    start: int
    end: int
    is_sentence_initial: bool

    @property
    def phonetic_key(self) -> str:
        """The result of `compute_phonetic_key` for the word."""
        return compute_phonetic_key(self.text)


@dataclass(frozen=True)
class NameMatch:
    """The result of matching one name of the hypothesis against the premise.

    Attributes:
        name: The name in the hypothesis.
        is_matched: Whether the premise contains the name, in any spelling.
        premise_name: The matching name or, if there is no match, the name that `name` replaces.
    """

    name: Name
    is_matched: bool
    premise_name: Name | None = None


@lru_cache(maxsize=50_000)
def compute_phonetic_key(word: str) -> str:
    """Return an approximate ASCII pronunciation, which is equal for "Marwick" and "Марвик"."""
    key = re.sub("[^a-z]", "", anyascii(word[:40]).lower())
    for spelling, replacement in _PHONETIC_SUBSTITUTIONS:
        key = re.sub(spelling, replacement, key)
    return key


def find_names(text: str) -> list[Name]:
    """Return the capitalized words of `text`. A caseless script has none."""
    return [
        Name(word[0], word.start(), word.end(), bool(_SENTENCE_START.match(text, word.start())))
        for word in _WORD.finditer(text)
        if word[0][0].isupper() and len(word[0]) > 2
    ]


def match_names(premise: str, hypothesis: str) -> list[NameMatch]:
    """Return one match for each name in `hypothesis`, in text order."""
    premise_names, hypothesis_names = find_names(premise), find_names(hypothesis)
    names_by_key = {name.phonetic_key: name for name in reversed(premise_names)}
    premise_words = {word.casefold() for word in _WORD.findall(premise)}
    matches = []
    search_count = 0
    for name in hypothesis_names:
        premise_name = names_by_key.get(name.phonetic_key)
        is_matched = bool(premise_name) or name.text.casefold() in premise_words
        if not is_matched and (search_count := search_count + 1) <= MAX_FUZZY_SEARCHES:
            nearest = process.extractOne(
                name.phonetic_key,
                names_by_key.keys(),
                scorer=fuzz.ratio,
                score_cutoff=MIN_NAME_SIMILARITY,
            )
            premise_name, is_matched = (
                (names_by_key[nearest[0]], True) if nearest else (None, False)
            )
        matches.append(NameMatch(name, is_matched, premise_name))
    return _pair_substituted_names(matches, premise_names)


def _pair_substituted_names(
    matches: list[NameMatch], premise_names: Sequence[Name]
) -> list[NameMatch]:
    """Pair each unmatched name with the premise name that it appears to replace.

    The two either have the same adjacent name ("Northgate Press", "Northfield Press"), or share a
    prefix or suffix.
    """
    matched_keys = {match.premise_name.phonetic_key for match in matches if match.premise_name}
    unmatched_indices = [index for index, match in enumerate(matches) if not match.is_matched]
    for index in unmatched_indices[:MAX_FUZZY_SEARCHES]:
        name = matches[index].name
        neighbors = _get_neighbors(
            [match.name for match in matches[max(0, index - 1) : index + 2]], min(index, 1)
        )
        for premise_index, premise_name in enumerate(premise_names):
            if premise_name.phonetic_key not in matched_keys and (
                neighbors & _get_neighbors(premise_names, premise_index)
                or _has_common_affix(name, premise_name)
            ):
                matches[index] = NameMatch(name, False, premise_name)
                break
    return matches


def _get_neighbors(names: Sequence[Name], index: int) -> set[tuple[str, str]]:
    neighbors = set()
    if index and names[index - 1].end + 1 == names[index].start:
        neighbors.add(("after", names[index - 1].phonetic_key))
    if index + 1 < len(names) and names[index].end + 1 == names[index + 1].start:
        neighbors.add(("before", names[index + 1].phonetic_key))
    return neighbors


def _has_common_affix(left: Name, right: Name) -> bool:
    left_key, right_key = left.phonetic_key, right.phonetic_key
    return min(len(left_key), len(right_key)) >= 5 and (
        left_key[:3] == right_key[:3] or left_key[-4:] == right_key[-4:]
    )
