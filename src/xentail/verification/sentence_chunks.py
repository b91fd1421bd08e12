"""Splits a text into sentence chunks, the units of retrieval and verification."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from xentail.text.composition import OffsetMap, compose_text
from xentail.text.languages import detect_foreign_language, detect_language, normalize_language
from xentail.text.length import estimate_text_length
from xentail.text.sentences import Sentence, split_sentences

# Lengths are those of `estimate_text_length`. A longer sentence is a list or lacks punctuation.
MAX_CHUNK_LENGTH = 600
TARGET_CHUNK_LENGTH = 300

# In descending order of preference.
_SEPARATOR_PATTERNS = [
    re.compile(pattern) for pattern in (r"\n\s*", r"[;:]\s+|[；：]", r"[,،]\s+|[，、]", r"\s+")
]


@dataclass(frozen=True)
class SentenceChunk(Sentence):
    """A sentence, or a part of a very long one.

    Attributes:
        language: The language code of the whole text, if known.
        is_language_explicit: Whether the caller specified `language`.
        is_first: Whether the chunk starts its text, so that the preceding chunk is not context.
        english: The chunk's part of a supplied translation.
    """

    language: str | None = None
    is_language_explicit: bool = False
    is_first: bool = False
    english: str | None = None

    def detect_passage_language(self, passage: str) -> str | None:
        """Return the language of a `passage` around this chunk, as a text may mix languages."""
        if not self.language:
            return detect_language(passage)
        if self.is_language_explicit:
            return self.language
        return detect_foreign_language(passage, self.language) or self.language


def split_into_chunks(text: str, language: str | None = None) -> list[SentenceChunk]:
    """Split `text` into sentences of bounded length. `language` is detected if it is None."""
    is_explicit = bool(language)
    language = normalize_language(language) if language else detect_language(text)
    sentences = split_sentences(text, language)
    parts = [part for sentence in sentences for part in _split_long_sentence(sentence)]
    return [
        SentenceChunk(
            **vars(part), language=language, is_language_explicit=is_explicit, is_first=index == 0
        )
        for index, part in enumerate(parts)
    ]


def _split_long_sentence(sentence: Sentence) -> Iterator[Sentence]:
    text = compose_text(sentence.text)
    estimated_length = estimate_text_length(text)
    if estimated_length <= MAX_CHUNK_LENGTH:
        yield sentence
        return
    target_length = TARGET_CHUNK_LENGTH * len(text) // estimated_length
    start, line, offset_map = 0, sentence.line, OffsetMap(sentence.text)
    while start < len(text):
        is_last = len(text) - start < 1.5 * target_length
        end = len(text) if is_last else _find_split_offset(text, start, target_length)
        if part := text[start:end].strip():
            offset = text.index(part, start)
            first, last = map(offset_map.get_source_offset, (offset, offset + len(part)))
            yield Sentence(
                sentence.text[first:last], sentence.start + first, sentence.start + last, line
            )
        line += text.count("\n", start, end)
        start = end


def _find_split_offset(text: str, start: int, length: int) -> int:
    """Return the end of the most preferred separator about `length` characters after `start`."""
    for pattern in _SEPARATOR_PATTERNS:
        if matches := list(pattern.finditer(text, start + length // 2, start + length * 5 // 4)):
            return matches[-1].end()
    return start + length
