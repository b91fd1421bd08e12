"""Inline code, identifiers and URLs, which a claim must copy from its sources exactly.

NLI models treat `stderr` and `stdout` as near synonyms.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xentail.documents.inputs import DocumentSpan
from xentail.formats.documents import Document
from xentail.text.composition import OffsetMap, compose_text

MAX_SURROUNDING_LENGTH = 600

_BARE_LITERAL = re.compile(
    r"https?://[!#-&*-;=?-Z_a-z~]*[\w/]|(?<![\w-])--[a-z][\w-]+|(?<!\w)[A-Za-z][A-Za-z\d]*_\w+",
    re.ASCII,
)
# A URL's scheme and a placeholder's name need not match.
_IGNORED_PART = re.compile(r"https?://(?:www\.)?|<[^<>]*>|\{[^{}]*\}")
_TOKEN = re.compile(r"-{0,2}\w+(?:[-./]\w+)*", re.ASCII)
_WORD = re.compile(r"\w+", re.ASCII)


class Literal(NamedTuple):
    """A literal and its range in a claim. For a link, `text` is its target."""

    start: int
    end: int
    text: str


class LiteralIndex:
    """Looks up literals in `texts`, ignoring case. Numbers are left to the quantity check."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = compose_text("\n".join(texts)).lower()
        self._words = set(_WORD.findall(self._text))

    @classmethod
    def from_documents(cls, documents: Sequence[Document]) -> LiteralIndex:
        """Index the names, prose, link targets and code blocks of `documents`."""
        return cls(
            text
            for document in documents
            for text in (
                document.name,
                document.text,
                *(span.target for span in document.spans if span.target),
                *(item.text for item in document.skipped if item.reason == "code_block"),
            )
        )

    def __contains__(self, literal: str) -> bool:
        tokens = _TOKEN.findall(_IGNORED_PART.sub(" ", compose_text(literal)).lower())
        return all(
            token in self._words
            or (self._words.issuperset(_WORD.findall(token)) and token in self._text)
            for token in tokens
            if any(map(str.isalpha, token))
        )


def find_literals(document: Document, passage: DocumentSpan) -> Iterator[Literal]:
    """Yield the literals of `passage`, a span of `document`, with offsets into its text."""
    marked_offsets: set[int] = set()
    for span in document.get_spans(passage.start, passage.end):
        start, end = span.start - passage.start, min(span.end, passage.end) - passage.start
        if span.kind == "code":
            yield Literal(start, end, passage.text[start:end])
        elif span.target and span.target.startswith(("http://", "https://")):
            yield Literal(start, end, span.target)
        else:
            continue
        marked_offsets.update(range(start, end))
    offset_map = OffsetMap(passage.text)
    for match in _BARE_LITERAL.finditer(compose_text(passage.text)):
        start, end = map(offset_map.get_source_offset, match.span())
        if start not in marked_offsets:
            yield Literal(start, end, match[0])


def get_surrounding_text(document: Document, passage: DocumentSpan) -> str:
    """Return the block of `passage` with the block before it, its headings and its lead-in."""
    block = document.get_block(passage.start)
    previous_block = document.get_block(max(block.start - 1, 0))
    # Bounds the work for a document that is one long paragraph.
    start = max(previous_block.start, passage.start - MAX_SURROUNDING_LENGTH)
    end = min(block.end, passage.end + MAX_SURROUNDING_LENGTH)
    targets = [span.target for span in document.get_spans(start, end) if span.target]
    return "\n".join([*block.heading_path, block.lead_in or "", document.text[start:end], *targets])
