"""Synthetic errors in aligned pairs, each with a control that has the same artifacts."""

import random
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from xentail.training.adapter.data.lexicon import AlignedPair, Lexicon, Word
from xentail.training.adapter.examples import (
    CONTRADICTION,
    ENTAILMENT,
    NEUTRAL,
    NOT_ENTAILMENT,
    UNLABELED,
    AnnotatedText,
    Span,
)

_NUMBER = re.compile(r"[0-9]+")
_CLAUSE = re.compile(
    r"(?:[,;] |[，、；])(?:(?![,;.!?] )[^，、；。！？]){6,}?(?=[,;.!?](?: |$)|[，、；。！？])"
)
# Negations whose replacement leaves a grammatical sentence.
_NEGATIONS = {
    "en": (r" not\b|(?<=[sde])n't\b| never\b", ""),
    "de": (r" nicht\b|(?<= )k(?=ein(?:e[nmr]?)?\b)", ""),
    "es": (r"\bno ", ""),
    "it": (r"\bnon ", ""),
    "pt": (r"\bnão ", ""),
    "fr": (r"\b(?:ne |n')(\w+) pas\b", r"\1"),
    "nl": (r" niet\b", ""),
    "eo": (r"\bne ", ""),
    "id": (r"\btidak ", ""),
    "pl": (r"\bnie ", ""),
    "ru": (r"\bне ", ""),
    "hi": (r"नहीं ", ""),
    "zh": (r"不(?=[是会能要应可知同喜])|没(?=有)", ""),
    "ja": (r"ません(?!でし|か)", "ます"),
}


class Edit(NamedTuple):
    """An error made in the first text of an aligned pair.

    Attributes:
        name: The kind of error.
        edited: The first text with the error, and its spans as a hypothesis.
        label: The label with `edited` as the hypothesis.
        reverse_label: The label with the second text as the hypothesis.
        reverse_spans: The second text's spans as a hypothesis, if they are known.
        control: The second text with the same edit, so a faithful translation of `edited`.
    """

    name: str
    edited: AnnotatedText
    label: int
    reverse_label: int
    reverse_spans: tuple[Span, ...] | None = None
    control: str | None = None


def replace_words(text: str, replacements: Mapping[Word, str], label: int) -> AnnotatedText:
    """Apply `replacements` to `text`, and mark each new word with `label`."""
    result, spans, offset = "", [], 0
    for word in sorted(replacements, key=lambda word: word.start):
        result += text[offset : word.start]
        spans.append((len(result), len(result) + len(replacements[word]), label))
        result += replacements[word]
        offset = word.end
    return AnnotatedText(result + text[offset:], tuple(spans))


