"""Detection of source-language words that a translator left in its output.

A word counts as untranslated if it is much more frequent in the source language than in the
target language. Cognates and loanwords have similar frequencies in both, so they do not count.
Frequencies are on the Zipf scale: log10 of the occurrences per billion words.
"""

import unicodedata
from collections.abc import Collection

import regex

from xentail.text.word_frequencies import get_zipf_frequency
from xentail.translation.targets import get_script

# The thresholds were chosen on the hypotheses of RTE-3 dev.
RARE_WORD_MAX_ZIPF = 3.0
RARE_WORD_MIN_GAP = 1.0
COMMON_WORD_MIN_GAP = 2.0
# For a word whose capital letter does not show whether it is a name.
CAPITALIZED_WORD_MIN_ZIPF = 4.3
CAPITALIZED_WORD_MIN_GAP = 2.5
MIN_WORD_LENGTH = 3

_NOUN_CAPITALIZING_LANGUAGES = ("de", "lb")
_WORD = regex.compile(r"[\p{Latin}\p{Inherited}]+|[[\p{L}\p{M}]--\p{Latin}]+", regex.V1)
_LATIN_LETTER = regex.compile(r"\p{Latin}")
# Text that a good translation can keep: code, a quotation, a one-word gloss, a URL or file name.
_VERBATIM_SPAN = regex.compile(
    r"""`[^`]*`|["“„«][^"“”„«»]*["“”»]|\([^\s()]+\)|(?<![!-~])[!-~]*?\w(?:[.@_]|://)\w[!-~]*"""
)


def find_untranslated_words(
    original: str, translation: str, sources: Collection[str], target: str
) -> list[str]:
    """Return the distinct words of `translation` that belong to a source language.

    Args:
        original: The text that was translated.
        translation: The text to check. Names in it are not reported.
        sources: The language of `original`, and any pivot languages.
        target: The language that `translation` should be in.
    """
    original, translation = (unicodedata.normalize("NFC", text) for text in (original, translation))
    original_words = set(_WORD.findall(original))
    words = _WORD.findall(_VERBATIM_SPAN.sub(" ", translation))
    foreign_languages = set(sources) - {target}
    capitalizes_nouns = not {*sources, target}.isdisjoint(_NOUN_CAPITALIZING_LANGUAGES)
    is_latin_target = get_script(target) == "Latn"

    def is_untranslated(index: int, word: str) -> bool:
        neighbors = words[max(index - 1, 0) : index] + words[index + 1 : index + 2]
        capitalized_count = sum(neighbor[0].isupper() for neighbor in neighbors)
        if index == 1 and word.istitle():
            capitalized_count -= words[0][0].isupper()  # any first word is capitalized
        is_copied = word in original_words
        if word != word.lower() and word.lower() not in original_words:
            can_be_common_word = (index == 0 or capitalizes_nouns) and word.istitle()
            return (
                is_copied
                and can_be_common_word
                and not capitalized_count
                and any(_is_common_word(word, source, target) for source in foreign_languages)
            )
        if len(word) < MIN_WORD_LENGTH and word != word.upper():  # short words of CJK have no case
            return False
        if is_latin_target and not _LATIN_LETTER.search(word):
            return word in original
        is_inside_name = capitalized_count == 2
        return any(
            _is_foreign_word(word, source, target, is_copied, is_inside_name)
            for source in foreign_languages
        )

    return list(
        dict.fromkeys(word for index, word in enumerate(words) if is_untranslated(index, word))
    )


def _is_foreign_word(
    word: str, source: str, target: str, is_copied: bool, is_inside_name: bool
) -> bool:
    source_zipf, target_zipf = get_zipf_frequency(word, source), get_zipf_frequency(word, target)
    is_rare = (target_zipf or 0) < RARE_WORD_MAX_ZIPF
    if source_zipf is None or target_zipf is None:
        return is_copied and is_rare and not is_inside_name
    gap = source_zipf - target_zipf
    if is_copied and is_rare:
        return gap >= RARE_WORD_MIN_GAP
    # A particle such as the "del" of "Museo del Prado" is part of a name.
    return gap >= COMMON_WORD_MIN_GAP and not is_inside_name and (is_copied or is_rare)


def _is_common_word(word: str, source: str, target: str) -> bool:
    """Return whether `word` is too frequent in `source`, and only there, to be a name."""
    source_zipf, target_zipf = get_zipf_frequency(word, source), get_zipf_frequency(word, target)
    return (
        source_zipf is not None
        and target_zipf is not None
        and source_zipf >= max(CAPITALIZED_WORD_MIN_ZIPF, target_zipf + CAPITALIZED_WORD_MIN_GAP)
    )
