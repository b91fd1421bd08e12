"""Disambiguation of a period after a number: an ordinal ("der 2. Versuch") or a sentence end."""

from functools import cache

import regex

from xentail.text.composition import compose_text
from xentail.text.languages import detect_language, guess_language
from xentail.text.word_frequencies import get_word_frequency

# A word that is at least this frequent is treated as a function word.
FUNCTION_WORD_FREQUENCY = 2.5e-4
CONTEXT_LENGTH = 60

_PERIOD_ORDINAL_LANGUAGES = frozenset({
    "bs", "cs", "da", "de", "dsb", "et", "eu", "fi", "fo", "hr", "hsb", "hu", "is", "lb", "lv",
    "nds", "nn", "no", "pl", "sh", "sk", "sl", "sr", "tr",
})  # fmt: skip
_NUMBER_BEFORE = regex.compile(
    r"(?r)(?:(?P<previous>\p{L}+) +|(?P<opening>^|[.!?:] +|[(\"„«»“])|[ /–-])"
    r"(?P<number>\d{1,4}|[IVX]{1,5})\. *$"
)
_WORD_AFTER = regex.compile(r"[\p{L}\p{M}]+|\d")
_DAY_AND_WORD = regex.compile(r"(?:[12]?\d|3[01])\. (?P<word>[\p{L}\p{M}]+)")
_GERMAN_DETERMINER = regex.compile(
    r"de[mnrs]|die|das|[ai]m|[ai]ns|zu[mr]|vom|beim|(?:[dkms]?ein|ihr|unser|eue?r|jed|dies)(?:e[mnrs]?)?",
    regex.IGNORECASE,
)
# Pronominal adverbs open sentences, but are too rare to count as function words.
_GERMAN_SENTENCE_OPENER = regex.compile(
    r"(?:Dar?|Hier)(?:an|auf|aus|bei|durch|für|gegen|her|mit|nach|unter|von|vor|zu|über)\w*"
    r"|Des(?:halb|wegen)|Außerdem|Zudem|Trotzdem|Allerdings|Siehe"
)


def is_ordinal_period(text: str, end: int, language: str | None) -> bool:
    """Return whether the period before offset `end` of `text` marks an ordinal number.

    Args:
        text: One paragraph.
        end: The offset of a candidate sentence boundary, after the period and any spaces.
        language: The ISO 639 code of the document, if known.
    """
    start = max(0, end - CONTEXT_LENGTH)
    before, after = _NUMBER_BEFORE.search(text[start:end]), _WORD_AFTER.match(text, end)
    if not (before and after):
        return False
    if language not in _PERIOD_ORDINAL_LANGUAGES:
        # A document may mix languages, so this paragraph's own language decides.
        detect = detect_language if language else guess_language
        language = detect(text[start : end + CONTEXT_LENGTH])
    if language not in _PERIOD_ORDINAL_LANGUAGES:
        return False
    previous_word, next_word = before["previous"], after[0]
    if next_word[0].islower():
        return True
    if len(before["number"]) == 4 and before["number"].isdigit():
        return False  # a year
    if before["opening"] is not None:
        return True
    if not previous_word:
        return next_word.isdigit() or not _is_function_word(next_word, language)
    if language in ("de", "lb"):
        return _is_german_ordinal(previous_word, next_word)
    # Outside German, only a name has a capital letter after an ordinal: "2. Dünya Savaşı".
    return (
        len(before["number"]) < 3
        and _is_function_word(previous_word, language)
        and not (len(next_word) <= 4 and _is_function_word(next_word, language))
    )


def starts_with_ordinal_date(text: str) -> bool:
    """Return whether `text` starts with a day and a month, as in "3. Oktober"."""
    match = _DAY_AND_WORD.match(text)
    return match is not None and compose_text(match["word"]).casefold() in _load_month_names()


@cache
def _load_month_names() -> frozenset[str]:
    from babel.dates import get_month_names
    from babel.localedata import exists

    return frozenset(
        name.casefold()
        for language in filter(exists, _PERIOD_ORDINAL_LANGUAGES)
        for name in get_month_names(locale=language).values()
    )


def _is_german_ordinal(previous_word: str, next_word: str) -> bool:
    if _GERMAN_DETERMINER.fullmatch(previous_word):
        return True
    if _GERMAN_SENTENCE_OPENER.fullmatch(next_word) or _is_function_word(next_word, "de"):
        return False
    # A number after a noun is a label ("Seite 12."), unless the noun is a genitive.
    return (
        previous_word.islower()
        or previous_word.endswith("s")
        or (len(previous_word) <= 3 and _is_function_word(previous_word, "de"))
    )


def _is_function_word(word: str, language: str | None) -> bool:
    frequency = get_word_frequency(word, language)
    return len(word) <= 3 if frequency is None else frequency >= FUNCTION_WORD_FREQUENCY
