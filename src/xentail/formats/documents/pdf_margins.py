"""Detection of a PDF's page numbers and running headers and footers."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise
from statistics import median

from xentail.formats.documents.pdf_text import Line, join_line

MIN_RUNNING_LINE_PAGES = 3
MAX_RUNNING_LINE_LENGTH = 300
# A running line is this many times further from the body than the body's lines are apart.
MIN_MARGIN_SPACING = 1.2


def remove_margins(pages: list[list[Line]]) -> list[list[str]]:
    """Remove the margin lines from `pages`, and return their text for each page."""
    margins: list[list[str]] = [[] for _ in pages]
    for find_lines in _find_page_numbers, _find_running_lines:
        for page_index, line in list(find_lines(pages)):
            remaining_lines = [other for other in pages[page_index] if other is not line]
            if len(remaining_lines) < len(pages[page_index]):
                margins[page_index].append(join_line(line))
                pages[page_index] = remaining_lines
    return margins


def _sort_lines(page: list[Line]) -> list[Line]:
    return sorted(page, key=lambda line: -line[0].top)


def _find_page_numbers(pages: list[list[Line]]) -> Iterator[tuple[int, Line]]:
    """Yield each highest or lowest line that is only a number which counts with the pages."""
    candidates = []
    for number, lines in enumerate(map(_sort_lines, pages), 1):
        has_label = len(lines) > 1 and join_line(lines[-2]).endswith(":")
        outer_lines = lines[:1] + ([] if has_label else lines[-1:])
        numeric_lines = (line for line in outer_lines if re.fullmatch(r"\d{1,4}", join_line(line)))
        candidates.append({int(join_line(line)) - number: line for line in numeric_lines})
    shift_counts = Counter(shift for lines_by_shift in candidates for shift in lines_by_shift)
    shift, count = shift_counts.most_common(1)[0] if shift_counts else (0, 0)
    if len(pages) > 1 and (shift == 0 or count > max(1, len(pages) // 2)):
        for page_index, lines_by_shift in enumerate(candidates):
            if shift in lines_by_shift:
                yield page_index, lines_by_shift[shift]


def _find_running_lines(pages: list[list[Line]]) -> Iterator[tuple[int, Line]]:
    """Yield each line that half of the pages repeat at one height, apart from a page number."""
    occurrences = defaultdict(list)
    for page_index, page in enumerate(pages):
        lines = _sort_lines(page)
        distances = [upper[0].top - lower[0].top for upper, lower in pairwise(lines)]
        for index in (0, -1) if len(distances) > 1 else ():
            line = lines[index]
            has_large_gap = distances[index] > MIN_MARGIN_SPACING * median(distances)
            is_out_of_order = line is not page[index]  # drawn separately from the body
            is_detached = has_large_gap or is_out_of_order
            for pattern in _create_patterns(join_line(line), page_index):
                occurrences[pattern, round(line[0].top)].append((page_index, line, is_detached))
    for items in occurrences.values():
        # A repeated table header is as close to the next line as the rows are to each other.
        is_margin = sum(is_detached for *_, is_detached in items) > len(items) / 2
        if is_margin and len(items) >= max(MIN_RUNNING_LINE_PAGES, len(pages) / 2):
            yield from ((page_index, line) for page_index, line, _ in items)


def _create_patterns(text: str, page_index: int) -> Iterator[Hashable]:
    """Yield `text`, and a variant for each of its numbers that is relative to the page."""
    if len(text) <= MAX_RUNNING_LINE_LENGTH:
        yield text
        for match in re.finditer(r"\d+", text):
            yield text[: match.start()], int(match[0]) - page_index, text[match.end() :]
