"""Word frequencies from wordfreq, which is imported on first use."""

import math
import unicodedata
from functools import cache

_WORDFREQ_CODES = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh"}


def get_word_frequency(word: str, language: str | None) -> float | None:
    """Return the relative frequency of `word` in `language`, ignoring case.

    Returns:
        0 for a word that is rarer than one per million; None if `language` has no frequency list.
    """
    frequencies = _load_frequencies(language) if language else None
    if frequencies is None:
        return None
    return frequencies.get(unicodedata.normalize("NFC", word).casefold(), 0.0)


def get_zipf_frequency(word: str, language: str) -> float | None:
    """Return the log10 of the occurrences of `word` per billion words of `language`.

    Unlike `get_word_frequency`, this uses the largest frequency list of `language`.

    Returns:
        0 for an unlisted word; None if `language` has no frequency list.
    """
    import wordfreq
    from wordfreq.preprocess import preprocess_text

    code = _WORDFREQ_CODES.get(language, language)
    if code not in _list_languages("best"):
        return None
    # `wordfreq.zipf_frequency` would need optional tokenizers for Chinese, Japanese and Korean.
    normalized_word = preprocess_text(word, code)  # type: ignore[arg-type]  # accepts a str code
    frequency = wordfreq.get_frequency_dict(code).get(normalized_word)
    return math.log10(frequency) + 9 if frequency else 0


@cache
def _list_languages(wordlist: str) -> frozenset[str]:
    import wordfreq

    return frozenset(wordfreq.available_languages(wordlist))


@cache
def _load_frequencies(language: str) -> dict[str, float] | None:
    import wordfreq

    code = "nb" if language == "nn" else _WORDFREQ_CODES.get(language, language)
    if code not in _list_languages("small"):
        return None
    return wordfreq.get_frequency_dict(code, "small")
