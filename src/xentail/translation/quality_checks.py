"""Heuristic checks that flag unreliable translations."""

import re
from itertools import pairwise

from xentail.text.length import estimate_text_length
from xentail.text.quantities import has_changed_numbers
from xentail.translation.protocol import CutOff

_CJK_CHARACTER = re.compile("[\u2e80-\ua4cf\uac00-\ud7af]")
_REPEATED_PHRASE = re.compile(r"\b((?:\S+ ){1,40}?)\1{2,}")
_WORD = re.compile(r"[^\W_]+")


def has_words(text: str) -> bool:
    """Return whether `text` contains a letter or a digit."""
    return _WORD.search(text) is not None


def is_too_long(sentence: str, translation: str) -> bool:
    """Return whether `translation` is over three times as long as `sentence`, plus a margin."""
    return estimate_text_length(translation) > 3 * estimate_text_length(sentence) + 40


def compute_quality_flags(
    sentence: str, translation: str, source: str, target: str
) -> tuple[str, ...]:
    """Return the flags that apply to `translation`, given its source `sentence` and languages.

    The flags are `empty`, `cut_off`, `looping`, `numbers_changed` and `untranslated`.
    """
    if not has_words(translation):
        return ("empty",)
    source_length, target_length = estimate_text_length(sentence), estimate_text_length(translation)
    checks = {
        "cut_off": isinstance(translation, CutOff)
        or (source_length >= 40 and target_length < 0.35 * source_length),
        "looping": is_too_long(sentence, translation)
        or _has_repetition_loop(sentence, translation),
        "numbers_changed": has_changed_numbers(sentence, translation, source, target),
        "untranslated": _is_copy(sentence, translation),
    }
    return tuple(flag for flag, is_flagged in checks.items() if is_flagged)


def _has_repetition_loop(sentence: str, translation: str) -> bool:
    repetition_length = _measure_longest_repetition(translation)
    return repetition_length >= 16 and repetition_length > 3 * _measure_longest_repetition(sentence)


def _measure_longest_repetition(text: str) -> int:
    """Return the length of the longest span that repeats a phrase at least three times."""
    words = _WORD.findall(_CJK_CHARACTER.sub(r"\g<0> ", text.casefold()))
    if len(set(pairwise(words))) >= len(words) - 1:  # fast path: no repeated bigram
        return 0
    matches = _REPEATED_PHRASE.finditer(" ".join(words) + " ")
    return max((estimate_text_length(match[0]) for match in matches), default=0)


def _is_copy(sentence: str, translation: str) -> bool:
    """Detect copied input. Only lowercase words count, as names and titles can stay unchanged."""
    words = _WORD.findall(sentence)
    if words != _WORD.findall(translation):
        return False
    return (
        estimate_text_length(
            "".join(word for word in words if word.isalpha() and word == word.lower())
        )
        >= 12
    )
