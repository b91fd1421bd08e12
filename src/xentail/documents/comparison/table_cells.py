"""Handling of table cells, whose text repeats the header of their row and of their column."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from xentail.documents.comparison.text_comparison import SentenceResult, TextComparison
from xentail.documents.inputs import DocumentSpan
from xentail.formats.documents import Document
from xentail.formats.documents.tables import EMPTY_CELL_TEXT
from xentail.text.composition import compose_text


class _CellKey(NamedTuple):
    column_index: int
    row_header: str
    value: str

    def is_omitted_by(self, other: _CellKey) -> bool:
        """Return whether this cell has a letter or digit, and `other` is empty in its column."""
        return (
            self.column_index == other.column_index
            and not other.value
            and any(map(str.isalnum, self.value))
        )


def get_column_indices(document: Document) -> dict[int, int]:
    """Return the index in its row of each cell that has a column header, by the cell's start."""
    rows = groupby(document.blocks, lambda block: block.row_header)
    return {
        block.start: index
        for _, blocks in rows
        for index, block in enumerate(blocks)
        if block.column_header
    }


def correct_cell_results(
    comparison: TextComparison,
    documents: Sequence[Document],
    sentences: Sequence[Sequence[DocumentSpan]],
    column_indices: Sequence[Mapping[int, int]],
) -> TextComparison:
    """Override the models' results for aligned cells that have the same column index.

    Cells with the same row header and value differ only in their column header, which is compared
    once, in the header row. A value whose counterpart is an empty cell is an omission.
    """
    keys = list(map(_list_cell_keys, documents, sentences, column_indices, strict=True))

    def is_identical(side: int, index: int, other_index: int) -> bool:
        return keys[side][index] is not None and keys[side][index] == keys[1 - side][other_index]

    def correct_result(side: int, index: int, result: SentenceResult) -> SentenceResult:
        other_index = result.matched_indices[0]
        key, other_key = keys[side][index], keys[1 - side][other_index]
        if not (result.is_aligned and key and other_key):
            return result
        if is_identical(side, index, other_index):
            return result._replace(entailment_probability=1.0, omission_probability=0.0, spans=[])
        if key.is_omitted_by(other_key):
            end = len(compose_text(sentences[side][index].text).removesuffix("."))
            spans = [(end - len(key.value), end, 1.0)]
            return result._replace(
                entailment_probability=0.0, omission_probability=1.0, spans=spans
            )
        return result

    return TextComparison(
        [
            [correct_result(side, index, result) for index, result in enumerate(results)]
            for side, results in enumerate(comparison.sentences)
        ],
        [pair for pair in comparison.correspondences if not is_identical(0, *pair[:2])],
    )


def _get_value(document: Document, start: int, end: int) -> str:
    """Return a cell's value in NFC without the final period, or "" if the cell is empty."""
    value = compose_text(document.text[start:end]).removesuffix(".")
    # An author may write `EMPTY_CELL_TEXT` too. Only then does it have a source range.
    source_start, source_end = document.source_map.get_source_range(start, start + len(value))
    return "" if value == EMPTY_CELL_TEXT and source_start == source_end else value


def _list_cell_keys(
    document: Document, sentences: Sequence[DocumentSpan], column_indices: Mapping[int, int]
) -> list[_CellKey | None]:
    blocks = (document.get_block(sentence.start) for sentence in sentences)
    return [
        _CellKey(
            column_indices[block.start],
            compose_text(block.row_header or ""),
            _get_value(document, block.value_start, sentence.end),
        )
        if block.start in column_indices and sentence.start == block.start
        else None
        for sentence, block in zip(sentences, blocks, strict=True)
    ]
