"""Operations on scored character spans."""

from collections.abc import Iterable

from rapidfuzz.distance import Indel

from xentail.datatypes import Span
from xentail.text.composition import compose_text, restore_spans


def create_span(text: str, start: int, end: int, score: float) -> Span:
    """Return the span of `text[start:end]` without its surrounding whitespace."""
    content = text[start:end]
    start += len(content) - len(content.lstrip())
    return Span(start, start + len(content.strip()), content.strip(), score)


def merge_spans(spans: Iterable[Span], text: str) -> tuple[Span, ...]:
    """Sort the `spans` of `text`, and join those that overlap or that only whitespace separates."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and not text[merged[-1].end : span.start].strip():
            last = merged.pop()
            span = create_span(
                text, last.start, max(last.end, span.end), max(last.score, span.score)
            )
        if span.text:
            merged.append(span)
    return tuple(merged)


def project_spans(spans: Iterable[Span], source_text: str, target_text: str) -> tuple[Span, ...]:
    """Map the `spans` of `source_text` to `target_text`, a version of it with a few edits.

    A span keeps the characters that both texts share, and whatever lies between them.
    """
    spans = tuple(spans)
    if source_text == target_text or not spans:
        return spans
    composed_text = compose_text(target_text)
    if composed_text != target_text and source_text == compose_text(source_text):
        return restore_spans(project_spans(spans, source_text, composed_text), target_text)
    blocks = Indel.opcodes(source_text, target_text).as_matching_blocks()
    projected = []
    for span in spans:
        ranges = [
            (start + block.b - block.a, end + block.b - block.a)
            for block in blocks
            if (start := max(span.start, block.a)) < (end := min(span.end, block.a + block.size))
        ]
        if ranges:
            projected.append(create_span(target_text, ranges[0][0], ranges[-1][1], span.score))
    return merge_spans(projected, target_text)