class EditGenerator:
    """Makes random edits. Each edit method returns None for a pair that it does not apply to."""

    def __init__(
        self, lexicon: Lexicon, antonyms: Mapping[str, str], generator: random.Random
    ) -> None:
        self._lexicon, self._antonyms, self._random = lexicon, antonyms, generator

    def sample_edit(self, pair: AlignedPair) -> Edit | None:
        """Return an edit of the first text of `pair`. Rarely applicable kinds are tried first."""
        for method, probability in (
            (self.remove_negation, 0.5),
            (self.swap_roles, 0.35),
            (self.change_number, 0.35),
            (self.substitute_antonym, 0.3),
            (self.drop_clause, 0.35),
            (self.drop_word, 0.12),
            (self.add_clause, 0.06),
            (self.replace_word, 1.0),
        ):
            if self._random.random() < probability and (edit := method(pair)):
                return edit
        return None

    def replace_word(self, pair: AlignedPair) -> Edit | None:
        """Replace a content word or a name."""
        links: Sequence[tuple[Word, Word | None]] = self._lexicon.link_words(pair)
        if not links or self._random.random() < 0.25:
            words = self._lexicon.find_content_words(pair.texts[0], pair.languages[0])
            links = [(word, dict(links).get(word)) for word in words]
        if not links:
            return None
        word, counterpart = self._random.choice(links)
        replacement = self._lexicon.sample_replacement(word.text, pair.languages, self._random)
        if not replacement:
            return None
        translation = self._lexicon.get_translations(pair.languages).get(replacement)
        if pair.languages[0] == pair.languages[1]:
            translation = replacement
        is_name = counterpart and counterpart.text == word.text and word.text[0].isupper()
        name = "name" if is_name else "word"
        return _substitute(name, pair, [(word, replacement, counterpart, translation)])

    def substitute_antonym(self, pair: AlignedPair) -> Edit | None:
        """Replace an English word with its antonym."""
        if pair.languages[0] != "en":
            return None
        words = self._lexicon.find_content_words(pair.texts[0], "en")
        if not (words := [word for word in words if word.text in self._antonyms]):
            return None
        word = self._random.choice(words)
        antonym = self._antonyms[word.text]
        counterpart = dict(self._lexicon.link_words(pair)).get(word)
        translation = self._lexicon.get_translations(pair.languages).get(antonym)
        return _substitute("antonym", pair, [(word, antonym, counterpart, translation)])

    def change_number(self, pair: AlignedPair) -> Edit | None:
        """Change one digit of a number, or its magnitude."""
        first, second = ([Word(m[0], *m.span()) for m in _NUMBER.finditer(t)] for t in pair.texts)
        if not first:
            return None
        word = self._random.choice(first)
        index = self._random.randrange(len(word.text))
        digit = self._random.choice("123456789".replace(word.text[index], ""))
        number = word.text[:index] + digit + word.text[index + 1 :]
        if len(word.text) < 3 and self._random.random() < 0.2:
            number = digit + word.text
        matches = [other for other in second if other.text == word.text]
        is_unique = len(matches) == 1 == sum(other.text == word.text for other in first)
        change = (word, number, matches[0] if is_unique else None, number)
        return _substitute("number", pair, [change], CONTRADICTION)

    def swap_roles(self, pair: AlignedPair) -> Edit | None:
        """Exchange two names, or two words after the same function word, that are not a list."""
        text = pair.texts[0]
        words = self._lexicon.find_content_words(text, pair.languages[0])
        candidates = []
        for (a, other_a), (b, other_b) in combinations(self._lexicon.link_words(pair), 2):
            are_names = all(word.text[0].isupper() for word in (a, b, other_a, other_b))
            have_same_article = text[: a.start].lower().split()[-1:] == text[: b.start].split()[-1:]
            between = [word for word in words if a.end <= word.start < b.start]
            if (
                (are_names or have_same_article)
                and any(not word.text[0].isupper() for word in between)
                and "," not in text[a.end : b.start]
            ):
                candidates.append(
                    [(a, b.text, other_a, other_b.text), (b, a.text, other_b, other_a.text)]
                )
        return _substitute("roles", pair, self._random.choice(candidates)) if candidates else None

    def remove_negation(self, pair: AlignedPair) -> Edit | None:
        """Remove the only negation of the first text."""
        first, second = map(_remove_negation, pair.texts, pair.languages, strict=True)
        if not first:
            return None
        spans, control = (second[1], second[0].text) if second else (None, None)
        return Edit("negation", first[0], CONTRADICTION, CONTRADICTION, spans, control)

    def drop_clause(self, pair: AlignedPair) -> Edit | None:
        """Remove a clause that follows a comma."""
        first, second = (list(_CLAUSE.finditer(text)) for text in pair.texts)
        if not first:
            return None
        clause = self._random.choice(first)
        links = self._lexicon.link_words(pair)
        edited = AnnotatedText(pair.texts[0][: clause.start()] + pair.texts[0][clause.end() :])
        dropped = [clause.start() <= word.start < clause.end() for word, _ in links]
        for other in second:
            if any(dropped) and dropped == [
                other.start() <= w.start < other.end() for _, w in links
            ]:
                control = pair.texts[1][: other.start()] + pair.texts[1][other.end() :]
                spans = ((other.start() + 1, other.end(), NEUTRAL),)
                return Edit("clause-dropped", edited, ENTAILMENT, NEUTRAL, spans, control)
        return Edit("clause-dropped", edited, UNLABELED, NEUTRAL) if len(clause[0]) > 15 else None

    def add_clause(self, pair: AlignedPair) -> Edit | None:
        """Append a scrambled copy of one of the text's clauses, with new content words."""
        text = pair.texts[0]
        if not (clauses := list(_CLAUSE.finditer(text))):
            return None
        clause = self._random.choice(clauses)
        replacements = {
            word: replacement
            for word in self._lexicon.find_content_words(clause[0], pair.languages[0])
            if (
                replacement := self._lexicon.sample_replacement(
                    word.text, pair.languages, self._random
                )
            )
        }
        if not replacements:
            return None
        addition = replace_words(clause[0], replacements, NEUTRAL).text
        edited = replace_words(text, {Word("", clause.end(), clause.end()): addition}, NEUTRAL)
        return Edit("clause-added", edited, NEUTRAL, ENTAILMENT, ())

    def drop_word(self, pair: AlignedPair) -> Edit | None:
        """Remove a content word whose counterpart is known."""
        links = [(a, b) for a, b in self._lexicon.link_words(pair) if a.start and b.start]
        if not links:
            return None
        link = self._random.choice(links)
        edited, control = (
            text[: word.start].removesuffix(" ") + text[word.end :]
            for text, word in zip(pair.texts, link, strict=True)
        )
        spans = ((link[1].start, link[1].end, NEUTRAL),)
        return Edit("word-dropped", AnnotatedText(edited), UNLABELED, NEUTRAL, spans, control)


def _substitute(
    name: str,
    pair: AlignedPair,
    changes: Sequence[tuple[Word, str, Word | None, str | None]],
    label: int = NOT_ENTAILMENT,
) -> Edit:
    """Each change is a word, its replacement, its counterpart and the counterpart's replacement."""
    edited = replace_words(pair.texts[0], {word: new for word, new, *_ in changes}, CONTRADICTION)
    spans = tuple((word.start, word.end, CONTRADICTION) for *_, word, _ in changes if word)
    mirrored = {word: new for *_, word, new in changes if word and new}
    control = replace_words(pair.texts[1], mirrored, ENTAILMENT).text if mirrored else None
    return Edit(name, edited, label, label, spans or None, control)


def _remove_negation(text: str, language: str) -> tuple[AnnotatedText, tuple[Span, ...]] | None:
    """Return `text` without its only negation, and the negation's span in `text`."""
    if language not in _NEGATIONS:
        return None
    pattern, template = _NEGATIONS[language]
    matches = list(re.finditer(pattern, text))
    if len(matches) != 1:
        return None
    [match] = matches
    replacement = match.expand(template)
    edited = text[: match.start()] + replacement + text[match.end() :]
    # Where nothing replaces the negation, the span is the start of the adjacent word.
    start = min(match.start(), len(edited) - 1)
    spans = ((start, min(len(edited), start + max(len(replacement), 2)), CONTRADICTION),)
    return AnnotatedText(edited, spans), ((*match.span(), CONTRADICTION),)
