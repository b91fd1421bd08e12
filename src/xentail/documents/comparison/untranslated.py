"""Detection of text that is still in the source language, or is in a third language."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from xentail.documents.comparison.links import URL_PATTERN
from xentail.documents.comparison.locales import infer_path_languages
from xentail.text.languages import detect_foreign_language, detect_language, get_language_name
from xentail.text.length import estimate_text_length
from xentail.text.scripts import matches_script
from xentail.text.vocabulary import MIN_ZIPF_DIFFERENCE, compare_frequencies, list_prose_words
from xentail.text.word_frequencies import get_zipf_frequency

# Names are spelled alike in all languages, so a text that may be a name needs a larger difference.
MIN_NAME_ZIPF_DIFFERENCE = 1.5
# Lowercase words need only this share of the difference if they lack the target's script.
FOREIGN_SCRIPT_FACTOR = 0.6
# The share of a partly translated text that must be in one other language to make it the target.
MIN_TARGET_SHARE = 0.2
MAX_SAMPLED_TEXTS = 400
MAX_NAME_WORDS = 6
# Their word frequencies stand in for those of a target language that has none.
FALLBACK_LANGUAGES = ("es", "de")

_PLACEHOLDER_OR_CODE_PATTERN = regex.compile(r"\{[^{}]*+\}|`[^`]*+`")
_TOKEN_PATTERN = regex.compile(r"\p{L}\S++")
_QUOTATION_PATTERN = regex.compile(r'["“„«»「]([^"“”„«»「」]{1,200}+)["”“»«」]')
# An operator between two names, as in "stable = bookworm".
_EQUATION_PATTERN = regex.compile(r"(?<![\w-])[\w-]++(?: [=+] [\w-]++)++")
_CASED_WORD_PATTERN = regex.compile(r"[\p{Lu}\p{Ll}]++")


def collect_preserved_names(translated_sentences: Iterable[str]) -> set[tuple[str, ...]]:
    """Return each run of at most `MAX_NAME_WORDS` words whose first and last are capitalized."""
    names = set()
    for words in map(list_cased_words, translated_sentences):
        indices = [index for index, word in enumerate(words) if word[0].isupper()]
        for rank, first in enumerate(indices):
            for last in indices[rank : rank + MAX_NAME_WORDS]:
                if last - first < MAX_NAME_WORDS:
                    names.add(words[first : last + 1])
    return names


def list_cased_words(text: str) -> tuple[str, ...]:
    """Return the words of `text` that are in a script with upper and lower case."""
    return tuple(_CASED_WORD_PATTERN.findall(text))


def remove_preserved_quotations(text: str, original: str) -> str:
    """Remove the quotations that `text` copies from `original`, if its other words are translated.

    They are titles, or labels of a program that is not translated.
    """
    remainder = _QUOTATION_PATTERN.sub(
        lambda match: " " if match[1].strip() in original else match[0], text
    )
    has_new_word = any(word not in original for word in regex.findall(r"\p{L}+", remainder))
    return remainder if has_new_word else text


def resolve_languages(
    explicit_languages: Sequence[str | None], texts: Sequence[Sequence[str]], paths: tuple[str, str]
) -> tuple[str | None, str | None]:
    """Return the languages that versions A and B should be in.

    Args:
        explicit_languages: The languages that the user specified, which take precedence.
        texts: The sentences of both versions.
        paths: Their paths. A locale in B's decides if B looks like a copy of A.
    """
    a_language, b_language = explicit_languages
    if a_language and b_language:
        return a_language, b_language
    a_detected, b_detected = _detect_version_languages(*texts)
    a_named, b_named = infer_path_languages(*paths)
    if a_named:  # Detection is unreliable for a few short strings, so it must be clear to prevail.
        a_detected = detect_foreign_language(" ".join(texts[0]), a_named) or a_named
    a_language = a_language or a_detected
    if b_named and (b_detected in (None, a_language) or a_named == a_language):
        b_detected = b_named
    return a_language, b_language or b_detected


def detect_wrong_language(
    text: str, source_language: str | None, target_language: str | None, *, is_copy: bool
) -> str | None:
    """Return the language of a `text` that should be in `target_language` and clearly is not.

    Args:
        text: A sentence or a string of the translation, without markup.
        source_language: The language of the original.
        target_language: The language of the translation.
        is_copy: Whether the original has the same text.

    Returns:
        None for names, loanwords such as "OK", and foreign quotations that the original also has,
        and if the two languages are unknown or equal.
    """
    if not source_language or not target_language or source_language == target_language:
        return None
    text = _PLACEHOLDER_OR_CODE_PATTERN.sub(" ", URL_PATTERN.sub(" ", text))
    text = _EQUATION_PATTERN.sub(" ", text)
    language = detect_foreign_language(text, target_language)
    if is_copy and not language and matches_script(text, source_language):
        is_untranslated = _has_source_vocabulary(text, source_language, target_language)
        return source_language if is_untranslated else None
    if not language or language == source_language:
        return language
    # A third language is an error only if its script or word frequencies confirm it.
    is_confirmed = not matches_script(text, target_language) or compare_frequencies(
        list_prose_words(text), language, target_language
    )
    return language if is_confirmed and not is_copy else None


def describe_wrong_language(language: str | None, target_language: str | None) -> str:
    """Return the reason for a finding about a text in `language`."""
    expected = get_language_name(target_language or "")
    return f"This is in {get_language_name(language or '')}, not in {expected}."


def _detect_version_languages(
    a_texts: Sequence[str], b_texts: Sequence[str]
) -> tuple[str | None, str | None]:
    """Return the language of each version. Sentences left untranslated in B do not decide B's."""
    a_language = detect_language(" ".join(a_texts))
    lengths: Counter[str | None] = Counter()
    for text in b_texts[:: len(b_texts) // MAX_SAMPLED_TEXTS + 1]:
        lengths[detect_language(text)] += estimate_text_length(text)
    a_text_set = set(a_texts)
    b_language = detect_language(" ".join(text for text in b_texts if text not in a_text_set))
    if b_language and lengths[b_language] >= MIN_TARGET_SHARE * lengths.total():
        return a_language, b_language
    return a_language, detect_language(" ".join(b_texts))


def _has_source_vocabulary(text: str, source_language: str, target_language: str) -> bool:
    """Return whether a short `text` has words of `source_language`, not names or loanwords."""
    words = [word for word in list_prose_words(text) if get_zipf_frequency(word, source_language)]
    if not words or 2 * len(words) < len(_TOKEN_PATTERN.findall(text)):
        return False  # Mostly identifiers, as in a command.
    reference_language = target_language
    if get_zipf_frequency(words[0], target_language) is None:
        # Names and loanwords are about as frequent in any other language.
        reference_language = next(code for code in FALLBACK_LANGUAGES if code != source_language)
    difference = compare_frequencies(words, source_language, reference_language) or 0
    if not any(word.islower() for word in words):
        return difference >= (MIN_NAME_ZIPF_DIFFERENCE if len(words) > 1 else MIN_ZIPF_DIFFERENCE)
    factor = 1 if matches_script(text, target_language) else FOREIGN_SCRIPT_FACTOR
    # Several loanwords in a row are improbable, so more words need a smaller mean difference.
    return difference >= factor * MIN_ZIPF_DIFFERENCE / len(words) ** 0.5
