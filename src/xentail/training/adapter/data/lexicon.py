"""Word correspondences, learned from the aligned sentence pairs themselves."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import regex

_UNSPACED = r"\p{Han}\p{Katakana}ー"
_UNSPACED_WORD = regex.compile(rf"[{_UNSPACED}]{{2,}}")
_SPACED_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--[{_UNSPACED}\p{{Hiragana}}]]{{4,}}")
# A word in more than this share of a language's sentences counts as a function word.
_MAX_CONTENT_WORD_FREQUENCY = 0.02
_MIN_DICE_COEFFICIENT = 0.45


class AlignedPair(NamedTuple):
    """Two texts with the same meaning."""

    corpus: str
    group: str
    languages: tuple[str, str]
    texts: tuple[str, str]

    def reverse(self) -> AlignedPair:
        """Return the pair with its texts exchanged."""
        return self._replace(languages=self.languages[::-1], texts=self.texts[::-1])


class Word(NamedTuple):
    """A word and its character offsets."""

    text: str
    start: int
    end: int


class Lexicon:
    """The content words of each language, and the word pairs of each language pair.

    Args:
        pairs: The aligned texts to learn from.
        tokenize: Splits a text into subword pieces, which stand for words in Chinese and Japanese.
    """

    def __init__(self, pairs: Iterable[AlignedPair], tokenize: Callable[[str], list[str]]) -> None:
        self._tokenize = tokenize
        self._find_words = cache(self._find_all_words)
        texts: dict[str, set[str]] = defaultdict(set)
        bitexts = defaultdict(list)
        for pair in pairs:
            ordered = pair if pair.languages[0] <= pair.languages[1] else pair.reverse()
            bitexts[ordered.languages].append(ordered.texts)
            for language, text in zip(pair.languages, pair.texts, strict=True):
                texts[language].add(text)
        self._function_words: dict[str, set[str]] = {}
        self._words_by_shape: dict[tuple[str, str], list[str]] = defaultdict(list)
        for language, sentences in texts.items():
            counts = Counter(w for s in sentences for w in {w.text for w in self._find_words(s)})
            limit = max(3, _MAX_CONTENT_WORD_FREQUENCY * len(sentences))
            self._function_words[language] = {w.lower() for w, n in counts.items() if n > limit}
            for word in sorted(counts):
                if word.lower() not in self._function_words[language]:
                    self._words_by_shape[language, _get_shape(word)].append(word)
        self._translations: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for languages, bitext in bitexts.items():
            if languages[0] != languages[1]:
                entries = dict(self._learn_entries(languages, bitext))
                self._translations[languages] = entries
                self._translations[languages[::-1]] = {b: a for a, b in entries.items()}

    def find_content_words(self, text: str, language: str) -> list[Word]:
        """Return the words of `text` that are neither short nor frequent in `language`."""
        function_words = self._function_words[language]
        return [word for word in self._find_words(text) if word.text.lower() not in function_words]

    def get_translations(self, languages: tuple[str, str]) -> dict[str, str]:
        """Map words of the first language to words of the second."""
        return self._translations[languages]

    def link_words(self, pair: AlignedPair) -> list[tuple[Word, Word]]:
        """Return the corresponding words of `pair` that occur once in each text."""
        first, second = (
            {w.text: w for w in self.find_content_words(text, language) if text.count(w.text) == 1}
            for text, language in zip(pair.texts, pair.languages, strict=True)
        )
        translations = self._translations[pair.languages]
        return [
            (word, second[target])
            for text, word in first.items()
            if (target := text if text in second else translations.get(text, "")) in second
        ]

    def sample_replacement(
        self, word: str, languages: tuple[str, str], generator: random.Random
    ) -> str | None:
        """Return an unrelated word of the same shape, with a known translation if possible."""
        pool = self._words_by_shape[languages[0], _get_shape(word)]
        sample = generator.sample(pool, min(len(pool), 8))
        candidates = [c for c in sample if c[:3].lower() != word[:3].lower()]
        translations = self._translations[languages]
        return max(candidates, key=translations.__contains__, default=None)

    def _find_all_words(self, text: str) -> list[Word]:
        words = [Word(match[0], *match.span()) for match in _SPACED_WORD.finditer(text)]
        if _UNSPACED_WORD.search(text):
            offset = 0
            for piece in self._tokenize(text):
                if _UNSPACED_WORD.fullmatch(piece) and (start := text.find(piece, offset)) >= 0:
                    offset = start + len(piece)
                    words.append(Word(piece, start, offset))
        return words

    def _learn_entries(
        self, languages: tuple[str, str], bitext: list[tuple[str, str]]
    ) -> Iterator[tuple[str, str]]:
        """Link words one to one, in descending order of their Dice coefficient."""
        first_counts: Counter[str] = Counter()
        second_counts: Counter[str] = Counter()
        pair_counts: Counter[tuple[str, str]] = Counter()
        # Two translations of one text are not independent evidence.
        for texts in {b: (a, b) for a, b in dict(bitext).items()}.values():
            first, second = (
                {word.text for word in self.find_content_words(text, language)}
                for text, language in zip(texts, languages, strict=True)
            )
            first_counts.update(first)
            second_counts.update(second)
            pair_counts.update(product(first, second))
        scores = [
            (2 * count / (first_counts[a] + second_counts[b]), a, b)
            for (a, b), count in pair_counts.items()
            if count >= 3
        ]
        for score, a, b in sorted(scores, reverse=True):
            if score >= _MIN_DICE_COEFFICIENT and a in first_counts and b in second_counts:
                del first_counts[a], second_counts[b]
                yield a, b


def _get_shape(word: str) -> str:
    """Capitalization and suffix approximate the part of speech and the inflection."""
    if _UNSPACED_WORD.fullmatch(word):
        return "han" if word[0] >= "\u4e00" else "katakana"
    return f"upper:{word[-1]}" if word[0].isupper() else f"lower:{word[-2:]}"
