"""Multilingual sentence splitting with character offsets.

Text is first split into blocks by layout: blank lines, list items and standalone lines end a
sentence, but hard line wraps do not. sentencex then splits each block by punctuation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex
import sentencex

from xentail.text.composition import OffsetMap, compose_text
from xentail.text.ordinals import is_ordinal_period

type Span = tuple[int, int]

# sentencex takes quadratic time on some scripts, so a long block is processed in windows.
WINDOW_LENGTH = 4000
# Quoted or bracketed text is split only if its sentence is longer than this.
MAX_QUOTING_SENTENCE_LENGTH = 300
MAX_WRAP_WIDTH = 200

# Punctuation between two clauses, with any space after it.
CLAUSE_SEPARATOR = re.compile(r"[,;،؛]\s+(?=\S)|[，、；](?=\S)")

_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]+")
_SPACE = re.compile(r"[^\S ]")
_BULLET = r"[-*+•◦▪‣·–—]\s|[・•]|#{1,6}\s"
_LIST_NUMBER = (
    r"\(?(?:(?:[A-Z]\.)?\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{2,4})[.)]\s|\d{1,3}[、．](?!\d)"
)
_LIST_MARKER = re.compile(rf"\s*(?:(?P<bullet>{_BULLET})|{_LIST_NUMBER})")
_STANDALONE_LINE = re.compile(r"\s*(?:#{1,6}\s|\||[-=*_~]{3,}\s*$)")
_TERMINAL_PUNCTUATION = re.compile(r"[.!?…:;。！？：؟۔।॥։።။។][\s\"'”’»“)\]」』）]*$")
_FIRST_WORD = re.compile(r"\s*([^\s\u0e00-\u0eff\u2e80-\ua4cf\uff00-\uffef]*)")
_QUOTE_OR_BRACKET = re.compile(r"[\"“”„«»‘()\[\]（）「」『』]|(?<!\w)['’]|['’](?!\w)")
_CLOSING_PUNCTUATION = re.compile(r"[\"'”’“»«)\]）」』]*(?: [»”](?!\w))?")
_ALPHANUMERIC = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Sentence:
    """A sentence and its location in the source text.

    Attributes:
        text: The sentence, without surrounding whitespace.
        start: The offset of its first character.
        end: The offset after its last character.
        line: The 1-based number of the line on which it starts.
    """

    text: str
    start: int
    end: int
    line: int


def split_sentences(text: str, language: str | None = None) -> list[Sentence]:
    """Split a text into sentences.

    Args:
        text: The text to split.
        language: The ISO 639 code of `text`, which selects the abbreviation rules. If None, the
            English rules apply.

    Returns:
        The sentences in text order. Only whitespace lies between them.
    """
    sentences = []
    line, counted_offset = 1, 0
    composed_text, offset_map = compose_text(text), OffsetMap(text)
    for block_start, block_end in _split_blocks(composed_text):
        # sentencex rejects lone surrogates. Replacing them preserves the offsets.
        block = composed_text[block_start:block_end].encode(errors="replace").decode()
        for span in _split_block(_SPACE.sub(" ", block), language):
            start, end = (offset_map.get_source_offset(block_start + offset) for offset in span)
            line += len(_LINE_END.findall(text, counted_offset, start))
            counted_offset = start
            sentences.append(Sentence(text[start:end], start, end, line))
    return sentences


def _split_blocks(text: str) -> Iterator[Span]:
    """Yield the spans of consecutive lines whose boundaries no sentence crosses."""
    for paragraph in _split_paragraphs(text):
        lines = [text[start:end].rstrip() for start, end in paragraph]
        width = max(map(len, lines))
        is_wrapped = width <= MAX_WRAP_WIDTH and (
            _has_terminal_punctuation(lines[-1])
            or any(line.lstrip()[0].islower() for line in lines[1:])
        )
        start = paragraph[0][0]
        in_list = bool(_LIST_MARKER.match(lines[0]))
        for index in range(1, len(lines)):
            if not _is_continuation_line(
                lines[index - 1], lines[index], width if is_wrapped else None, in_list
            ):
                yield start, paragraph[index - 1][1]
                start = paragraph[index][0]
                in_list = bool(_LIST_MARKER.match(lines[index]))
        yield start, paragraph[-1][1]


def _split_paragraphs(text: str) -> Iterator[list[Span]]:
    lines: list[Span] = []
    for line in _LINE.finditer(text):
        if line[0].isspace():
            continue
        if lines and text[lines[-1][1] : line.start()] not in ("\n", "\r\n", "\r"):
            yield lines
            lines = []
        lines.append(line.span())
    if lines:
        yield lines


def _has_terminal_punctuation(line: str) -> bool:
    return bool(_TERMINAL_PUNCTUATION.search(line[-8:]))


def _is_continuation_line(
    previous_line: str, line: str, wrap_width: int | None, in_list: bool
) -> bool:
    """Return whether a sentence may continue on `line`. `wrap_width` is None if unwrapped."""
    if _STANDALONE_LINE.match(previous_line) or _STANDALONE_LINE.match(line):
        return False
    first_word = _FIRST_WORD.match(line)
    first_word_length = len(first_word[1]) if first_word else 0
    is_previous_full = (
        wrap_width is not None and len(previous_line) + 1 + first_word_length >= 0.85 * wrap_width
    )
    if marker := _LIST_MARKER.match(line):
        # Wrapping can put the last word of "... rose to 12. Then" at the start of a line.
        opens_list = marker["bullet"] or marker[0].strip(" \t().、．") in ("1", "a")
        return is_previous_full and not (
            opens_list or in_list or _has_terminal_punctuation(previous_line)
        )
    return (
        is_previous_full
        or line.lstrip()[0].islower()
        or previous_line.endswith((",", "，", "、", "،"))
    )


def _split_block(block: str, language: str | None) -> Iterator[Span]:
    marker = _LIST_MARKER.match(block)
    marker_length = marker.end() if marker else 0
    ends: list[int] = []
    start = marker_length
    for end in _find_boundaries(block, marker_length, len(block), language):
        if end - start > MAX_QUOTING_SENTENCE_LENGTH:
            ends += _find_boundaries_in_quotes(block[start:end], language, start)
        ends.append(end)
        start = end
    # A punctuation-only span is merged into the previous sentence, or else into the next.
    spans: list[Span] = []
    start = 0
    for end in ends:
        if _ALPHANUMERIC.search(block, start, end) or (not spans and end == len(block)):
            spans.append((start, end))
        elif spans:
            spans[-1] = spans[-1][0], end
        else:
            continue
        start = end
    for start, end in spans:
        sentence = block[start:end]
        yield end - len(sentence.lstrip()), start + len(sentence.rstrip())


def _find_boundaries(block: str, start: int, stop: int, language: str | None) -> Iterator[int]:
    """Yield the end offset of each sentence in `block[start:stop]`. The last is `stop`."""
    while True:
        window = block[start : min(start + WINDOW_LENGTH, stop)]
        # The last sentence may continue past the end of the window.
        boundaries = sentencex.get_sentence_boundaries(language or "en", _prepare_window(window))[
            :-1
        ]
        ends = [start + sentence["end_index"] for sentence in boundaries]
        yield from (end for end in ends if not _is_false_boundary(block, end, language))
        if start + WINDOW_LENGTH >= stop:
            yield stop
            return
        start = max([start + WINDOW_LENGTH // 2, *ends[-1:]])


def _prepare_window(window: str) -> str:
    """Return the input for sentencex, which has the same offsets as `window`."""
    return _UNCAPITALIZED_START.sub("A", window)


# sentencex ends no sentence before a lowercase letter or a digit, even at an unambiguous
# terminator such as "。", where inline code often follows.
_UNCAPITALIZED_START = regex.compile(r"(?<=[。｡！？।॥۔؟።] ?)(?:[\p{Ll}\d]|\.(?=\w))")
# An author citation continues the sentence: "et al. [2011] found", "и др. (2011) нашли".
_AUTHOR_CITATION = regex.compile(
    r"(?<=\bet al\. *)[\[(]?\d"
    r"|(?<=\bet al\. *\[[^\]]{1,20}\] *)"
    r"|(?<=\p{L}\. *\[[^\]]{1,20}\] *) *[,;\p{Ll}]"
    r"|(?<=\p{L}\. *)[\[(]\d{1,4}[a-z]?[\])],? \p{Ll}"
)
# A terminator that is part of a symbol sequence or a file name: "#/./+", "../x", ".NET".
_SYMBOL_SEQUENCE = regex.compile(
    r"(?<=[.!?])[/\\#@+=|&^~%$}]"
    r"|(?<=[ /\\#@*+=|&^~<][.!?]{1,2})[A-Za-z\d*_-]"
    r"|(?<=[/\\#@+=|&^~<][.!?]{1,2} )\p{Ll}"
)
# sentencex knows each language's own abbreviations, but not "Inc." in Italian, nor every "a.C.".
_ABBREVIATION = regex.compile(
    r"(?<=\b(?:\p{Lu}\p{L}{0,3}|\p{L})\. *)[ ,]*\p{Ll}|(?<=\b\p{L}\.)-?\p{L}\."
)
# No sentence starts with a comma ("$?, the status"), or with a dash before a lowercase word.
_CONTINUING_PUNCTUATION = regex.compile(r" *[,;，、；]|(?<=[!?] ?) ?[—–] ?[\p{Ll}\p{Hiragana}]")
# Quoted punctuation ("." or '...') before a letter that is not a capital, and a quotation in
# another script that is a part of a Chinese or Japanese sentence.
_EMBEDDED_QUOTATION = regex.compile(
    r"""(?<=(?:"[.!?]{1,3}"|'[.!?]{1,3}'|“[.!?]{1,3}”) *) *[\p{Ll}\p{Lo}]"""
    r"""|(?<=[A-Za-z\d)][.!?]["”] *) *[\p{Han}\p{Hiragana}]"""
)


def _is_false_boundary(block: str, end: int, language: str | None) -> bool:
    """Return whether the sentence continues past the sentencex boundary at offset `end`."""
    if block[end - 1] in "」』" and block[end : end + 1] in ("と", "っ"):
        return True  # 「はい。」と言った。
    patterns = (
        _ABBREVIATION,
        _AUTHOR_CITATION,
        _SYMBOL_SEQUENCE,
        _CONTINUING_PUNCTUATION,
        _EMBEDDED_QUOTATION,
    )
    if any(pattern.match(block, end) for pattern in patterns):
        return True
    return is_ordinal_period(block, end, language)


def _find_boundaries_in_quotes(sentence: str, language: str | None, offset: int) -> list[int]:
    unquoted = _QUOTE_OR_BRACKET.sub(" ", sentence)
    ends = []
    for end in list(_find_boundaries(unquoted, 0, len(unquoted), language))[:-1]:
        while end and unquoted[end - 1] == " ":
            end -= 1
        closing = _CLOSING_PUNCTUATION.match(sentence, end)
        ends.append(offset + (closing.end() if closing else end))
    return ends
