"""Removal of the section numbers that a generator adds to links in some languages only."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from xentail.documents.comparison.links import URL_PATTERN
from xentail.formats.documents import Document, InlineSpan
from xentail.text.composition import compose_text
from xentail.verification import SentenceChunk

_OPENING_QUOTES = '"“„«»「'
# The text before the quoted title of the target: `Section 2.6, ` and `第 2.6 节 `.
_LABEL_PATTERN = re.compile(
    rf"[^\d{_OPENING_QUOTES}]{{0,20}}\d[\d.]*+\D{{0,4}}?(?=[{_OPENING_QUOTES}])"
)


def mask_reference_labels(
    chunks: Sequence[SentenceChunk], document: Document, other: Document
) -> list[SentenceChunk]:
    """Replace a link's label with spaces if `other` links to the same fragment by title alone.

    Args:
        chunks: The sentences of `document`, in NFC. Their lengths are preserved.
        document: The version to mask.
        other: The other version.
    """
    references = list(_list_references(other, other.spans))
    unnumbered_fragments = {
        fragment for fragment, text in references if text[0] in _OPENING_QUOTES
    } - {fragment for fragment, text in references if _LABEL_PATTERN.match(text)}

    def mask_chunk(chunk: SentenceChunk) -> SentenceChunk:
        for fragment, text in _list_references(
            document, document.get_spans(chunk.start, chunk.end)
        ):
            if fragment in unnumbered_fragments and (label := _LABEL_PATTERN.match(text)):
                masked_text = text[label.end() :].rjust(len(text))
                chunk = replace(chunk, text=chunk.text.replace(text, masked_text))
        return chunk

    return list(map(mask_chunk, chunks))


def _list_references(document: Document, spans: Sequence[InlineSpan]) -> Iterator[tuple[str, str]]:
    """Yield the fragment and the text of each relative link that has a fragment."""
    for span in spans:
        if span.target and "#" in span.target and not URL_PATTERN.match(span.target):
            yield span.target.partition("#")[2], compose_text(document.text[span.start : span.end])
