"""Document readers, and the typed model that they all produce."""

from xentail.formats.documents.document import Document
from xentail.formats.documents.model import (
    Block,
    InlineSpan,
    SkippedContent,
    format_reason_counts,
    format_skipped_counts,
)
from xentail.formats.documents.registry import KINDS_BY_EXTENSION

__all__ = [
    "KINDS_BY_EXTENSION",
    "Block",
    "Document",
    "InlineSpan",
    "SkippedContent",
    "format_reason_counts",
    "format_skipped_counts",
]
