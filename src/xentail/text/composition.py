"""Unicode composition (NFC), and the mapping of offsets back to the original text.

Lexicons, patterns and length limits assume composed text. macOS and PDFs often decompose it.
"""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

import regex

from xentail.datatypes import PreparedPair, PreparedText, Span

# Composition changes no character below U+0300, unless a later one follows it.
_UNSTABLE_CLUSTER = regex.compile(r"(?=.?[^\x00-\u02ff])\X", regex.DOTALL)


def compose_text(text: str) -> str:
    """Return `text` in NFC."""
    return unicodedata.normalize("NFC", text)


class OffsetMap:
    """Maps offsets in `compose_text(source)` to offsets in `source`."""

    def __init__(self, source: str) -> None:
        # The composed start, composed end and source end of each changed grapheme cluster.
        self._clusters: list[tuple[int, int, int]] = []
        if unicodedata.is_normalized("NFC", source):
            return
        shift = 0
        for match in _UNSTABLE_CLUSTER.finditer(source):
            if difference := len(compose_text(match[0])) - len(match[0]):
                start, end = match.span()
                self._clusters.append((start + shift, end + shift + difference, end))
                shift += difference

    def get_source_offset(self, offset: int) -> int:
        """Return the source offset. One inside a changed grapheme cluster maps to its end."""
        index = bisect_left(self._clusters, offset, key=lambda cluster: cluster[0])
        if not index:
            return offset
        _, end, source_end = self._clusters[index - 1]
        return source_end + max(offset - end, 0)


def restore_spans(spans: Iterable[Span], source: str) -> tuple[Span, ...]:
    """Convert `spans` of `compose_text(source)` to spans of `source`."""
    offset_map, restored_spans = OffsetMap(source), []
    for span in spans:
        start, end = map(offset_map.get_source_offset, (span.start, span.end))
        restored_spans.append(Span(start, end, source[start:end], span.score))
    return tuple(restored_spans)


def compose_pair(pair: PreparedPair) -> PreparedPair:
    """Return `pair` with its texts and translations in NFC. Segments keep their offsets."""
    return PreparedPair(*map(_compose_side, pair))


def _compose_side(side: PreparedText) -> PreparedText:
    translation = side.translation
    if translation:
        translation = replace(translation, text=compose_text(translation.text))
    return PreparedText(compose_text(side.text), side.language, translation)
