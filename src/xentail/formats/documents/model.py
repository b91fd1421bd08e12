"""The parts of a parsed document. Offsets index `Document.text` unless a name says `source`."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

type BlockKind = Literal[
    "heading", "paragraph", "list_item", "table_header", "table_cell", "record_field"
]
type SkipReason = Literal[
    "code_block",
    "deleted",
    "footnote_mark",
    "front_matter",
    "hidden",
    "image",
    "navigation",
    "no_text",
    "page_margin",
    "template",
]


@dataclass(frozen=True, slots=True)
class InlineSpan:
    """Inline code, a link or a placeholder at `text[start:end]`. Only a link has a `target`."""

    kind: Literal["code", "link", "placeholder"]
    start: int
    end: int
    target: str | None = None


@dataclass(frozen=True, slots=True)
class Block:
    """A unit of prose at `text[start:end]`. No sentence crosses its boundaries.

    Attributes:
        kind: The block's role in the document.
        start: The offset of its first character.
        end: The offset after its last character.
        value_start: The offset after the headers or the key path that prefix a table cell or a
            record field. For other kinds it equals `start`.
        heading_path: The enclosing headings, outermost first, or a record field's keys.
        lead_in: For a list item, the text of the paragraph or parent item that introduces its list.
        row_header: For a table cell, the first cell of its row.
        column_header: For a table cell, the header of its column.
    """

    kind: BlockKind
    start: int
    end: int
    value_start: int
    heading_path: tuple[str, ...] = ()
    lead_in: str | None = None
    row_header: str | None = None
    column_header: str | None = None


@dataclass(frozen=True, slots=True)
class SkippedContent:
    """Content that a reader left out of `text`, such as a code block.

    Attributes:
        reason: Why it was left out.
        text: The content, without markup. A code block's is verbatim.
        line: The 1-based line on which it starts.
        offset: The offset in `Document.text` at which it would have been.
    """

    reason: SkipReason
    text: str
    line: int
    offset: int


class _HasReason(Protocol):
    @property
    def reason(self) -> str: ...


def format_skipped_counts(skipped: Iterable[_HasReason]) -> str:
    """Return a summary such as "3 skipped (code block: 2, image: 1)", or "" if there is none."""
    return format_reason_counts(Counter(item.reason for item in skipped))


def format_reason_counts(counts: Counter[str]) -> str:
    """Return the summary of `format_skipped_counts`, given the count of each reason."""
    details = ", ".join(
        f"{reason.replace('_', ' ')}: {count:,}" for reason, count in counts.most_common()
    )
    return f"{counts.total():,} skipped ({details})" if counts else ""


class Segment(NamedTuple):
    """A range of extracted text and its range in the source.

    If the two lengths are equal, the characters correspond one to one.
    """

    start: int
    end: int
    source_start: int
    source_end: int


@dataclass(frozen=True)
class SourceMap:
    """Maps extracted text to its source, in which every line ends in a line feed.

    Attributes:
        segments: The ranges that come from the source, in order of `start`.
        line_starts: The source offset of each line.
    """

    segments: tuple[Segment, ...] = ()
    line_starts: tuple[int, ...] = (0,)

    def get_source_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the smallest source range that covers the extracted range `start:end`."""
        first = bisect_right(self.segments, start, key=lambda segment: segment.end)
        last = bisect_left(self.segments, end, key=lambda segment: segment.start)
        if first >= last:  # Generated text, such as the full stop after a table cell.
            offset = self.segments[first - 1].source_end if first else 0
            return offset, offset
        ranges = [_clip_segment(segment, start, end) for segment in self.segments[first:last]]
        return min(start for start, _ in ranges), max(end for _, end in ranges)

    def get_line_number(self, source_offset: int) -> int:
        """Return the 1-based line that contains `source_offset`."""
        return bisect_right(self.line_starts, source_offset)


def _clip_segment(segment: Segment, start: int, end: int) -> tuple[int, int]:
    if segment.end - segment.start != segment.source_end - segment.source_start:
        return segment.source_start, segment.source_end
    shift = segment.source_start - segment.start
    return max(start, segment.start) + shift, min(end, segment.end) + shift


@dataclass(frozen=True)
class Content:
    """What a reader extracts from a file.

    Attributes:
        text: The prose, with a blank line between blocks.
        blocks: The blocks, in order.
        spans: The inline spans, in order of `start`.
        skipped: The visible content that is not in `text`, in order.
        source_map: The origin of `text` in the source.
        page_starts: The offset of each page of a PDF.
    """

    text: str = ""
    blocks: tuple[Block, ...] = ()
    spans: tuple[InlineSpan, ...] = ()
    skipped: tuple[SkippedContent, ...] = ()
    source_map: SourceMap = SourceMap()
    page_starts: tuple[int, ...] = ()
