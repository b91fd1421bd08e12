"""Comparison of inline code, which a translation must preserve exactly."""

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from xentail.formats.documents import Document, InlineSpan
from xentail.text.composition import compose_text

MAX_COMPOUND_PARTS = 8

# Metavariables may be translated: <file>, {name} and FILE, but not HOME_DIR.
_METAVARIABLE_PATTERN = re.compile(r"<[^<>]*>|\{[^{}]*\}|(?<![\w$-])[^\Wa-z\d_]{2,}(?![\w=])")
_TOKEN_PATTERN = re.compile(r"-{0,2}\w+(?:[-./:]\w+)*", re.ASCII)
_COMPOUND_PART_PATTERN = re.compile(r"(?:^-+)?[^-:]+")
_BACKTICK_PATTERN = re.compile(r"`([^`']++)`")  # GNU messages quote as in `name'.


class CodeSpan(NamedTuple):
    """Inline code, and its ASCII words, options and paths apart from metavariables."""

    text: str
    tokens: frozenset[str]


def list_code_spans(document: Document, start: int, end: int) -> list[CodeSpan]:
    """Return the inline code that begins in `document.text[start:end]`."""
    code_spans = []
    for span in document.get_spans(start, end):
        if span.kind == "code":
            text = document.text[span.start : span.end]
            inner_spans = document.get_spans(span.start, span.end)
            metavariables = [inner for inner in inner_spans if inner.kind == "placeholder"]
            tokens = _extract_literal_tokens(mask_spans(text, span.start, metavariables))
            code_spans.append(CodeSpan(text, tokens))
    return code_spans


def mask_spans(text: str, text_start: int, spans: Sequence[InlineSpan]) -> str:
    """Return `text` in NFC, with spaces for `spans`. `text_start` is its document offset."""
    characters = list(text)
    for span in spans:
        offsets = slice(span.start - text_start, span.end - text_start)
        characters[offsets] = " " * len(characters[offsets])
    return compose_text("".join(characters))


def collect_tokens(passage: str, spans: Sequence[CodeSpan]) -> set[str]:
    """Return the tokens that `passage`, with its code `spans`, has as code or as plain text."""
    code_tokens = {token for span in spans for token in span.tokens}
    prose_tokens = set(_TOKEN_PATTERN.findall(compose_text(passage))) - code_tokens
    tokens = {part for token in prose_tokens for part in _split_compound(token)}
    # Prose capitalizes a command at the start of a sentence, and German does so everywhere.
    lowercased_tokens = {
        token.lower() for token in tokens - code_tokens if token[0].isupper() and token.istitle()
    }
    return code_tokens | tokens | lowercased_tokens


def find_unmatched_code(spans: Sequence[CodeSpan], other_tokens: Set[str]) -> list[str]:
    """Return the distinct texts of the `spans` with a token that `other_tokens` lacks."""
    return list(dict.fromkeys(span.text for span in spans if not span.tokens <= other_tokens))


def find_unmatched_backtick_code(source: str, target: str) -> tuple[list[str], list[str]]:
    """Return the code in backticks that only `source` has, and that which only `target` has.

    Both must be in NFC.
    """
    a_spans, b_spans = (
        [CodeSpan(code, _extract_literal_tokens(code)) for code in _BACKTICK_PATTERN.findall(text)]
        for text in (source, target)
    )
    return (
        find_unmatched_code(a_spans, collect_tokens(target, b_spans)),
        find_unmatched_code(b_spans, collect_tokens(source, a_spans)),
    )


def _extract_literal_tokens(code: str) -> frozenset[str]:
    return frozenset(_TOKEN_PATTERN.findall(_METAVARIABLE_PATTERN.sub(" ", code)))


def _split_compound(token: str) -> Iterator[str]:
    """Yield `token` and each run of its parts, because code may have an affix: "root-Konto"."""
    yield token
    parts = list(_COMPOUND_PART_PATTERN.finditer(token))[:MAX_COMPOUND_PARTS]
    for index, first in enumerate(parts):
        yield from (token[first.start() : last.end()] for last in parts[index:])
