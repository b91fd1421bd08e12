"""Comparison of languages by how frequent a text's words are in each."""

from collections.abc import Sequence
from statistics import fmean

import regex

from xentail.text.word_frequencies import get_zipf_frequency

# A text is foreign if its words are, on average, 10 to this power times as frequent elsewhere.
MIN_ZIPF_DIFFERENCE = 1.0
# Frequencies below this one are too noisy to compare.
MIN_ZIPF_FREQUENCY = 2.0
# Fewer words may be one technical term.
MIN_WORD_COUNT = 3

# A whole word of prose: no acronym, identifier, option or path. It may be hyphenated only if it is
# capitalized, unlike the name of a package.
_WORD_PATTERN = regex.compile(
    r"(?<![^\s(\"“‘«¿¡])(?:\p{Lu}\p{Ll}++-)?\p{L}[\p{Ll}\p{Lo}\p{M}'’]++"
    r"(?=[.,;:!?…)\"”»]*+(?:\s|$))"
)


def list_prose_words(text: str) -> list[str]:
    """Return the words of `text` that are evidence of its language."""
    return [part for word in _WORD_PATTERN.findall(text) for part in word.split("-")]


def is_mostly_unknown(words: Sequence[str], language: str) -> bool:
    """Return whether at least half of `words` are below `MIN_ZIPF_FREQUENCY` in `language`.

    The result is False for fewer than `MIN_WORD_COUNT` words, or if `language` has no list.
    """
    frequencies = (get_zipf_frequency(word, language) for word in words)
    unknown_count = sum(value is not None and value < MIN_ZIPF_FREQUENCY for value in frequencies)
    return len(words) >= MIN_WORD_COUNT and 2 * unknown_count >= len(words)


def compare_frequencies(words: Sequence[str], language: str, other_language: str) -> float | None:
    """Return the mean difference in Zipf frequency, or None if there is nothing to compare."""
    differences = []
    for word in words:
        frequency = get_zipf_frequency(word, language)
        other_frequency = get_zipf_frequency(word, other_language)
        if frequency is None or other_frequency is None:
            return None
        differences.append(
            max(frequency, MIN_ZIPF_FREQUENCY) - max(other_frequency, MIN_ZIPF_FREQUENCY)
        )
    return fmean(differences) if differences else None
