"""The plain text reader. The extracted text is the source itself."""

import re

from xentail.formats.documents.builder import find_line_starts
from xentail.formats.documents.model import Block, Content, Segment, SourceMap

_PARAGRAPH = re.compile(r"\S[^\n]*(?:\n[^\S\n]*+\S[^\n]*)*")


def read_plain_text(source: str, name: str) -> Content:
    """Return `source` with one block for each run of non-blank lines."""
    blocks = tuple(
        Block("paragraph", match.start(), match.end(), match.start())
        for match in _PARAGRAPH.finditer(source)
    )
    source_map = SourceMap((Segment(0, len(source), 0, len(source)),), find_line_starts(source))
    return Content(source, blocks, source_map=source_map)
