"""The text and the files that `check` and `diff` did not judge, each with a reason."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from xentail.documents.inputs import DocumentSpan
from xentail.formats.documents import Document
from xentail.verification import SentenceChunk
from xentail.verification.sentence_types import NON_CLAIM_TYPES

# The reasons for which `check` skips a sentence of the checked document.
NON_CLAIM_REASONS = ("heading", "table_header", "empty_cell", *map(str, NON_CLAIM_TYPES))


@dataclass(frozen=True)
class SkippedSpan(DocumentSpan):
    """Text or a file that was not judged.

    What is not part of the document's extracted text, such as a code block, has `start == end`.

    Attributes:
        reason: An identifier, such as "code_block", "heading" or "unsupported_format".
    """

    reason: str

    @classmethod
    def from_chunk(cls, document: Document, chunk: SentenceChunk, reason: str) -> SkippedSpan:
        """Return the entry for a sentence of `document`."""
        return cls(**vars(DocumentSpan.from_passage(document, chunk)), reason=reason)

    @classmethod
    def from_path(cls, path: os.PathLike[str], reason: str) -> SkippedSpan:
        """Return the entry for a whole file or directory."""
        return cls(os.fspath(path), 1, None, 0, 0, "", reason)

    def to_dict(self) -> dict[str, Any]:
        """Return the entry's JSON representation."""
        return super().to_dict() | {"reason": self.reason}


def list_skipped_content(document: Document, chunks: Iterable[SentenceChunk]) -> list[SkippedSpan]:
    """Return what the reader left out of `document`, and the text that `chunks` do not cover."""
    spans = [
        _create_span(document, item.line, item.offset, item.offset, item.text, item.reason)
        for item in document.skipped
    ]
    cursor, length = 0, len(document.text)
    for start, end in [*((chunk.start, chunk.end) for chunk in chunks), (length, length)]:
        if text := document.text[cursor:start].strip():
            offset = document.text.index(text, cursor)
            line = document.get_line_number(offset)
            spans.append(_create_span(document, line, offset, offset + len(text), text, "no_words"))
        cursor = end
    return sorted(spans, key=lambda span: span.line)


def _create_span(
    document: Document, line: int, start: int, end: int, text: str, reason: str
) -> SkippedSpan:
    page = document.get_page_number(start)
    return SkippedSpan(document.name, line, page, start, end, text, reason)
