"""The PDF reader. Lines are those of the extracted text."""

import logging
import re
from bisect import bisect_right
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median_low

from more_itertools import split_when

from xentail.errors import InputError
from xentail.formats.documents.builder import ContentBuilder, TextBuffer
from xentail.formats.documents.model import Content, SkippedContent
from xentail.formats.documents.pdf_margins import remove_margins
from xentail.formats.documents.pdf_tables import TextTable, find_tables
from xentail.formats.documents.pdf_text import Fragment, Line, extract_pages, join_line
from xentail.formats.documents.tables import Cell, add_table
from xentail.text.languages import detect_language
from xentail.text.word_frequencies import get_zipf_frequency

logger = logging.getLogger(__name__)

# A spacing of this multiple of the typical line spacing separates two paragraphs.
MIN_PARAGRAPH_SPACING = 1.4
MIN_HEADING_SCALE = 1.15

_HYPHENATED_PREFIX = re.compile(r"\b([^\W\d_]++)([-\xad])\Z")
_LETTERS = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"\w+(?:-\w+)*")


def read_pdf(data: bytes, name: str) -> Content:
    """Return the prose and tables of a PDF file, without page margins and hyphenation."""
    pages = extract_pages(data, name)
    if not any(pages):
        raise InputError(f"{name} contains no text. If it is a scan, run OCR on it first")
    if blank_pages := [str(number) for number, page in enumerate(pages, 1) if not page]:
        logger.warning("%s: no text on page %s", name, ", ".join(blank_pages))
    margins = remove_margins(pages)
    assembler = _ContentAssembler(pages, name)
    content = assembler.build_content()
    skipped = tuple(
        SkippedContent(
            "page_margin" if text else "no_text",
            text,
            content.source_map.get_line_number(assembler.page_offsets[page_index]),
            content.page_starts[page_index],
        )
        for page_index, texts in enumerate(margins)
        for text in texts or ([] if pages[page_index] else [""])
    )
    return replace(content, skipped=skipped)


class _ContentAssembler:
    """Converts lines to blocks. The source is the text of all lines.

    Attributes:
        page_offsets: The source offset of each page.
    """

    def __init__(self, pages: list[list[Line]], name: str) -> None:
        lines = list(chain.from_iterable(pages))
        source = "\n".join(map(join_line, lines))
        self._builder = ContentBuilder(source, name)
        self._fragments = list(chain.from_iterable(lines))
        self._vocabulary = set(_WORD.findall(source.lower()))
        self._language: str | None = None
        spacings = (_get_spacing(upper[-1], lower[0]) for upper, lower in pairwise(lines))
        self._line_spacing = median_low([value for value in spacings if value > 0.5] or [1.0])
        self._offsets: dict[Fragment, int] = {}
        self.page_offsets: list[int] = []
        offset = 0
        for page in pages:
            self.page_offsets.append(offset)
            for fragment in chain.from_iterable(page):
                self._offsets[fragment] = offset
                offset += len(fragment.text) + 1

    def build_content(self) -> Content:
        for item in find_tables(self._fragments):
            if isinstance(item, TextTable):
                self._add_table(item.get_grid())
            else:
                for paragraph in split_when(item, self._is_paragraph_break):
                    self._builder.add_block("paragraph", self._join_fragments(paragraph, "\n"))
        content = self._builder.build_content()
        page_starts: list[int] = []
        for segment in content.source_map.segments:
            page_count = bisect_right(self.page_offsets, segment.source_start)
            page_starts += [segment.start] * (page_count - len(page_starts))
        page_starts += [len(content.text)] * (len(self.page_offsets) - len(page_starts))
        return replace(content, page_starts=tuple(page_starts))

    def _is_paragraph_break(self, previous: Fragment, fragment: Fragment) -> bool:
        has_large_gap = (
            _get_spacing(previous, fragment) > MIN_PARAGRAPH_SPACING * self._line_spacing
        )
        is_after_heading = previous.height > MIN_HEADING_SCALE * fragment.height
        is_break = has_large_gap or (fragment.starts_line and is_after_heading)
        return is_break and not fragment.text[0].islower()

    def _add_table(self, grid: list[list[list[Fragment]]]) -> None:
        header, *body = grid
        header_texts = list(map(join_line, header))
        body = [row for row in body if list(map(join_line, row)) != header_texts]  # on a new page
        has_header = _is_header(header, body)
        rows = [
            [
                Cell(
                    self._offsets[(fragments or next(filter(None, row)))[0]],
                    is_header=row is header if has_header else column_index == 0,
                    buffer=self._join_fragments(fragments, " "),
                )
                for column_index, fragments in enumerate(row)
            ]
            for row in (header, *body)
        ]
        add_table(self._builder, rows, heading_path=())

    def _join_fragments(self, fragments: list[Fragment], line_separator: str) -> TextBuffer:
        buffer, is_inside_word = TextBuffer(), False
        for fragment, following in zip(fragments, [*fragments[1:], None], strict=False):
            if not is_inside_word:
                buffer.add_separator(line_separator if fragment.starts_line else " ")
            text = fragment.text
            prefix = _HYPHENATED_PREFIX.search(text[-100:])
            suffix = following and following.starts_line and _LETTERS.match(following.text)
            is_inside_word = bool(prefix and suffix)
            if prefix and suffix:
                text = text[:-1] + "-" * self._has_hyphen(prefix[1], prefix[2], suffix[0])
            buffer.add_text(text, self._offsets[fragment])
        return buffer

    def _has_hyphen(self, prefix: str, hyphen: str, suffix: str) -> bool:
        """Return whether a word that a line break divides is spelled with a hyphen."""
        joined = prefix + suffix
        if f"{prefix}-{suffix}".lower() in self._vocabulary:
            return True
        if hyphen == "\xad" or joined.lower() in self._vocabulary:
            return False
        self._language = self._language or detect_language(self._builder.source[:10_000]) or "en"
        # "warranty" is more frequent than "ranty", but "resign" is rarer than "re" and "sign".
        joined_frequency, *part_frequencies = (
            get_zipf_frequency(word, self._language) or 0 for word in (joined, prefix, suffix)
        )
        return joined_frequency <= min(part_frequencies)


def _get_spacing(upper: Fragment, lower: Fragment) -> float:
    """Return the distance between two lines in line heights, or 0 across pages."""
    height = min(upper.height, lower.height)
    is_measurable = upper.page_index == lower.page_index and height > 0
    return (upper.bottom - lower.bottom) / height if is_measurable else 0.0


def _is_header(row: list[list[Fragment]], body: list[list[list[Fragment]]]) -> bool:
    """Return whether `row` has its own font, or has words above a column of only numbers."""
    for index, label in enumerate(row[1:], 1):
        values = [cells[index][0] for cells in body if cells[index]]
        if label and values:
            has_own_font = all(value.font != label[0].font for value in values)
            is_numeric = all(not value.text[0].isalpha() for value in values)
            if has_own_font or (is_numeric and label[0].text[0].isalpha()):
                return True
    return not row[0]
